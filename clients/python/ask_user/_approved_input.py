"""Finds the input from which a tool's validation makes exactly the arguments that a person approved.

The model's own input may not do: the person may have edited it, and a default factory gives a new value each time.
The approved arguments may not do either: a validator that turns euros into cents would multiply them again.
"""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ._tool_calls import NotRun
from ._types import Json


@dataclass(frozen=True, kw_only=True)
class Validated:
    input: Json
    values: Json
    """What the tool gets from `input`."""
    shown: Json
    """Those values as a person sees them."""


# Raises if the tool refuses the input.
Validate = Callable[[Json], Awaitable[Validated]]


async def can_be_edited(shown: Json, validate: Validate) -> bool:
    """An edit is validated again, which must leave the shown arguments as they are."""
    with suppress(Exception):
        return _is_same((await validate(shown)).shown, shown)
    return False


async def approved_input(given: Json, approved: Json, validate: Validate) -> Validated:
    """`given` is the model's input. Raises `NotRun` if the tool would get anything but `approved`."""
    # The model's input comes first, since a tool may treat a value that was left out differently from its default.
    with suppress(Exception):
        current = await validate(given)
        if current.shown == approved:
            return current
        validated = await validate(_patched(given, current.shown, approved))
        if _is_same(validated.shown, approved):
            return validated
    try:
        validated = await validate(approved)
        if _is_same(validated.shown, approved):
            return validated
        problem: Exception = ValueError(f"It would get {json.dumps(validated.shown, ensure_ascii=False)}.")
    except Exception as error:  # noqa: BLE001
        problem = error
    raise refused_arguments(problem)


def refused_arguments(problem: Exception) -> NotRun:
    reason = "the tool does not take the approved arguments as they are"
    return NotRun(f"Nothing was done, since {reason}. {_describe(problem)}")


def _patched(given: Any, shown: Any, approved: Any) -> Any:
    """The given input, with the approved value at each place where it now gives another."""
    if shown == approved:
        return given
    if isinstance(given, dict) and isinstance(shown, dict) and isinstance(approved, dict):
        removed = shown.keys() - approved.keys()
        patched = {name: value for name, value in given.items() if name not in removed}
        for name, value in approved.items():
            if name not in shown or shown[name] != value:
                patched[name] = _patched(given.get(name), shown.get(name), value)
        return patched
    if all(isinstance(each, list) for each in (given, shown, approved)) and len(given) == len(shown) == len(approved):
        return [_patched(*items) for items in zip(given, shown, approved, strict=True)]
    return approved


def _is_same(left: Any, right: Any) -> bool:
    """A form leaves out a field that the person has emptied, so a missing value equals None."""
    if isinstance(left, dict) and isinstance(right, dict):
        return all(_is_same(left.get(name), right.get(name)) for name in {*left, *right})
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_is_same, left, right))
    return bool(left == right)


def _describe(error: Exception) -> str:
    """The text of a Pydantic error quotes the whole input, which can hold values that the framework injected."""
    errors = getattr(error, "errors", None)
    if not callable(errors):
        return str(error)
    return " ".join(f"{'.'.join(map(str, each['loc'])) or 'arguments'}: {each['msg']}." for each in errors())
