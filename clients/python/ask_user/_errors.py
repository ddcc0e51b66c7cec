"""Everything that is raised in place of an answer or an approval.

These must stay truthy: `concurrent.futures` takes a falsy exception for a success.
"""

from typing import Any, Literal

from ._types import Json

Reason = Literal["denied", "cancelled", "asked_back", "timeout", "withdrawn", "duplicate", "later_messages"]


class AskUserError(Exception):
    """A call failed. `code` is the server's `error`, or one of the client's own."""

    def __init__(self, message: str, code: str, question_id: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.question_id = question_id

    def __reduce__(self) -> tuple[Any, ...]:
        # By default, unpickling calls the constructor with the message alone.
        return (Exception.__new__, (type(self), *self.args), {**self.__dict__, "args": self.args})


class Declined(AskUserError):
    """The question has ended, and the caller must not go ahead. The message can be given to a model."""

    def __init__(self, message: str, reason: Reason, result: Json) -> None:
        super().__init__(message, "declined", result["questionId"])
        self.reason = reason
        self.comment: str | None = result.get("comment")
        """What the person wrote. If they asked back, it is their question."""
        self.result = result
        """The server's whole result."""


class StillPending(AskUserError):
    """The wait ran out before a decision was known. Resume later with `question_id`."""

    question_id: str

    def __init__(self, question_id: str) -> None:
        super().__init__(f"Question {question_id} has no decision yet.", "still_pending", question_id)


class InvalidAnswer(AskUserError):
    """The model's own validators refused the answer. It is in `data`, and can still be collected."""

    question_id: str

    def __init__(self, message: str, question_id: str, data: Json) -> None:
        super().__init__(message, "invalid_answer", question_id)
        self.data = data


def question_not_found(question_id: str) -> AskUserError:
    message = (
        f"Question {question_id} is not in this inbox. If its session was deleted, so was any decision: ask again."
    )
    return AskUserError(message, "ASK_USER_QUESTION_NOT_FOUND", question_id)


def unexpected_reply(what: str) -> AskUserError:
    message = f"Expected a reply of ask-user, but got {what}. Check the address, or upgrade the client and the server."
    return AskUserError(message, "unexpected_reply")
