// Turns a failed build into sentences for the agent.

import { resolve } from "node:path";
import { refusal } from "./files.mjs";
import { componentFile, job, previewFile } from "./job.mjs";

/** @typedef {Partial<import("esbuild").Message>} Message */

const MAX_ERRORS = 10;

/** Put before `preview` code that is only JSX. It is not counted in an error's column. */
export const ADDED_EXPORT = "export default /* added */ () => <>";

/** A fault in the `preview` code as a whole. */
export class PreviewError extends Error {}

/** @type {(failure: unknown) => Message[]} */
function messagesOf(failure) {
  if (!(failure instanceof Error)) return [{ text: String(failure) }];
  if ("errors" in failure && Array.isArray(failure.errors)) return failure.errors.slice(0, MAX_ERRORS);
  return [{ text: failure.message }];
}

/** @type {(message: Message) => boolean} */
const isInPreview = ({ location }) => !!location && resolve(job.root, location.file) === previewFile;

/** @type {(message: Message) => string} */
function describe(message) {
  const { text, location } = message;
  if (!location || location.file === "<stdin>") return `${text}.`;
  // esbuild reads a package.json by itself, and its complaint about one can quote it.
  const why = refusal(resolve(job.root, location.file));
  if (why) return `A file that it needs ${why}.`;
  // esbuild counts bytes from 0, and an editor counts characters from 1.
  const before = Buffer.from(location.lineText).subarray(0, location.column).toString();
  const column = [...before.replace(ADDED_EXPORT, "")].length + 1;
  const file = isInPreview(message) ? "preview" : location.file;
  return `${file}, line ${location.line}, column ${column}: ${text}.`;
}

/** @type {(failure: unknown) => boolean} whether an error is in the component or in `preview` */
export const isInAgentsCode = (failure) =>
  messagesOf(failure).some(({ location }) =>
    [componentFile, previewFile].includes(resolve(job.root, location?.file ?? "")),
  );

/** @type {(failure: unknown) => string} */
export const firstError = (failure) => describe(messagesOf(failure)[0] ?? {});

/** @param {unknown} failure Gives the reply. The component's own errors come before those of `preview`. */
export function errorReply(failure) {
  const messages = messagesOf(failure);
  const inCode = failure instanceof PreviewError ? [] : messages.filter((message) => !isInPreview(message));
  if (inCode.length > 0) return { errors: inCode.map(describe) };
  return { previewErrors: messages.map(describe) };
}
