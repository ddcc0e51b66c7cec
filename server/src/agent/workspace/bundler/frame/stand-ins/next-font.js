// Stands in for next/font, whose exports are one function for each font. Each gives a system font.

import { reportLimit } from "../report.js";

/** @param {{variable?: string}} [options] */
function font(options) {
  reportLimit("The preview does not load next/font's fonts, so a system font stands in.");
  const fontFamily = "system-ui, sans-serif";
  const style = document.documentElement.style;
  if (options?.variable && !style.getPropertyValue(options.variable))
    style.setProperty(options.variable, fontFamily);
  return { className: "", variable: "", style: { fontFamily } };
}

// esbuild copies a module's own properties and keeps its prototype, so the names must come from there.
const anyName = new Proxy({}, { get: (_, key) => (key === "__esModule" ? undefined : font) });
export const fonts = Object.setPrototypeOf(font, anyName);
