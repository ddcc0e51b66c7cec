// Bundles one component as if it stood at its place in the workspace. Reads a job as JSON on standard input, and
// writes {script, style, exportName} or {errors}. It runs from the cache, so `esbuild` is never the workspace's.

import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { json } from "node:stream/consumers";
import * as esbuild from "esbuild";

const job = /** @type {{root: string, private: string[], path: string, code: string}} */ (
  await json(process.stdin)
);
const cache = realpathSync(process.cwd());
const file = join(job.root, job.path);
const loader = /\.[cm]?jsx?$/.test(file) ? "jsx" : "tsx";

/** @type {(path: string, folder: string) => boolean} */
const isIn = (path, folder) =>
  !isAbsolute(relative(folder, path)) && relative(folder, path).split(sep)[0] !== "..";

/** @type {(folder: string) => string} */
const nearestExisting = (folder) => (existsSync(folder) ? folder : nearestExisting(dirname(folder)));
const home = nearestExisting(dirname(file));

/** @type {(name: string) => boolean} */
function isInWorkspace(name) {
  try {
    return isIn(createRequire(join(home, "_")).resolve(name), job.root);
  } catch {
    return false;
  }
}

// Both packages come from one place, since two copies of React do not work together.
const hasOwnReact = isInWorkspace("react") && isInWorkspace("react-dom");

/** @type {(path: string) => string | undefined} */
function objection(path) {
  if (job.private.some((folder) => isIn(path, folder))) return "is in ask-user's own data";
  if (isIn(path, cache)) return undefined;
  if (!isIn(path, job.root)) return "is outside the workspace";
  return relative(job.root, path).split(sep).includes(".git") ? "is in .git" : undefined;
}

/** @type {esbuild.Plugin} */
const inPlace = {
  name: "ask-user",
  setup(build) {
    build.onResolve({ filter: /./ }, ({ path, importer, kind, pluginData }) => {
      if (pluginData?.isRedirected) return undefined;
      const again = { kind, pluginData: { isRedirected: true } };
      if (!hasOwnReact && /^react(-dom)?(\/|$)/.test(path))
        return build.resolve(path, { ...again, resolveDir: cache });
      if (!path.startsWith(".") && !isAbsolute(path)) return undefined;
      // The component's own folder may not exist yet, and a helper that imports it must get the new code.
      const target = resolve(dirname(importer), path);
      if (target === file || target === file.replace(/\.\w+$/, "")) return { path: file };
      if (importer !== file || home === dirname(file)) return undefined;
      return build.resolve(`./${relative(home, target)}`, { ...again, resolveDir: home });
    });
    // Before a file is read, so that not even an error can quote it.
    build.onLoad({ filter: /./, namespace: "file" }, ({ path }) => {
      if (path === file) return { contents: job.code, loader, resolveDir: home };
      const why = objection(realpathSync(path));
      return why ? { errors: [{ text: `This import ${why}, so it cannot be bundled` }] } : undefined;
    });
  },
};

/** @type {(name: string) => string} */
const lettersOf = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** @returns {Promise<string>} the default export, else the one named like the file, else the only component */
async function chooseExport() {
  const { metafile } = await esbuild.build({
    stdin: { contents: job.code, loader, sourcefile: job.path },
    format: "esm",
    metafile: true,
    write: false,
    logLevel: "silent",
  });
  const exported = Object.values(metafile.outputs).flatMap((output) => output.exports);
  if (exported.includes("default")) return "default";
  // A name in capitals is a constant, unless the file has that name.
  const capitalised = exported.filter((name) => /^\p{Lu}/u.test(name));
  const components = capitalised.filter((name) => !/^[A-Z][A-Z\d_]+$/.test(name));
  const [stem = ""] = basename(file).split(".");
  const fileName = lettersOf(stem === "index" ? basename(dirname(file)) : stem);
  const namesake = [...components, ...capitalised].find((name) => lettersOf(name) === fileName);
  if (namesake) return namesake;
  const [first] = components;
  if (!first) throw new Error("It exports no component. Add `export default`");
  if (components.length === 1) return first;
  throw new Error(
    `It exports ${components.slice(0, 20).join(", ")}, and none is named like the file. Make the one to show the default export`,
  );
}

/** @type {(name: string) => string} the code that shows the component with that name */
function entry(name) {
  const mount =
    !hasOwnReact || isInWorkspace("react-dom/client")
      ? 'import { createRoot } from "react-dom/client"; createRoot(root).render(element);'
      : 'import { render } from "react-dom"; render(element, root);';
  return `import { createElement } from "react"; import { ${name} as Component } from ${JSON.stringify(file)};
    const root = document.getElementById("root"), element = createElement(Component); ${mount}`;
}

async function bundle() {
  const assets = ["png", "jpg", "jpeg", "gif", "webp", "avif", "svg", "ico", "woff", "woff2", "ttf", "otf"];
  const exportName = await chooseExport();
  const { outputFiles } = await esbuild.build({
    stdin: { contents: entry(exportName), resolveDir: home },
    absWorkingDir: job.root,
    bundle: true,
    // React's development build explains its errors.
    define: { "process.env.NODE_ENV": '"development"' },
    jsx: "automatic",
    keepNames: true,
    loader: { ".js": "jsx", ...Object.fromEntries(assets.map((extension) => [`.${extension}`, "dataurl"])) },
    logLevel: "silent",
    minify: true,
    outfile: "preview.js",
    plugins: [inPlace],
    write: false,
  });
  /** @type {(extension: string) => string} */
  const output = (extension) => outputFiles.find(({ path }) => path.endsWith(extension))?.text ?? "";
  return { script: output(".js"), style: output(".css"), exportName };
}

/** @type {(message: Partial<esbuild.Message>) => string} */
function describe({ text, location }) {
  if (!location) return `${text}.`;
  // esbuild counts bytes from 0, and an editor counts characters from 1.
  const column = [...Buffer.from(location.lineText).subarray(0, location.column).toString()].length + 1;
  return `${location.file}, line ${location.line}, column ${column}: ${text}.`;
}

const result = await bundle().catch((failure) => ({
  errors: (failure.errors ?? [{ text: failure.message }]).slice(0, 10).map(describe),
}));
process.stdout.write(JSON.stringify(result));
