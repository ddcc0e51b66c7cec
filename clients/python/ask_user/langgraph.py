"""LangGraph: a tool node whose calls a person approves. The manual is docs/recipes.md."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import interrupt

from ._approved_input import approved_input, can_be_edited
from ._async_client import AsyncClient
from ._base import BaseClient, client_like
from ._client import Client
from ._errors import Declined
from ._io import run_blocking
from ._langgraph_messages import add_note, error_message, last_turn
from ._langgraph_tools import arguments_schema, failing_like, validate, with_approved
from ._langgraph_waiting import QUESTION_IDS, async_wait_for_decisions, wait_for_decisions
from ._results import read_approval
from ._tool_calls import NotRun, ProposedCall, approval_note, ask_once, refusal_text
from ._types import T

__all__ = ["ApprovalToolNode", "async_wait_for_decisions", "wait_for_decisions"]


class _InvalidCall(Exception):
    """The tool's own validation refused the model's arguments."""

    def __init__(self, error: Exception) -> None:
        self.error = error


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
        to: Sequence[str] | None = None,
        approvals: int | None = None,
        messages_key: str = "messages",
        **options: Any,
    ) -> None:
        """The graph needs a checkpointer.

        Args:
            tools: All of the node's tools.
            needs_approval: The names of those that a person must approve. By default all.
            client: Says which inbox to use. Unless it names a session, the thread's id is the session.
            to: The people and groups who may decide.
            approvals: How many different people must approve each call.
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
        self._to = to
        self._approvals = approvals
        self._history_key = messages_key
        self._needs_approval = _checked_names(needs_approval, list(self.tools_by_name))

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        requests = self._requests_to_approve(input, config)
        while undecided := run_blocking(self._ask_all(Client, requests)):
            # The value of a resume is ignored. Only the inbox says what the person decided.
            interrupt({QUESTION_IDS: undecided})
        return super().invoke(input, config, **kwargs)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        requests = self._requests_to_approve(input, config)
        while undecided := await self._ask_all(AsyncClient, requests):
            interrupt({QUESTION_IDS: undecided})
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

    async def _ask_all(self, kind: type[BaseClient], requests: list[ToolCallRequest]) -> list[str]:
        """Returns the ids of the questions that are still open. It uses no approval up."""
        undecided = []
        for request in requests:
            client = self._client(kind, request)
            # Such a call has no question. The model gets its error with the results of the others.
            with suppress(_InvalidCall, NotRun):
                question_id = await self._ask(client, request)
                if not await client._has_ended(question_id):
                    undecided.append(question_id)
        return undecided

    def _run_if_approved(self, request: ToolCallRequest, execute: Callable[[ToolCallRequest], T]) -> T | ToolMessage:
        outcome, note = run_blocking(self._decide(Client, request))
        result = outcome if isinstance(outcome, ToolMessage) else execute(outcome)
        add_note(result, request.tool_call, note, self._history_key)
        return result

    async def _async_run_if_approved(
        self, request: ToolCallRequest, execute: Callable[[ToolCallRequest], Awaitable[T]]
    ) -> T | ToolMessage:
        outcome, note = await self._decide(AsyncClient, request)
        result = outcome if isinstance(outcome, ToolMessage) else await execute(outcome)
        add_note(result, request.tool_call, note, self._history_key)
        return result

    async def _decide(
        self, kind: type[BaseClient], request: ToolCallRequest
    ) -> tuple[ToolCallRequest | ToolMessage, str]:
        """Uses the decision up. Returns the request to run or the message in its place, and a note for the model."""
        call = request.tool_call
        if call["name"] not in self._needs_approval:
            return request, ""
        client = self._client(kind, request)
        note = ""
        try:
            approval = await client._resume(await self._ask(client, request), read_approval, None)
            note = approval_note(approval)
            approved = await approved_input(call["args"], approval.arguments, partial(validate, self, request))
        except _InvalidCall as invalid:
            return request.override(tool=failing_like(self.tools_by_name[call["name"]], invalid.error)), note
        except (Declined, NotRun) as refusal:
            return error_message(call, refusal_text(refusal)), note
        return with_approved(request, approved), note

    async def _ask(self, client: BaseClient, request: ToolCallRequest) -> str:
        call = request.tool_call
        try:
            validated = await validate(self, request, call["args"])
        except Exception as error:
            raise _InvalidCall(error) from error
        is_editable = await can_be_edited(validated.shown, partial(validate, self, request))
        turn_id, turn_text = last_turn(request.state, self._history_key)
        proposed = ProposedCall(
            turn=f"{_thread_id(request)}:{turn_id}",
            call_id=call["id"],
            tool=call["name"],
            given=call["args"],
            arguments=validated.shown,
            schema=arguments_schema(self.tools_by_name[call["name"]], validated.shown) if is_editable else None,
            context=turn_text,
            to=self._to,
            approvals=self._approvals,
        )
        return await ask_once(client, proposed)

    def _client(self, kind: type[BaseClient], request: ToolCallRequest) -> BaseClient:
        return client_like(self._client_template, kind, _thread_id(request))


def _checked_names(needs_approval: Collection[str] | None, tool_names: list[str]) -> set[str]:
    if needs_approval is None:
        return set(tool_names)
    is_list = isinstance(needs_approval, Collection) and not isinstance(needs_approval, str)
    if not is_list or not all(isinstance(name, str) for name in needs_approval):
        raise TypeError(f"needs_approval must be a list of the tools' names, such as {tool_names[:1]}.")
    # A misspelled name would let its tool run unasked.
    unknown = set(needs_approval) - set(tool_names)
    if unknown:
        raise ValueError(f"needs_approval has {sorted(unknown)}, but the tools are {tool_names}.")
    return set(needs_approval)


def _thread_id(request: ToolCallRequest) -> str:
    thread_id = request.runtime.config.get("configurable", {}).get("thread_id")
    if thread_id is None:
        raise ValueError("To wait for an approval, the graph needs a checkpointer, and a thread_id in its config.")
    return str(thread_id)
