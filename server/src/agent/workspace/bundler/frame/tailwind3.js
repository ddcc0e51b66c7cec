// Compiles a stylesheet with Tailwind 3. Its usual entry reads files, so this calls the step beneath it.

import postcss from "postcss";
import processTailwindFeatures from "tailwindcss3/lib/processTailwindFeatures.js";
import resolveConfig from "tailwindcss3/resolveConfig.js";
import { evaluate } from "./config-modules.js";

// That module is CommonJS, with its function under `default`.
const processFeatures = processTailwindFeatures.default;

/** @type {(modules: import("./config-modules.js").ConfigModule[]) => import("./page.js").Compiler} */
export const compiler = (modules) => async (css, candidates) => {
  const root = postcss.parse(css);
  let config = {};
  root.walkAtRules("config", (rule) => {
    config = evaluate(modules[JSON.parse(rule.params)]) ?? {};
    rule.remove();
  });
  const resolved = resolveConfig({ ...config, content: [] });
  const content = [{ content: candidates.join("\n"), extension: "html" }];
  const run = processFeatures(
    ({ createContext }) =>
      () =>
        createContext(resolved, content),
  );
  await run(root, { messages: [], opts: {} });
  return root.toString();
};
