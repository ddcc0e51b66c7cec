"""What the adapters for frameworks share. The tests in examples/recipes run the adapters themselves."""

import asyncio
import math
import subprocess
import sys
from dataclasses import replace

import pytest
from ask_user import AsyncClient, Client
from ask_user._base import client_like
from ask_user._tool_calls import NotRun, ProposedCall, ask_once
from inbox import Inbox, Json

SCHEMA = {"type": "object", "properties": {"amount": {"type": "number"}}}
ARGUMENTS = {"amount": 100, "order": "A"}
REFUND = ProposedCall(turn="1", call_id="A", tool="refund", given=ARGUMENTS, arguments=ARGUMENTS, schema=SCHEMA)


def ask(call: ProposedCall) -> str:
    return asyncio.run(ask_once(AsyncClient(session="support-1"), call))


def test_a_call_is_asked_once_even_if_its_schema_has_changed(inbox: Inbox) -> None:
    question_id = ask(REFUND)

    assert ask(REFUND) == question_id
    assert ask(replace(REFUND, schema=None, given={"order": "A", "amount": 100})) == question_id
    assert inbox.question()["approval"]["editable"]


def test_a_call_with_other_arguments_is_a_new_question(inbox: Inbox) -> None:
    assert ask(REFUND) != ask(replace(REFUND, given={"amount": 900, "order": "A"}))


@pytest.mark.parametrize(
    "amount",
    [{"$ref": "#"}, {"writeOnly": True}, {"description": "x" * 600_000}, {"default": math.inf}],
    ids=["recursive", "secret", "too large", "not JSON"],
)
def test_a_call_whose_schema_has_no_form_is_asked_without_editing(inbox: Inbox, amount: Json) -> None:
    ask(replace(REFUND, schema={"type": "object", "properties": {"amount": amount}}))

    approval = inbox.question()["approval"]
    assert approval["arguments"] == REFUND.arguments
    assert not approval.get("editable")


@pytest.mark.parametrize("amount", [2**70, "x" * 9_000_000, "\ud83d"], ids=["huge number", "huge text", "half a pair"])
def test_arguments_that_the_server_refuses_are_an_error_for_the_model(inbox: Inbox, amount: object) -> None:
    with pytest.raises(NotRun, match="cannot be shown"):
        ask(replace(REFUND, arguments={"amount": amount}))


def test_a_session_that_the_client_names_wins_over_the_conversation(inbox: Inbox) -> None:
    client = client_like(AsyncClient(session="support-1"), Client, "thread-1")

    assert client.start_approval("Refund?", key="A") == Client(session="support-1").start_approval("Refund?", key="A")


def test_the_package_imports_no_adapter(inbox: Inbox) -> None:
    program = "import sys, ask_user; print([name for name in sys.modules if 'langgraph' in name or '_ai' in name])"

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_a_default_that_differs_finds_the_same_question(inbox: Inbox) -> None:
    assert ask(REFUND) == ask(replace(REFUND, arguments={**ARGUMENTS, "reference": "another"}, context="Other"))


@pytest.mark.parametrize("context", ["🙂" * 50_000, "half a pair: \ud83d", " "], ids=["long", "broken", "blank"])
def test_any_text_of_the_model_can_be_the_context(inbox: Inbox, context: str) -> None:
    ask(replace(REFUND, context=context))

    assert inbox.question().get("context", " ")[:11] == context[:11]
    assert inbox.question()["approval"]["editable"]


def test_the_title_has_the_first_values_on_one_line_and_no_secret(inbox: Inbox) -> None:
    arguments = {"api_key": "hunter2", "to": {"name": "A\nB"}, "text": "x" * 900, "tags": ["a", "b"]}
    ask(replace(REFUND, arguments=arguments, schema=None))

    assert inbox.question()["title"] == f'Run refund (name: "A\\nB", text: "{"x" * 32}…, tags: "a", …)?'
