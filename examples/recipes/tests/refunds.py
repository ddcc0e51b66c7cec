"""What the tests of both Python frameworks look at."""

from pathlib import Path

from inbox import Inbox, Json

# What follows the result of order B's refund, once the person has changed its amount.
EDITED = '\n\nThe person changed the arguments to {"amount": 40, "order": "B"}.'


def refunds() -> list[str]:
    log = Path("refunds.log")
    return sorted(log.read_text().splitlines()) if log.exists() else []


def three_questions(inbox: Inbox) -> list[Json]:
    """Waits for the questions about the orders A, B and C."""
    return sorted(inbox.pending(3), key=lambda question: question["approval"]["arguments"]["order"])
