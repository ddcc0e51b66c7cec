"""The Pydantic AI recipe, with a fake model."""

import asyncio

import pytest
from ask_user import AsyncClient
from inbox import Inbox, in_background
from pydantic_ai import Agent, DeferredToolRequests, ToolDenied
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import AgentInfo, FunctionModel
from pydantic_ai_approvals import decide, run_with_approvals


def fake_model(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
    """Makes three equal tool calls, and then repeats their results."""
    results = [
        f"{part.tool_call_id}: {part.content}" for part in messages[-1].parts if isinstance(part, ToolReturnPart)
    ]
    if results:
        return ModelResponse([TextPart(" | ".join(sorted(results)))])
    return ModelResponse([ToolCallPart("refund", {"amount": 100}, call_id) for call_id in "ABC"])


def build_agent(refunds: list[int]) -> Agent[None, str | DeferredToolRequests]:
    agent = Agent[None, str | DeferredToolRequests](FunctionModel(fake_model), output_type=[str, DeferredToolRequests])

    @agent.tool_plain(requires_approval=True)
    def refund(amount: int) -> str:
        refunds.append(amount)
        return f"Refunded {amount}"

    return agent


def test_three_calls_in_one_turn_each_get_their_own_decision(inbox: Inbox) -> None:
    refunds: list[int] = []
    client = AsyncClient(session="support-1")
    app = in_background(lambda: asyncio.run(run_with_approvals(build_agent(refunds), client, "Refund them")))
    a, b, c = inbox.pending(3)
    inbox.deny(c, "Not this one")
    inbox.approve(a)
    inbox.approve(b, {"amount": 40})

    assert app.result().startswith("A: Refunded 100 | B: Refunded 40 | C: The person denied this.")
    assert "Not this one" in app.result()
    assert sorted(refunds) == [40, 100]


def test_deciding_again_loses_no_approval_and_uses_none_twice(inbox: Inbox) -> None:
    refunds: list[int] = []
    agent = build_agent(refunds)

    async def main() -> None:
        first = await agent.run("Refund them")
        requests = first.output
        assert isinstance(requests, DeferredToolRequests)
        interrupted = asyncio.create_task(decide(AsyncClient(session="support-1"), requests, first.run_id))
        a, b, c = await asyncio.to_thread(inbox.pending, 3)
        inbox.approve(a)
        await asyncio.to_thread(inbox.until_agent_waits)
        interrupted.cancel()
        with pytest.raises(asyncio.CancelledError):
            await interrupted
        inbox.approve(b, {"amount": 40})
        inbox.cancel(c)

        decisions = await decide(AsyncClient(session="support-1"), requests, first.run_id)
        await agent.run(message_history=first.all_messages(), deferred_tool_results=decisions)
        again = await decide(AsyncClient(session="support-1"), requests, first.run_id)
        assert [type(decision) for decision in again.approvals.values()] == [ToolDenied] * 3

    asyncio.run(main())

    assert sorted(refunds) == [40, 100]
    assert len(inbox.questions()) == 3
