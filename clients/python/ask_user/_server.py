"""Finds the server: from a URL and a token, or through `ask-user connect`."""

import json
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

import httpx

from ._errors import AskUserError, unexpected_reply
from ._io import Io


@dataclass(frozen=True)
class Address:
    url: str
    token: str = field(repr=False)
    query: dict[str, str]
    """The parameters that each tool call carries."""


class RemoteServer:
    """A server that somebody else runs. It needs no binary."""

    reconnect_delay = 0.5

    def __init__(self, url: str, token: str, session: str) -> None:
        if not _is_http_url(url):
            raise ValueError("url must be an http:// or https:// address.")
        if not re.fullmatch(r"[!-~]+", token.strip()):
            raise ValueError("With url, give an agent's token, as token or in ASK_USER_AGENT_TOKEN.")
        self._address = Address(url, token.strip(), {"session": session, "remote": "true"})
        self.has_replied = False

    async def connect(self, io: Io) -> Address:
        return self._address

    async def reconnect(self, io: Io) -> Address | None:
        return self._address

    async def show(self, io: Io, question_id: str) -> None:
        """The server announces its own questions."""


class LocalServer:
    """The server that the command line would use."""

    # Gives whoever killed a server time to start their own in its place.
    reconnect_delay = 3.0

    def __init__(
        self, binary: str | os.PathLike[str] | None, workspace: str | os.PathLike[str] | None, session: str
    ) -> None:
        self._binary = binary
        self._folder = os.getcwd()
        self._flags = [f"--session={session}"]
        if workspace is not None:
            self._flags.append(f"--workspace={os.fspath(workspace)}")
        # `connect` has checked the address before any request is sent.
        self.has_replied = True

    async def connect(self, io: Io) -> Address:
        """Starts the server if there is none."""
        return await self._run(io)

    async def reconnect(self, io: Io) -> Address | None:
        """Restarts a server that crashed. Returns None while there is no server, as after `ask-user stop`."""
        try:
            return await self._run(io, "--reconnect")
        except AskUserError as error:
            if error.code == "unexpected_reply":
                raise
            # The binary may also be missing for a moment, during an upgrade.
            return None

    async def show(self, io: Io, question_id: str) -> None:
        """Opens the question in a browser, if no pane is open. A failure loses nothing."""
        with suppress(AskUserError):
            await self._run(io, "--reconnect", f"--show={question_id}")

    async def _run(self, io: Io, *flags: str) -> Address:
        binary = self._binary or _find_binary()
        try:
            finished = await io.run([os.fspath(binary), "connect", *self._flags, *flags], self._folder)
        except OSError as error:
            raise _binary_not_found(f"Cannot run {binary}: {error}.") from error
        if finished.returncode != 0:
            reason = finished.stderr.decode(errors="replace").strip()
            raise AskUserError(f"`ask-user connect` failed: {reason}", "connect_failed")
        try:
            printed = json.loads(finished.stdout)
            return Address(printed["url"], printed["token"], printed["query"])
        except (ValueError, KeyError, TypeError):
            raise unexpected_reply(f"other output from {binary}") from None


def _is_http_url(url: str) -> bool:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        return False
    return parsed.scheme in ("http", "https") and parsed.host != ""


def _find_binary() -> str:
    """Prefers the binary of this package's own wheel, which is not on PATH unless its environment is activated."""
    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("ask-user") or []:
            if file.name in ("ask-user", "ask-user.exe") and Path(file.locate()).is_file():
                return str(Path(file.locate()).resolve())
    on_path = shutil.which("ask-user")
    if on_path is None:
        raise _binary_not_found("The ask-user program is not on PATH.")
    return on_path


def _binary_not_found(problem: str) -> AskUserError:
    return AskUserError(f"{problem} Install it, give its path as binary, or give url and token.", "binary_not_found")
