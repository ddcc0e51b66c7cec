// Changes a call's input in the messages. The SDK has no edits of its own, and runs a call as it stands there.

import { isDeepStrictEqual } from "node:util";
import type { OpenCall } from "./messages.js";
import { readSchema, type Tools } from "./schemas.js";
import { argumentsToShow, isObject } from "./shown.js";

/** In messages, a Set or a Map has become `{}`, and a saved Date is text. This makes such values again. */
export async function restoreInput({ call, request }: OpenCall, tools: Tools): Promise<void> {
  if (request.inputSchemaInput === undefined) {
    return;
  }
  try {
    const parsed = await parse(tools, call.toolName, request.inputSchemaInput);
    if (isDeepStrictEqual(asSaved(parsed), asSaved(call.input))) {
      // This throws for a value that the person could not see.
      argumentsToShow(parsed);
      call.input = parsed;
    }
  } catch {
    // The person sees the input as it stands. The SDK runs that or nothing.
  }
}

/**
 * The SDK parses the model's input again before a run, and refuses a result that differs. A default such as a new id
 * always does, so this writes the defaults that the person sees into that input.
 */
export async function keepDefaults({ call, request }: OpenCall, tools: Tools): Promise<void> {
  if (request.inputSchemaInput === undefined) {
    return;
  }
  const givesCall = async (input: unknown): Promise<boolean> =>
    isDeepStrictEqual(asSaved(await parse(tools, call.toolName, input)), asSaved(call.input));
  try {
    const filled = withMissing(request.inputSchemaInput, call.input);
    if (!(await givesCall(request.inputSchemaInput)) && (await givesCall(filled))) {
      request.inputSchemaInput = filled;
    }
  } catch {
    // The SDK runs what the person sees, or nothing.
  }
}

/** The JSON Schema that edits must fit. Gives undefined if the call can only be approved as it is. */
export async function schemaForEdits({ call, request }: OpenCall, tools: Tools): Promise<object | undefined> {
  // A signature covers the arguments, and a provider runs its own copy of them.
  if (request.signature !== undefined || call.providerExecuted || !isObject(call.input)) {
    return undefined;
  }
  try {
    // The person sees what the tool would get. An edit of that must not be transformed a second time.
    await checkUnchanged(tools, call.toolName, argumentsToShow(call.input));
    return await readSchema(tools[call.toolName]?.inputSchema).json();
  } catch {
    // The tool is unknown, has no JSON Schema, or does not take its own output.
    return undefined;
  }
}

/** Throws if the schema refuses the edits, or would change them. */
export async function applyEdits(open: OpenCall, tools: Tools, args: object): Promise<void> {
  if ((await schemaForEdits(open, tools)) === undefined) {
    throw new Error("This call can no longer be edited.");
  }
  // A transform can leave the model's value as it is and still change another: 0 euros are 0 cents.
  await checkUnchanged(tools, open.call.toolName, args);
  open.call.input = args;
  open.request.inputSchemaInput = args;
}

async function checkUnchanged(tools: Tools, toolName: string, args: object): Promise<void> {
  const parsed = await parse(tools, toolName, args);
  if (!isDeepStrictEqual(parsed, args)) {
    throw new Error(`It would get ${JSON.stringify(argumentsToShow(parsed))}.`);
  }
}

/** `given`, and at any depth the fields that only `parsed` has. */
function withMissing(given: unknown, parsed: unknown): unknown {
  if (Array.isArray(given) && Array.isArray(parsed)) {
    return given.map((each, index) => withMissing(each, parsed[index]));
  }
  if (isObject(given) && isObject(parsed)) {
    const fields = new Map(Object.entries(parsed));
    for (const [name, each] of Object.entries(given)) {
      fields.set(name, withMissing(each, fields.get(name)));
    }
    return Object.fromEntries(fields);
  }
  return given;
}

function asSaved(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value));
}

/** Parses a copy, since a transform may change its input in place. */
function parse(tools: Tools, toolName: string, input: unknown): Promise<unknown> {
  return readSchema(tools[toolName]?.inputSchema).parse(structuredClone(input));
}
