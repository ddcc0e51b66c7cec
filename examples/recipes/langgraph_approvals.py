from typing import Any

from ask_user.langgraph import ApprovalToolNode, wait_for_decisions
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import tools_condition
from shop import look_up, refund


def run(model: BaseChatModel, checkpointer: BaseCheckpointSaver[Any], config: RunnableConfig, prompt: str) -> str:
    with_tools = model.bind_tools([look_up, refund])
    builder = StateGraph(MessagesState)
    builder.add_node("model", lambda state: {"messages": [with_tools.invoke(state["messages"])]})
    builder.add_node("tools", ApprovalToolNode([look_up, refund], needs_approval=["refund"]))
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", tools_condition)
    builder.add_edge("tools", "model")
    graph = builder.compile(checkpointer)

    state = graph.invoke({"messages": [HumanMessage(prompt)]}, config, durability="sync")
    while wait_for_decisions(graph, config):
        state = graph.invoke(None, config, durability="sync")
    return str(state["messages"][-1].text)
