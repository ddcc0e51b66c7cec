"""LangGraph: a person approves each tool call. The graph stops at `interrupt` meanwhile, so its process may exit."""

from collections.abc import Sequence
from typing import Any, TypedDict

from ask_user import Client, Declined, StillPending
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Interrupt, Send, interrupt

Graph = CompiledStateGraph[MessagesState]


def run_if_approved(tool: BaseTool, call: ToolCall, thread_id: str, key: str) -> Any:
    """A node runs again from its start at each resume. The key then finds the question that it asked before."""
    client = Client(session=thread_id)
    schema = convert_to_openai_function(tool)["parameters"]
    pending = client.start_approval(
        f"Run {tool.name}?", tool=tool.name, arguments=call["args"], editable=True, arguments_schema=schema, key=key
    )
    while True:
        try:
            return client.resume_approval(pending, lambda it: tool.invoke({**call, "args": it.arguments}), wait=0)
        except Declined as declined:
            return ToolMessage(str(declined), tool_call_id=call["id"], status="error")
        except StillPending:
            # The value of a resume is ignored. Only the inbox says what the person decided.
            interrupt(pending.question_id)


def resume_until_done(graph: Graph, config: RunnableConfig) -> None:
    """Resumes a thread as its questions end. A receiver of `question.settled` webhooks could do the same."""
    while interrupts := open_interrupts(graph, config):
        Client().wait_until_ended(interrupts[0].value)
        graph.invoke(Command(resume={each.id: True for each in interrupts}), config, durability="sync")


def open_interrupts(graph: Graph, config: RunnableConfig) -> list[Interrupt]:
    """The state also lists the interrupts of tasks that have since finished."""
    return [each for task in graph.get_state(config).tasks if not task.result for each in task.interrupts]


class ToolTask(TypedDict):
    call: ToolCall
    key: str


def build_graph(
    model: Runnable[LanguageModelInput, AIMessage], tools: Sequence[BaseTool], checkpointer: BaseCheckpointSaver[Any]
) -> Graph:
    """The usual agent loop. `model` already has `tools` bound."""
    tools_by_name = {tool.name: tool for tool in tools}

    def call_model(state: MessagesState) -> MessagesState:
        return {"messages": [model.invoke(state["messages"])]}

    def send_tool_calls(state: MessagesState) -> list[Send]:
        """Each call is a task of its own, so one that has finished is saved and does not run again."""
        message = state["messages"][-1]
        assert isinstance(message, AIMessage)
        # Some models use the same call ids in every turn.
        return [Send("tool", ToolTask(call=call, key=f"{message.id}:{call['id']}")) for call in message.tool_calls]

    def call_tool(state: ToolTask, config: RunnableConfig) -> MessagesState:
        tool = tools_by_name[state["call"]["name"]]
        thread_id = str(config["configurable"]["thread_id"])
        return {"messages": [run_if_approved(tool, state["call"], thread_id, state["key"])]}

    graph = StateGraph(MessagesState)
    graph.add_node("model", call_model)
    graph.add_node("tool", call_tool)
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", send_tool_calls, ["tool"])
    graph.add_edge("tool", "model")
    return graph.compile(checkpointer)
