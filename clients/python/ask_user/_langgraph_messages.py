"""LangGraph: reads the model's turn, and writes the messages that the model gets."""

from typing import Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langgraph.types import Command

from ._tool_calls import paragraphs


def last_turn(state: Any, messages_key: str) -> tuple[str, str]:
    """The id and the text of the model's last message."""
    turns = [message for message in _messages_in(state, messages_key) if isinstance(message, AIMessage)]
    if not turns:
        return "0", ""
    # Only a state that does not use `add_messages` can have a message without an id.
    return str(turns[-1].id or len(turns)), str(turns[-1].text)


def error_message(call: ToolCall, text: str) -> ToolMessage:
    return ToolMessage(text, name=call["name"], tool_call_id=call["id"], status="error")


def add_note(result: object, call: ToolCall, note: str, messages_key: str) -> None:
    """Adds the note to the call's message. A tool's result is that message, a command that holds it, or a list."""
    if not note:
        return
    if isinstance(result, list):
        for each in result:
            add_note(each, call, note, messages_key)
    elif isinstance(result, Command):
        add_note(_messages_in(result.update, messages_key), call, note, messages_key)
    elif isinstance(result, ToolMessage) and result.tool_call_id == call["id"]:
        if isinstance(result.content, str):
            result.content = paragraphs(result.content, note)
        else:
            result.content = [*result.content, {"type": "text", "text": note}]


def _messages_in(state: Any, messages_key: str) -> Any:
    if isinstance(state, list):
        return state
    if isinstance(state, dict):
        return state.get(messages_key, [])
    return getattr(state, messages_key, [])
