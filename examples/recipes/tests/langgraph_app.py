"""An application of the LangGraph recipe, with a fake model. Each step of a test runs it as a new process.

It keeps its checkpoints and its log of refunds in the current folder, and prints the thread's last message.
"""

import sys

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langchain_core.tools import tool
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command
from langgraph_approvals import build_graph, open_interrupts, resume_until_done


@tool
def refund(order: str, amount: int) -> str:
    """Refunds an order."""
    with open("refunds.log", "a") as log:
        log.write(f"{order} {amount}\n")
    return f"Refunded {amount}"


def fake_model(messages: LanguageModelInput) -> AIMessage:
    """Makes three tool calls, and then repeats their results."""
    results = [message for message in messages if isinstance(message, ToolMessage)]
    if results:
        return AIMessage(" | ".join(f"{result.tool_call_id}: {result.text}" for result in results))
    calls = [ToolCall(name="refund", args={"order": order, "amount": 100}, id=order) for order in "ABC"]
    return AIMessage("Waiting", tool_calls=calls)


def main(step: str) -> None:
    config: RunnableConfig = {"configurable": {"thread_id": "support-1"}}
    with SqliteSaver.from_conn_string("checkpoints.sqlite") as checkpointer:
        graph = build_graph(RunnableLambda(fake_model), [refund], checkpointer)
        if step == "start":
            graph.invoke({"messages": [HumanMessage("Refund A, B and C")]}, config, durability="sync")
        elif step == "resume-once":
            graph.invoke(Command(resume={each.id: True for each in open_interrupts(graph, config)}), config)
        elif step == "replay-tools":
            before_tools = next(state for state in graph.get_state_history(config) if "tool" in state.next)
            graph.invoke(None, before_tools.config)
        else:
            resume_until_done(graph, config)
        print(graph.get_state(config).values["messages"][-1].text)


if __name__ == "__main__":
    main(sys.argv[1])
