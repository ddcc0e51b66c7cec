"""What the person sees is what runs, and the model learns what they did. Each test runs in both Python frameworks."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import pytest
from ask_user.langgraph import ApprovalToolNode, wait_for_decisions
from ask_user.pydantic_ai import Approvals
from inbox import Inbox, Json, in_background
from langchain_core.messages import ToolCall
from langgraph.checkpoint.memory import InMemorySaver
from langgraph_app import CONFIG, PROMPT, build_graph
from pydantic import TypeAdapter
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, Tool
from pydantic_ai.messages import ToolCallPart
from pydantic_ai_model import SAVED_RUN, fake_model
from shop import refund
from tools import add, book, charge, pay, round_up, route, scale, tip, update

Function = Callable[..., Any]
# Has a model call the tool once, and gives what the model got back.
Start = Callable[[Function, Json], Future[str]]


def run_langgraph(tool: Function, arguments: Json) -> str:
    calls = [ToolCall(name=tool.__name__, args=arguments, id="A")]
    graph = build_graph(ApprovalToolNode([tool]), InMemorySaver(), calls)
    state = graph.invoke(PROMPT, CONFIG)
    while wait_for_decisions(graph, CONFIG):
        state = graph.invoke(None, CONFIG)
    return str(state["messages"][-1].text)


def run_pydantic_ai(tool: Function, arguments: Json, defer: bool = False) -> str:
    async def main() -> str:
        model = fake_model([ToolCallPart(tool.__name__, arguments, "A")])
        tools = [Tool[object](tool, requires_approval=True)]
        agent = Agent(
            model, tools=tools, capabilities=[Approvals(defer=defer)], output_type=[str, DeferredToolRequests]
        )
        result = await agent.run("Go")
        if isinstance(result.output, DeferredToolRequests):
            # Everything goes through JSON, as in a restart.
            requests, messages = SAVED_RUN.validate_json(SAVED_RUN.dump_json((result.output, result.all_messages())))
            saved = TypeAdapter(DeferredToolResults)
            decisions = saved.validate_json(saved.dump_json(await Approvals().decide(requests, messages)))
            result = await agent.run(message_history=messages, deferred_tool_results=decisions)
        return str(result.output)

    return asyncio.run(main())


RUNS: dict[str, Callable[[Function, Json], str]] = {
    "langgraph": run_langgraph,
    "pydantic-ai": run_pydantic_ai,
    "pydantic-ai-deferred": lambda tool, arguments: run_pydantic_ai(tool, arguments, defer=True),
}


@pytest.fixture(params=RUNS)
def start(request: pytest.FixtureRequest, inbox: Inbox) -> Start:
    return lambda tool, arguments: in_background(lambda: RUNS[request.param](tool, arguments))


def test_the_person_sees_defaults_and_no_argument_that_is_dropped(inbox: Inbox, start: Start) -> None:
    app = start(pay, {"payment": {"amount": "100", "dry_run": True}})
    question = inbox.question()
    inbox.approve(question)

    arguments = question["approval"]["arguments"]
    # Pydantic AI gives a model the fields of a tool's only parameter.
    payment = arguments.get("payment", arguments)
    assert payment == {"amount": 100, "currency": "EUR", "reference": payment["reference"]}
    assert question["approval"]["editable"]
    assert app.result() == f"A: Paid 100 EUR as {payment['reference']}"
    assert len(inbox.questions()) == 1


def test_a_transformed_argument_is_shown_and_run_once_transformed(inbox: Inbox, start: Start) -> None:
    app = start(charge, {"charge": {"amount": 2}})
    question = inbox.question()
    inbox.approve(question)

    shown = question["approval"]["arguments"]["charge"]
    assert shown == {"amount": 200, "reference": shown["reference"], "key": "<SecretStr>"}
    assert not question["approval"].get("editable")
    assert app.result() == f"A: Charged 200 as {shown['reference']} with the shop's own"


def test_an_edit_that_a_validator_changes_runs_nothing(inbox: Inbox, start: Start) -> None:
    app = start(tip, {"amount": 0})
    inbox.approve(inbox.question(), {"amount": 7})

    assert app.result().startswith("A: Nothing was done")
    assert 'It would get {"amount": 700}' in app.result()
    assert 'changed the arguments to {"amount": 7}' in app.result()


def test_an_edit_that_a_validator_refuses_runs_nothing(inbox: Inbox, start: Start) -> None:
    app = start(round_up, {"amount": 100})
    inbox.approve(inbox.question(), {"amount": 41})

    assert app.result().startswith("A: Nothing was done")
    assert "whole tens only" in app.result()
    assert 'changed the arguments to {"amount": 41}' in app.result()


def test_an_edit_runs_in_any_spelling_of_its_values(inbox: Inbox, start: Start) -> None:
    app = start(book, {"at": "2030-01-01T10:00:00Z", "price": "9.50", "seats": ["b", "a", "b"]})
    question = inbox.question()
    inbox.approve(question, {"at": "2030-01-02T10:00:00+00:00", "price": 8, "seats": ["c", "a"]})

    assert question["approval"]["arguments"]["seats"] == ["a", "b"]
    assert app.result().startswith("A: Booked ['a', 'c'] at 2030-01-02 10:00:00+00:00 for 8\n")


def test_a_field_that_nobody_set_stays_unset(inbox: Inbox, start: Start) -> None:
    app = start(update, {"order": "A", "changes": {"name": "Ann"}})
    inbox.approve(inbox.question(), {"order": "A", "changes": {"name": "Anna", "email": None}})

    assert app.result().startswith("A: Set {'name': 'Anna'}\n")


def test_an_edit_that_only_adds_or_removes_a_null_runs(inbox: Inbox, start: Start) -> None:
    def label(order: str, labels: dict[str, str | None]) -> str:
        """Sets labels."""
        return str(labels)

    app = start(label, {"order": "A", "labels": {"old": None}})
    inbox.approve(inbox.question(), {"order": "A", "labels": {"new": None}})

    assert app.result().startswith("A: {'new': None}\n")


def test_a_default_that_comes_again_by_chance_is_still_the_one_that_runs(inbox: Inbox, start: Start) -> None:
    app = start(route, {"order": "A", "parcel": {}})
    question = inbox.question()
    inbox.approve(question)

    assert app.result() == f"A: Sent by {question['approval']['arguments']['parcel']['carrier']}"


def test_showing_an_iterator_does_not_use_it_up(inbox: Inbox, start: Start) -> None:
    app = start(add, {"numbers": [1, 2]})
    question = inbox.question()
    inbox.approve(question)

    assert question["approval"]["arguments"] == {"numbers": [1, 2]}
    assert app.result() == "A: Sum 3"


def test_a_call_that_cannot_validate_is_not_asked(inbox: Inbox, start: Start) -> None:
    result = start(refund, {"order": "A", "amount": "all"}).result()

    assert "valid integer" in result
    inbox.start()
    assert inbox.questions() == []


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [(scale, {"factor": 1e30}), (refund, {"order": "x" * 600_000, "amount": 1})],
    ids=["a huge number", "a huge text"],
)
def test_arguments_that_the_server_refuses_are_an_error_for_the_model(
    inbox: Inbox, start: Start, tool: Function, arguments: Json
) -> None:
    assert start(tool, arguments).result().startswith("A: This call cannot be shown to the person")
    assert inbox.questions() == []


def test_the_model_learns_of_an_edit_and_a_comment(inbox: Inbox, start: Start) -> None:
    app = start(refund, {"order": "A", "amount": 100})
    inbox.approve(inbox.question(), {"order": "A", "amount": 40}, "Only the shoes")

    assert app.result().splitlines() == [
        "A: Refunded 40",
        "",
        'The person changed the arguments to {"amount": 40, "order": "A"}.',
        "The person wrote with their approval: Only the shoes",
    ]


def test_the_person_reads_the_models_text_and_can_ask_back(inbox: Inbox, start: Start) -> None:
    app = start(refund, {"order": "A", "amount": 100})
    question = inbox.question()
    inbox.ask_back(question, "Why?")

    assert question["title"] == 'Run refund (order: "A", amount: 100)?'
    assert question["context"] == "Waiting"
    assert "They wrote: Why?\nWrite your reply as text in the same turn" in app.result()
