// Vercel AI SDK: a person decides the calls that need "user-approval". The manual is docs/recipes.md.

import type { Client } from "../client.js";
import { Declined } from "../errors.js";
import type { Approval } from "../types.js";
import { type Asked, askOnce } from "./ask.js";
import { applyEdits, keepDefaults, restoreInput, schemaForEdits } from "./edits.js";
import { type ApprovalResponse, type Message, type OpenCall, openCalls } from "./messages.js";
import { approvalNote } from "./notes.js";
import type { Tools } from "./schemas.js";

export { addApprovalNotes } from "./notes.js";

const HOW_TO_REPLY = "Write your reply as text in the same turn as the new call. The person sees it there.";
const EDIT_REFUSED = "Nothing was done, since the tool does not take the approved arguments as they are.";

export interface DecideOptions {
  /** It must name a session, which stays the same after a restart. */
  client: Client;
  /** The agent's tools. Their schemas give the controls for edits. */
  tools: Tools;
  /** The people and groups who may decide. */
  to?: readonly string[] | undefined;
  /** How many different people must approve each call. */
  approvals?: number | undefined;
  /** Ends the wait. The questions stay open. */
  signal?: AbortSignal | undefined;
}

type Question = OpenCall & Asked;
type Decision = Pick<ApprovalResponse, "approved" | "reason">;

/**
 * Has a person decide the approval requests of the model's last turn, and adds the decisions to `messages`.
 * Gives false if there were none. Otherwise, call the model again with `messages`, which runs the approved tools.
 *
 * After a restart, call it again with the same messages. It finds the questions that were asked before.
 */
export async function decideApprovals(
  messages: Message[],
  { client, tools, to, approvals, signal }: DecideOptions,
): Promise<boolean> {
  const questions: Question[] = [];
  for (const open of openCalls(messages)) {
    await keepDefaults(open, tools);
    await restoreInput(open, tools);
    const asked = await askOnce(client, open, await schemaForEdits(open, tools), { to, approvals, signal });
    questions.push({ ...open, ...asked });
  }
  if (questions.length === 0) {
    return false;
  }
  // The tools run only once all are decided. Until then no approval is used up, so a restart loses none.
  for (const question of questions) {
    if ("questionId" in question) {
      await client.waitUntilEnded(question.questionId, { signal });
    }
  }
  // From here on the signal is ignored, since stopping halfway would lose the approvals that were used up.
  const responses: ApprovalResponse[] = [];
  for (const question of questions) {
    responses.push(toResponse(question, await collect(client, tools, question)));
  }
  messages.push({ role: "tool", content: responses });
  return true;
}

/** Uses the decision up. */
async function collect(client: Client, tools: Tools, question: Question): Promise<Decision> {
  if ("refusal" in question) {
    return { approved: false, reason: question.refusal };
  }
  try {
    return await client.resumeApproval(question.questionId, (args, approval) =>
      accept(question, tools, args, approval),
    );
  } catch (error) {
    if (!(error instanceof Declined)) {
      throw error;
    }
    const advice = error.reason === "asked_back" ? `\n${HOW_TO_REPLY}` : "";
    return { approved: false, reason: error.message + advice };
  }
}

async function accept(open: OpenCall, tools: Tools, args: object, approval: Approval): Promise<Decision> {
  const note = approvalNote(args, approval);
  if (approval.edited) {
    try {
      await applyEdits(open, tools, args);
    } catch (error) {
      const problem = error instanceof Error ? error.message : String(error);
      return { approved: false, reason: `${note}\n\n${EDIT_REFUSED} ${problem}` };
    }
  }
  return note === undefined ? { approved: true } : { approved: true, reason: note };
}

function toResponse({ call, request }: OpenCall, decision: Decision): ApprovalResponse {
  const response: ApprovalResponse = {
    type: "tool-approval-response",
    approvalId: request.approvalId,
    ...decision,
  };
  if (call.providerExecuted) {
    response.providerExecuted = true;
  }
  return response;
}
