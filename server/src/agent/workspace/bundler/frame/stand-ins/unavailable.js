// Stands in for a module that needs Node.js or a server.

import { limitError } from "../report.js";

/** @param {string} what The module's name. Gives exports of any name, which throw only when they are called. */
export function unavailable(what) {
  function refuse() {
    throw limitError(`It uses ${what}, which needs a server. The preview runs only in the browser.`);
  }
  /** @type {object} */
  const anything = new Proxy(refuse, {
    get(target, key) {
      // With a `then`, it would be taken for a promise.
      if (key === "then" || key === "__esModule") return undefined;
      return typeof key === "symbol" || key in target ? Reflect.get(target, key) : anything;
    },
    // esbuild copies a module's own properties and keeps its prototype, so the names must come from there.
    getPrototypeOf: () => new Proxy({}, { get: (_, key) => Reflect.get(anything, key) }),
  });
  return anything;
}
