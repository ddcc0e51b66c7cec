"""Pydantic AI: a person decides the deferred calls of tools that require approval. The manual is docs/clients.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_ai import DeferredToolRequests, DeferredToolResults, RunContext, ToolApproved, ToolDenied
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelMessage, ModelResponse

from ._async_client import AsyncClient
from ._base import client_like
from ._client import Client
from ._errors import Declined
from ._tool_calls import ProposedCall, ask_once
from ._types import Approval, Json

__all__ = ["Approvals"]


@dataclass(kw_only=True)
class Approvals(AbstractCapability[Any]):
    """A capability of an agent. It asks a person about each call that requires approval."""

    client: Client | AsyncClient | None = None
    """Says which inbox to use. Unless it names a session, the conversation's id is the session."""
    defer: bool = False
    """Whether the run ends with `DeferredToolRequests` once it has asked. `decide` then waits for the person."""

    @classmethod
    def get_serialization_name(cls) -> str | None:
        """A client cannot be written in an agent's spec."""
        return None

    async def handle_deferred_tool_calls(
        self, ctx: RunContext[Any], *, requests: DeferredToolRequests
    ) -> DeferredToolResults | None:
        if not requests.approvals:
            return None
        # Only a run knows its tools, since a toolset may change them at each step.
        schemas = {name: tool.parameters_json_schema for name, tool in ctx.tools.items()}
        response = _last_response(ctx.messages)
        client = self._client(response)
        questions = await _ask_all(client, requests, response, schemas)
        if self.defer:
            return None
        return await _collect(client, requests, questions)

    async def decide(self, requests: DeferredToolRequests, messages: Sequence[ModelMessage]) -> DeferredToolResults:
        """Waits for the decisions about a run's output. `messages` are all of that run's messages.

        After a restart, call it again with the same values. It finds the questions that were asked before.
        """
        response = _last_response(messages)
        client = self._client(response)
        questions = await _ask_all(client, requests, response, {})
        return await _collect(client, requests, questions)

    def _client(self, response: ModelResponse) -> AsyncClient:
        return client_like(self.client, AsyncClient, response.conversation_id)


async def _ask_all(
    client: AsyncClient, requests: DeferredToolRequests, response: ModelResponse, schemas: Mapping[str, Json]
) -> dict[str, str]:
    """Returns the id of each call's question, by the call's id."""
    questions = {}
    for call in requests.approvals:
        proposed = ProposedCall(
            turn=f"{response.run_id}:{response.timestamp.timestamp()}",
            call_id=call.tool_call_id,
            tool=call.tool_name,
            arguments=call.args_as_dict(),
            schema=schemas.get(call.tool_name),
        )
        questions[call.tool_call_id] = await ask_once(client, proposed)
    return questions


async def _collect(
    client: AsyncClient, requests: DeferredToolRequests, questions: dict[str, str]
) -> DeferredToolResults:
    # The tools run only once all are decided. Until then no approval is used up, so a restart loses none.
    for question_id in questions.values():
        await client.wait_until_ended(question_id)
    decisions: dict[str, Any] = {}
    for call_id, question_id in questions.items():
        try:
            decisions[call_id] = await client.resume_approval(question_id, _tool_approved)
        except Declined as declined:
            decisions[call_id] = ToolDenied(str(declined))
    return requests.build_results(approvals=decisions)


def _tool_approved(approval: Approval) -> ToolApproved:
    return ToolApproved(override_args=approval.arguments if approval.edited else None)


def _last_response(messages: Sequence[ModelMessage]) -> ModelResponse:
    for message in reversed(messages):
        if isinstance(message, ModelResponse):
            return message
    raise ValueError("Give all messages of the run that made these requests.")
