// How the bundle's own code speaks to the page around it, which is reviews/render/preview.js.

/** @param {string} sentence A way in which the preview differs from the application, for both sides. */
export function reportLimit(sentence) {
  parent.postMessage({ previewLimit: sentence }, "*");
}

/** @param {unknown} address Where the application would go now. The page shows it to the person. */
export function reportNavigation(address) {
  dispatchEvent(new CustomEvent("previewnavigation", { detail: String(address) }));
}

/** @param {string} sentence Makes an error that the page reports as a limit, and not as the component's fault. */
export function limitError(sentence) {
  return Object.assign(new Error(sentence), { name: "PreviewLimit" });
}

/** @type {(thrown: unknown) => string} */
export const messageOf = (thrown) => (thrown instanceof Error ? thrown.message : String(thrown));
