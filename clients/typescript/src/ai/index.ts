// Vercel AI SDK: a person decides the calls that need "user-approval". The manual is docs/clients.md.

import type { Client } from "../client.js";
import { Declined } from "../errors.js";
import { askOnce } from "./ask.js";
import { applyEdits, schemaForEdits, type ToolSchema, type Tools } from "./edits.js";
import { type ApprovalResponse, type Message, type OpenCall, openCalls } from "./messages.js";

export interface DecideOptions {
  /** It must name a session, which stays the same after a restart. */
  client: Client;
  /** The agent's tools. Their schemas give the controls for edits. */
  tools: Tools;
  /** Ends the wait. The questions stay open. */
  signal?: AbortSignal | undefined;
}

interface Question extends OpenCall {
  questionId: string;
  schema: ToolSchema | undefined;
}

/**
 * Has a person decide the approval requests of the model's last turn, and adds the decisions to `messages`.
 * Gives false if there were none. Otherwise, call the model again with `messages`, which runs the approved tools.
 *
 * After a restart, call it again with the same messages. It finds the questions that were asked before.
 */
export async function decideApprovals(
  messages: Message[],
  { client, tools, signal }: DecideOptions,
): Promise<boolean> {
  const questions: Question[] = [];
  for (const open of openCalls(messages)) {
    const schema = await schemaForEdits(open, tools);
    const questionId = await askOnce(client, open, schema?.json, signal);
    questions.push({ ...open, questionId, schema });
  }
  if (questions.length === 0) {
    return false;
  }
  // The tools run only once all are decided. Until then no approval is used up, so a restart loses none.
  for (const { questionId } of questions) {
    await client.waitUntilEnded(questionId, { signal });
  }
  // From here on the signal is ignored, since stopping halfway would lose the approvals that were used up.
  const responses: ApprovalResponse[] = [];
  for (const question of questions) {
    const refusal = await collect(client, question);
    responses.push(toResponse(question, refusal));
  }
  messages.push({ role: "tool", content: responses });
  return true;
}

/** Uses the decision up. Gives the reason for the model if the tool must not run. */
async function collect(client: Client, question: Question): Promise<string | undefined> {
  let edits: object | undefined;
  try {
    edits = await client.resumeApproval(question.questionId, (args, { edited }) =>
      edited ? args : undefined,
    );
  } catch (error) {
    if (error instanceof Declined) {
      return error.message;
    }
    throw error;
  }
  if (edits === undefined) {
    return undefined;
  }
  try {
    await applyEdits(question, question.schema, edits);
    return undefined;
  } catch (error) {
    return `The person changed the arguments to ${JSON.stringify(edits)}, which the tool refuses. Nothing was done. ${error}`;
  }
}

function toResponse({ call, request }: OpenCall, refusal: string | undefined): ApprovalResponse {
  const response: ApprovalResponse = {
    type: "tool-approval-response",
    approvalId: request.approvalId,
    approved: refusal === undefined,
  };
  if (refusal !== undefined) {
    response.reason = refusal;
  }
  if (call.providerExecuted) {
    response.providerExecuted = true;
  }
  return response;
}
