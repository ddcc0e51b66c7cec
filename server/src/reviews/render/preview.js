// Runs first in a component's frame: shows what the component throws, and tells the pane.

/** @param {unknown} thrown */
function report(thrown) {
  const text = String(thrown);
  parent.postMessage({ runtimeError: text }, "*");
  const box = document.createElement("pre");
  box.setAttribute("role", "alert");
  box.style.cssText =
    "margin:16px;padding:12px;border-radius:8px;background:#fdf0f1;color:#bd2431;white-space:pre-wrap";
  box.textContent = text;
  // A component can throw in every frame.
  if (document.querySelectorAll("body > pre").length < 10) document.body.append(box);
}

addEventListener("error", (event) => report(event.error ?? event.message));
addEventListener("unhandledrejection", (event) => report(event.reason));

// The bundle came as JSON, so that nothing in it could end its element.
const { script, style } = JSON.parse(document.getElementById("bundle")?.textContent ?? "");
document.head.append(Object.assign(document.createElement("style"), { textContent: style }));
document.body.append(Object.assign(document.createElement("script"), { textContent: script }));
