// Decides which files may be read, and reads them. Nothing else in the bundler opens a workspace's file.

import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { parse } from "jsonc-parser";
import { cache, job } from "./job.mjs";

/** @type {(path: string, folder: string) => boolean} */
export function isIn(path, folder) {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== "..";
}

/** @type {(path: string) => string} the path as messages give it */
export const shown = (path) => relative(job.root, path).replaceAll(sep, "/");

/** @type {(path: string) => boolean} whether a file is the project's own, and not a package's */
export const isProjectFile = (path) =>
  isIn(path, job.root) && !isIn(path, cache) && !shown(path).split("/").includes("node_modules");

/** @type {(path: string) => string} the path with its links followed, if it exists */
export function realPath(path) {
  try {
    // Only the native one also turns `.GIT` or `GIT~1` into the name that is stored.
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/** @type {(path: string) => string | undefined} why the file may not be read */
export function refusal(path) {
  const real = realPath(path);
  if (job.private.some((folder) => isIn(real, folder))) return "is in ask-user's own data";
  if (isIn(real, cache)) return undefined;
  if (!isIn(real, job.root)) return "is outside the workspace";
  if (/^\.env($|\.)/.test(basename(real))) return "is an environment file";
  return shown(real).split("/").includes(".git") ? "is in .git" : undefined;
}

/** @type {(path: string) => number | undefined} a file's size, or nothing if it is not a plain file */
export function fileSize(path) {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}

/** @type {(path: string) => boolean} */
export const isFile = (path) => fileSize(path) !== undefined;

/** @type {(path: string) => Buffer | undefined} nothing, if the file is missing or refused */
export function readBytes(path) {
  if (!isFile(path) || refusal(path)) return undefined;
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

/** @type {(path: string) => string} empty, if the file is missing or refused */
export const readText = (path) =>
  readBytes(path)
    ?.toString()
    .replace(/^\uFEFF/, "") ?? "";

/**
 * Reads JSON that may have comments. It may hold anything, so check each value's type.
 * @param {string} path
 */
export const readJson = (path) => parse(readText(path)) ?? {};

/** @type {(folder: string) => string[]} the names in a folder, or none if it is missing or refused */
export function listFolder(folder) {
  try {
    return refusal(folder) ? [] : readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** @type {(folder: string) => string[]} the folder, then its parents as far as the workspace's root */
export function foldersUpFrom(folder) {
  if (!isIn(folder, job.root)) return [];
  if (relative(job.root, folder) === "") return [folder];
  return [folder, ...foldersUpFrom(dirname(folder))];
}

/** @type {(folder: string, names: string[]) => string[]} the paths of those names that are files */
export const existing = (folder, names) => names.map((name) => join(folder, name)).filter(isFile);

/** @type {(value: unknown) => string[]} the strings in a setting that may be one string or a list */
export const strings = (value) => [value].flat().filter((item) => typeof item === "string");
