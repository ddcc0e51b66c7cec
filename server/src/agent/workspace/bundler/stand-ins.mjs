// Replaces the modules that need a framework or a server, and notes what the preview therefore lacks.

import { builtinModules } from "node:module";
import { join } from "node:path";
import { isProjectFile, readText, shown } from "./files.mjs";
import { lookUp, lookUpInProject, onImport } from "./imports.mjs";
import { addNote, cache } from "./job.mjs";

/** @import { OnLoadResult, Plugin } from "esbuild" */

/** @type {Record<string, string>} the file in frame/stand-ins for each import */
const STAND_INS = {
  "next/dynamic": "next-dynamic.js",
  "next/head": "nothing.js",
  "next/image": "next-image.js",
  "next/legacy/image": "next-image.js",
  "next/link": "next-link.js",
  "next/navigation": "next-navigation.js",
  "next/router": "next-navigation.js",
  "next/script": "nothing.js",
  "client-only": "nothing.js",
  // These check that each variable is set, and would throw.
  "@t3-oss/env-core": "t3-env.js",
  "@t3-oss/env-nextjs": "t3-env.js",
};

const SERVER_ONLY = /^(server-only|next\/(headers|server|cache|og))(\.js)?$/;
export const NODE_MODULE = new RegExp(`^(node:.*|${builtinModules.join("|")})$`);
const STARTS_WITH_USE_SERVER = /^(\s|\/\/[^\n]*\n|\/\*([^*]|\*(?!\/))*\*\/)*["']use server["']/;

/** @type {(what: string) => OnLoadResult} a module that loads, and whose every export throws when called */
export function unavailableModule(what) {
  const contents = `module.exports = require("./frame/stand-ins/unavailable.js").unavailable(${JSON.stringify(what)});`;
  return { contents, loader: "js", resolveDir: cache };
}

/** @type {Plugin} */
export const standIns = {
  name: "stand-ins",
  setup(build) {
    onImport(build, /^(next\/|client-only$|@t3-oss\/)/, ({ path }) => {
      const name = STAND_INS[path.replace(/\.js$/, "")];
      return name ? { path: join(cache, "frame/stand-ins", name) } : undefined;
    });
    // Only a CommonJS module can have exports of any name.
    onImport(build, /^next\/font\/(google|local)$/, ({ path }) => ({ path, namespace: "next-font" }));
    build.onLoad({ filter: /./, namespace: "next-font" }, () => ({
      contents: 'module.exports = require("./frame/stand-ins/next-font.js").fonts;',
      resolveDir: cache,
    }));
    onImport(build, SERVER_ONLY, ({ path }) => {
      addNote(`It imports ${path}, which needs a server. The preview has none, so that part does not work.`);
      return { path, namespace: "unavailable" };
    });
    onImport(build, NODE_MODULE, async ({ path, importer, resolveDir, kind }) => {
      // A package or an alias can have the same name, as `buffer` and `constants` often do.
      const isOwn = isProjectFile(importer);
      const aliased = isOwn ? await lookUpInProject(build, path, importer) : undefined;
      if (aliased) return aliased;
      if (await lookUp(build, path, resolveDir, kind)) return undefined;
      if (isOwn) {
        addNote(
          `${shown(importer)} imports ${path}, which needs Node.js, so that part does not work in the preview.`,
        );
      }
      return { path, namespace: "unavailable" };
    });
    build.onLoad({ filter: /./, namespace: "unavailable" }, ({ path }) => unavailableModule(path));
    // As in Next.js, the code of a server action never reaches the browser.
    build.onLoad({ filter: /\.[cm]?[jt]sx?$/, namespace: "file" }, ({ path }) => {
      if (!isProjectFile(path) || !STARTS_WITH_USE_SERVER.test(readText(path))) return undefined;
      addNote(`The server actions of ${shown(path)} do not run in the preview, which has no server.`);
      return unavailableModule(shown(path));
    });
  },
};

/** @param {string[]} sources Notes the environment variables that they read. */
export function noteVariables(sources) {
  const uses = sources.flatMap((source) => [...source.matchAll(/\b(?:process|import\.meta)\.env\.(\w+)/g)]);
  const names = new Set(uses.map(([, name]) => `${name}`));
  for (const name of ["NODE_ENV", "PUBLIC_URL", "MODE", "DEV", "PROD", "SSR", "BASE_URL"]) names.delete(name);
  if (names.size === 0) return;
  addNote(
    `The preview has none of the project's environment, so these are undefined: ${[...names].join(", ")}.`,
  );
}
