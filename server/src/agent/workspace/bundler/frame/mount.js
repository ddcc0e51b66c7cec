// Shows the component in the page.

import { createElement, isValidElement } from "react";
import { reportLimit } from "./report.js";

/**
 * @param {unknown} shown A component, or an element that `preview` code exports.
 * @param {(element: import("react").ReactNode, root: HTMLElement | null) => void} render
 */
export async function mount(shown, render) {
  const root = document.getElementById("root");
  const element = isValidElement(shown) ? shown : createElement(/** @type {import("react").FC} */ (shown));
  const { type, props } = element;
  if (typeof type !== "function" || type.constructor.name !== "AsyncFunction") return render(element, root);
  // React runs an async component only on a server. But it can use no hooks, so calling it does the same.
  reportLimit("This is an async server component. The preview runs it in the browser, without its server.");
  const pageProps = { params: {}, searchParams: {}, .../** @type {object} */ (props) };
  render(await Reflect.apply(type, undefined, [pageProps]), root);
}
