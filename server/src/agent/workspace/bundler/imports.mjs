// Resolves imports as if the component stood at its place in the workspace.

import { createRequire } from "node:module";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { findPublicFile } from "./assets.mjs";
import { loaderFor } from "./exports.mjs";
import { isIn, isProjectFile } from "./files.mjs";
import { cache, componentFile, home, job, previewFile } from "./job.mjs";
import { aliasTargets } from "./tsconfig.mjs";

/** @import { ImportKind, OnResolveArgs, OnResolveResult, Plugin, PluginBuild } from "esbuild" */

/** @type {(name: string) => boolean} It finds the package's file, and does not run it. */
function isInWorkspace(name) {
  try {
    return isIn(createRequire(join(home, "_")).resolve(name), job.root);
  } catch {
    return false;
  }
}

// Both packages come from one place, since two copies of React do not work together.
const hasOwnReact = isInWorkspace("react") && isInWorkspace("react-dom");

/** False before React 18. */
export const hasCreateRoot = !hasOwnReact || isInWorkspace("react-dom/client");

/** Marks a lookup that a plugin makes, so that the plugins leave it to esbuild. */
const DIRECT = "direct";

/**
 * Adds a resolver that sees the imports in code, and not the lookups of `lookUp`.
 * @param {PluginBuild} build
 * @param {RegExp} filter
 * @param {(args: OnResolveArgs) => Promise<OnResolveResult | undefined> | OnResolveResult | undefined} resolver
 */
export function onImport(build, filter, resolver) {
  build.onResolve({ filter }, (args) => (args.pluginData === DIRECT ? undefined : resolver(args)));
}

/** @type {(build: PluginBuild, name: string, folder: string, kind?: ImportKind) => Promise<OnResolveResult | undefined>} */
export async function lookUp(build, name, folder, kind = "import-statement") {
  const found = await build.resolve(name, { kind, resolveDir: folder, pluginData: DIRECT });
  return found.errors.length === 0 ? found : undefined;
}

/** @type {(path: string) => boolean} whether an import of this path means the component */
function isComponent(path) {
  const stem = componentFile.replace(/\.\w+$/, "");
  return [componentFile, stem, `${stem}.js`, `${stem}.jsx`].includes(path) || join(path, "index") === stem;
}

/** @type {(build: PluginBuild, path: string) => Promise<OnResolveResult | undefined>} */
async function lookUpPath(build, path) {
  // Whoever imports the component must get the new code, though its file may not exist yet.
  if (isComponent(path)) return { path: componentFile };
  if (path === previewFile) return { path };
  return lookUp(build, `./${relative(home, path).replaceAll(sep, "/")}`, home);
}

/** @type {(build: PluginBuild, name: string, importer: string) => Promise<OnResolveResult | undefined>} */
export async function lookUpInProject(build, name, importer) {
  const folder = dirname(importer);
  if (name.startsWith(".")) return lookUpPath(build, resolve(folder, name));
  const targets = isAbsolute(name) ? [findPublicFile(name) ?? resolve(name)] : aliasTargets(name, folder);
  for (const target of targets) {
    const found = await lookUpPath(build, target);
    if (found) return found;
  }
  return undefined;
}

/** @type {Plugin} */
export const projectImports = {
  name: "project-imports",
  setup(build) {
    onImport(build, /^react(-dom)?(\/|$)/, ({ path, kind }) =>
      lookUp(build, path, hasOwnReact ? home : cache, kind),
    );
    onImport(build, /./, ({ path, importer }) => {
      const isFromProject = isAbsolute(importer) && isProjectFile(importer);
      const isUnsaved = importer === componentFile || importer === previewFile;
      return isFromProject || isUnsaved || isAbsolute(path)
        ? lookUpInProject(build, path, importer)
        : undefined;
    });
  },
};

/** @type {(sources: Map<string, string>) => Plugin} supplies the code, by path, that is not on disk */
export const unsavedCode = (sources) => ({
  name: "unsaved-code",
  setup(build) {
    build.onLoad({ filter: /./, namespace: "file" }, ({ path }) => {
      const contents = sources.get(path);
      return contents === undefined ? undefined : { contents, loader: loaderFor(path), resolveDir: home };
    });
  },
});
