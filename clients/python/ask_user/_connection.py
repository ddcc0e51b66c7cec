"""Sends requests that outlast an outage. Each request of this package is safe to repeat."""

import json
import math
import time
from collections.abc import Mapping

import httpx

from ._errors import AskUserError, unexpected_reply
from ._io import Io
from ._server import Address, LocalServer, RemoteServer
from ._types import Json

# In seconds. Enough for a server that is just restarting, while a wrong URL still fails soon.
FIRST_CONTACT_TIMEOUT = 2.0
CONNECT_TIMEOUT = 5.0
# How long a reply may take, beyond the time for which the server was asked to wait.
REPLY_TIMEOUT = 15.0
# How long one request may wait: less than the idle timeout of common proxies.
MAX_POLL_WAIT = 50.0


class Outage(Exception):
    """A failure that may pass. `retry_after` is set if the server is up, and limits the rate."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Connection:
    """The link to the server during one call of a client."""

    def __init__(self, io: Io, server: LocalServer | RemoteServer, address: Address, agent: str | None) -> None:
        self.io = io
        self.server = server
        self._address = address
        self._agent = agent
        self._is_address_current = True

    async def post(self, path: str, body: Json, *, wait_until: float = -math.inf, give_up_at: float = math.inf) -> Json:
        """Repeats the request through an outage, until `give_up_at`. Both times are on the monotonic clock."""
        first_contact_by = time.monotonic() + FIRST_CONTACT_TIMEOUT
        while True:
            wait = min(max(wait_until - time.monotonic(), 0), MAX_POLL_WAIT)
            try:
                return await self.post_once(path, body, wait=wait)
            except Outage as outage:
                deadline = give_up_at if self.server.has_replied else min(give_up_at, first_contact_by)
                if not await self._recover(outage, deadline):
                    message = f"Cannot reach ask-user at {httpx.URL(self._address.url).netloc.decode()}: {outage}"
                    raise AskUserError(message, "unreachable") from None

    async def post_once(self, path: str, body: Json, *, wait: float = 0) -> Json:
        if not self._is_address_current:
            raise Outage("the server has gone")
        query = {"agent": "Python", **self._address.query, "confirm": "true", "wait": f"{wait:.3f}"}
        if self._agent is not None:
            query["agent"] = self._agent
        request = httpx.Request(
            "POST",
            f"{self._address.url.rstrip('/')}/api/v1/{path}",
            params=query,
            headers={"Authorization": f"Bearer {self._address.token}", "Content-Type": "application/json"},
            content=json.dumps(body, allow_nan=False),
            extensions={"timeout": httpx.Timeout(wait + REPLY_TIMEOUT, connect=CONNECT_TIMEOUT).as_dict()},
        )
        try:
            response = await self.io.send(request)
        except httpx.RequestError as error:
            raise Outage(str(error) or type(error).__name__) from None
        return self._read(response)

    async def _recover(self, outage: Outage, give_up_at: float) -> bool:
        """Waits until the request is worth repeating. Returns False if the time runs out first."""
        while (time_left := give_up_at - time.monotonic()) > 0:
            if outage.retry_after is not None:
                await self.io.sleep(min(outage.retry_after, time_left))
                return True
            # The old port may now be another program's, so the token is not sent there on trust.
            self._is_address_current = False
            await self.io.sleep(min(self.server.reconnect_delay, time_left))
            address = await self.server.reconnect(self.io)
            if address is not None:
                self._address = address
                self._is_address_current = True
                return True
        return False

    def _read(self, response: httpx.Response) -> Json:
        status = response.status_code
        body = _json_object(response)
        if status == 200 and body is not None:
            self.server.has_replied = True
            return body
        if body is not None and body.get("error") == "ASK_USER_RATE_LIMITED":
            self.server.has_replied = True
        if status == 429:
            raise Outage("too many requests", _retry_after(response.headers))
        if status == 408 or status >= 500:
            raise Outage(f"HTTP status {status}")
        if body is not None and isinstance(body.get("error"), str) and "message" in body:
            raise _refusal(body)
        # Some proxies reply 404 while their server restarts.
        if status == 404 and self.server.has_replied:
            raise Outage("HTTP status 404")
        raise unexpected_reply(f"HTTP status {status}")


def _json_object(response: httpx.Response) -> Json | None:
    try:
        body = response.json()
    except ValueError:
        return None
    return body if isinstance(body, dict) else None


def _retry_after(headers: Mapping[str, str]) -> float:
    seconds = headers.get("Retry-After", "")
    return max(int(seconds), 1) if seconds.isdecimal() else 1


def _refusal(body: Json) -> AskUserError:
    lines = [body["message"]]
    for issue in body.get("issues", []):
        if issue["message"] not in body["message"]:
            lines.append(f"{issue['path']}: {issue['message']}")
    return AskUserError("\n".join(lines), body["error"], body.get("questionId"))
