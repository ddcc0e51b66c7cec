// Bundles the component, with the `preview` code around it and the project's global stylesheets.

import { basename, dirname } from "node:path";
import { ASSET_LOADERS, importSuffixes } from "./assets.mjs";
import { buildForFrame } from "./build.mjs";
import { firstError, isInAgentsCode, PreviewError } from "./errors.mjs";
import { chooseExport, exportsOf } from "./exports.mjs";
import { hasCreateRoot, projectImports, unsavedCode } from "./imports.mjs";
import { addNote, componentFile, job, previewFile } from "./job.mjs";
import { completePreview } from "./preview-code.mjs";
import { project } from "./project.mjs";
import { standIns } from "./stand-ins.mjs";
import { globalStylesheets, Stylesheets } from "./stylesheets.mjs";
import { compilerOptions } from "./tsconfig.mjs";

/** @import { Module } from "./stylesheets.mjs" */

/** Embedded fonts and images can make a global stylesheet so large that it leaves no room for the rest. */
const MAX_CSS_BYTES = 4 << 20;

/** @type {(path: string, exportName: string, globals: Module[]) => string} */
function entry(path, exportName, globals) {
  const render = hasCreateRoot
    ? 'import { createRoot } from "react-dom/client"; const render = (element, root) => createRoot(root).render(element);'
    : 'import { render } from "react-dom";';
  return `${globals.map((_, index) => `import "global-stylesheet:${index}";`).join("\n")}
    import { ${exportName} as shown } from ${JSON.stringify(path)};
    import { mount } from "./frame/mount.js";
    ${render}
    mount(shown, render);`;
}

/**
 * @param {Map<string, string>} unsaved
 * @param {string} exportName
 * @param {Module[]} globals
 */
async function build(unsaved, exportName, globals) {
  const stylesheets = new Stylesheets();
  const path = unsaved.has(previewFile) ? previewFile : componentFile;
  const built = await buildForFrame(entry(path, exportName, globals), {
    jsx: "automatic",
    keepNames: true,
    loader: { ".js": "jsx", ...ASSET_LOADERS },
    plugins: [
      unsavedCode(unsaved),
      globalStylesheets(globals),
      importSuffixes,
      stylesheets.plugin,
      standIns,
      projectImports,
    ],
    tsconfigRaw: { compilerOptions: compilerOptions(dirname(componentFile)) },
  });
  return { ...built, css: stylesheets.restore(built.css), modules: stylesheets.modules };
}

/**
 * The agent did not ask for the global stylesheets, so a fault in them must not refuse its component.
 * @param {Map<string, string>} unsaved
 * @param {string} exportName
 */
async function buildWithGlobals(unsaved, exportName) {
  if (project.stylesheets.length === 0) return build(unsaved, exportName, []);
  let reason = `With their fonts and images they are over ${MAX_CSS_BYTES >> 20} MB.`;
  try {
    const built = await build(unsaved, exportName, project.stylesheets);
    if (built.css.length <= MAX_CSS_BYTES) return built;
  } catch (failure) {
    if (isInAgentsCode(failure)) throw failure;
    reason = firstError(failure);
  }
  addNote(`The project's global stylesheets were not applied. ${reason}`);
  return build(unsaved, exportName, []);
}

export async function bundleComponent() {
  const exported = await exportsOf(job.code, componentFile);
  const unsaved = new Map([[componentFile, job.code]]);
  if (!job.preview?.trim()) {
    const exportName = chooseExport(exported);
    return { ...(await buildWithGlobals(unsaved, exportName)), unsaved, exportName };
  }
  unsaved.set(previewFile, await completePreview(job.preview, exported));
  const built = await buildWithGlobals(unsaved, "default");
  // Otherwise the person would accept one thing after looking at another.
  if (!built.imported.includes(componentFile)) {
    throw new PreviewError(
      `It does not use the component. Import it from "./${basename(componentFile)}" and render it`,
    );
  }
  return { ...built, unsaved, exportName: undefined };
}
