// Bundles one component as it would look in its application. Reads a job as JSON on standard input, and writes
// {script, style, exportName, notes}, {errors} or {previewErrors}.
//
// It runs from the cache, so every package that it uses is our own. It never runs the workspace's code: all
// of that goes into `script`, for the frame.

import { publicAssets } from "./assets.mjs";
import { buildForFrame } from "./build.mjs";
import { candidatesIn } from "./classes.mjs";
import { bundleComponent } from "./component.mjs";
import { errorReply } from "./errors.mjs";
import { isProjectFile, readText, shown } from "./files.mjs";
import { allNotes, job } from "./job.mjs";
import { project } from "./project.mjs";
import { noteVariables } from "./stand-ins.mjs";
import { prepareTailwind } from "./tailwind.mjs";

const CODE_FILE = /\.([cm]?[jt]sx?|json)$/;

const configText = project.tailwindConfig ? readText(project.tailwindConfig) : "";

/** @type {(files: string[], css: string) => string[]} the files of packages that Tailwind is told to scan */
function scannedPackageFiles(files, css) {
  const settings = css + configText;
  const names = settings.match(/node_modules\/[\w@.-]+\//g) ?? [];
  return files.filter((path) => names.some((name) => shown(path).includes(name)));
}

async function bundle() {
  const component = await bundleComponent();
  const files = component.files.filter((path) => CODE_FILE.test(path) && !component.unsaved.has(path));
  const sources = [...component.unsaved.values(), ...files.filter(isProjectFile).map(readText)];
  const { htmlClasses, bodyClasses } = project;
  const packageSources = scannedPackageFiles(files, component.css).map(readText);
  const tailwind = await prepareTailwind(component.css, component.modules, sources);
  noteVariables(sources);

  /** @type {import("./frame/page.js").Page} */
  const page = {
    css: tailwind?.css ?? component.css,
    candidates: tailwind ? candidatesIn([...sources, ...packageSources, htmlClasses, bodyClasses]) : [],
    assets: publicAssets([...sources, component.css, configText]),
    htmlClasses,
    bodyClasses,
    isWholePage: /(^|\/)app\/(.*\/)?page\.\w+$/.test(job.path),
  };
  const frame = await buildForFrame('export { preparePage } from "./frame/page.js";', { globalName: "page" });
  // The component runs last, since it may measure itself as soon as it mounts.
  const script = `(() => { ${frame.script}\nreturn page; })()
    .preparePage(${JSON.stringify(page)}, ${tailwind?.compiler})
    .then(() => { ${component.script}\n});`;
  // The script adds the stylesheet, once it has compiled it and filled in the public files.
  return { script, style: "", exportName: component.exportName, notes: allNotes() };
}

process.stdout.write(JSON.stringify(await bundle().catch(errorReply)));
