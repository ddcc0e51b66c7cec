from ask_user.pydantic_ai import Approvals
from pydantic_ai import Agent, Tool
from pydantic_ai.models import Model
from shop import look_up, refund


def run(model: Model, prompt: str) -> str:
    tools = [Tool(look_up), Tool(refund, requires_approval=True)]
    agent = Agent(model, tools=tools, capabilities=[Approvals()])
    return agent.run_sync(prompt).output
