// Completes the `preview` input into a module whose default export is to be shown.
//
// Nothing that is added moves a line, so errors point into the code as the agent wrote it.

import * as esbuild from "esbuild";
import { ADDED_EXPORT, PreviewError } from "./errors.mjs";
import { componentStem, exportsOf, lettersOf } from "./exports.mjs";
import { componentFile, job, previewFile } from "./job.mjs";

const FROM_REACT = ["Fragment", "Suspense", "useEffect", "useMemo", "useReducer", "useRef", "useState"];

/** @type {(code: string) => Promise<boolean>} */
const compiles = (code) =>
  esbuild.transform(code, { loader: "tsx" }).then(
    () => true,
    () => false,
  );

/** @type {(code: string) => Promise<number | undefined>} where JSX starts that is a statement of its own */
async function startOfBareJsx(code) {
  const candidates = [...code.matchAll(/(?<=(?:^|;)[ \t]*)<[\p{L}>]/gmu)].slice(0, 20);
  for (const { index } of candidates) {
    // Inside a function or an expression, what comes before is unfinished.
    if (await compiles(code.slice(0, index))) return index;
  }
  return undefined;
}

/** @type {(code: string) => Promise<string>} */
async function withDefaultExport(code) {
  const start = /\bexport\s+default\b/.test(code) ? undefined : await startOfBareJsx(code);
  if (start !== undefined) {
    const jsx = code.slice(start).trimEnd().replace(/;$/, "");
    return `${code.slice(0, start)}${ADDED_EXPORT}${jsx}</>;`;
  }
  const exported = await exportsOf(code, previewFile);
  if (exported.includes("default")) return code;
  if (/^\s*\(/.test(code)) return `export default ${code}`;
  const declarations = code.matchAll(/^(?:function|const)\s+(\p{Lu}\p{Ll}\w*)/gmu);
  const names = exported.length > 0 ? exported : [...declarations].map(([, name]) => name);
  if (names.length === 1) return `${code}\nexport default ${names[0]};`;
  throw new PreviewError("It has nothing to show. Give JSX, or a module with `export default`");
}

/** @type {(code: string) => Promise<string[]>} the names that the code uses and does not declare */
async function undeclaredNames(code) {
  const names = [...new Set(code.match(/\b(\p{Lu}|use)\w*/gu))];
  // esbuild replaces a name only where it is not declared. An error is left for the real build to report.
  const define = Object.fromEntries(names.map((name) => [name, `undeclared_${name}_`]));
  const result = await esbuild.transform(code, { loader: "tsx", jsx: "automatic", define }).catch(() => null);
  return names.filter((name) => result?.code.includes(`undeclared_${name}_`));
}

/** @type {(name: string, exported: string[]) => string | undefined} the import that can only be meant */
function importOf(name, exported) {
  const component = JSON.stringify(componentFile);
  if (exported.includes(name)) return `import { ${name} } from ${component};`;
  if (name === "React") return 'import * as React from "react";';
  if (FROM_REACT.includes(name)) return `import { ${name} } from "react";`;
  const defaultName = job.code.match(/export\s+default\s+(?:async\s+)?(?:function\s+|class\s+)?(\w+)/)?.[1];
  const isDefault = name === defaultName || lettersOf(name) === lettersOf(componentStem());
  return isDefault && exported.includes("default") ? `import ${name} from ${component};` : undefined;
}

/** @type {(code: string, exported: string[]) => Promise<string>} `exported` are the component's exports */
export async function completePreview(code, exported) {
  const module = await withDefaultExport(code);
  const imports = (await undeclaredNames(module)).flatMap((name) => importOf(name, exported) ?? []);
  return [module, ...imports].join("\n");
}
