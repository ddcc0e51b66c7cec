"""Stop and ask a person, with a typed form or an approval. The manual is docs/clients.md."""

from ._async_client import AsyncClient
from ._client import Client
from ._errors import AskUserError, Declined, InvalidAnswer, StillPending
from ._types import Answer, Approval, Pending

__all__ = [
    "Answer",
    "Approval",
    "AskUserError",
    "AsyncClient",
    "Client",
    "Declined",
    "InvalidAnswer",
    "Pending",
    "StillPending",
]
