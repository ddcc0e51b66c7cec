"""Blocking and asynchronous input and output, behind one interface.

All logic is written once, as coroutines over `Io`. With `BlockingIo` those never suspend, so `run_blocking` can run
them without an event loop.
"""

import ipaddress
import ssl
import subprocess
import time
from collections.abc import Coroutine
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, Protocol

import anyio
import httpx

from ._types import T


class Io(Protocol):
    async def send(self, request: httpx.Request) -> httpx.Response: ...

    async def run(self, command: list[str], folder: str) -> subprocess.CompletedProcess[bytes]: ...

    async def sleep(self, seconds: float) -> None: ...

    def shield(self) -> AbstractContextManager[object]:
        """A block that still runs in a task that was cancelled."""


class BlockingIo:
    async def send(self, request: httpx.Request) -> httpx.Response:
        with httpx.Client(**_client_options(request.url)) as client:
            return client.send(request)

    async def run(self, command: list[str], folder: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(  # noqa: ASYNC221
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    def shield(self) -> AbstractContextManager[object]:
        return nullcontext()


class AsyncIo:
    async def send(self, request: httpx.Request) -> httpx.Response:
        async with httpx.AsyncClient(**_client_options(request.url)) as client:
            return await client.send(request)

    async def run(self, command: list[str], folder: str) -> subprocess.CompletedProcess[bytes]:
        return await anyio.run_process(command, cwd=folder, stdin=subprocess.DEVNULL, check=False)

    async def sleep(self, seconds: float) -> None:
        await anyio.sleep(seconds)

    def shield(self) -> AbstractContextManager[object]:
        return anyio.CancelScope(shield=True)


def run_blocking(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    raise RuntimeError("a blocking call tried to suspend")


def _client_options(url: httpx.URL) -> dict[str, Any]:
    """The token must reach only the server: never a redirect's target, nor a proxy on the way to this machine."""
    return {"follow_redirects": False, "trust_env": not _is_this_machine(url.host), "verify": _ssl_context()}


@cache
def _ssl_context() -> ssl.SSLContext:
    """Loading the certificates takes longer than a request, so it is done once."""
    return httpx.create_ssl_context()


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.removeprefix("::ffff:"))
    except ValueError:
        return host.rstrip(".").split(".")[-1] == "localhost"
    return address.is_loopback or address.is_unspecified
