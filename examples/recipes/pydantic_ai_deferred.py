from collections.abc import Callable

from ask_user.pydantic_ai import Approvals
from pydantic_ai import Agent, DeferredToolRequests, ModelMessage, Tool
from pydantic_ai.models import Model
from shop import look_up, refund


async def run(model: Model, prompt: str, save: Callable[[DeferredToolRequests, list[ModelMessage]], None]) -> str:
    approvals = Approvals(defer=True)
    tools = [Tool(look_up), Tool(refund, requires_approval=True)]
    agent = Agent(model, tools=tools, capabilities=[approvals], output_type=[str, DeferredToolRequests])
    result = await agent.run(prompt)
    while isinstance(result.output, DeferredToolRequests):
        save(result.output, result.all_messages())  # After a restart, load these and go on from here.
        decisions = await approvals.decide(result.output, result.all_messages())
        result = await agent.run(message_history=result.all_messages(), deferred_tool_results=decisions)
    return str(result.output)
