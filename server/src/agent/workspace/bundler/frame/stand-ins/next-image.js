// Stands in for next/image, as a plain image.

import { createElement, forwardRef } from "react";

const LOADER_PROPS = [
  "blurDataURL",
  "fill",
  "layout",
  "loader",
  "objectFit",
  "onLoadingComplete",
  "overrideSrc",
  "placeholder",
  "preload",
  "priority",
  "quality",
  "unoptimized",
];
const FILL = { position: "absolute", inset: 0, width: "100%", height: "100%" };

/** @param {Record<string, unknown>} props */
export function getImageProps(props) {
  const own = Object.entries(props).filter(([name]) => !LOADER_PROPS.includes(name));
  const fills = props.fill || props.layout === "fill";
  const style = Object.assign({ objectFit: props.objectFit }, fills ? FILL : {}, props.style);
  // The source is an address, or an object that has one.
  const src = Object(props.src).src ?? props.src;
  return { props: { ...Object.fromEntries(own), src, style } };
}

export default forwardRef(function Image(/** @type {Record<string, unknown>} */ props, ref) {
  return createElement("img", { ...getImageProps(props).props, ref });
});
