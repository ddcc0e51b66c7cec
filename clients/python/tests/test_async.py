"""The asynchronous client."""

import asyncio

import pytest
from ask_user import Approval, AsyncClient, Client, Declined
from inbox import Inbox, Json, in_background
from pydantic import BaseModel


class Name(BaseModel):
    name: str


async def refund(approval: Approval) -> Json:
    return approval.arguments


def test_one_loop_waits_for_several_questions(inbox: Inbox) -> None:
    async def main() -> tuple[Name, Json]:
        client = AsyncClient()
        return await asyncio.gather(client.ask(Name), client.approve("Refund?", refund, arguments={"amount": 100}))

    call = in_background(lambda: asyncio.run(main()))
    form, approval = sorted(inbox.pending(2), key=lambda question: question["title"])
    inbox.approve(approval)
    inbox.answer(form, {"name": "Atlas"})

    assert list(call.result()) == [Name(name="Atlas"), {"amount": 100}]


def test_a_started_form_is_resumed(inbox: Inbox) -> None:
    pending = asyncio.run(AsyncClient().start_ask(Name))
    inbox.answer(inbox.question(), {"name": "Atlas"})
    asyncio.run(AsyncClient().wait_until_ended(pending))

    assert asyncio.run(AsyncClient().resume_ask(pending, Name)) == Name(name="Atlas")


def test_a_withdrawn_approval_raises(inbox: Inbox) -> None:
    pending = asyncio.run(AsyncClient().start_approval("Refund?"))
    asyncio.run(AsyncClient().withdraw(pending))

    with pytest.raises(Declined) as raised:
        asyncio.run(AsyncClient().resume_approval(pending, refund))
    assert raised.value.reason == "withdrawn"


def test_a_forgotten_await_runs_nothing(inbox: Inbox) -> None:
    runs: list[Approval] = []

    with pytest.warns(RuntimeWarning, match="never awaited"):
        AsyncClient().approve("Refund?", runs.append)  # type: ignore[unused-coroutine]
    assert runs == []


def test_the_blocking_client_works_inside_an_event_loop(inbox: Inbox) -> None:
    async def main() -> str:
        return Client().start_approval("Refund?").question_id

    assert asyncio.run(main()) == inbox.question()["questionId"]
