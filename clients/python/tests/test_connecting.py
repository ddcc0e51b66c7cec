"""Finding the server, and keeping the token away from anything else."""

from pathlib import Path

import httpx
import pytest
from ask_user import AskUserError, Client
from faulty_proxy import Proxy
from inbox import BINARY, Inbox


def error_code(client: Client) -> str:
    with pytest.raises(AskUserError) as raised:
        client.start_approval("Refund?")
    return raised.value.code


def test_a_local_question_names_its_workspace(inbox: Inbox) -> None:
    Client(session="-release").start_approval("Refund?")
    question = inbox.question()

    assert (question["workspace"], question["parentSessionId"]) == (str(inbox.workspace), "-release")
    assert question["agent"] == "Python"


def test_a_new_question_is_shown_once(inbox: Inbox, tmp_path: Path) -> None:
    log = tmp_path / "commands"
    binary = tmp_path / "ask-user"
    binary.write_text(f'#!/bin/sh\n"{BINARY}" "$@" && echo "$@" >>"{log}"\n')
    binary.chmod(0o755)
    pending = Client(binary=binary).start_approval("Refund?")

    assert log.read_text().count(f"--show={pending.question_id}") == 1


def test_two_projects_of_the_users_inbox_share_a_session_name(
    inbox: Inbox, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("ASK_USER_INBOX", "user")
    (tmp_path / "blog").mkdir()
    shop = Client(session="release").start_approval("Deploy?", key="deploy")
    blog = Client(session="release", workspace=tmp_path / "blog").start_approval("Deploy?", key="deploy")

    assert [question["questionId"] for question in inbox.pending(2)] == [shop.question_id, blog.question_id]


def test_a_url_and_a_token_in_the_environment_need_no_binary(inbox: Inbox, monkeypatch: pytest.MonkeyPatch) -> None:
    address = inbox.start()
    with monkeypatch.context() as environment:
        environment.setenv("ASK_USER_URL", address["url"] + "/")
        environment.setenv("ASK_USER_AGENT_TOKEN", address["token"])
        pending = Client(binary="missing").start_approval("Refund?")

    assert pending.question_id == inbox.question()["questionId"]


def test_a_missing_binary_is_reported(inbox: Inbox, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", str(inbox.workspace))

    assert error_code(Client()) == "binary_not_found"
    assert error_code(Client(binary="missing")) == "binary_not_found"


def test_a_fault_in_the_settings_is_reported(inbox: Inbox, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("ASK_USER_INBOX", "nowhere")

    with pytest.raises(AskUserError, match="nowhere"):
        Client().start_approval("Refund?")


@pytest.mark.parametrize(("url", "token"), [("ask.example", "secret"), ("https://ask.example", None), (None, "secret")])
def test_an_incomplete_address_is_refused(inbox: Inbox, url: str | None, token: str | None) -> None:
    with pytest.raises(ValueError, match="url"):
        Client(url=url, token=token)


def test_a_wrong_token_fails(inbox: Inbox) -> None:
    assert error_code(Client(url=inbox.start()["url"], token="wrong")) == "ASK_USER_UNAUTHORIZED"


def test_an_address_that_never_replies_fails(proxy: Proxy) -> None:
    proxy.behave = lambda path, forward: None

    assert error_code(Client(url=proxy.url, token=proxy.token)) == "unreachable"


@pytest.mark.parametrize("status", [200, 404])
def test_another_program_at_the_address_fails(proxy: Proxy, status: int) -> None:
    proxy.behave = lambda path, forward: httpx.Response(status, html="<h1>Welcome</h1>")

    assert error_code(Client(url=proxy.url, token=proxy.token)) == "unexpected_reply"


def test_a_redirect_is_not_followed(proxy: Proxy) -> None:
    proxy.behave = lambda path, forward: httpx.Response(307, headers={"Location": f"{proxy.url}/elsewhere"})

    assert error_code(Client(url=proxy.url, token=proxy.token)) == "unexpected_reply"
    assert proxy.paths == ["/api/v1/tools/request_approval"]


def test_loopback_is_not_reached_through_a_proxy(inbox: Inbox, proxy: Proxy, monkeypatch: pytest.MonkeyPatch) -> None:
    proxy.behave = lambda path, forward: httpx.Response(403)
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    Client(url=proxy.upstream, token=proxy.token).start_approval("Refund?")

    assert proxy.paths == []
