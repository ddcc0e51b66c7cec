// Makes the frame look like a page of the application, before the component runs.

import { servePublicFiles, withPublicFiles } from "./public-files.js";
import { messageOf, reportLimit } from "./report.js";

/**
 * @typedef {object} Page
 * @property {string} css All the stylesheets, not yet compiled.
 * @property {string[]} candidates The words in the code that may be Tailwind's classes.
 * @property {Record<string, string>} assets A data URL for each public file, by its address.
 * @property {string} htmlClasses
 * @property {string} bodyClasses
 * @property {boolean} isWholePage Whether the application puts the component straight into `body`.
 */

/** @typedef {(css: string, candidates: string[]) => Promise<string>} Compiler */

/** @type {(page: Page, compile: Compiler) => Promise<string>} as much of the stylesheet as will compile */
async function compileLeniently({ css, candidates }, compile) {
  try {
    return await compile(css, candidates);
  } catch (error) {
    reportLimit(`Some styles are missing, because the preview's Tailwind failed: ${messageOf(error)}`);
  }
  // The usual cause is an `@apply` of a class from a configuration or a plugin that was not applied.
  return compile(css.replace(/@apply\s[^;]*;/g, ""), candidates).catch(() => css);
}

/**
 * Next.js sets variables such as `--font-inter` as it loads fonts. If one is unset, the whole `font-family`
 * that uses it is void, and the text would fall back to a serif font.
 * @param {string} css
 */
function fillInFonts(css) {
  const root = document.documentElement;
  const names = new Set(css.match(/(?<=var\()--font-(?!weight|size)[\w-]+(?=\))/g));
  const unset = [...names].filter((name) => !getComputedStyle(document.body).getPropertyValue(name));
  for (const name of unset) {
    const family = /mono|code/.test(name) ? "ui-monospace, monospace" : "system-ui, sans-serif";
    root.style.setProperty(name, family);
  }
  if (unset.length > 0) {
    reportLimit(
      `The preview does not load the application's fonts, so a system font stands in for ${unset.join(", ")}.`,
    );
  }
}

/** @type {(page: Page, compile?: Compiler) => Promise<void>} */
export async function preparePage(page, compile) {
  servePublicFiles(page.assets);
  document.documentElement.className = page.htmlClasses;
  document.body.className = page.bodyClasses;
  if (page.isWholePage) document.getElementById("root")?.style.setProperty("display", "contents");
  const css = compile ? await compileLeniently(page, compile) : page.css;
  if (!css) return;
  const style = document.createElement("style");
  style.textContent = withPublicFiles(css, page.assets);
  document.head.append(style);
  fillInFonts(css);
}
