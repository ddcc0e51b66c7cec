"""LangGraph: waits until a thread is worth resuming."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.pregel import Pregel
from langgraph.types import PregelTask, StateSnapshot

from ._async_client import AsyncClient
from ._base import BaseClient, client_like
from ._client import Client
from ._io import run_blocking

# An interrupt's value lists its open questions under this name.
QUESTION_IDS = "ask_user_question_ids"


def wait_for_decisions(
    graph: "Pregel[Any, Any, Any, Any]", config: RunnableConfig, client: Client | AsyncClient | None = None
) -> bool:
    """Waits until the thread is worth resuming, and returns True.

    Returns False at once if the thread has ended, or waits only for something else.
    True is no approval. The node reads each decision from the inbox.
    """
    return run_blocking(_wait(graph, graph.get_state(config), client_like(client, Client)))


async def async_wait_for_decisions(
    graph: "Pregel[Any, Any, Any, Any]", config: RunnableConfig, client: Client | AsyncClient | None = None
) -> bool:
    """Like `wait_for_decisions`, to await."""
    return await _wait(graph, await graph.aget_state(config), client_like(client, AsyncClient))


async def _wait(graph: "Pregel[Any, Any, Any, Any]", state: StateSnapshot, client: BaseClient) -> bool:
    # A thread at a breakpoint looks like one that was cut off, and is not ours to resume.
    if _was_cut_off(state) and not _has_breakpoints(graph):
        return True
    groups = [question_ids for task in _unfinished(state) if (question_ids := _open_questions(task))]
    if not groups:
        return False
    # A task can go on once all of its own questions have ended.
    while True:
        groups = [await _without_ended(client, group) for group in groups]
        if not all(groups):
            return True
        await client._wait_for_any([group[0] for group in groups])


async def _without_ended(client: BaseClient, question_ids: list[str]) -> list[str]:
    return [question_id for question_id in question_ids if not await client._has_ended(question_id)]


def _was_cut_off(state: StateSnapshot) -> bool:
    """Whether a run stopped in the middle of a step. It may have asked without saving its interrupt."""
    unfinished = _unfinished(state)
    if not unfinished:
        return bool(state.tasks)
    return any(not task.interrupts for task in unfinished)


def _has_breakpoints(graph: Any) -> bool:
    graphs = [graph, *(subgraph for _, subgraph in graph.get_subgraphs(recurse=True))]
    names = ("interrupt_before_nodes", "interrupt_after_nodes")
    return any(getattr(each, name, None) for each in graphs for name in names)


def _unfinished(state: StateSnapshot) -> list[PregelTask]:
    return [task for task in state.tasks if task.result is None]


def _open_questions(task: PregelTask) -> list[str]:
    for each in task.interrupts:
        if isinstance(each.value, dict) and QUESTION_IDS in each.value:
            return list(each.value[QUESTION_IDS])
    return []
