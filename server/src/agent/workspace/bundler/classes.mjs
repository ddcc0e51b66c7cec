// Finds the class names in source code.

import { join } from "node:path";
import { __unstable__loadDesignSystem as loadDesignSystem } from "tailwindcss";
import { readText } from "./files.mjs";
import { cache } from "./job.mjs";

/** A run of characters that can be a class. Quotes and commas count only in brackets, as in `[&_a[b='c']]:p-1`. */
const CANDIDATE =
  /(?:[\w!@%*:./-]|\[(?:[^\s[\]]|\[[^\s[\]]{0,200}\]){1,500}\]|(?<=[-/])\([\w:,-]{1,200}\))+/g;
const MAX_CLASS_LENGTH = 600;

/** @type {(sources: string[]) => string[]} every word that may be a class. Tailwind ignores the rest. */
export function candidatesIn(sources) {
  const candidates = new Set();
  for (const source of sources) {
    // The second pass finds what looked like brackets to the first, as in the array `["p-1","m-1"]`.
    const words = [...(source.match(CANDIDATE) ?? []), ...source.split(/[\s"'`]/).filter(isOneCandidate)];
    // A key in an object, as in `{ hidden: isClosed }`, ends with a colon.
    for (const word of words) candidates.add(word.replace(/:$/, ""));
  }
  return [...candidates].filter((word) => word.length <= MAX_CLASS_LENGTH && /[a-z]/.test(word));
}

/** @type {(word: string) => boolean} */
const isOneCandidate = (word) => word.match(CANDIDATE)?.[0] === word;

/** @type {(source: string) => string[]} the words in a `className`, or in a call that joins classes */
function writtenClasses(source) {
  const places = source.match(
    /\bclassName\s*=\s*("[^"]*"|'[^']*'|\{[^}]*\})|\b(cn|clsx|cva|twMerge)\([^)]*/g,
  );
  const literals = (places ?? []).flatMap((place) => place.match(/"[^"]*"|'[^']*'|`[^`$]*/g) ?? []);
  return candidatesIn(literals);
}

/**
 * Whether code in a project without Tailwind was written for it all the same: most of the classes that
 * `css` does not define are Tailwind's. A plain word, such as `container` or `hidden`, proves nothing.
 * @type {(sources: string[], css: string) => Promise<boolean>}
 */
export async function looksLikeTailwind(sources, css) {
  const defined = new Set(css.replaceAll("\\", "").match(/(?<=\.)[\w:/-]+/g));
  const classes = [...new Set(sources.flatMap(writtenClasses))].filter((name) => !defined.has(name));
  if (classes.length === 0) return false;
  const tailwind = await loadDesignSystem(readText(join(cache, "node_modules/tailwindcss/theme.css")));
  const rules = tailwind.candidatesToCss(classes);
  const known = classes.filter((_, index) => rules[index]);
  return known.length * 2 > classes.length && known.some((name) => /[-:]/.test(name));
}
