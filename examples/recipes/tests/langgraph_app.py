"""An application with a fake model, which a test can run as a new process for each step.

It keeps its checkpoints in the current folder, and prints the thread's last message.
"""

import os
import sys
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from ask_user.langgraph import ApprovalToolNode, wait_for_decisions
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import tools_condition
from langgraph.types import Command, Send
from shop import refund

CONFIG: RunnableConfig = {"configurable": {"thread_id": "support-1"}}
PROMPT: MessagesState = {"messages": [HumanMessage("Refund A, B and C")]}
REFUNDS = [ToolCall(name="refund", args={"order": order, "amount": 100}, id=order) for order in "ABC"]


class FakeModel(BaseChatModel):
    """Makes its tool calls in one turn, and then repeats their results."""

    calls: list[ToolCall] = REFUNDS

    @property
    def _llm_type(self) -> str:
        return "fake"

    def bind_tools(self, *arguments: Any, **options: Any) -> "FakeModel":
        return self

    def _generate(self, messages: list[BaseMessage], *arguments: Any, **options: Any) -> ChatResult:
        reply = AIMessage("Waiting", tool_calls=self.calls)
        if isinstance(messages[-1], ToolMessage):
            results = [message for message in messages if isinstance(message, ToolMessage)]
            reply = AIMessage(" | ".join(f"{result.tool_call_id}: {result.text}" for result in results))
        return ChatResult(generations=[ChatGeneration(message=reply)])


def send_each_call(state: Any) -> list[Send]:
    return [Send("tools", [call]) for call in state["messages"][-1].tool_calls]


def build_graph(
    node: ApprovalToolNode,
    checkpointer: BaseCheckpointSaver[Any] | None,
    calls: list[ToolCall] = REFUNDS,
    route: Callable[[Any], Any] = tools_condition,
) -> CompiledStateGraph[MessagesState]:
    builder = StateGraph(MessagesState)
    builder.add_node("model", lambda state: {"messages": [FakeModel(calls=calls).invoke(state["messages"])]})
    builder.add_node("tools", node)
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", route)
    builder.add_edge("tools", "model")
    return builder.compile(checkpointer)


def main(routing: str, step: str) -> None:
    route: Any = send_each_call if routing == "send" else tools_condition
    with SqliteSaver.from_conn_string("checkpoints.sqlite") as checkpointer:
        graph = build_graph(ApprovalToolNode([refund]), checkpointer, route=route)
        if step == "start":
            graph.invoke(PROMPT, CONFIG, durability="sync")
        elif step == "die-at-interrupt":
            with patch("ask_user.langgraph.interrupt", lambda value: os._exit(1)):
                graph.invoke(PROMPT, CONFIG, durability="sync")
        elif step == "resume-with-yes":
            graph.invoke(Command(resume={each.id: True for each in graph.get_state(CONFIG).interrupts}), CONFIG)
        elif step == "replay-tools":
            before_tools = next(state for state in graph.get_state_history(CONFIG) if "tools" in state.next)
            graph.invoke(None, before_tools.config)
        else:
            while wait_for_decisions(graph, CONFIG):
                graph.invoke(None, CONFIG, durability="sync")
        print(graph.get_state(CONFIG).values["messages"][-1].text)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
