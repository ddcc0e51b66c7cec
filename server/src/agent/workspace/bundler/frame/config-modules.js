// Runs a Tailwind configuration or plugin. This is the only place where one runs.

import { messageOf, reportLimit } from "./report.js";

/** @typedef {{name: string, run: (module: {exports?: {default?: unknown}}) => void}} ConfigModule */

/** @type {(configModule: ConfigModule | undefined) => unknown} its export, or nothing if it failed */
export function evaluate(configModule) {
  /** @type {{exports?: {default?: unknown}}} */
  const module = {};
  try {
    configModule?.run(module);
  } catch (error) {
    reportLimit(`Tailwind's ${configModule?.name} was not applied. ${messageOf(error)}`);
  }
  return module.exports?.default ?? module.exports;
}
