"""The asynchronous client."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any, overload

from ._actions import check_action
from ._base import BaseClient
from ._io import AsyncIo
from ._requests import approval_request, form_request
from ._results import read_answer, read_approval
from ._types import Answer, Approval, ApprovalOptions, ModelT, Pending, QuestionOptions, T

if TYPE_CHECKING:
    from typing_extensions import Unpack


class AsyncClient(BaseClient):
    """Like `Client`, with methods to await. `run` may be a plain or an async function."""

    _io = AsyncIo()

    async def ask(
        self, model: type[ModelT], title: str | None = None, *, reuse: bool = False, **options: Unpack[QuestionOptions]
    ) -> ModelT:
        """Shows a Pydantic model as a form, and returns the answer as an instance. Raises `Declined` if there is none.

        With `reuse`, an answer that an earlier call with the same key received is returned again.
        """
        answer = await self.ask_with_comments(model, title, reuse=reuse, **options)
        return answer.value

    async def ask_with_comments(
        self, model: type[ModelT], title: str | None = None, *, reuse: bool = False, **options: Unpack[QuestionOptions]
    ) -> Answer[ModelT]:
        """Like `ask`, but returns the person's comment and notes together with the instance."""
        return await self._ask(form_request(model, title, **options), partial(read_answer, model=model), reuse)

    @overload
    async def approve(
        self, title: str, run: Callable[[Approval], Awaitable[T]], **options: Unpack[ApprovalOptions]
    ) -> T: ...

    @overload
    async def approve(self, title: str, run: Callable[[Approval], T], **options: Unpack[ApprovalOptions]) -> T: ...

    async def approve(self, title: str, run: Callable[[Approval], Any], **options: Unpack[ApprovalOptions]) -> Any:
        """Calls `run` once the person approves, and returns its result. Raises `Declined` if they do not.

        `run` must use the approval's `arguments`, which hold the person's edits.
        """
        return await _run_approved(run, partial(self._ask, approval_request(title, **options), read_approval))

    async def start_ask(
        self, model: type[ModelT], title: str | None = None, **options: Unpack[QuestionOptions]
    ) -> Pending:
        """Shows a form, and returns at once. `resume_ask` collects the answer."""
        return await self._start(form_request(model, title, **options))

    async def start_approval(self, title: str, **options: Unpack[ApprovalOptions]) -> Pending:
        """Asks for an approval, and returns at once. `resume_approval` acts on it."""
        return await self._start(approval_request(title, **options))

    async def resume_ask(
        self, question: Pending | str, model: type[ModelT], *, wait: float | None = None, reuse: bool = False
    ) -> ModelT:
        """Ends as `ask` does, for a question that was started. Raises `StillPending` after `wait` seconds."""
        answer = await self.resume_ask_with_comments(question, model, wait=wait, reuse=reuse)
        return answer.value

    async def resume_ask_with_comments(
        self, question: Pending | str, model: type[ModelT], *, wait: float | None = None, reuse: bool = False
    ) -> Answer[ModelT]:
        """Like `resume_ask`, but returns the person's comment and notes together with the instance."""
        return await self._resume(question, partial(read_answer, model=model), wait, reuse)

    @overload
    async def resume_approval(
        self, question: Pending | str, run: Callable[[Approval], Awaitable[T]], *, wait: float | None = None
    ) -> T: ...

    @overload
    async def resume_approval(
        self, question: Pending | str, run: Callable[[Approval], T], *, wait: float | None = None
    ) -> T: ...

    async def resume_approval(
        self, question: Pending | str, run: Callable[[Approval], Any], *, wait: float | None = None
    ) -> Any:
        """Ends as `approve` does, for a question that was started. Raises `StillPending` after `wait` seconds."""
        return await _run_approved(run, partial(self._resume, question, read_approval, wait))

    async def wait_until_ended(self, question: Pending | str, *, wait: float | None = None) -> None:
        """Returns once the question has ended in any way, and uses nothing up. Raises `StillPending` after `wait`."""
        await self._wait(question, wait)

    async def withdraw(self, question: Pending | str) -> None:
        """Takes a question back. If the person has already decided, this raises, and the decision can be collected."""
        await self._withdraw(question)


async def _run_approved(run: Callable[[Approval], Any], collect: Callable[[], Awaitable[Approval]]) -> Any:
    check_action(run)
    result = run(await collect())
    if inspect.isawaitable(result):
        return await result
    return result
