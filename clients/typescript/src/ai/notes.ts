// Tells the model what a person changed or wrote when they approved a call.

import type { Approval } from "../types.js";
import { type Message, type Part, partsOf, type ToolOutput } from "./messages.js";

/** Undefined if the person only approved. */
export function approvalNote(args: object, { edited, comment }: Approval): string | undefined {
  const lines: string[] = [];
  if (edited) {
    lines.push(`The person changed the arguments to ${JSON.stringify(args)}.`);
  }
  if (comment) {
    lines.push(`The person wrote with their approval: ${comment}`);
  }
  return lines.join("\n") || undefined;
}

/**
 * Give this as `prepareStep`. It adds the person's edits and comment to the result of each approved tool.
 * They are saved as the approval's `reason`, which the SDK itself does not pass to the model.
 */
export function addApprovalNotes<M extends Message>({ messages }: { messages: M[] }): { messages: M[] } {
  const callIds = new Map<string, string>();
  const notes = new Map<string | undefined, string>();

  function moveNote(part: Part): Part {
    if (part.type === "tool-approval-request") {
      callIds.set(part.approvalId, part.toolCallId);
    }
    if (part.type === "tool-approval-response" && part.approved && part.reason && !part.providerExecuted) {
      // A later step gets these messages again, and must not add the note a second time.
      const { reason, ...rest } = part;
      notes.set(callIds.get(part.approvalId), reason);
      return rest;
    }
    if (part.type === "tool-result") {
      const note = notes.get(part.toolCallId);
      notes.delete(part.toolCallId);
      return note === undefined ? part : { ...part, output: withNote(part.output, note) };
    }
    return part;
  }

  return {
    messages: messages.map((message) =>
      typeof message.content === "string" ? message : { ...message, content: partsOf(message).map(moveNote) },
    ),
  };
}

function withNote(output: ToolOutput, note: string): ToolOutput {
  switch (output.type) {
    case "text":
    case "error-text":
      return { ...output, value: `${output.value}\n\n${note}` };
    case "json":
    case "error-json":
      return { ...output, value: [output.value, note] };
    case "content":
      return { ...output, value: [...(output.value as unknown[]), { type: "text", text: note }] };
    default:
      return output;
  }
}
