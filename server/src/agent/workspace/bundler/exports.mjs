// Chooses which of a module's exports to show.

import { basename, dirname } from "node:path";
import * as esbuild from "esbuild";
import { SHARED_OPTIONS } from "./build.mjs";
import { shown } from "./files.mjs";
import { componentFile } from "./job.mjs";

/** @type {(path: string) => esbuild.Loader} */
export const loaderFor = (path) => (/\.[cm]?jsx?$/.test(path) ? "jsx" : "tsx");

/** The name of the component's file without its extension, or of its folder if that name is `index`. */
export const componentStem = () => {
  const [stem = ""] = basename(componentFile).split(".");
  return stem === "index" ? basename(dirname(componentFile)) : stem;
};

/** @type {(name: string) => string} */
export const lettersOf = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** @type {(code: string, path: string) => Promise<string[]>} */
export async function exportsOf(code, path) {
  const { metafile } = await esbuild.build({
    ...SHARED_OPTIONS,
    stdin: { contents: code, loader: loaderFor(path), sourcefile: shown(path) },
    bundle: false,
    format: "esm",
    metafile: true,
  });
  return Object.values(metafile.outputs).flatMap((output) => output.exports);
}

/** @type {(exported: string[]) => string} the default export, else the one named like the file, else the only component */
export function chooseExport(exported) {
  if (exported.includes("default")) return "default";
  // A name in capitals is a constant, unless the file has that name.
  const capitalised = exported.filter((name) => /^\p{Lu}/u.test(name));
  const components = capitalised.filter((name) => !/^[A-Z][A-Z\d_]+$/.test(name));
  const fileName = lettersOf(componentStem());
  const namesake = [...components, ...capitalised].find((name) => lettersOf(name) === fileName);
  if (namesake) return namesake;
  const [first] = components;
  if (!first) throw new Error("It exports no component. Add `export default`");
  if (components.length === 1) return first;
  throw new Error(
    `It exports ${components.slice(0, 20).join(", ")}, and none is named like the file. Make the one to show the default export, or show them with \`preview\``,
  );
}
