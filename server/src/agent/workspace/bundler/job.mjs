// The job that came on standard input, and the notes that go back with its bundle.

import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";

const MAX_NOTES = 10;
const MAX_NOTE_BYTES = 1000;

export const job =
  /** @type {{root: string, private: string[], path: string, code: string, preview?: string | null}} */ (
    await json(process.stdin)
  );

/** The folder that holds these scripts and our own pinned packages. */
export const cache = realpathSync.native(process.cwd());

/** Where the component would be saved. Neither it nor its folder need exist. */
export const componentFile = join(job.root, job.path);

/** Where the `preview` code is taken to be. It is never saved. */
export const previewFile = join(dirname(componentFile), "(preview).tsx");

/** @type {(folder: string) => string} */
const nearestExisting = (folder) => (existsSync(folder) ? folder : nearestExisting(dirname(folder)));

/** The folder from which the component's packages are looked up. */
export const home = nearestExisting(dirname(componentFile));

/** @type {Set<string>} */
const notes = new Set();

/**
 * Tells the person and the agent of a way in which the preview differs from the application.
 * @param {string} sentence
 */
export function addNote(sentence) {
  // The cut can fall inside a character, whose replacement takes up to three bytes.
  const bytes = Buffer.from(sentence).subarray(0, MAX_NOTE_BYTES - 3);
  notes.add(bytes.toString());
}

export const allNotes = () => [...notes].slice(0, MAX_NOTES);
