"""Pydantic AI: learns what a tool would get, without running it."""

import json
from dataclasses import replace
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.messages import ToolCallPart

from ._approved_input import Validated
from ._shown import as_shown, fields_of
from ._types import Json


async def validate(ctx: RunContext[Any], call: ToolCallPart, input: Json) -> Validated:
    """Applies the tool's schema, its `args_validator` and the agent's validation hooks. It counts as no retry."""
    if ctx.tool_manager is None:
        raise RuntimeError("This run has no tools to validate the call with.")
    # As JSON, so that a strict model accepts text for a date or an enum.
    checked = await ctx.tool_manager.validate_tool_call(
        replace(call, args=json.dumps(input)), approved=ctx.tool_call_approved, wrap_validation_errors=False
    )
    values = checked.validated_args or {}
    schema = ctx.tools[call.tool_name].parameters_json_schema
    return Validated(input=input, values=values, shown=as_shown(_as_in_schema(values, input, schema), input))


def _as_in_schema(values: Json, input: Json, schema: Json) -> Any:
    """If a tool's only parameter is a model, its schema has that model's fields in place of the parameter."""
    if len(values) != 1 or schema.get("properties", {}).keys() == values.keys():
        return values
    ((name, value),) = values.items()
    is_plain_argument = isinstance(value, dict) and name in input
    return values if is_plain_argument or fields_of(value) is None else value
