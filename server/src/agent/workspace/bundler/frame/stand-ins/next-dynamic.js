// Stands in for next/dynamic, with React's `lazy`.

import { createElement, lazy, Suspense } from "react";

/** @import { FC } from "react" */

/** @type {(load: () => Promise<FC & {default?: FC}>, options?: {loading?: FC}) => FC} */
export default function dynamic(load, options) {
  const Loaded = lazy(async () => {
    const loaded = await load();
    return { default: loaded.default ?? loaded };
  });
  const fallback = options?.loading ? createElement(options.loading) : null;
  return (props) => createElement(Suspense, { fallback }, createElement(Loaded, props));
}
