"""The steps of one call of a client: ask, wait, and collect the result exactly once."""

import math
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote

from ._connection import Connection, Outage
from ._errors import AskUserError, StillPending, question_not_found, unexpected_reply
from ._requests import Request
from ._results import ENDED, declined, refusal_reason
from ._types import Json, Pending, T

# In seconds. A server that is stopping replies `pending` at once, so polls are spaced.
POLL_INTERVAL = 0.2
# How long to try to ask or withdraw. It outlasts the server's rate limit, which is per minute.
SEND_TIMEOUT = 120.0
# Time for a server that crashed just before a question's deadline to be started again.
DEADLINE_GRACE = 5.0
# The server's limits: the questions of one wait, and the messages of one read.
MAX_AWAITED_QUESTIONS = 100
MESSAGES_PER_READ = 50


class Call:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._call_id = str(uuid.uuid4())
        self._expires_at = math.inf

    async def start(self, request: Request) -> Pending:
        pending = await self._send(request)
        await self._show(pending)
        return pending

    async def start_and_collect(self, request: Request, read: Callable[[Json], T], *, reuse: bool = False) -> T:
        pending = None
        try:
            pending = await self._send(request)
            await self._show(pending)
            return await self.collect(pending.question_id, read, reuse=reuse)
        except BaseException as error:
            # Ctrl-C and a cancelled task are not an `Exception`. A closed coroutine cannot send anything.
            is_interrupted = not isinstance(error, Exception | GeneratorExit)
            if is_interrupted and not request.has_own_key:
                await self._abandon(request, pending)
            raise

    async def wait(self, question_id: str, wait: float | None = None) -> Json:
        """Returns the result once the question has ended, and does not use it up."""
        wait_until = math.inf if wait is None else time.monotonic() + wait
        while True:
            result = await self._poll(question_id, wait_until)
            if result["status"] != "pending":
                return result
            if time.monotonic() >= wait_until:
                raise StillPending(question_id)
            await self._connection.io.sleep(POLL_INTERVAL)

    async def wait_for_any(self, question_ids: list[str]) -> None:
        """Returns once one of the questions has ended, or after one long poll. It uses nothing up."""
        body = {"questionIds": question_ids[:MAX_AWAITED_QUESTIONS]}
        result = await self._connection.post("tools/wait_for_answer", body, wait_until=math.inf)
        if result.get("status") == "pending":
            await self._connection.io.sleep(POLL_INTERVAL)

    async def collect(
        self, question_id: str, read: Callable[[Json], T], *, wait: float | None = None, reuse: bool = False
    ) -> T:
        """Returns what `read` makes of a decision that this call may act on, and raises for anything else."""
        result = await self.wait(question_id, wait)
        reason = refusal_reason(result)
        if reason is not None:
            await self._confirm(question_id)
            raise declined(reason, result, await self._unread_messages(result))
        # Before the confirmation, so that a result which cannot be read stays undelivered.
        value = read(result)
        claimed = await self._claim(question_id)
        if claimed is None and not reuse:
            raise declined("duplicate", result, [])
        result = claimed or result
        if result.get("hasLaterMessages"):
            raise declined("later_messages", result, await self._unread_messages(result))
        return value

    async def withdraw(self, question_id: str) -> None:
        body = {"questionId": question_id}
        await self._connection.post("tools/cancel_question", body, give_up_at=time.monotonic() + SEND_TIMEOUT)
        await self._confirm(question_id)

    async def _send(self, request: Request) -> Pending:
        result = await self._connection.post(request.path, request.body, give_up_at=time.monotonic() + SEND_TIMEOUT)
        self._check(result)
        return Pending(result["questionId"], result.get("url"))

    async def _show(self, pending: Pending) -> None:
        if pending.url is not None:
            await self._connection.server.show(self._connection.io, pending.question_id)

    async def _poll(self, question_id: str, wait_until: float) -> Json:
        give_up_at = min(wait_until, self._expires_at + DEADLINE_GRACE)
        body = {"questionId": question_id}
        try:
            result = await self._connection.post(
                "tools/wait_for_answer", body, wait_until=wait_until, give_up_at=give_up_at
            )
        except AskUserError as error:
            if error.code == "unreachable" and self._connection.server.has_replied:
                raise StillPending(question_id) from error
            if error.code == "ASK_USER_QUESTION_NOT_FOUND":
                raise question_not_found(question_id) from None
            error.question_id = question_id
            raise
        self._check(result)
        return result

    def _check(self, result: Json) -> None:
        """Refuses a status that this release does not know, and notes the question's deadline."""
        if result.get("status") not in ("pending", *ENDED) or "questionId" not in result:
            raise unexpected_reply(f"the status {result.get('status')!r}")
        if "expiresInMs" in result:
            self._expires_at = time.monotonic() + result["expiresInMs"] / 1000

    async def _claim(self, question_id: str) -> Json | None:
        """Uses the decision up, and returns its latest result. Returns None if another call was first."""
        # The server lets a result be read by `questionId` any number of times. With `questionIds`, it
        # replies `none` once the result is delivered, and accepts only the first confirmation.
        result = await self._connection.post("tools/wait_for_answer", {"questionIds": [question_id]})
        if result.get("status") == "none" or result.get("duplicate"):
            return None
        self._check(result)
        is_first = await self._confirm(question_id)
        return result if is_first else None

    async def _confirm(self, question_id: str) -> bool:
        receipt = await self._connection.post(_delivered_path(question_id), {"callId": self._call_id})
        if not isinstance(receipt.get("duplicate"), bool):
            raise unexpected_reply("a confirmation without `duplicate`")
        return not receipt["duplicate"]

    async def _unread_messages(self, result: Json) -> list[str]:
        """The session's unread messages, if the person wrote after deciding.

        The read is never confirmed. A message must stay unread to hold back the session's other approvals too.
        """
        if not result.get("hasLaterMessages"):
            return []
        texts: list[str] = []
        body = {"session": result.get("parentSessionId", result["sessionId"])}
        # The caller must hear of the decision even if the messages cannot be read.
        with suppress(AskUserError, Outage):
            while True:
                page = (await self._connection.post_once("tools/read_messages", body)).get("messages", [])
                texts += [message["text"] for message in page]
                if len(page) < MESSAGES_PER_READ:
                    break
                body["after"] = page[-1]["seq"]
        return texts

    async def _abandon(self, request: Request, pending: Pending | None) -> None:
        """Tries once to withdraw a question whose answer nobody could collect."""
        with self._connection.io.shield(), suppress(AskUserError, Outage):
            if pending is None:
                # The question may be stored although its reply never came. Its key finds it.
                result = await self._connection.post_once(request.path, request.body)
                self._check(result)
                pending = Pending(result["questionId"])
            await self._connection.post_once("tools/cancel_question", {"questionId": pending.question_id})
            await self._connection.post_once(_delivered_path(pending.question_id), {"callId": self._call_id})


def _delivered_path(question_id: str) -> str:
    return f"questions/{quote(question_id, safe='')}/delivered"
