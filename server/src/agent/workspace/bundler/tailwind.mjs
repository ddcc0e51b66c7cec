// Decides whether Tailwind applies, and bundles our own copy of it for the frame.
//
// A configuration or a plugin is the project's code. It is only bundled here, and runs in the frame.

import { dirname, join } from "node:path";
import { buildForFrame } from "./build.mjs";
import { looksLikeTailwind } from "./classes.mjs";
import { firstError } from "./errors.mjs";
import { isProjectFile, readText, shown } from "./files.mjs";
import { lookUp, lookUpInProject, onImport, projectImports } from "./imports.mjs";
import { addNote, cache } from "./job.mjs";
import { project } from "./project.mjs";
import { NODE_MODULE, unavailableModule } from "./stand-ins.mjs";

/** @import { Plugin } from "esbuild" */
/** @import { Module } from "./stylesheets.mjs" */

/** Configurations use these to build paths to their content, which the preview does not need. */
const NODE_GLOBALS = {
  __dirname: '"/"',
  __filename: '"/"',
  "import.meta.dirname": '"/"',
  "import.meta.url": '"file:///"',
  "process.cwd": "String",
  "require.resolve": "String",
};

/** @type {(version: 3 | 4) => Plugin} the imports of Tailwind, and of its configurations and plugins */
const tailwindImports = (version) => ({
  name: "tailwind-imports",
  setup(build) {
    onImport(build, /^tailwindcss(\/|$)/, ({ path, kind }) => {
      const name = version === 3 ? path.replace("tailwindcss", "tailwindcss3") : path;
      return lookUp(build, name, cache, kind);
    });
    // Plugins count on this to come with Tailwind.
    onImport(build, /^postcss$/, ({ path, kind }) => lookUp(build, path, cache, kind));
    onImport(build, NODE_MODULE, ({ path, importer }) => {
      if (/^(node:)?(path|url)$/.test(path)) return { path: join(cache, "frame/stand-ins/node-paths.js") };
      const readsPreflight = importer === join(cache, "node_modules/tailwindcss3/lib/corePlugins.js");
      return { path, namespace: readsPreflight ? "preflight" : "unavailable" };
    });
    build.onLoad({ filter: /./, namespace: "unavailable" }, ({ path }) => unavailableModule(path));
    build.onLoad({ filter: /./, namespace: "preflight" }, () => {
      const css = readText(join(cache, "node_modules/tailwindcss3/lib/css/preflight.css"));
      return { contents: `exports.readFileSync = () => ${JSON.stringify(css)};` };
    });
  },
});

/** @type {Plugin} so that a plugin that is not installed does not cost the whole theme */
const missingPackages = {
  name: "missing-packages",
  setup(build) {
    onImport(build, /^[\w@]/, async ({ path, importer, resolveDir, kind }) => {
      if (!isProjectFile(importer) || (await lookUp(build, path, resolveDir, kind))) return undefined;
      if (path === "tailwindcss-animate") return lookUp(build, path, cache, kind);
      addNote(`Tailwind's configuration needs ${path}, which is not installed, so that was not applied.`);
      return { path, namespace: "missing-package" };
    });
    build.onLoad({ filter: /./, namespace: "missing-package" }, () => ({
      contents: "module.exports = () => () => {};",
    }));
  },
};

/** @type {(module: Module, version: 3 | 4) => Promise<string>} code for the frame's `ConfigModule` */
async function bundleModule({ name, importer }, version) {
  const title = name === importer ? shown(name) : name;
  /** @type {Plugin} */
  const entry = {
    name: "entry",
    setup(build) {
      onImport(build, /^the-module$/, async () => {
        const found =
          (await lookUpInProject(build, name, importer)) ??
          (await lookUp(build, name, dirname(importer))) ??
          (name === "tailwindcss-animate" ? await lookUp(build, name, cache) : undefined);
        return found ?? { errors: [{ text: "It is not installed" }] };
      });
    },
  };
  let script = "";
  try {
    const plugins = [entry, tailwindImports(version), projectImports, missingPackages];
    const options = { format: /** @type {const} */ ("cjs"), define: NODE_GLOBALS, plugins };
    script = (await buildForFrame('module.exports = require("the-module");', options)).script;
  } catch (failure) {
    addNote(`Tailwind's ${title} was not applied. ${firstError(failure)}`);
  }
  return `{ name: ${JSON.stringify(title)}, run(module) {\n${script}\n} }`;
}

/** @type {(css: string, sources: string[]) => Promise<3 | 4 | undefined>} */
async function chooseVersion(css, sources) {
  if (/@(theme|utility|custom-variant|plugin)\b/.test(css)) return 4;
  if (/@tailwind\s+(base|components)/.test(css)) return 3;
  if (project.tailwindVersion) return project.tailwindVersion;
  if (project.tailwindConfig || /@tailwind\s/.test(css)) return 3;
  return /@apply\s/.test(css) || (await looksLikeTailwind(sources, css)) ? 4 : undefined;
}

/** @type {(version: 3 | 4) => string} */
const defaultStylesheet = (version) =>
  version === 3
    ? "@tailwind base; @tailwind components; @tailwind utilities;"
    : readText(join(cache, "node_modules/tailwindcss/index.css"));

/**
 * @param {string} css All the stylesheets, joined.
 * @param {Module[]} modules What they name in `@plugin` and `@config`.
 * @param {string[]} sources The project's code that is in the bundle.
 * @returns {Promise<{css: string, compiler: string} | undefined>} The stylesheet to compile, and the code
 *   of a function that compiles it. Nothing, if Tailwind does not apply.
 */
export async function prepareTailwind(css, modules, sources) {
  const version = await chooseVersion(css, sources);
  if (!version) return undefined;
  const all = [...modules];
  let stylesheet = css;
  if (!/@tailwind\s/.test(css)) {
    const isInProject = project.tailwindVersion || project.tailwindConfig;
    addNote(
      isInProject
        ? "No stylesheet that loads Tailwind was found, so the preview adds Tailwind's default one. To use another, import it in `preview`."
        : "No Tailwind was found in the project, so the component's classes are shown with Tailwind's defaults.",
    );
    stylesheet = defaultStylesheet(version) + css;
  }
  // Tailwind 4 reads a configuration only if a stylesheet names it.
  if (version === 3 && !/@config\s/.test(css) && project.tailwindConfig) {
    stylesheet += `@config "${all.length}";`;
    all.push({ name: project.tailwindConfig, importer: project.tailwindConfig });
  }
  const [tailwind, ...bundled] = await Promise.all([
    buildForFrame(`export { compiler } from "./frame/tailwind${version}.js";`, {
      globalName: "tailwind",
      define: NODE_GLOBALS,
      plugins: [tailwindImports(version)],
    }),
    ...all.map((module) => bundleModule(module, version)),
  ]);
  const compiler = `(() => { ${tailwind.script}\nreturn tailwind.compiler; })()([${bundled.join(",")}])`;
  return { css: stylesheet, compiler };
}
