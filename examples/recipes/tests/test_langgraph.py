"""The LangGraph recipe, with a new process for each step."""

import os
import subprocess
import sys
from pathlib import Path

from inbox import Inbox, Json, in_background, until

APP = Path(__file__).with_name("langgraph_app.py")


def run_app(step: str) -> str:
    path = os.pathsep.join([str(APP.parents[1]), os.environ["PYTHONPATH"]])
    return subprocess.check_output([sys.executable, APP, step], env={**os.environ, "PYTHONPATH": path}, text=True)


def refunds() -> list[str]:
    log = Path("refunds.log")
    return sorted(log.read_text().splitlines()) if log.exists() else []


def start(inbox: Inbox) -> list[Json]:
    """Returns the questions about the orders A, B and C."""
    assert run_app("start") == "Waiting\n"
    return sorted(inbox.pending(3), key=lambda question: question["approval"]["arguments"]["order"])


def test_three_calls_in_one_turn_each_get_their_own_decision(inbox: Inbox) -> None:
    a, b, c = start(inbox)
    app = in_background(lambda: run_app("finish"))
    inbox.approve(a)
    until(refunds)
    inbox.deny(c, "Not this one")
    inbox.approve(b, {"order": "B", "amount": 40})

    assert app.result().startswith("A: Refunded 100 | B: Refunded 40 | C: The person denied this.")
    assert "Not this one" in app.result()
    assert refunds() == ["A 100", "B 40"]
    assert len(inbox.questions()) == 3


def test_a_node_that_runs_again_asks_nothing_twice_and_runs_each_tool_once(inbox: Inbox) -> None:
    a, b, c = start(inbox)
    inbox.approve(b, {"order": "B", "amount": 40})
    run_app("resume-once")
    run_app("resume-once")
    assert refunds() == ["B 40"]
    inbox.approve(a)
    inbox.cancel(c)
    inbox.kill()

    assert run_app("finish").startswith("A: Refunded 100 | B: Refunded 40 | C: The person cancelled")
    assert refunds() == ["A 100", "B 40"]
    assert len(inbox.questions()) == 3


def test_a_resume_is_not_consent(inbox: Inbox) -> None:
    questions = start(inbox)

    assert run_app("resume-once") == "Waiting\n"
    assert refunds() == []
    assert len(inbox.questions()) == len(questions)


def test_a_replay_from_an_earlier_checkpoint_runs_no_tool_again(inbox: Inbox) -> None:
    for question in start(inbox):
        inbox.approve(question)
    run_app("finish")

    assert run_app("replay-tools").count("Another call already received this decision") == 3
    assert refunds() == ["A 100", "B 100", "C 100"]
    assert len(inbox.questions()) == 3
