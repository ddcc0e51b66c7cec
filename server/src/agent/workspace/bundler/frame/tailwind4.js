// Compiles a stylesheet with Tailwind 4.

import { compile } from "tailwindcss";
import { evaluate } from "./config-modules.js";

/** Stands in for a plugin that failed. It takes options, since the stylesheet may give some. */
const NO_PLUGIN = Object.assign(() => ({ handler() {} }), { __isOptionsFunction: true });

/** @type {(modules: import("./config-modules.js").ConfigModule[]) => import("./page.js").Compiler} */
export const compiler = (modules) => async (css, candidates) => {
  const tailwind = await compile(css, {
    async loadModule(path, base, kind) {
      const module = evaluate(modules[Number(path)]) ?? (kind === "plugin" ? NO_PLUGIN : {});
      return { path, base, module };
    },
  });
  return tailwind.build(candidates);
};
