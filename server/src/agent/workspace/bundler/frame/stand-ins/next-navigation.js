// Stands in for next/navigation and next/router. The page is always "/", and says where it would go.

import { limitError, reportNavigation } from "../report.js";

/** @type {(target: unknown) => string} A target is an address, or `{pathname, query}`. */
export function addressOf(target) {
  if (typeof target === "string") return target;
  const { pathname = "", query } = Object(target);
  const search = new URLSearchParams(query).toString();
  return search ? `${pathname}?${search}` : pathname;
}

/** @param {unknown} target */
const go = async (target) => reportNavigation(addressOf(target));
const ignore = async () => {};

// Each hook gives the same object every time, since components list them as dependencies of effects.
const params = {};
const searchParams = new URLSearchParams();
/** @type {string[]} */
const segments = [];
const router = {
  push: go,
  replace: go,
  back: () => go("the previous page"),
  forward: () => go("the next page"),
  prefetch: ignore,
  refresh: ignore,
  reload: ignore,
  asPath: "/",
  pathname: "/",
  route: "/",
  query: params,
  isReady: true,
  events: { on: ignore, off: ignore },
};

export default router;
export const ReadonlyURLSearchParams = URLSearchParams;
export const RedirectType = { push: "push", replace: "replace" };
export const unstable_rethrow = ignore;
export const useParams = () => params;
export const usePathname = () => "/";
export const useRouter = () => router;
export const useSearchParams = () => searchParams;
export const useSelectedLayoutSegment = () => null;
export const useSelectedLayoutSegments = () => segments;
export const useServerInsertedHTML = ignore;

/** @param {string} address */
export function redirect(address) {
  throw limitError(`It redirects to ${address}, and the preview has no other pages.`);
}

export const permanentRedirect = redirect;
export const notFound = () => redirect('the "not found" page');
export const forbidden = () => redirect('the "forbidden" page');
export const unauthorized = () => redirect('the "unauthorized" page');
