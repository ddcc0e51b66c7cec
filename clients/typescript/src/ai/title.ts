// The title of a question about a tool call. It tells calls of one tool apart in the inbox's list.

import { isObject } from "./shown.js";

const MAX_VALUES = 3;
/** In characters. Four such parts stay well within the server's limit for a title. */
const MAX_PART_LENGTH = 40;
/** A title also goes into notifications. */
const SECRET_NAME = /pass|secret|token|key|credential|auth/i;

/** Such as `Run refund (order: "A", amount: 100)?` */
export function callTitle(tool: string, args: object): string {
  const values = namedValues("", args);
  const parts = values.slice(0, MAX_VALUES).map(shortened);
  if (values.length > MAX_VALUES) {
    parts.push("…");
  }
  const summary = parts.length > 0 ? ` (${parts.join(", ")})` : "";
  return `Run ${shortened(tool)}${summary}?`;
}

function namedValues(name: string, value: unknown): string[] {
  if (value === null || SECRET_NAME.test(name)) {
    return [];
  }
  if (isObject(value)) {
    return Object.entries(value).flatMap(([innerName, each]) => namedValues(innerName, each));
  }
  if (Array.isArray(value)) {
    return value.flatMap((each) => namedValues(name, each));
  }
  return [`${name}: ${JSON.stringify(value)}`];
}

function shortened(text: string): string {
  const characters = Array.from(text.replace(/[\p{C}\p{Z}]/gu, " "));
  if (characters.length <= MAX_PART_LENGTH) {
    return characters.join("");
  }
  return `${characters.slice(0, MAX_PART_LENGTH - 1).join("")}…`;
}
