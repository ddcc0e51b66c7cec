// Lets esbuild join stylesheets that are written for Tailwind, which compiles them later, in the frame.
//
// esbuild resolves imports and `url()`, and scopes CSS modules. But it would also reformat Tailwind's own
// syntax, so each piece of that is swapped for a placeholder, and put back in the joined stylesheet.

import { dirname } from "node:path";
import * as esbuild from "esbuild";
import postcss from "postcss";
import { SHARED_OPTIONS } from "./build.mjs";
import { readText, shown } from "./files.mjs";
import { lookUp, lookUpInProject, onImport } from "./imports.mjs";
import { addNote, cache } from "./job.mjs";

const TAILWIND_RULE =
  /@(apply|config|custom-variant|plugin|reference|screen|source|tailwind|theme|utility|variant)\b/;
const TAILWIND_FUNCTION = /(theme|screen|--spacing|--alpha)\(/;
const IMPORT_OPTION = /\s((prefix|source|theme)\([^)]*\)|(important|reference)\b(?![^"']*["']))/g;

/** @typedef {{name: string, importer: string}} Module what an `@plugin` or an `@config` names */

/** Starts a resolver that prefers a package's stylesheet to its code, as CSS's `@import` does. */
async function startStyleResolver() {
  /** @type {esbuild.PluginBuild[]} */
  const builds = [];
  const context = await esbuild.context({
    ...SHARED_OPTIONS,
    conditions: ["style"],
    mainFields: ["style", "main"],
    plugins: [{ name: "style-resolver", setup: (build) => void builds.push(build) }],
  });
  /** @type {(name: string, folder: string) => Promise<esbuild.OnResolveResult | undefined>} */
  const find = async (name, folder) => builds[0] && lookUp(builds[0], name, folder, "import-rule");
  return { find, stop: () => context.dispose() };
}

/** @type {(node: postcss.ChildNode) => boolean} an import, or a statement of the layers' order */
const belongsAtTop = (node) =>
  node.type === "atrule" && !node.nodes && ["charset", "import", "layer"].includes(node.name);

/** One build's stylesheets. Give `plugin` to esbuild, and its CSS to `restore`. */
export class Stylesheets {
  /** @type {string[]} what each placeholder stands for */
  #hidden = [];
  /** @type {Module[]} In the stylesheet, each is named by its index here. */
  modules = [];

  /** @type {(css: string) => string} */
  restore(css) {
    const placeholder = /@ask-user-hidden-(\d+);?|\(ask-user-hidden-(\d+)\)/g;
    return css.replace(placeholder, (_, rule, options) => this.#hidden[Number(rule ?? options)] ?? "");
  }

  /** @type {(text: string) => string} the name of a new placeholder for the text */
  #hide(text) {
    this.#hidden.push(text);
    return `ask-user-hidden-${this.#hidden.length - 1}`;
  }

  /** @type {(rule: postcss.AtRule, path: string) => void} */
  #hideRule(rule, path) {
    if (rule.name === "import") {
      // Tailwind reads these options from the `@media` rule that esbuild makes of them.
      const options = rule.params.match(IMPORT_OPTION);
      if (options)
        rule.params = `${rule.params.replace(IMPORT_OPTION, "")} (${this.#hide(options.join(""))})`;
    } else if (rule.name === "reference") {
      // All the stylesheets are compiled as one, so each already sees the theme.
      rule.remove();
    } else if (rule.name === "screen") {
      rule.assign({ name: "media", params: `screen(${rule.params})` });
    } else if (TAILWIND_RULE.test(`@${rule.name}`)) {
      if (rule.name === "plugin" || rule.name === "config") {
        this.modules.push({ name: rule.params.replace(/["']/g, ""), importer: path });
        rule.params = `"${this.modules.length - 1}"`;
      }
      const name = this.#hide(rule.nodes ? rule.toString() : `${rule};`);
      rule.replaceWith(postcss.atRule({ name }));
    }
  }

  /** @type {(path: string) => esbuild.OnLoadResult | undefined} */
  #load(path) {
    const text = readText(path);
    const hasTailwindSyntax = [TAILWIND_RULE, TAILWIND_FUNCTION, /@import.*tailwindcss/].some((pattern) =>
      pattern.test(text),
    );
    if (!hasTailwindSyntax) return undefined;
    let root;
    try {
      root = postcss.parse(text, { map: { prev: false } });
    } catch (error) {
      if (!(error instanceof postcss.CssSyntaxError)) throw error;
      const lineText = text.split("\n")[(error.line ?? 1) - 1];
      const location = { file: path, line: error.line, column: (error.column ?? 1) - 1, lineText };
      return { errors: [{ text: error.reason, location }] };
    }
    root.walkAtRules((rule) => {
      // What is inside a rule that is already hidden must stay as it is.
      if (rule.root() === root) this.#hideRule(rule, path);
    });
    // Tailwind follows an `@import` wherever it is, and esbuild only at the top.
    root.prepend(root.nodes.filter(belongsAtTop));
    root.walkDecls((declaration) => {
      if (!TAILWIND_FUNCTION.test(declaration.value)) return;
      declaration.replaceWith(postcss.atRule({ name: this.#hide(`${declaration};`) }));
    });
    return { contents: root.toString(), loader: path.endsWith(".module.css") ? "local-css" : "css" };
  }

  /** @type {esbuild.Plugin} */
  plugin = {
    name: "stylesheets",
    setup: async (build) => {
      const resolver = await startStyleResolver();
      build.onDispose(resolver.stop);

      // Tailwind's own stylesheets are always ours, to match the compiler.
      onImport(build, /^tailwindcss(\/|$)/, ({ path, kind }) => {
        const layer = path.match(/^tailwindcss\/(base|components|utilities|tailwind)(\.css)?$/)?.[1];
        if (layer) return resolver.find(`tailwindcss3/${layer}.css`, cache);
        return kind === "import-rule" || path.endsWith(".css") ? resolver.find(path, cache) : undefined;
      });
      onImport(build, /./, async ({ path, importer, kind }) => {
        if (kind !== "import-rule" && kind !== "url-token") return undefined;
        if (kind === "import-rule" && /^(https?:)?\/\//.test(path)) {
          addNote(`The preview has no network, so it goes without the stylesheet ${path}`);
          return { path, namespace: "missing-stylesheet" };
        }
        if (/^(\w{2,}:|\/\/|#)/.test(path)) return undefined;
        // The frame fills in the public files.
        if (kind === "url-token" && path.startsWith("/")) return { path, external: true };
        const found =
          (await resolver.find(path, dirname(importer))) ??
          (await lookUpInProject(build, path, importer)) ??
          (path === "tw-animate-css" ? await resolver.find(path, cache) : undefined);
        if (found) return found;
        addNote(`${shown(importer)} refers to ${path}, which was not found. The preview goes without it.`);
        return kind === "url-token" ? { path, external: true } : { path, namespace: "missing-stylesheet" };
      });
      build.onLoad({ filter: /./, namespace: "missing-stylesheet" }, () => ({ contents: "", loader: "css" }));
      build.onLoad({ filter: /\.css$/, namespace: "file" }, ({ path }) => this.#load(path));
      build.onLoad({ filter: /\.(scss|sass|less)$/, namespace: "file" }, ({ path }) => {
        addNote(`${shown(path)} was not applied, because the preview compiles neither Sass nor Less.`);
        return { contents: "export default {};", loader: "js" };
      });
    },
  };
}

/** @type {(stylesheets: Module[]) => esbuild.Plugin} makes `import "global-stylesheet:0"` load the first */
export const globalStylesheets = (stylesheets) => ({
  name: "global-stylesheets",
  setup(build) {
    onImport(build, /^global-stylesheet:/, async ({ path }) => {
      const stylesheet = stylesheets[Number(path.split(":")[1])];
      if (!stylesheet) return undefined;
      const { name, importer } = stylesheet;
      const found =
        (await lookUpInProject(build, name, importer)) ?? (await lookUp(build, name, dirname(importer)));
      if (found) return found;
      addNote(`${shown(importer)} refers to ${name}, which was not found. The preview goes without it.`);
      return { path, namespace: "missing-stylesheet" };
    });
  },
});
