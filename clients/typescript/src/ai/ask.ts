// Asks about one tool call of a model.

import { createHash } from "node:crypto";
import type { Client } from "../client.js";
import { AskUserError } from "../errors.js";
import { isObject } from "./edits.js";
import type { OpenCall } from "./messages.js";

/** Gives the id of the question about this call, and asks it if that has not been done. */
export async function askOnce(
  client: Client,
  open: OpenCall,
  schema: object | undefined,
  signal: AbortSignal | undefined,
): Promise<string> {
  const { call, request } = open;
  try {
    const pending = await client.startApproval({
      title: `Run ${call.toolName}?`,
      context: request.reason,
      tool: call.toolName,
      arguments: argumentsToShow(call.input),
      editable: schema !== undefined,
      argumentsSchema: schema,
      key: keyOf(open),
      signal,
    });
    return pending.questionId;
  } catch (error) {
    if (!(error instanceof AskUserError)) {
      throw error;
    }
    // The schema has no form, so edits could not be checked. The person can still approve or deny.
    if (error.code === "ASK_USER_SCHEMA_INVALID" && schema !== undefined) {
      return askOnce(client, open, undefined, signal);
    }
    // The same action was asked with another schema, as by an earlier release of the application.
    if (error.code === "ASK_USER_KEY_REUSED" && error.questionId !== undefined) {
      return error.questionId;
    }
    throw error;
  }
}

/** An approval's arguments are a JSON object, but a tool's input can be any value. */
function argumentsToShow(input: unknown): object {
  const json: unknown = JSON.parse(JSON.stringify(input ?? {}));
  return isObject(json) ? json : { input: json };
}

/** Covers the action too, so a call that was changed never gets the decision about the old one. */
function keyOf({ call, request }: OpenCall): string {
  const identity = JSON.stringify([request.approvalId, call.toolName, call.input], withSortedKeys);
  return createHash("sha256").update(identity).digest("hex");
}

/** A database may give saved messages back with their keys in another order. */
function withSortedKeys(_name: string, value: unknown): unknown {
  if (!isObject(value)) {
    return value;
  }
  const entries = Object.entries(value);
  entries.sort(([left], [right]) => (left < right ? -1 : 1));
  return Object.fromEntries(entries);
}
