// Turns what a tool would get into the JSON values that a person sees.

/** An approval's arguments are a JSON object, but a tool's input can be any value. Throws if it cannot be shown. */
export function argumentsToShow(input: unknown): object {
  const json = asShown(input ?? {});
  return isObject(json) ? json : { input: json };
}

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** `JSON.stringify` would not do. It shows a Set or a Map as `{}`, and Infinity as null. */
function asShown(value: unknown): unknown {
  if (value === undefined || value === null) {
    return null;
  }
  if (typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) {
    return value;
  }
  if (
    typeof value === "number" ||
    typeof value === "bigint" ||
    value instanceof RegExp ||
    value instanceof URL
  ) {
    return String(value);
  }
  if (value instanceof Date) {
    return value.toISOString();
  }
  // A Map becomes a list of its pairs, since its keys can be any value.
  if (Array.isArray(value) || value instanceof Set || value instanceof Map || value instanceof Uint8Array) {
    return Array.from<unknown, unknown>(value, asShown);
  }
  if (isPlainObject(value)) {
    const entries = Object.entries(value).filter(([, each]) => each !== undefined);
    return Object.fromEntries(entries.map(([name, each]) => [name, asShown(each)]));
  }
  // An instance can have private fields, and its `toJSON` can leave out anything.
  throw new TypeError(`An argument is a ${Object(value).constructor?.name}, which has no JSON form.`);
}

function isPlainObject(value: unknown): value is object {
  if (!isObject(value)) {
    return false;
  }
  const prototype: unknown = Object.getPrototypeOf(value);
  // This also holds for an object from another realm, such as a test runner's sandbox.
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
