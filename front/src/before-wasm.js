// Loads the WASM, and keeps what the person does until it has arrived, which takes seconds on a phone.
//
// This script sends nothing. It holds each press, and repeats it on the same button once the pane is live, so that
// every check of the pane applies. While a send is held the controls are locked, so that what is shown is what goes.
// `draft/open.rs` stops the send if the draft has anything that the page did not show.

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

const SENDS = "[type=submit], [data-sends], [data-decides]";
const FILE_INPUT = "input[type=file]";
const CHANGED = "Not sent: the page changed as it loaded. Check it, then send again.";
const NOT_LOADED = "This page could not finish loading, so nothing was sent. What you typed is still here.";

const { script = "", wasm = "" } = document.currentScript?.dataset ?? {};
const untilLive = new AbortController();
const notice = document.createElement("div");

/** @type {HTMLButtonElement[]} The buttons that were pressed and send nothing, oldest first. */
let presses = [];
/** @type {{button: HTMLButtonElement, label: string, values: Map<Control, string>, unlock: () => void} | null} */
let heldSend = null;
/** @type {Map<Control, string>} What was entered in controls that no draft reads. */
const entered = new Map();
/** @type {Map<HTMLInputElement, File[]>} */
const chosenFiles = new Map();
/** Why the last send did not go, while the notice says so. */
let refusal = "";
let failedLoads = 0;
let isLoading = true;

/**
 * @param {string} text
 * @param {{label: string, run: () => void}} [action]
 */
function say(text, action) {
  refusal = "";
  const words = document.createElement("span");
  words.textContent = text;
  notice.className = "loading-notice";
  notice.setAttribute("role", "alert");
  notice.replaceChildren(words);
  if (action) {
    const button = document.createElement("button");
    button.className = "text-button";
    button.textContent = action.label;
    button.addEventListener("click", action.run);
    notice.append(button);
  }
  document.body.append(notice);
}

/**
 * Unlike the other notices, this stays when the pane comes to life, which may be before it has been read.
 * @param {string} why
 */
function refuse(why) {
  releaseSend();
  say(why, { label: "Close", run: () => notice.remove() });
  refusal = why;
}

/** @param {HTMLButtonElement} button */
const labelOf = (button) => button.textContent.trim();

/** @param {Element} element */
const isOffered = (element) => element.isConnected && !element.closest("[hidden], [inert]");

/** @param {Control} control */
const shownBy = (control) => `${"checked" in control && control.checked} ${control.value}`;

/** @param {Control} control */
function lock(control) {
  // A text box that is only read-only keeps the focus.
  const isChosenFrom = control.matches("select, [type=radio], [type=checkbox], [type=file]");
  const attribute = isChosenFrom ? "disabled" : "readonly";
  if (control.hasAttribute(attribute)) return () => {};
  control.setAttribute(attribute, "");
  return () => control.removeAttribute(attribute);
}

/** @param {HTMLButtonElement} button */
function holdSend(button) {
  const controls = /** @type {Control[]} */ ([
    ...document.querySelectorAll("main :is(input, textarea, select)"),
  ]);
  const values = new Map(controls.map((control) => [control, shownBy(control)]));
  const unlocks = controls.map(lock);
  const unlock = () => {
    for (const undo of unlocks) undo();
  };
  heldSend = { button, label: labelOf(button), values, unlock };
  button.setAttribute("data-held", "");
  const withdraw = () => {
    releaseSend();
    say("Not sent.");
  };
  const text = `You pressed “${heldSend.label}”. Sending as soon as this page has loaded, so keep it open.`;
  say(text, { label: "Don’t send", run: withdraw });
}

function releaseSend() {
  heldSend?.unlock();
  heldSend?.button.removeAttribute("data-held");
  heldSend = null;
}

/** @param {HTMLButtonElement} button */
function press(button) {
  if (!isOffered(button) || button.matches("[aria-disabled=true]") || button === heldSend?.button) return;
  if (button.type === "submit" && button.form && !isFilledIn(button.form)) return;
  const isSend = button.matches(SENDS);
  if (isSend || button.closest(".actions")) {
    // Nothing has gone yet, so the person's last decision is the one that counts.
    releaseSend();
    presses = presses.filter((earlier) => !earlier.closest(".actions"));
  }
  if (heldSend) return;
  if (!isLoading) start();
  if (!isSend) {
    presses = [...presses.filter((earlier) => earlier !== button), button];
    say(`You pressed “${labelOf(button)}”. This page is still loading…`);
  } else if (button.dataset.notYet) {
    refuse(button.dataset.notYet);
  } else if (chosenFiles.size > 0) {
    refuse("Not sent: wait until your files are attached, then send again.");
  } else {
    holdSend(button);
  }
}

/** @param {HTMLFormElement} form */
function isFilledIn(form) {
  if (form.matches(".composer")) return Boolean(form.querySelector("textarea")?.value.trim());
  return form.noValidate || form.reportValidity();
}

/**
 * @param {HTMLInputElement} input
 * @param {File[]} files
 */
function keepFiles(input, files) {
  if (files.length === 0) return;
  const all = [...(chosenFiles.get(input) ?? []), ...files];
  chosenFiles.set(input, all);
  if (!isLoading) start();
  say(`Attaching ${all.map((file) => file.name).join(", ")} as soon as this page has loaded.`);
}

/**
 * @template {keyof WindowEventMap} Name
 * @param {Name} name
 * @param {(event: WindowEventMap[Name], target: Element) => void} handle
 */
function listen(name, handle) {
  /** @param {WindowEventMap[Name]} event */
  const listener = (event) => handle(event, event.target instanceof Element ? event.target : document.body);
  window.addEventListener(name, listener, { capture: true, signal: untilLive.signal });
}

listen("click", (event, target) => {
  // Following a link would lose the send.
  if (heldSend && target.closest("a[href]")) event.preventDefault();
  const button = target.closest("button");
  if (!button || notice.contains(button)) return;
  event.preventDefault();
  // The second half of a double click was aimed at whatever was there before.
  if (event.detail <= 1) press(button);
});

// The keys that send are those of `keys.rs`, `form/mod.rs` and `composer.rs`.
listen("keydown", (event, target) => {
  if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
  const sender = target.closest(".cancel, form.form, .composer");
  if (!(sender instanceof HTMLElement)) return;
  const hasModifier = event.ctrlKey || event.metaKey;
  let sends = hasModifier && target.matches("input, textarea, select, [data-sends]");
  if (target.matches(".composer textarea")) {
    sends = !event.shiftKey && (hasModifier || !matchMedia("(pointer: coarse)").matches);
  } else if (target.matches("input[type=text]")) {
    sends ||= target.id === sender.dataset.lastControl;
  }
  // The browser would submit from any input.
  if (sends || target.matches("input:not([type=file])")) event.preventDefault();
  const button = sender.querySelector("button[type=submit], button[data-sends]");
  if (sends && !event.repeat && button instanceof HTMLButtonElement) press(button);
});

listen("input", (_, target) => {
  if (!target.matches(`[name], #composer, ${FILE_INPUT}`)) {
    const control = /** @type {Control} */ (target);
    entered.set(control, control.value);
  }
});

listen("change", (_, target) => {
  if (target instanceof HTMLInputElement && target.files) {
    keepFiles(target, [...target.files]);
    target.value = "";
  }
});

// As in `form/files.rs`, text wins over a picture in a text box.
listen("paste", (event, target) => {
  const input = target.closest(FILE_INPUT) ?? document.querySelector(FILE_INPUT);
  const isText = target.matches("textarea, [type=text]") && event.clipboardData?.getData("text/plain");
  if (input instanceof HTMLInputElement && !isText && !heldSend) {
    keepFiles(input, [...(event.clipboardData?.files ?? [])]);
  }
});

listen("beforeunload", (event) => {
  if (heldSend) event.preventDefault();
});

// The send would go in the name of whoever has just signed in.
listen("storage", (event) => {
  if (heldSend && event.key?.includes("csrf")) {
    refuse("Not sent: this browser has signed in again. Reload to see as whom.");
  }
});

// Back can bring this page to life again much later.
listen("pagehide", () => {
  if (heldSend) refuse("Not sent: you left this page before it had loaded.");
});

/** Lets the pane's effects run. A timer would be slowed down in a hidden tab. */
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => {
    port1.onmessage = resolve;
  });
}

async function repeatAllButSend() {
  for (const [control, value] of entered) {
    control.value = value;
    control.dispatchEvent(new Event("input", { bubbles: true }));
    control.dispatchEvent(new Event("change", { bubbles: true }));
  }
  for (const [input, files] of chosenFiles) {
    const list = new DataTransfer();
    for (const file of files) list.items.add(file);
    input.files = list.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }
  for (const opened of document.querySelectorAll("details[open]")) opened.dispatchEvent(new Event("toggle"));
  for (const button of presses) {
    await nextTask();
    if (isOffered(button)) button.click();
  }
}

function repeatSend() {
  if (!heldSend) return;
  const { button, label, values } = heldSend;
  const hasSameValues = [...values].every(([control, shown]) => shownBy(control) === shown);
  // "Approve" becomes "Approve with edits" once the pane has read the person's own edit.
  if (!hasSameValues || !isOffered(button) || !labelOf(button).startsWith(label)) return refuse(CHANGED);
  releaseSend();
  button.click();
}

async function repeatHeld() {
  if (!refusal) notice.remove();
  await nextTask();
  await repeatAllButSend();
  await nextTask();
  repeatSend();
  for (const name of ["click", "input"]) window.addEventListener(name, () => notice.remove(), { once: true });
}

async function load() {
  // A browser remembers that a module has failed, so another try needs another address.
  const module = import(failedLoads > 0 ? `${script}?try=${failedLoads}` : script);
  const [pane, response] = await Promise.all([module, fetch(wasm)]);
  await pane.default({ module_or_path: response });
  return pane;
}

async function start() {
  isLoading = true;
  const pane = await load().catch(() => null);
  if (!pane) {
    isLoading = false;
    failedLoads += 1;
    presses = [];
    releaseSend();
    const tryAgain = () => {
      say("Loading…");
      start();
    };
    const advice = failedLoads > 1 ? " If this goes on, copy it and reload." : "";
    return say(NOT_LOADED + advice, { label: "Try again", run: tryAgain });
  }
  untilLive.abort();
  heldSend?.unlock();
  try {
    pane.hydrate();
  } catch (error) {
    releaseSend();
    say(`${NOT_LOADED} Copy it, and reload.`);
    throw error;
  }
  await repeatHeld();
}

// By then the stylesheet has arrived. The WASM would have taken its bandwidth, and put off the first paint.
document.addEventListener("DOMContentLoaded", start);
