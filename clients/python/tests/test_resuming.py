"""Returning at once, and collecting the decision later."""

import json
import pickle
import subprocess
import sys
from dataclasses import asdict

import pytest
from ask_user import Approval, AskUserError, Client, Declined, Pending, StillPending
from inbox import Inbox, in_background


def test_a_handle_is_falsy_and_survives_json_and_pickle(inbox: Inbox) -> None:
    pending = Client().start_approval("Refund?")

    assert not pending
    assert Pending(**json.loads(json.dumps(asdict(pending)))) == pending
    assert pickle.loads(pickle.dumps(pending)) == pending


def test_another_process_resumes(inbox: Inbox) -> None:
    pending = Client().start_approval("Refund?", arguments={"amount": 100})
    inbox.approve(inbox.question())
    inbox.run("stop")
    program = "import sys, ask_user; ask_user.Client().resume_approval(sys.argv[1], lambda it: print(it.arguments))"

    printed = subprocess.check_output([sys.executable, "-c", program, pending.question_id], text=True)
    assert printed == "{'amount': 100}\n"


@pytest.mark.parametrize("wait", [0, 0.3])
def test_a_wait_that_runs_out_leaves_the_question_open(inbox: Inbox, wait: float) -> None:
    pending = Client().start_approval("Refund?")

    with pytest.raises(StillPending) as raised:
        Client().resume_approval(pending, print, wait=wait)
    assert raised.value.question_id == inbox.question()["questionId"]


def test_waiting_for_the_end_uses_nothing_up(inbox: Inbox) -> None:
    pending = Client().start_approval("Refund?")
    waiting = in_background(lambda: Client().wait_until_ended(pending))
    inbox.approve(inbox.question())
    waiting.result()

    assert "deliveredAt" not in inbox.questions()[0]
    assert Client().resume_approval(pending, lambda it: "ran") == "ran"


def test_a_handle_runs_its_action_once(inbox: Inbox) -> None:
    pending = Client().start_approval("Refund?")
    runs: list[Approval] = []
    calls = [in_background(lambda: Client().resume_approval(pending, runs.append)) for _ in range(4)]
    inbox.approve(inbox.question())
    errors = [call.exception() for call in calls]

    assert [error.reason for error in errors if isinstance(error, Declined)] == ["duplicate"] * 3
    with pytest.raises(Declined, match="already received"):
        Client().resume_approval(pending, runs.append)
    assert len(runs) == 1


def test_withdrawing_too_late_keeps_the_decision(inbox: Inbox) -> None:
    pending = Client().start_approval("Refund?")
    inbox.approve(inbox.question())

    with pytest.raises(AskUserError) as raised:
        Client().withdraw(pending)
    assert raised.value.code == "ASK_USER_ALREADY_ANSWERED"
    assert Client().resume_approval(pending, lambda it: "ran") == "ran"


def test_an_unknown_question_raises(inbox: Inbox) -> None:
    with pytest.raises(AskUserError) as raised:
        Client().resume_approval("no-such-question", print)
    assert raised.value.code == "ASK_USER_QUESTION_NOT_FOUND"


def test_an_empty_id_is_refused(inbox: Inbox) -> None:
    with pytest.raises(ValueError, match="question_id"):
        Client().resume_approval("", print)


def test_an_error_survives_pickle(inbox: Inbox) -> None:
    pending = Client().start_approval("Refund?")
    inbox.deny(inbox.question(), "Too much")
    with pytest.raises(Declined) as raised:
        Client().resume_approval(pending, print)

    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy), vars(copy)) == (Declined, str(raised.value), vars(raised.value))
