"""The LangGraph adapter, with a new process for each step."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from inbox import Inbox, Json, in_background, until
from refunds import EDITED, refunds, three_questions

APP = Path(__file__).with_name("langgraph_app.py")

# A graph gives the node a whole turn, or sends it each call as a task of its own.
both_routings = pytest.mark.parametrize("routing", ["whole-turn", "send"])


def run_app(routing: str, step: str) -> str:
    path = os.pathsep.join([str(APP.parents[1]), os.environ["PYTHONPATH"]])
    command = [sys.executable, str(APP), routing, step]
    return subprocess.check_output(command, env={**os.environ, "PYTHONPATH": path}, text=True)


def start(inbox: Inbox, routing: str) -> list[Json]:
    assert run_app(routing, "start") == "Waiting\n"
    return three_questions(inbox)


@both_routings
def test_a_node_that_runs_again_asks_nothing_twice_and_runs_each_tool_once(inbox: Inbox, routing: str) -> None:
    a, b, c = start(inbox, routing)
    inbox.approve(b, {"order": "B", "amount": 40})
    run_app(routing, "resume-with-yes")
    run_app(routing, "resume-with-yes")
    assert refunds() == (["B 40"] if routing == "send" else [])
    inbox.approve(a)
    inbox.cancel(c)
    inbox.kill()

    assert run_app(routing, "finish").startswith(f"A: Refunded 100 | B: Refunded 40{EDITED} | C: The person cancelled")
    assert refunds() == ["A 100", "B 40"]
    assert len(inbox.questions()) == 3


@both_routings
def test_a_resume_is_not_consent(inbox: Inbox, routing: str) -> None:
    start(inbox, routing)

    assert run_app(routing, "resume-with-yes") == "Waiting\n"
    assert refunds() == []
    assert len(inbox.questions()) == 3


@both_routings
def test_a_replay_from_an_earlier_checkpoint_runs_no_tool_again(inbox: Inbox, routing: str) -> None:
    for question in start(inbox, routing):
        inbox.approve(question)
    run_app(routing, "finish")

    assert run_app(routing, "replay-tools").count("Another call already received this decision") == 3
    assert refunds() == ["A 100", "B 100", "C 100"]
    assert len(inbox.questions()) == 3


def test_a_call_that_is_sent_alone_runs_before_the_others_are_decided(inbox: Inbox) -> None:
    a, b, c = start(inbox, "send")
    app = in_background(lambda: run_app("send", "finish"))
    inbox.until_agent_waits()
    inbox.approve(c)

    assert until(refunds) == ["C 100"]
    inbox.deny(b)
    inbox.approve(a)
    assert app.result().startswith("A: Refunded 100 | B: The person denied this.")
    assert refunds() == ["A 100", "C 100"]


@both_routings
def test_a_process_that_dies_before_its_interrupt_is_saved_loses_no_answer(inbox: Inbox, routing: str) -> None:
    with pytest.raises(subprocess.CalledProcessError):
        run_app(routing, "die-at-interrupt")
    app = in_background(lambda: run_app(routing, "finish"))
    for question in three_questions(inbox):
        inbox.approve(question)

    assert app.result() == "A: Refunded 100 | B: Refunded 100 | C: Refunded 100\n"
    assert len(inbox.questions()) == 3
