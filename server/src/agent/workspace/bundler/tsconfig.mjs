// Reads tsconfig.json and jsconfig.json, for their aliases above all.
//
// esbuild can read them too, but it ignores `references`, and follows `extends` out of the workspace.

import { dirname, join, resolve } from "node:path";
import { existing, foldersUpFrom, isFile, readJson, realPath, strings } from "./files.mjs";

/**
 * @typedef {object} Settings
 * @property {Record<string, unknown>} options The compiler options, with those that are inherited.
 * @property {string} [baseUrl] As a full path.
 * @property {string} [pathsFolder] The folder of the file that set `paths`.
 */

/** @type {(name: string, folder: string) => string | undefined} the file that a config refers to */
function findConfig(name, folder) {
  const inPackages = foldersUpFrom(folder).map((parent) => join(parent, "node_modules", name));
  const places = name.startsWith(".") ? [resolve(folder, name)] : inPackages;
  return places.flatMap((place) => [place, `${place}.json`, join(place, "tsconfig.json")]).find(isFile);
}

/** @type {(path: string, descendants?: string[]) => Settings} */
function readSettings(path, descendants = []) {
  /** @type {Settings} */
  let settings = { options: {} };
  if (descendants.includes(path)) return settings;
  const config = readJson(path);
  const folder = dirname(path);
  for (const name of strings(config.extends)) {
    const parent = findConfig(name, folder);
    if (!parent) continue;
    const inherited = readSettings(realPath(parent), [...descendants, path]);
    settings = { ...settings, ...inherited, options: { ...settings.options, ...inherited.options } };
  }
  const own = config.compilerOptions ?? {};
  settings.options = { ...settings.options, ...own };
  if (typeof own.baseUrl === "string") settings.baseUrl = resolve(folder, own.baseUrl);
  if (own.paths) settings.pathsFolder = folder;
  return settings;
}

/** @type {Map<string, {folder: string, all: Settings[]}>} */
const known = new Map();

/** @param {string} start a folder. Gives the settings of its nearest config and of that one's references. */
function settingsFor(start) {
  const cached = known.get(start);
  if (cached) return cached;
  const [nearest] = foldersUpFrom(start).flatMap((folder) =>
    existing(folder, ["tsconfig.json", "jsconfig.json"]),
  );
  const folder = nearest ? dirname(nearest) : start;
  const all = [];
  if (nearest) {
    all.push(readSettings(nearest));
    for (const reference of [readJson(nearest).references].flat()) {
      const path = findConfig(`./${reference?.path}`, folder);
      if (path) all.push(readSettings(path));
    }
  }
  known.set(start, { folder, all });
  return { folder, all };
}

/** @type {(name: string, paths: object) => string[]} the targets that `paths` gives for an import */
function applyPaths(name, paths) {
  const rules = Object.entries(paths);
  // As in TypeScript, an exact rule wins, and then the one with the most before its star.
  const exact = rules.find(([pattern]) => pattern === name);
  if (exact) return strings(exact[1]);
  rules.sort(([a], [b]) => b.indexOf("*") - a.indexOf("*"));
  for (const [pattern, targets] of rules) {
    const [start = "", end] = pattern.split("*");
    if (end === undefined || !name.startsWith(start) || !name.endsWith(end)) continue;
    const middle = name.slice(start.length, name.length - end.length);
    return strings(targets).map((target) => target.replace("*", () => middle));
  }
  return [];
}

/** @type {(name: string, from: string) => string[]} the paths that an import in a folder may stand for */
export function aliasTargets(name, from) {
  const { folder, all } = settingsFor(from);
  const targets = [];
  for (const { options, baseUrl, pathsFolder } of all) {
    for (const target of applyPaths(name, options.paths ?? {})) {
      const filledIn = target.replace(/^\$\{configDir\}/, () => folder);
      targets.push(resolve(baseUrl ?? pathsFolder ?? folder, filledIn));
    }
    if (baseUrl) targets.push(resolve(baseUrl, name));
  }
  // Some projects name this alias only in their bundler's configuration, which is code that we never run.
  if (/^[@~]\//.test(name)) {
    for (const parent of foldersUpFrom(from)) {
      if (!isFile(join(parent, "package.json"))) continue;
      targets.push(join(parent, "src", name.slice(2)), join(parent, name.slice(2)));
    }
  }
  return targets;
}

/** @param {string} folder Gives those of its options that change how code is compiled. */
export function compilerOptions(folder) {
  const options = Object.assign({}, ...settingsFor(folder).all.map((settings) => settings.options));
  const { jsxImportSource, experimentalDecorators, useDefineForClassFields } = options;
  return { jsxImportSource, experimentalDecorators, useDefineForClassFields };
}
