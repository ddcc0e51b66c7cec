// Lets a person edit a call of the Vercel AI SDK, which has no edits of its own.

import { isDeepStrictEqual } from "node:util";
import type { Schema } from "../types.js";
import type { OpenCall } from "./messages.js";

/** The part of the SDK's `ToolSet` that is used. */
export type Tools = Record<string, { inputSchema?: unknown } | undefined>;

type Parsed = { success: true; value: unknown } | { success: false; error: Error };

/** What the SDK's `jsonSchema` and `zodSchema` return. */
interface SdkSchema {
  jsonSchema: object | PromiseLike<object>;
  validate?: (value: unknown) => Parsed | PromiseLike<Parsed>;
}

export interface ToolSchema {
  json: object;
  /** Gives what the tool would get, or throws. */
  parse(value: unknown): Promise<unknown>;
}

/** The schema that edits must fit. Gives undefined if the call can only be approved as it is. */
export async function schemaForEdits(
  { call, request }: OpenCall,
  tools: Tools,
): Promise<ToolSchema | undefined> {
  // A signature covers the arguments, and a provider runs its own copy of them.
  if (request.signature !== undefined || call.providerExecuted || !isObject(call.input)) {
    return undefined;
  }
  try {
    const schema = await readSchema(tools[call.toolName]?.inputSchema);
    // The person sees what the tool would get. An edit of that must not be transformed a second time.
    const parsedAgain = await schema.parse(structuredClone(call.input));
    return isDeepStrictEqual(parsedAgain, call.input) ? schema : undefined;
  } catch {
    // The tool is unknown, has no JSON Schema, or does not take its own output.
    return undefined;
  }
}

/** The SDK runs a call as it stands in the messages, so the edits go there. Throws if the schema refuses them. */
export async function applyEdits(
  { call, request }: OpenCall,
  schema: ToolSchema | undefined,
  args: object,
): Promise<void> {
  if (schema === undefined) {
    throw new Error("This call can no longer be edited.");
  }
  call.input = await schema.parse(structuredClone(args));
  request.inputSchemaInput = args;
}

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The SDK takes a Standard Schema such as Zod's, a schema of its own, or a function that returns one of its own. */
async function readSchema(given: unknown): Promise<ToolSchema> {
  if ("~standard" in Object(given)) {
    return fromStandardSchema(given as Schema<unknown>);
  }
  return fromSdkSchema(typeof given === "function" ? given() : given);
}

function fromStandardSchema(schema: Schema<unknown>): ToolSchema {
  return {
    json: schema["~standard"].jsonSchema.input({ target: "draft-2020-12" }),
    async parse(value) {
      const validation = await schema["~standard"].validate(value);
      if (validation.issues !== undefined) {
        throw new Error(validation.issues.map((issue) => issue.message).join("; "));
      }
      return validation.value;
    },
  };
}

async function fromSdkSchema(schema: SdkSchema): Promise<ToolSchema> {
  return {
    json: await schema.jsonSchema,
    async parse(value) {
      if (schema.validate === undefined) {
        return value;
      }
      const parsed = await schema.validate(value);
      if (!parsed.success) {
        throw parsed.error;
      }
      return parsed.value;
    },
  };
}
