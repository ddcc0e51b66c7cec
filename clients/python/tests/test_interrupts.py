"""Ctrl-C and a cancelled task withdraw a question, unless it can be found again."""

import asyncio
import signal
import subprocess
import sys
import threading
from collections.abc import Callable

import anyio
import httpx
import pytest
from ask_user import AsyncClient
from faulty_proxy import Proxy
from inbox import Inbox


async def cancel_when(ready: Callable[[], object], client: AsyncClient, key: str | None = None) -> None:
    task = asyncio.create_task(client.approve("Refund?", print, key=key))
    await asyncio.to_thread(ready)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


def test_ctrl_c_withdraws(inbox: Inbox) -> None:
    # A shell starts a background job with SIGINT ignored, and the test may be one.
    program = """import signal, ask_user
signal.signal(signal.SIGINT, signal.default_int_handler)
ask_user.Client().approve("Refund?", print)"""
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE, text=True) as process:
        inbox.until_agent_waits()
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate()[1]

    assert inbox.questions()[0]["reason"] == "aborted"


def test_a_cancelled_task_withdraws(inbox: Inbox) -> None:
    asyncio.run(cancel_when(inbox.until_agent_waits, AsyncClient()))

    assert inbox.questions()[0]["reason"] == "aborted"


def test_a_cancelled_anyio_scope_withdraws(inbox: Inbox) -> None:
    async def main() -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(lambda: AsyncClient().approve("Refund?", print))
            await asyncio.to_thread(inbox.until_agent_waits)
            tasks.cancel_scope.cancel()

    asyncio.run(main())

    assert inbox.questions()[0]["reason"] == "aborted"


def test_a_question_with_a_key_stays_open(inbox: Inbox) -> None:
    asyncio.run(cancel_when(inbox.until_agent_waits, AsyncClient(session="support"), key="refund"))

    assert inbox.questions()[0]["status"] == "ready"


def test_a_question_whose_reply_has_not_come_is_withdrawn(inbox: Inbox, proxy: Proxy) -> None:
    cancelled = threading.Event()

    def hold_first_reply(path: str, forward: Callable[[], httpx.Response]) -> httpx.Response:
        is_first = len(proxy.paths) == 1
        response = forward()
        if is_first:
            cancelled.wait()
        return response

    proxy.behave = hold_first_reply
    asyncio.run(cancel_when(inbox.question, AsyncClient(url=proxy.url, token=proxy.token)))
    cancelled.set()

    assert [question["reason"] for question in inbox.questions()] == ["aborted"]
