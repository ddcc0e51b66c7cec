// Finds what the component's application gives to every page: stylesheets, Tailwind and public files.

import { dirname, join, resolve } from "node:path";
import { existing, foldersUpFrom, listFolder, readJson, readText, strings } from "./files.mjs";
import { componentFile, job } from "./job.mjs";

/** @type {(stems: string[], extensions: string[]) => string[]} */
const combine = (stems, extensions) =>
  stems.flatMap((stem) => extensions.map((extension) => `${stem}.${extension}`));

const CODE = ["tsx", "jsx", "ts", "js"];
/** Where Next.js, React Router, TanStack Start, Vite and Create React App begin. */
const ENTRIES = combine(
  ["app/layout", "pages/_app", "app/root", "routes/__root", "main", "index"].flatMap((stem) => [
    `src/${stem}`,
    stem,
  ]),
  CODE,
);
const USUAL_STYLESHEETS = combine(
  ["src/app", "app", "src/styles", "app/styles", "styles", "src", "src/assets", "src/css", "."].flatMap(
    (folder) =>
      ["globals", "global", "index", "tailwind", "app", "App", "main", "styles", "style"].map(
        (stem) => `${folder}/${stem}`,
      ),
  ),
  ["css"],
);
const TAILWIND_CONFIGS = combine(["tailwind.config"], ["js", "cjs", "mjs", "ts", "cts", "mts"]);
const LOADS_TAILWIND = /@tailwind\s|@import\s+(url\()?["']tailwindcss/;

const folders = foldersUpFrom(dirname(componentFile));

/** The component's package, then those around it in a monorepo, and last the workspace. */
const packages = folders.filter(
  (folder) => folder === folders.at(-1) || existing(folder, ["package.json", "components.json"]).length > 0,
);

export const publicFolders = packages.map((folder) => join(folder, "public"));

/** @type {(folder: string, key: "css" | "config") => string[]} the file that shadcn's settings name */
const shadcnFile = (folder, key) =>
  existing(folder, strings(readJson(join(folder, "components.json")).tailwind?.[key]));

/** @type {(path: string) => string} a file's text, as it will be once the component is saved */
const textOf = (path) => (path === componentFile ? job.code : readText(path));

/** @type {(folder: string) => string[]} the files that a package's application starts from */
function entriesOf(folder) {
  const page = join(folder, "index.html");
  const scripts = [...textOf(page).matchAll(/<script[^>]*\ssrc=["']([^"']+)/g)].map(([, path]) => `${path}`);
  // In Next.js the first layout can be one folder down, as in app/[locale] or app/(site).
  const nested = ["src/app", "app"].flatMap((app) =>
    listFolder(join(folder, app))
      .filter((name) => /^[[(]/.test(name))
      .map((name) => `${app}/${name}/layout`),
  );
  const [entry] = existing(folder, [...scripts, ...ENTRIES, ...combine(nested, CODE)]);
  const entries = [...existing(folder, ["index.html"]), ...strings(entry)];
  if (entry && /layout\.\w+$/.test(entry)) {
    // A page is also inside the layout of each folder above it.
    for (const parent of [...folders].reverse()) entries.push(...existing(parent, combine(["layout"], CODE)));
  }
  return [...new Set(entries)];
}

/** @typedef {{name: string, importer: string}} Stylesheet an import, as its importer would write it */

/** @type {(entry: string) => Stylesheet[]} the global stylesheets that a page links or a module imports */
function stylesheetsOf(entry) {
  const text = textOf(entry);
  if (entry.endsWith(".html")) {
    const links = [...text.matchAll(/<link[^>]*\shref=["']([^"':]+\.css)["']/g)];
    return links
      .flatMap(([, path]) => existing(dirname(entry), [`${path}`, `public/${path}`]))
      .map((name) => ({ name, importer: entry }));
  }
  const imports = text.matchAll(
    /^\s*import\s+(?:\w+\s+from\s+)?["']([^"']+\.(?:css|scss|sass|less)|@fontsource[^"']+)(?:\?url)?["']/gm,
  );
  return [...imports]
    .map(([, name]) => ({ name: `${name}`, importer: entry }))
    .filter(({ name }) => !name.includes(".module."));
}

/** @type {(folder: string, entries: string[]) => Stylesheet[]} */
function findStylesheets(folder, entries) {
  const imported = entries.flatMap(stylesheetsOf);
  const usual = existing(folder, USUAL_STYLESHEETS);
  const withTailwind = usual.filter((path) => LOADS_TAILWIND.test(readText(path)));
  const global = imported.length === 0 ? usual.filter((path) => /(globals?|index)\.css$/.test(path)) : [];
  const importsTailwind = imported.some(({ name, importer }) =>
    LOADS_TAILWIND.test(readText(resolve(dirname(importer), name))),
  );
  const [main] = [...shadcnFile(folder, "css"), ...(importsTailwind ? [] : withTailwind), ...global];
  // If an entry imports the main stylesheet too, esbuild keeps only one copy.
  return main ? [...imported, { name: main, importer: main }] : imported;
}

/** @type {(entries: string[], tag: string) => string} the classes that are written out on `html` or `body` */
function classesOn(entries, tag) {
  const attribute = new RegExp(`<${tag}\\s[^>]*?class(?:Name)?=("[^"]*"|'[^']*'|\\{[^>]*)`);
  for (const entry of entries) {
    const value = textOf(entry).match(attribute)?.[1];
    if (!value) continue;
    // Only the first string counts: any later one is likely to depend on a condition.
    const literal = value.replace(/\$\{[^}]*\}/g, "").match(/^[^?&]*?(["'`])(.*?)\1/s);
    return literal?.[2] ?? "";
  }
  return "";
}

/** @type {() => 3 | 4 | undefined} the version of Tailwind that the nearest package.json asks for */
function declaredTailwind() {
  for (const folder of packages) {
    const manifest = readJson(join(folder, "package.json"));
    const all = { ...manifest.peerDependencies, ...manifest.devDependencies, ...manifest.dependencies };
    if (typeof all.tailwindcss !== "string") continue;
    // A range such as `catalog:` has no number, but the installed package does.
    const installed = readJson(join(folder, "node_modules/tailwindcss/package.json")).version;
    return /^\D*[123]\b/.test(String(installed ?? all.tailwindcss)) ? 3 : 4;
  }
  return undefined;
}

function findApplication() {
  for (const folder of packages) {
    const entries = entriesOf(folder);
    const stylesheets = findStylesheets(folder, entries);
    if (stylesheets.length > 0) return { entries, stylesheets };
  }
  return { entries: [], stylesheets: [] };
}

const { entries, stylesheets } = findApplication();

export const project = {
  stylesheets,
  htmlClasses: classesOn(entries, "html"),
  bodyClasses: classesOn(entries, "body"),
  tailwindVersion: declaredTailwind(),
  tailwindConfig: packages
    .flatMap((folder) => [...shadcnFile(folder, "config"), ...existing(folder, TAILWIND_CONFIGS)])
    .at(0),
};
