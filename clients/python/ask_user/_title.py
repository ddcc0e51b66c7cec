"""The title of a question about a tool call. It tells calls of one tool apart in the inbox's list."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ._types import Json

MAX_VALUES = 3
# In characters. Four such parts stay well within the server's limit for a title.
MAX_PART_LENGTH = 40
# A title also goes into notifications.
SECRET_NAME = re.compile("pass|secret|token|key|credential|auth", re.IGNORECASE)


def call_title(tool: str, arguments: Json) -> str:
    """Such as `Run refund (order: "A", amount: 100)?`"""
    parts = [_shortened(part) for part in islice(_named_values("", arguments), MAX_VALUES + 1)]
    if len(parts) > MAX_VALUES:
        parts[-1] = "…"
    summary = f" ({', '.join(parts)})" if parts else ""
    return f"Run {_shortened(tool)}{summary}?"


def _named_values(name: str, value: Any) -> Iterator[str]:
    if value is None or SECRET_NAME.search(name):
        return
    if isinstance(value, dict):
        for inner_name, each in value.items():
            yield from _named_values(inner_name, each)
    elif isinstance(value, list):
        for each in value:
            yield from _named_values(name, each)
    else:
        yield f"{name}: {json.dumps(value, ensure_ascii=False)}"


def _shortened(text: str) -> str:
    line = "".join(character if character.isprintable() else " " for character in text[:MAX_PART_LENGTH])
    return line if len(text) <= MAX_PART_LENGTH else f"{line[:-1]}…"
