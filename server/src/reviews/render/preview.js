// Runs first in a review's frame. It shows what goes wrong, tells the pane, and stands in for what the
// sandbox takes away. None of it is a defence: the frame's content security policy is.
//
// The pane gets `{runtimeError}` for a fault of the component, and `{previewLimit}` for what would work in its
// application. All of this is in a function, so that no name clashes with one in a reviewed page.
(() => {
  const MAX_MESSAGES = 10;
  const MAX_NAMED_ADDRESSES = 4;
  const OVERLAY_STYLE = `
    [popover] { inset: auto 12px 12px; width: auto; max-height: 60vh; margin: 0; padding: 12px;
      display: flex; gap: 12px; align-items: start; pointer-events: auto; border: 1px solid #8c93a0;
      border-radius: 8px; background: #fff; color: #1c2026; box-shadow: 0 4px 16px #0004;
      font: 14px/1.4 system-ui, sans-serif }
    /* On a phone, only the top of the frame is sure to be in sight. */
    [popover]:has([role=alert], .navigation) { inset: 12px 12px auto }
    .messages { flex: 1; min-width: 0; display: grid; gap: 8px }
    p { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere }
    [role=alert] { color: #bd2431; font-family: ui-monospace, monospace }
    button { position: sticky; top: 0; font: inherit }`;

  /** Only a component's page has this. It is JSON, so that nothing in it can end its element. */
  const bundle = document.getElementById("bundle")?.textContent;
  document.currentScript?.remove();

  /** @type {(tag: string, properties: object) => HTMLElement} */
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // The overlay is in a shadow root, away from the page's styles, and is a popover, above all of the page.
  const overlay = document.createElement("preview-overlay");
  const messages = element("div", { className: "messages" });
  const popover = element("div", { popover: "manual" });
  popover.append(messages, element("button", { textContent: "Dismiss", onclick: dismiss }));
  overlay.style.cssText = "all: initial";
  overlay.attachShadow({ mode: "open" }).append(element("style", { textContent: OVERLAY_STYLE }), popover);

  function dismiss() {
    messages.replaceChildren();
    overlay.remove();
  }

  /** @type {(text: string, role: "alert" | "status") => void} */
  function show(text, role) {
    // A component can throw in every frame.
    const isShown = [...messages.children].some((message) => message.textContent === text);
    if (isShown) return;
    if (messages.children.length >= MAX_MESSAGES) messages.lastElementChild?.remove();
    const message = element("p", { textContent: text });
    message.setAttribute("role", role);
    messages.append(message);
    // Nothing outside a modal dialog can be clicked.
    (document.querySelector("dialog:modal") ?? document.documentElement).append(overlay);
    popover.showPopover?.();
  }

  /** @param {string} sentence */
  function reportLimit(sentence) {
    // The pane lists the limits of a component.
    if (bundle) parent.postMessage({ previewLimit: sentence }, "*");
    else show(sentence, "status");
  }

  /** @type {(thrown: unknown) => string} */
  function describe(thrown) {
    if (thrown instanceof Event) return `An unhandled "${thrown.type}" event`;
    if (thrown instanceof Response) return `A response with the status ${thrown.status}`;
    try {
      const isPlainObject = typeof thrown === "object" && !(thrown instanceof Error);
      return isPlainObject ? JSON.stringify(thrown) : String(thrown);
    } catch {
      // JSON cannot hold an object that contains itself.
      return `An object with the keys ${Object.keys(Object(thrown)).join(", ")}`;
    }
  }

  const NO_NETWORK = "A request failed, because the preview has no network.";
  const ASYNC_COMPONENT =
    "It has an async server component inside it, and the preview has no server to run that.";

  /** @type {[RegExp, string][]} what browsers and libraries throw at a limit, and what to say instead */
  const LIMITS = [
    [
      /^TypeError: (Failed to fetch|Load failed|NetworkError when attempting to fetch resource\.)$/,
      NO_NETWORK,
    ],
    [/^(AxiosError: Network Error|NetworkError: )/, NO_NETWORK],
    [/async Client Component|found: \[object Promise\]/, ASYNC_COMPONENT],
    [
      /^ReferenceError: .*\b(process|Buffer|__dirname)\b/,
      "It needs Node.js, and the preview runs in a browser.",
    ],
    [/^(SecurityError|NotAllowedError|EvalError): /, "It uses a feature that the preview's sandbox forbids."],
  ];

  /** @type {(thrown: unknown, text: string) => string | undefined} the limit that caused it, if one did */
  function limitBehind(thrown, text) {
    if (thrown instanceof Error && thrown.name === "PreviewLimit") return thrown.message;
    // A socket or an image fails with an event, which code often throws as it is.
    if (thrown instanceof Event && thrown.type === "error") return NO_NETWORK;
    const sentence = LIMITS.find(([pattern]) => pattern.test(text))?.[1];
    if (sentence === NO_NETWORK || sentence === ASYNC_COMPONENT) return sentence;
    return sentence && `${sentence} ${text}`;
  }

  /** @param {unknown} thrown */
  function reportThrown(thrown) {
    const text = describe(thrown);
    const limit = limitBehind(thrown, text);
    if (limit) return reportLimit(limit);
    parent.postMessage({ runtimeError: text }, "*");
    show(text, "alert");
  }

  /** @type {(address: string) => string} the address as the code gave it, without this server's origin */
  function shorten(address) {
    const origin = `${location.protocol}//${location.host}`;
    return address.startsWith(`${origin}/`) ? address.slice(origin.length) : address;
  }

  const refused = new Set();

  /** @param {SecurityPolicyViolationEvent} event */
  function reportRefusal({ blockedURI, effectiveDirective }) {
    // Libraries try `eval` to see whether they can use it. One that needs it throws.
    if (blockedURI === "eval") return;
    if (effectiveDirective === "form-action") {
      showNavigation("This form would be sent, but the preview has no network.");
    } else if (/[:/]/.test(blockedURI)) {
      // A gallery must not crowd out the other limits.
      refused.add(blockedURI);
      const what = refused.size > MAX_NAMED_ADDRESSES ? "several other addresses." : shorten(blockedURI);
      reportLimit(`The preview has no network, so it could not load ${what}`);
    } else {
      reportLimit(`The preview's sandbox refused to load a ${blockedURI} resource (${effectiveDirective}).`);
    }
  }

  /** @param {string} text It takes the place of the last such message. */
  function showNavigation(text) {
    messages.querySelector(".navigation")?.remove();
    show(text, "status");
    messages.lastElementChild?.classList.add("navigation");
  }

  /** @param {unknown} address */
  const showDestination = (address) => showNavigation(`This would go to ${address || "this page again"}`);

  /** @param {MouseEvent} event Leaving the page would blank the frame, which may load nothing else. */
  function stopLink(event) {
    const link = event
      .composedPath()
      .find((node) => node instanceof Element && node.matches("a[href], area[href]"));
    if (!(link instanceof Element)) return;
    const address = link.getAttribute("href")?.trim() ?? "";
    if (event.defaultPrevented || /^(#|javascript:)/i.test(address)) return;
    event.preventDefault();
    showDestination(address);
  }

  function stopNavigation() {
    // The page's own handlers come first, since one may follow the link itself. So this waits at each
    // element on the click's way, and acts at the last that the click reaches.
    addEventListener("click", waitForPageHandlers, { capture: true });
    /** @param {MouseEvent} click */
    function waitForPageHandlers(click) {
      const finished = new AbortController();
      for (const node of click.composedPath()) {
        const atNode = (/** @type {Event} */ event) => {
          if (event === click && (click.cancelBubble || node === window)) stopLink(click);
        };
        node.addEventListener("click", atNode, { signal: finished.signal });
      }
      setTimeout(() => finished.abort());
    }

    addEventListener("previewnavigation", (event) => showDestination(Object(event).detail));
    window.open = (address) => {
      showDestination(address);
      return null;
    };
    // Some browsers refuse a new path to a page with no origin, and a router then loads the address.
    for (const method of /** @type {const} */ (["pushState", "replaceState"])) {
      const change = history[method].bind(history);
      history[method] = (state, title, address) => {
        try {
          change(state, title, address);
        } catch {
          change(state, title);
          showDestination(address);
        }
      };
    }
  }

  /** Storage that starts empty, and lasts as long as the page. */
  function memoryStorage() {
    /** @type {Record<string, string>} */
    const items = Object.create(null);
    /** @type {Storage} */
    const methods = {
      getItem: (key) => items[key] ?? null,
      setItem(key, value) {
        items[key] = String(value);
      },
      removeItem(key) {
        delete items[key];
      },
      clear() {
        for (const key of Object.keys(items)) delete items[key];
      },
      key: (index) => Object.keys(items)[index] ?? null,
      get length() {
        return Object.keys(items).length;
      },
    };
    // An item is also a property, as in `localStorage.theme`.
    return new Proxy(items, { get: (_, key) => Reflect.get(key in methods ? methods : items, key) });
  }

  /** With no origin, the real storage and cookies throw. */
  function standInForStorage() {
    for (const name of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, { value: memoryStorage(), configurable: true });
    }
    const cookies = new Map();
    Object.defineProperty(document, "cookie", {
      configurable: true,
      get: () => [...cookies.values()].join("; "),
      set(text) {
        const [pair = ""] = String(text).split(";");
        const name = pair.split("=")[0]?.trim();
        const expires = Date.parse(/;\s*expires=([^;]*)/i.exec(text)?.[1] ?? "");
        if (/;\s*max-age=(0|-)/i.test(text) || expires < Date.now()) cookies.delete(name);
        else cookies.set(name, pair.trim());
      },
    });
  }

  /** @param {string} json */
  function runComponent(json) {
    // React may only log this one, and leave the frame empty.
    const logError = console.error;
    console.error = (...parts) => {
      if (typeof parts[0] === "string" && parts[0].includes("async Client Component"))
        reportLimit(ASYNC_COMPONENT);
      logError(...parts);
    };
    const { script, style } = JSON.parse(json);
    document.head.append(element("style", { textContent: style }));
    document.body.append(element("script", { textContent: script }));
  }

  addEventListener("error", (event) => {
    // This is only a warning, and layout libraries cause it all the time.
    if (!event.message?.startsWith("ResizeObserver loop")) reportThrown(event.error ?? event.message);
  });
  addEventListener("unhandledrejection", (event) => reportThrown(event.reason));
  addEventListener("securitypolicyviolation", reportRefusal);
  stopNavigation();
  standInForStorage();
  if (bundle) runComponent(bundle);
})();
