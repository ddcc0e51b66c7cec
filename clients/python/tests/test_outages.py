"""A wait outlasts restarts, faulty proxies and rate limits."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path

import httpx
import pytest
from ask_user import AskUserError, AsyncClient, Client, StillPending
from faulty_proxy import Proxy
from inbox import BINARY, Inbox, in_background, until

Forward = Callable[[], httpx.Response]


def test_a_killed_server_is_started_again(inbox: Inbox) -> None:
    call = in_background(lambda: Client().approve("Refund?", lambda it: "ran"))
    inbox.until_agent_waits()
    inbox.kill()
    inbox.approve(inbox.question())

    assert call.result() == "ran"


def test_a_stopped_server_is_waited_for_on_any_port(inbox: Inbox, tmp_path: Path) -> None:
    statuses = tmp_path / "statuses"
    statuses.touch()
    binary = tmp_path / "ask-user"
    binary.write_text(f'#!/bin/sh\n"{BINARY}" "$@"\nstatus=$?\necho $status >>"{statuses}"\nexit $status\n')
    os.chmod(binary, 0o755)
    call = in_background(lambda: asyncio.run(AsyncClient(binary=binary).approve("Refund?", lambda it: "ran")))
    inbox.until_agent_waits()
    inbox.run("stop")
    until(lambda: "3" in statuses.read_text())
    assert "pid" not in inbox.status()
    inbox.start("--listen=0")
    inbox.approve(inbox.question())

    assert call.result() == "ran"


def test_a_wait_by_url_outlasts_a_kill(inbox: Inbox) -> None:
    client = Client(**inbox.start())
    call = in_background(lambda: client.approve("Refund?", lambda it: "ran"))
    inbox.until_agent_waits()
    inbox.kill()
    inbox.start()
    inbox.approve(inbox.question())

    assert call.result() == "ran"


def test_a_wait_ends_on_time_while_the_server_is_down(inbox: Inbox, proxy: Proxy) -> None:
    client = Client(url=proxy.url, token=proxy.token)
    pending = client.start_approval("Refund?")
    proxy.behave = lambda path, forward: httpx.Response(502)

    with pytest.raises(StillPending):
        client.resume_approval(pending, print, wait=0.2)


def test_a_deadline_ends_the_wait_while_the_server_is_down(inbox: Inbox, proxy: Proxy) -> None:
    proxy.behave = lambda path, forward: forward() if path.endswith("request_approval") else httpx.Response(502)

    with pytest.raises(StillPending):
        Client(url=proxy.url, token=proxy.token).approve("Refund?", print, timeout=1)


def test_a_proxys_errors_are_waited_out(inbox: Inbox, proxy: Proxy) -> None:
    client = Client(url=proxy.url, token=proxy.token)
    pending = client.start_approval("Refund?")
    inbox.approve(inbox.question())
    faults = [httpx.Response(status, html="<h1>Oops</h1>") for status in (404, 408, 502, 503)]
    faults.append(httpx.Response(429, headers={"Retry-After": "1"}))
    proxy.behave = lambda path, forward: faults.pop() if faults else forward()

    assert client.resume_approval(pending, lambda it: "ran") == "ran"
    assert faults == []


def test_a_rate_limit_at_the_first_call_is_waited_out(inbox: Inbox, proxy: Proxy) -> None:
    body = {"error": "ASK_USER_RATE_LIMITED", "message": "Too many questions."}
    faults = [httpx.Response(429, headers={"Retry-After": seconds}, json=body) for seconds in ("1", "2")]
    proxy.behave = lambda path, forward: faults.pop() if faults else forward()

    pending = Client(url=proxy.url, token=proxy.token).start_approval("Refund?")
    assert pending.question_id == inbox.question()["questionId"]


@pytest.mark.parametrize("route", ["request_approval", "wait_for_answer", "delivered"])
def test_a_lost_reply_loses_nothing_and_asks_nothing_twice(inbox: Inbox, proxy: Proxy, route: str) -> None:
    lost: list[httpx.Response] = []

    def lose_one_reply(path: str, forward: Forward) -> httpx.Response | None:
        if lost or not path.endswith(route):
            return forward()
        lost.append(forward())
        return None

    proxy.behave = lose_one_reply
    call = in_background(lambda: Client(url=proxy.url, token=proxy.token).approve("Refund?", lambda it: "ran"))
    inbox.approve(inbox.question())

    assert call.result() == "ran"
    assert len(lost) == 1
    assert len(inbox.questions()) == 1


def test_an_unknown_status_is_not_consent(inbox: Inbox, proxy: Proxy) -> None:
    client = Client(url=proxy.url, token=proxy.token)
    pending = client.start_approval("Refund?")
    inbox.approve(inbox.question())
    proxy.behave = lambda path, forward: httpx.Response(200, json={**forward().json(), "status": "escalated"})

    with pytest.raises(AskUserError, match="escalated.*upgrade"):
        client.resume_approval(pending, print)
    assert "deliveredAt" not in inbox.questions()[0]
