"""Tools whose validation changes the model's arguments. The tests of both Python frameworks use them."""

import itertools
import uuid
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, SecretStr

CARRIERS = itertools.cycle(["rail", "road"])
Cents = Annotated[int, AfterValidator(lambda euros: euros * 100)]


class Payment(BaseModel):
    amount: int
    currency: str = Field(default="EUR", exclude=True)
    reference: str = Field(default_factory=lambda: uuid.uuid4().hex)


class Charge(BaseModel):
    amount: Cents
    reference: str = Field(default_factory=lambda: uuid.uuid4().hex)
    key: SecretStr = Field(default_factory=lambda: SecretStr("the shop's own"))


class Changes(BaseModel):
    name: str | None = None
    email: str | None = None


class Parcel(BaseModel):
    carrier: str = Field(default_factory=lambda: next(CARRIERS))


def update(order: str, changes: Changes) -> str:
    """Changes only the fields that are given."""
    return f"Set {changes.model_dump(exclude_unset=True)}"


def route(order: str, parcel: Parcel) -> str:
    """Sends a parcel."""
    return f"Sent by {parcel.carrier}"


def pay(payment: Payment) -> str:
    """Pays."""
    return f"Paid {payment.amount} {payment.currency} as {payment.reference}"


def charge(charge: Charge, urgent: bool = False) -> str:
    """Charges."""
    return f"Charged {charge.amount} as {charge.reference} with {charge.key.get_secret_value()}"


def tip(amount: Cents) -> str:
    """Tips."""
    return f"Tipped {amount}"


def book(at: datetime, price: Decimal, seats: set[str], note: str | None = None) -> str:
    """Books seats."""
    return f"Booked {sorted(seats)} at {at} for {price}"


def add(numbers: Iterable[int]) -> str:
    """Adds numbers."""
    return f"Sum {sum(numbers)}"


def scale(factor: float) -> str:
    """Scales."""
    return f"Scaled by {factor}"


def round_up(amount: Annotated[int, AfterValidator(lambda amount: _whole_tens(amount))]) -> str:
    """Takes whole tens."""
    return f"Took {amount}"


def _whole_tens(amount: int) -> int:
    if amount % 10:
        raise ValueError("whole tens only")
    return amount
