"""Turns the validated arguments of a tool into the JSON values that a person sees.

Pydantic's own dump would not do. It leaves out excluded fields, and a custom serializer can show any value.
"""

import dataclasses
import json
import math
from collections import deque
from collections.abc import Iterator, Mapping
from collections.abc import Set as AbstractSet
from contextlib import suppress
from enum import Enum
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_jsonable_python

# Stands for a value that the tool's input does not have.
_NOT_GIVEN: Any = object()
# The server refuses a number from this size on.
_HUGE = 2**63


def as_shown(value: object, given: Any = _NOT_GIVEN) -> Any:
    """`value` is what the tool gets, and `given` is the JSON from which validation made it."""
    if isinstance(value, Enum):
        return as_shown(value.value, given)
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int | float):
        return _number(value, given)
    if (fields := fields_of(value)) is not None:
        given_fields = given if isinstance(given, dict) else {}
        return {name: as_shown(each, given_fields.get(name, _NOT_GIVEN)) for name, each in fields.items()}
    if isinstance(value, list | tuple | deque):
        is_aligned = isinstance(given, list) and len(given) == len(value)
        return [as_shown(each, given[index] if is_aligned else _NOT_GIVEN) for index, each in enumerate(value)]
    if isinstance(value, AbstractSet):
        return _set(value, given)
    # Reading an iterator would use it up.
    if hasattr(value, "get_secret_value") or isinstance(value, Iterator):
        return _hidden(value, given)
    return _other(value, given)


def fields_of(value: Any) -> dict[str, Any] | None:
    """The parts of a mapping, a model or a dataclass, by their names in its input. None for any other value."""
    if isinstance(value, Mapping):
        return {str(as_shown(name)): each for name, each in value.items()}
    if isinstance(value, BaseModel) and not value.__pydantic_root_model__:
        aliases = {name: field.validation_alias for name, field in type(value).model_fields.items()}
        return {alias if isinstance(alias := aliases.get(name), str) else name: each for name, each in value}
    # LangChain also takes the models of Pydantic 1.
    if hasattr(value, "__config__") and hasattr(value, "__fields__"):
        return {field.alias: getattr(value, name) for name, field in value.__fields__.items()}
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return None


def _number(value: float, given: Any) -> float | str:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    # A huge default must not make every call fail, and the server tells a model to give a huge number as text.
    if abs(value) >= _HUGE and not isinstance(given, int | float):
        return str(value)
    return value


def _set(value: AbstractSet[object], given: Any) -> list[Any]:
    """A set's own order differs between processes, so this keeps the given one or sorts."""
    items = sorted((as_shown(each) for each in value), key=json.dumps)
    if isinstance(given, list) and sorted(given, key=json.dumps) == items:
        return given
    return items


def _other(value: object, given: Any) -> Any:
    """A value such as a date, a decimal or a path."""
    if isinstance(value, BaseModel):
        return as_shown(dict(value)["root"], given)
    try:
        text = to_jsonable_python(value)
    except ValueError:
        return _hidden(value, given)
    # There are several ways to write one date or decimal. An edit must not count as changed for that.
    if isinstance(given, str) or str(given) == text:
        with suppress(Exception):
            if TypeAdapter(type(value)).validate_python(given) == value:
                return given
    return text


def _hidden(value: object, given: Any) -> Any:
    """A secret, or an object that has no JSON form. The model's own text is shown, but of a default only the type."""
    placeholder = f"<{type(value).__name__}>"
    if given == placeholder:
        raise ValueError(f"{placeholder} stands for a default, and is no value.")
    return placeholder if given is _NOT_GIVEN else given
