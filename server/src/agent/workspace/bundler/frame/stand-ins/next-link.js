// Stands in for next/link, as a plain link.

import { cloneElement, createElement, forwardRef, isValidElement } from "react";
import { addressOf } from "./next-navigation.js";

const ROUTER_PROPS = [
  "as",
  "legacyBehavior",
  "locale",
  "onNavigate",
  "passHref",
  "prefetch",
  "replace",
  "scroll",
  "shallow",
];

export const useLinkStatus = () => ({ pending: false });

export default forwardRef(function Link(/** @type {Record<string, unknown>} */ props, ref) {
  const href = addressOf(props.href);
  if (props.legacyBehavior && isValidElement(props.children)) {
    return cloneElement(/** @type {import("react").ReactElement<{href: string}>} */ (props.children), {
      href,
    });
  }
  const own = Object.entries(props).filter(([name]) => !ROUTER_PROPS.includes(name));
  return createElement("a", { ...Object.fromEntries(own), href, ref });
});
