"""LangGraph: learns what a tool would get, without running it."""

import inspect
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any, NoReturn

from langchain_core.tools import BaseTool, StructuredTool, Tool
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest

from ._approved_input import Validated
from ._shown import as_shown
from ._types import Json


async def validate(node: ToolNode, request: ToolCallRequest, input: Json) -> Validated:
    """Takes the steps that the node and the tool take before a run. LangGraph has no public way to do only those."""
    tool = node.tools_by_name[request.tool_call["name"]]
    defaults = {name: default for name, default in _signature_defaults(tool).items() if name not in input}
    input = {**input, **defaults}
    # A validator may change its input in place.
    call = node._inject_tool_args({**request.tool_call, "args": deepcopy(input)}, request.runtime, tool)
    parsed: Any = tool._parse_input(call["args"], call["id"])
    injected = set(node._injected_args[tool.name].all_injected_keys)
    if isinstance(tool, StructuredTool):
        # LangChain puts its own values under these names, so the model's never reach the tool.
        injected |= {"config", "run_manager"}
    visible = {name: value for name, value in parsed.items() if name not in injected}
    return Validated(input=input, values=parsed, shown=as_shown(visible, input))


def with_approved(request: ToolCallRequest, approved: Validated) -> ToolCallRequest:
    """The request to run."""
    tool = request.tool
    # One more validation could give another default, so the tool gets the values that were checked.
    # That needs a copy of the tool. A tool class is not copied, since it may keep state in itself.
    if type(tool) is StructuredTool:
        tool = tool.model_copy()
        object.__setattr__(tool, "_parse_input", lambda *arguments: approved.values)
    return replace(request, tool=tool, tool_call={**request.tool_call, "args": approved.input})


def arguments_schema(tool: BaseTool, shown: Json) -> Json | None:
    """Leaves out what LangGraph injects. Returns None for a tool with a type that has no JSON Schema."""
    if isinstance(tool, Tool) and tool.args_schema is None:
        # It takes one text under any name. Its own schema describes LangChain's wrapper.
        return {"type": "object", "properties": {name: {"type": "string"} for name in shown}, "required": list(shown)}
    with suppress(Exception):
        schema: Any = tool.tool_call_schema
        if isinstance(schema, dict):
            return dict(schema)
        # LangChain also takes the models of Pydantic 1.
        return dict(schema.model_json_schema() if hasattr(schema, "model_json_schema") else schema.schema())
    return None


def failing_like(tool: BaseTool, error: Exception) -> BaseTool:
    """A stand-in that only raises. The node reports its error in the usual way, and the real tool cannot run."""

    def fail(**arguments: Any) -> NoReturn:
        raise error

    return StructuredTool(
        name=tool.name,
        func=fail,
        args_schema={"type": "object"},
        handle_validation_error=tool.handle_validation_error,
        handle_tool_error=tool.handle_tool_error,
    )


def _signature_defaults(tool: BaseTool) -> Json:
    """A tool class without a schema has its defaults in the signature of `_run`. Only JSON values can be passed on."""
    if tool.args_schema is not None:
        return {}
    parameters = inspect.signature(tool._run).parameters.values()
    defaults = {each.name: each.default for each in parameters}
    return {name: default for name, default in defaults.items() if type(default) in (str, int, float, bool)}
