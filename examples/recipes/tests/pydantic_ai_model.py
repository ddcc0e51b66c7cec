"""A fake model for Pydantic AI."""

from pydantic import TypeAdapter
from pydantic_ai import DeferredToolRequests
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

SAVED_RUN = TypeAdapter(tuple[DeferredToolRequests, list[ModelMessage]])


def fake_model(calls: list[ToolCallPart], turns: int = 1) -> FunctionModel:
    """Makes the same tool calls in each turn, and then repeats their results."""

    def reply(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
        parts = [part for message in messages for part in message.parts]
        results = [f"{part.tool_call_id}: {part.content}" for part in parts if isinstance(part, ToolReturnPart)]
        if len(results) < len(calls) * turns:
            return ModelResponse([TextPart("Waiting"), *calls])
        return ModelResponse([TextPart(" | ".join(sorted(results)))])

    return FunctionModel(reply)
