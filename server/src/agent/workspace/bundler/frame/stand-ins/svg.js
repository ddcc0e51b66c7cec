// Stands in for SVGR, which makes a component of `import Icon from "./icon.svg?react"`.

import { createElement } from "react";

/** @type {(text: string) => import("react").FC} */
export function svgComponent(text) {
  const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  const attributes = [...svg.attributes].filter(({ name }) => name !== "style" && name !== "class");
  const own = Object.fromEntries(attributes.map(({ name, value }) => [name, value]));
  const content = { __html: svg.innerHTML };
  return (props) => createElement("svg", { ...own, ...props, dangerouslySetInnerHTML: content });
}
