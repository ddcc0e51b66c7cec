// Reads the schema of a tool of the Vercel AI SDK.

import type { Schema } from "../types.js";

/** The part of the SDK's `ToolSet` that is used. */
export type Tools = Record<string, { inputSchema?: unknown } | undefined>;

type Parsed = { success: true; value: unknown } | { success: false; error: Error };

/** What the SDK's `jsonSchema` and `zodSchema` return. */
interface SdkSchema {
  jsonSchema: object | PromiseLike<object>;
  validate?: (value: unknown) => Parsed | PromiseLike<Parsed>;
}

export interface ToolSchema {
  /** Throws for a type that has no JSON Schema. */
  json(): object | PromiseLike<object>;
  /** Gives what the tool would get, or throws. */
  parse(value: unknown): Promise<unknown>;
}

/** The SDK takes a Standard Schema such as Zod's, a schema of its own, or a function that returns one of its own. */
export function readSchema(given: unknown): ToolSchema {
  if ("~standard" in Object(given)) {
    return fromStandardSchema(given as Schema<unknown>);
  }
  return fromSdkSchema(typeof given === "function" ? given() : given);
}

function fromStandardSchema(schema: Schema<unknown>): ToolSchema {
  return {
    json: () => schema["~standard"].jsonSchema.input({ target: "draft-2020-12" }),
    async parse(value) {
      const validation = await schema["~standard"].validate(value);
      if (validation.issues !== undefined) {
        throw new Error(validation.issues.map((issue) => issue.message).join("; "));
      }
      return validation.value;
    },
  };
}

function fromSdkSchema(schema: SdkSchema): ToolSchema {
  return {
    json: () => schema.jsonSchema,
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
