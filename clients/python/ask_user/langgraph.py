"""LangGraph: a tool node whose calls a person approves. The manual is docs/clients.md."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import StateSnapshot, interrupt

from ._async_client import AsyncClient
from ._base import ClientT, client_like
from ._client import Client
from ._errors import Declined, StillPending
from ._io import run_blocking
from ._tool_calls import ProposedCall, ask_once
from ._types import Approval, Json, T

__all__ = ["ApprovalToolNode", "async_wait_for_decisions", "wait_for_decisions"]

# An interrupt's value lists its open questions under this name.
_QUESTION_IDS = "ask_user_question_ids"


class ApprovalToolNode(ToolNode):
    """A `ToolNode` that stops at `interrupt` until a person has decided its calls, and then runs the approved ones.

    A node runs again from its start at each resume, and an interrupt discards what it has done. So no tool runs while
    any of the node's calls is undecided.
    """

    def __init__(
        self,
        tools: Sequence[BaseTool | Callable[..., Any]],
        *,
        needs_approval: Collection[str] | None = None,
        client: Client | AsyncClient | None = None,
        messages_key: str = "messages",
        **options: Any,
    ) -> None:
        """The graph needs a checkpointer.

        Args:
            tools: All of the node's tools.
            needs_approval: The names of those that a person must approve. By default all.
            client: Says which inbox to use. Unless it names a session, the thread's id is the session.
            messages_key: As for `ToolNode`.
            options: Those of `ToolNode`, except its two wrappers.
        """
        super().__init__(
            tools,
            messages_key=messages_key,
            wrap_tool_call=self._run_if_approved,
            awrap_tool_call=self._async_run_if_approved,
            **options,
        )
        self._client_template = client
        self._history_key = messages_key
        self._needs_approval = set(self.tools_by_name if needs_approval is None else needs_approval)
        # A misspelled name would let its tool run unasked.
        unknown = self._needs_approval - set(self.tools_by_name)
        if unknown:
            raise ValueError(f"needs_approval must list names of tools, but has {sorted(unknown)}.")

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        requests = self._requests_to_approve(input, config)
        while undecided := run_blocking(self._ask_all(Client, requests)):
            # The value of a resume is ignored. Only the inbox says what the person decided.
            interrupt({_QUESTION_IDS: undecided})
        return super().invoke(input, config, **kwargs)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        requests = self._requests_to_approve(input, config)
        while undecided := await self._ask_all(AsyncClient, requests):
            interrupt({_QUESTION_IDS: undecided})
        return await super().ainvoke(input, config, **kwargs)

    def _requests_to_approve(self, input: Any, config: RunnableConfig | None) -> list[ToolCallRequest]:
        """Has a `ToolNode` without tools read the input, so that every kind of input gives the calls that would run."""
        requests = []

        def record(request: ToolCallRequest, execute: object) -> ToolMessage:
            if request.tool_call["name"] in self._needs_approval:
                requests.append(request)
            return ToolMessage("", tool_call_id=request.tool_call["id"])

        reader = ToolNode([], messages_key=self._history_key, wrap_tool_call=record)
        # One at a time, to keep the model's order.
        reader.invoke(input, {**ensure_config(config), "max_concurrency": 1})
        return requests

    async def _ask_all(self, kind: type[Client | AsyncClient], requests: list[ToolCallRequest]) -> list[str]:
        """Returns the ids of the questions that are still open. It uses no approval up."""
        undecided = []
        for request in requests:
            client = self._client(kind, request)
            question_id = await ask_once(client, self._proposed_call(request))
            try:
                await client._wait(question_id, 0)
            except StillPending:
                undecided.append(question_id)
        return undecided

    def _run_if_approved(self, request: ToolCallRequest, execute: Callable[[ToolCallRequest], T]) -> T | ToolMessage:
        if request.tool_call["name"] not in self._needs_approval:
            return execute(request)
        client = self._client(Client, request)
        question_id = run_blocking(ask_once(client, self._proposed_call(request)))
        try:
            approved = client.resume_approval(question_id, lambda approval: _with_edits(request, approval))
        except Declined as declined:
            return _refusal(request, declined)
        return execute(approved)

    async def _async_run_if_approved(
        self, request: ToolCallRequest, execute: Callable[[ToolCallRequest], Awaitable[T]]
    ) -> T | ToolMessage:
        if request.tool_call["name"] not in self._needs_approval:
            return await execute(request)
        client = self._client(AsyncClient, request)
        question_id = await ask_once(client, self._proposed_call(request))
        try:
            approved = await client.resume_approval(question_id, lambda approval: _with_edits(request, approval))
        except Declined as declined:
            return _refusal(request, declined)
        return await execute(approved)

    def _client(self, kind: type[ClientT], request: ToolCallRequest) -> ClientT:
        return client_like(self._client_template, kind, _thread_id(request))

    def _proposed_call(self, request: ToolCallRequest) -> ProposedCall:
        call = request.tool_call
        return ProposedCall(
            turn=f"{_thread_id(request)}:{_turn_id(request.state, self._history_key)}",
            call_id=call["id"],
            tool=call["name"],
            arguments=call["args"],
            schema=_arguments_schema(self.tools_by_name[call["name"]]),
        )


def wait_for_decisions(state: StateSnapshot, client: Client | AsyncClient | None = None) -> bool:
    """Waits until the thread is worth resuming, and returns True. Returns False at once if it waits for no approval.

    True is no approval. The node reads each decision from the inbox.
    """
    question_ids = _open_questions(state)
    for question_id in question_ids:
        client_like(client, Client).wait_until_ended(question_id)
    return bool(question_ids)


async def async_wait_for_decisions(state: StateSnapshot, client: Client | AsyncClient | None = None) -> bool:
    """Like `wait_for_decisions`, to await."""
    question_ids = _open_questions(state)
    for question_id in question_ids:
        await client_like(client, AsyncClient).wait_until_ended(question_id)
    return bool(question_ids)


def _open_questions(state: StateSnapshot) -> list[str]:
    """Those of the first task that waits for a person."""
    for task in state.tasks:
        # The state also lists the interrupts of tasks that have since finished.
        if task.result:
            continue
        for each in task.interrupts:
            if isinstance(each.value, dict) and _QUESTION_IDS in each.value:
                return list(each.value[_QUESTION_IDS])
    return []


def _thread_id(request: ToolCallRequest) -> str:
    thread_id = request.runtime.config.get("configurable", {}).get("thread_id")
    if thread_id is None:
        raise ValueError("To wait for an approval, the graph needs a checkpointer, and a thread_id in its config.")
    return str(thread_id)


def _turn_id(state: Any, messages_key: str) -> str:
    """The id of the model's last message. Only a state that does not use `add_messages` can have one without an id."""
    if isinstance(state, list):
        messages = state
    elif isinstance(state, dict):
        messages = state.get(messages_key, [])
    else:
        messages = getattr(state, messages_key, [])
    turns = [message for message in messages if isinstance(message, AIMessage)]
    if turns and turns[-1].id:
        return str(turns[-1].id)
    return str(len(turns))


def _arguments_schema(tool: BaseTool) -> Json | None:
    """Leaves out what LangGraph injects. Returns None for a tool with a type that has no JSON Schema."""
    with suppress(Exception):
        schema: Any = tool.tool_call_schema
        return dict(schema if isinstance(schema, dict) else schema.model_json_schema())
    return None


def _with_edits(request: ToolCallRequest, approval: Approval) -> ToolCallRequest:
    return request.override(tool_call={**request.tool_call, "args": approval.arguments})


def _refusal(request: ToolCallRequest, declined: Declined) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(str(declined), name=call["name"], tool_call_id=call["id"], status="error")
