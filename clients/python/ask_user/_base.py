"""What the blocking and the asynchronous client share: their settings, and the body of each method."""

import os
import uuid
from collections.abc import Callable
from typing import TypeVar

from ._call import Call
from ._connection import Connection
from ._errors import StillPending
from ._io import Io
from ._requests import Request
from ._server import LocalServer, RemoteServer
from ._types import Json, Pending, T


class BaseClient:
    _io: Io

    def __init__(
        self,
        *,
        session: str | None = None,
        agent: str | None = None,
        url: str | None = None,
        token: str | None = None,
        workspace: str | os.PathLike[str] | None = None,
        binary: str | os.PathLike[str] | None = None,
    ) -> None:
        """Nothing is started or sent until the first call, and there is nothing to close.

        Args:
            session: The conversation, within which keys hold. By default `ASK_USER_SESSION`, or a new one.
            agent: The asker's name, which the pane shows.
            url: A server's address. Without it, the server is found or started as the command line does.
            token: An agent's token for `url`. By default `ASK_USER_AGENT_TOKEN`.
            workspace: The folder whose inbox to use. By default that of the current folder.
            binary: The path of `ask-user`. By default the one in this package's wheel, or on PATH.
        """
        session = session or os.environ.get("ASK_USER_SESSION")
        self._settings: Json = {
            "session": session,
            "agent": agent,
            "url": url,
            "token": token,
            "workspace": workspace,
            "binary": binary,
        }
        self._has_named_session = bool(session)
        session = session or str(uuid.uuid4())
        self._agent = agent or os.environ.get("ASK_USER_AGENT") or None
        token_or_default = token or os.environ.get("ASK_USER_AGENT_TOKEN", "")
        if url is None and token_or_default:
            url = os.environ.get("ASK_USER_URL") or None
        self._server: LocalServer | RemoteServer
        if url is not None:
            self._server = RemoteServer(url, token_or_default, session)
        elif token is not None:
            raise ValueError("With token, give the server's address, as url or in ASK_USER_URL.")
        else:
            self._server = LocalServer(binary, workspace, session)

    async def _start(self, request: Request) -> Pending:
        self._check_key(request)
        call = await self._connect()
        return await call.start(request)

    async def _ask(self, request: Request, read: Callable[[Json], T], reuse: bool = False) -> T:
        self._check_key(request)
        call = await self._connect()
        return await call.start_and_collect(request, read, reuse=reuse)

    async def _resume(
        self, question: Pending | str, read: Callable[[Json], T], wait: float | None, reuse: bool = False
    ) -> T:
        call = await self._connect()
        return await call.collect(_question_id(question), read, wait=wait, reuse=reuse)

    async def _wait(self, question: Pending | str, wait: float | None) -> None:
        call = await self._connect()
        await call.wait(_question_id(question), wait)

    async def _has_ended(self, question_id: str) -> bool:
        try:
            await self._wait(question_id, 0)
        except StillPending:
            return False
        return True

    async def _wait_for_any(self, question_ids: list[str]) -> None:
        call = await self._connect()
        await call.wait_for_any(question_ids)

    async def _withdraw(self, question: Pending | str) -> None:
        call = await self._connect()
        await call.withdraw(_question_id(question))

    async def _connect(self) -> Call:
        """Looks the server up for each call, since it may have exited or moved since the last."""
        address = await self._server.connect(self._io)
        return Call(Connection(self._io, self._server, address, self._agent))

    def _check_key(self, request: Request) -> None:
        if request.has_own_key and not self._has_named_session:
            raise ValueError("A key holds within a session, so give the client a session that stays the same.")


ClientT = TypeVar("ClientT", bound=BaseClient)


def client_like(template: BaseClient | None, kind: type[ClientT], default_session: str | None = None) -> ClientT:
    """A blocking or an asynchronous client with the template's settings. A session that the template names is kept."""
    settings = dict((template or BaseClient())._settings)
    settings["session"] = settings["session"] or default_session
    return kind(**settings)


def _question_id(question: Pending | str) -> str:
    question_id = question.question_id if isinstance(question, Pending) else question
    # Without an id, the server would choose one of the session's questions.
    if not isinstance(question_id, str) or not question_id.strip():
        raise ValueError("Give a Pending, or its question_id.")
    return question_id
