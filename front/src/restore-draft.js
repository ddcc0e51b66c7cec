// Puts a saved draft into a server-rendered form at once. The WASM may be seconds away on a phone, and until
// then the person would see, and type over, an empty form. `browser/controls.rs` does the same afterwards.

const form = document.querySelector("form[data-draft-key]");
if (form instanceof HTMLFormElement) {
  /** @type {[number, Record<string, string[]>] | null} */
  let saved = null;
  try {
    saved = JSON.parse(localStorage.getItem(form.dataset.draftKey ?? "") ?? "null");
  } catch {
    // Storage is blocked, which the form says once there is something to lose.
  }
  for (const control of saved ? form.querySelectorAll("[name]") : []) {
    const values = saved?.[1][control.getAttribute("name") ?? ""] ?? [];
    if (control instanceof HTMLInputElement && ["radio", "checkbox"].includes(control.type)) {
      control.checked = values.includes(control.value);
    } else if ("value" in control) {
      control.value = values[0] ?? "";
      if (values[0]) control.closest("details")?.setAttribute("open", "");
    }
  }
  form.dataset.restored = "";
}
