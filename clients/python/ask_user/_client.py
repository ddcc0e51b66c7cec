"""The blocking client."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ._actions import check_action
from ._base import BaseClient
from ._io import BlockingIo, run_blocking
from ._requests import approval_request, form_request
from ._results import read_answer, read_approval
from ._types import Answer, Approval, ApprovalOptions, ModelT, Pending, QuestionOptions, T

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Client(BaseClient):
    """Asks a person, and blocks until they decide. It can be shared between threads."""

    _io = BlockingIo()

    def ask(
        self, model: type[ModelT], title: str | None = None, *, reuse: bool = False, **options: Unpack[QuestionOptions]
    ) -> ModelT:
        """Shows a Pydantic model as a form, and returns the answer as an instance. Raises `Declined` if there is none.

        With `reuse`, an answer that an earlier call with the same key received is returned again.
        """
        answer = self.ask_with_comments(model, title, reuse=reuse, **options)
        return answer.value

    def ask_with_comments(
        self, model: type[ModelT], title: str | None = None, *, reuse: bool = False, **options: Unpack[QuestionOptions]
    ) -> Answer[ModelT]:
        """Like `ask`, but returns the person's comment and notes together with the instance."""
        return run_blocking(self._ask(form_request(model, title, **options), partial(read_answer, model=model), reuse))

    def approve(self, title: str, run: Callable[[Approval], T], **options: Unpack[ApprovalOptions]) -> T:
        """Calls `run` once the person approves, and returns its result. Raises `Declined` if they do not.

        `run` must use the approval's `arguments`, which hold the person's edits.
        """
        _check_run(run)
        return run(run_blocking(self._ask(approval_request(title, **options), read_approval)))

    def start_ask(self, model: type[ModelT], title: str | None = None, **options: Unpack[QuestionOptions]) -> Pending:
        """Shows a form, and returns at once. `resume_ask` collects the answer."""
        return run_blocking(self._start(form_request(model, title, **options)))

    def start_approval(self, title: str, **options: Unpack[ApprovalOptions]) -> Pending:
        """Asks for an approval, and returns at once. `resume_approval` acts on it."""
        return run_blocking(self._start(approval_request(title, **options)))

    def resume_ask(
        self, question: Pending | str, model: type[ModelT], *, wait: float | None = None, reuse: bool = False
    ) -> ModelT:
        """Ends as `ask` does, for a question that was started. Raises `StillPending` after `wait` seconds."""
        answer = self.resume_ask_with_comments(question, model, wait=wait, reuse=reuse)
        return answer.value

    def resume_ask_with_comments(
        self, question: Pending | str, model: type[ModelT], *, wait: float | None = None, reuse: bool = False
    ) -> Answer[ModelT]:
        """Like `resume_ask`, but returns the person's comment and notes together with the instance."""
        return run_blocking(self._resume(question, partial(read_answer, model=model), wait, reuse))

    def resume_approval(self, question: Pending | str, run: Callable[[Approval], T], *, wait: float | None = None) -> T:
        """Ends as `approve` does, for a question that was started. Raises `StillPending` after `wait` seconds."""
        _check_run(run)
        return run(run_blocking(self._resume(question, read_approval, wait)))

    def wait_until_ended(self, question: Pending | str, *, wait: float | None = None) -> None:
        """Returns once the question has ended in any way, and uses nothing up. Raises `StillPending` after `wait`."""
        run_blocking(self._wait(question, wait))

    def withdraw(self, question: Pending | str) -> None:
        """Takes a question back. If the person has already decided, this raises, and the decision can be collected."""
        run_blocking(self._withdraw(question))


def _check_run(run: object) -> None:
    check_action(run)
    if inspect.iscoroutinefunction(run):
        raise TypeError("run must be a plain function. For an async one, use AsyncClient.")
