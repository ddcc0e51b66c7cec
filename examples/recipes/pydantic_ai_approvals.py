"""Pydantic AI: a person decides the deferred calls of tools that have `requires_approval=True`."""

from ask_user import AsyncClient, Declined
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ToolApproved, ToolDenied


async def decide(client: AsyncClient, requests: DeferredToolRequests, run_id: str) -> DeferredToolResults:
    """After a restart, call it again with the same requests. The keys find the questions that it asked before."""
    questions = {}
    for call in requests.approvals:
        questions[call.tool_call_id] = await client.start_approval(
            f"Run {call.tool_name}?",
            tool=call.tool_name,
            arguments=call.args_as_dict(),
            editable=True,
            key=f"{run_id}:{call.tool_call_id}",
        )
    # The tools run only once all are decided. Until then no approval is used up, so a restart loses none.
    for question in questions.values():
        await client.wait_until_ended(question)
    results = DeferredToolResults()
    for call_id, question in questions.items():
        try:
            results.approvals[call_id] = await client.resume_approval(
                question, lambda it: ToolApproved(override_args=it.arguments)
            )
        except Declined as declined:
            results.approvals[call_id] = ToolDenied(str(declined))
    return results


async def run_with_approvals(agent: Agent[None, str | DeferredToolRequests], client: AsyncClient, prompt: str) -> str:
    result = await agent.run(prompt)
    while isinstance(result.output, DeferredToolRequests):
        decisions = await decide(client, result.output, result.run_id)
        result = await agent.run(message_history=result.all_messages(), deferred_tool_results=decisions)
    return result.output
