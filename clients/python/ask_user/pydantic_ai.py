"""Pydantic AI: a person decides the deferred calls of tools that require approval. The manual is docs/recipes.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic_ai import (
    DeferredToolRequests,
    DeferredToolResults,
    ModelRetry,
    RunContext,
    ToolApproved,
    ToolDefinition,
    ToolDenied,
    ToolFailed,
    ToolReturn,
)
from pydantic_ai.capabilities import AbstractCapability, WrapToolExecuteHandler
from pydantic_ai.exceptions import ToolFailedError, ToolRetryError
from pydantic_ai.messages import ModelMessage, ModelResponse, ToolCallPart

from ._approved_input import approved_input, can_be_edited, refused_arguments
from ._async_client import AsyncClient
from ._base import client_like
from ._client import Client
from ._errors import Declined
from ._pydantic_ai_tools import validate
from ._shown import as_shown
from ._tool_calls import NotRun, ProposedCall, approval_note, ask_once, paragraphs, refusal_text
from ._types import Json

__all__ = ["Approvals"]

# An approved call's metadata has this entry. It takes the approval to the run that executes the call.
_APPROVAL = "ask_user"
# Pydantic AI's own entries in a request's metadata start with this.
_FRAMEWORK_PREFIX = "pydantic_ai."
# Marks a call that is made through a gate tool. Pydantic AI lets nobody change its arguments.
_GATED = "pydantic_ai.gated_invocation"


@dataclass(kw_only=True)
class Approvals(AbstractCapability[Any]):
    """A capability of an agent. It asks a person about each call that requires approval."""

    client: Client | AsyncClient | None = None
    """Says which inbox to use. Unless it names a session, the conversation's id is the session."""
    defer: bool = False
    """Whether the run ends with `DeferredToolRequests` once it has asked. `decide` then waits for the person."""
    to: Sequence[str] | None = None
    """The people and groups who may decide."""
    approvals: int | None = None
    """How many different people must approve each call."""

    @classmethod
    def get_serialization_name(cls) -> str | None:
        """A client cannot be written in an agent's spec."""
        return None

    async def handle_deferred_tool_calls(
        self, ctx: RunContext[Any], *, requests: DeferredToolRequests
    ) -> DeferredToolResults | None:
        if not requests.approvals:
            return None
        response = _last_response(ctx.messages)
        client = self._client(response)
        questions = await _ask_all(self, client, requests, response, ctx)
        if self.defer:
            return None
        return await _collect(client, requests, questions)

    async def decide(self, requests: DeferredToolRequests, messages: Sequence[ModelMessage]) -> DeferredToolResults:
        """Waits for the decisions about a run's output. `messages` are all of that run's messages.

        After a restart, call it again with the same values. It finds the questions that were asked before.
        The agent that gets the results must have this capability too.
        """
        response = _last_response(messages)
        client = self._client(response)
        questions = await _ask_all(self, client, requests, response, None)
        return await _collect(client, requests, questions)

    async def on_tool_validate_error(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Any, error: Exception
    ) -> Json:
        """An edit that the tool refuses is not the model's mistake, so it must not use up the model's retries."""
        approval = _approval_of(ctx)
        if approval is None:
            raise error
        raise ToolFailed(paragraphs(str(refused_arguments(error)), approval["note"])) from error

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: Json,
        handler: WrapToolExecuteHandler,
    ) -> Any:
        """Runs an approved call with exactly what the person saw, and tells the model what they changed or wrote."""
        approval = _approval_of(ctx)
        if approval is None:
            return await handler(args)
        note = approval["note"]
        if not approval["is_gated"]:
            try:
                approved = await approved_input(approval["given"], approval["arguments"], partial(validate, ctx, call))
            except NotRun as refusal:
                raise ToolFailed(paragraphs(str(refusal), note)) from refusal
            args = approved.values
        try:
            return _with_note(await handler(args), note)
        except (ToolRetryError, ToolFailedError) as error:
            if note:
                part = error.tool_retry if isinstance(error, ToolRetryError) else error.tool_failed
                part.content = paragraphs(str(error), note)
            raise

    def _client(self, response: ModelResponse) -> AsyncClient:
        return client_like(self.client, AsyncClient, response.conversation_id)


async def _ask_all(
    settings: Approvals,
    client: AsyncClient,
    requests: DeferredToolRequests,
    response: ModelResponse,
    ctx: RunContext[Any] | None,
) -> dict[str, str | NotRun]:
    """Returns the id of each call's question, or why it has none, by the call's id."""
    questions: dict[str, str | NotRun] = {}
    for call in requests.approvals:
        try:
            arguments, schema = await _arguments_and_schema(requests, call, ctx)
            proposed = ProposedCall(
                turn=f"{response.run_id}:{response.timestamp.timestamp()}",
                call_id=call.tool_call_id,
                tool=call.tool_name,
                given=call.args_as_dict(),
                arguments=arguments,
                schema=schema,
                context=paragraphs(*_reasons(requests.metadata.get(call.tool_call_id, {})), response.text or ""),
                to=settings.to,
                approvals=settings.approvals,
            )
            questions[call.tool_call_id] = await ask_once(client, proposed)
        except NotRun as refusal:
            questions[call.tool_call_id] = refusal
    return questions


async def _arguments_and_schema(
    requests: DeferredToolRequests, call: ToolCallPart, ctx: RunContext[Any] | None
) -> tuple[Json, Json | None]:
    """What the tool would get, and the schema for edits if it can be edited."""
    given = call.args_as_dict()
    # Only a run knows its tools, since a toolset may change them at each step.
    if ctx is None or call.tool_name not in ctx.tools or _is_gated(requests, call):
        return as_shown(requests.validated_args.get(call.tool_call_id, given), given), None
    try:
        shown = (await validate(ctx, call, given)).shown
    except (ValueError, ModelRetry, ToolFailed) as error:
        raise NotRun(f"The arguments are not valid. {error}") from error
    is_editable = await can_be_edited(shown, partial(validate, ctx, call))
    return shown, ctx.tools[call.tool_name].parameters_json_schema if is_editable else None


def _reasons(metadata: Mapping[str, Any]) -> list[str]:
    """What the application gave in `ApprovalRequired(metadata=...)`."""
    return [f"{name}: {value}" for name, value in metadata.items() if not name.startswith(_FRAMEWORK_PREFIX)]


async def _collect(
    client: AsyncClient, requests: DeferredToolRequests, questions: dict[str, str | NotRun]
) -> DeferredToolResults:
    # The tools run only once all are decided. Until then no approval is used up, so a restart loses none.
    for question in questions.values():
        if isinstance(question, str):
            await client.wait_until_ended(question)
    decisions: dict[str, Any] = {}
    metadata: dict[str, Json] = {}
    for call in requests.approvals:
        question = questions[call.tool_call_id]
        try:
            if isinstance(question, NotRun):
                raise question
            approval = await client.resume_approval(question, lambda approval: approval)
        except (Declined, NotRun) as refusal:
            decisions[call.tool_call_id] = ToolDenied(refusal_text(refusal))
            continue
        decisions[call.tool_call_id] = ToolApproved(override_args=approval.arguments if approval.edited else None)
        entry = {
            "given": call.args_as_dict(),
            "arguments": approval.arguments,
            "note": approval_note(approval),
            "is_gated": _is_gated(requests, call),
        }
        metadata[call.tool_call_id] = {_APPROVAL: entry}
    return requests.build_results(approvals=decisions, metadata=metadata)


def _is_gated(requests: DeferredToolRequests, call: ToolCallPart) -> bool:
    return _GATED in requests.metadata.get(call.tool_call_id, {})


def _approval_of(ctx: RunContext[Any]) -> Json | None:
    metadata = ctx.tool_call_metadata
    return metadata.get(_APPROVAL) if isinstance(metadata, dict) else None


def _with_note(result: Any, note: str) -> Any:
    if not note:
        return result
    if isinstance(result, ToolReturn):
        return replace(result, return_value=_with_note(result.return_value, note))
    if isinstance(result, str):
        return paragraphs(result, note)
    # Pydantic AI looks for pictures and files only at the top level of a list.
    return [*result, note] if isinstance(result, list) else [result, note]


def _last_response(messages: Sequence[ModelMessage]) -> ModelResponse:
    for message in reversed(messages):
        if isinstance(message, ModelResponse):
            return message
    raise ValueError("Give all messages of the run that made these requests.")
