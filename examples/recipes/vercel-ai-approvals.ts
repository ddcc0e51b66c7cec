// Vercel AI SDK: a person decides the calls of tools whose `toolApproval` is "user-approval".

import type { ModelMessage, ToolApprovalResponse, ToolCallPart, ToolLoopAgent, ToolSet } from "ai";
import { type Client, Declined } from "ask-user";

/**
 * Decides the requests of the model's last turn, and adds the decisions to `messages`. After a
 * restart, call it again with the same messages. The keys find the questions that it asked before.
 */
export async function decide(client: Client, messages: ModelMessage[]): Promise<void> {
  const questions = [];
  for (const { approvalId, call } of approvalRequests(messages)) {
    const action = { tool: call.toolName, arguments: call.input as object, editable: true };
    const question = await client.startApproval({
      title: `Run ${call.toolName}?`,
      ...action,
      key: approvalId,
    });
    questions.push({ approvalId, call, question });
  }
  // The tools run only once all are decided. Until then no approval is used up, so a restart loses none.
  await Promise.all(questions.map(({ question }) => client.waitUntilEnded(question)));
  const content: ToolApprovalResponse[] = [];
  for (const { approvalId, call, question } of questions) {
    try {
      await client.resumeApproval(question, (args) => {
        // The SDK runs the call as it stands in the messages, so the person's edits go there.
        call.input = args;
        content.push({ type: "tool-approval-response", approvalId, approved: true });
      });
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      content.push({ type: "tool-approval-response", approvalId, approved: false, reason: error.message });
    }
  }
  messages.push({ role: "tool", content });
}

export async function runWithApprovals<Tools extends ToolSet>(
  agent: ToolLoopAgent<never, Tools>,
  client: Client,
  messages: ModelMessage[],
): Promise<string> {
  while (true) {
    const result = await agent.generate({ messages });
    messages.push(...result.responseMessages);
    if (approvalRequests(messages).length === 0) {
      return result.text;
    }
    await decide(client, messages);
  }
}

/** The requests of the model's last turn that wait for a person, each with its tool call. */
function approvalRequests(messages: ModelMessage[]): { approvalId: string; call: ToolCallPart }[] {
  const content = messages.findLast((message) => message.role === "assistant")?.content;
  const parts = Array.isArray(content) ? content : [];
  const calls = parts.filter((part) => part.type === "tool-call");
  const requests = parts
    .filter((part) => part.type === "tool-approval-request")
    .filter((part) => !part.isAutomatic);
  return requests.flatMap(({ approvalId, toolCallId }) =>
    calls.filter((call) => call.toolCallId === toolCallId).map((call) => ({ approvalId, call })),
  );
}
