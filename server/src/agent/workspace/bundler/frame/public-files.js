// Shows the embedded copy wherever the page asks for a public file, such as "/logo.svg".

/** @typedef {Record<string, string>} Assets */

const ATTRIBUTES = ["src", "srcset", "poster", "href", "style"];

/** @type {(address: string, assets: Assets) => string | undefined} */
function embedded(address, assets) {
  try {
    const url = new URL(address, location.href);
    if (url.host !== location.host) return undefined;
    const data = assets[decodeURI(url.pathname)];
    return data && data + url.hash;
  } catch {
    return undefined;
  }
}

/** @type {(css: string, assets: Assets) => string} */
export function withPublicFiles(css, assets) {
  // An escaped bracket is part of a selector, such as that of the class `bg-[url(/a.png)]`.
  return css.replace(/url\(\s*(["']?)(\/[^"')]*)\1\s*\)/g, (whole, _, address) => {
    const data = embedded(address, assets);
    return data ? `url("${data}")` : whole;
  });
}

/** @type {Set<string>} */
const addedSprites = new Set();

/** @type {(address: string, assets: Assets) => string} `<use>` takes no data URL, so its file joins the page */
function addSprite(address, assets) {
  const [data, id] = embedded(address, assets)?.split("#") ?? [];
  if (!data || !id) return address;
  if (!addedSprites.has(data)) {
    addedSprites.add(data);
    const holder = document.createElement("div");
    holder.style.cssText = "position: absolute; width: 0; height: 0; overflow: hidden";
    holder.innerHTML = atob(data.slice(data.indexOf(",") + 1));
    document.body.append(holder);
  }
  return `#${id}`;
}

/** @type {(element: Element, name: string, value: string, assets: Assets) => string} */
function attributeValue(element, name, value, assets) {
  if (name === "style") return withPublicFiles(value, assets);
  if (name === "srcset")
    return value.replace(/(?<=^|,\s*)\/[^\s,]+/g, (path) => embedded(path, assets) ?? path);
  if (name === "href" && element instanceof SVGUseElement) return addSprite(value, assets);
  const loadsFile =
    name === "href" ? element instanceof SVGImageElement : name === "src" || name === "poster";
  return loadsFile && value.startsWith("/") ? (embedded(value, assets) ?? value) : value;
}

/** @param {Assets} assets */
export function servePublicFiles(assets) {
  if (Object.keys(assets).length === 0) return;

  // An image starts to load as soon as it has an address, even outside the document.
  const { setAttribute } = Element.prototype;
  Element.prototype.setAttribute = function (name, value) {
    setAttribute.call(this, name, attributeValue(this, name.toLowerCase(), String(value), assets));
  };
  for (const { prototype } of [HTMLImageElement, HTMLMediaElement]) {
    Object.defineProperty(prototype, "src", {
      ...Object.getOwnPropertyDescriptor(prototype, "src"),
      set(value) {
        this.setAttribute("src", value);
      },
    });
  }

  // Inline styles and `innerHTML` go around those, and are mended afterwards.
  /** @param {Element} element */
  function mend(element) {
    for (const name of ATTRIBUTES) {
      const value = element.getAttribute(name);
      if (value && attributeValue(element, name, value, assets) !== value) element.setAttribute(name, value);
    }
  }
  const observer = new MutationObserver((changes) => {
    for (const { target, addedNodes } of changes) {
      if (target instanceof Element) mend(target);
      for (const node of addedNodes) {
        if (node instanceof Element) [node, ...node.querySelectorAll("*")].forEach(mend);
      }
    }
  });
  observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ["style"] });

  // The browser may have been refused the file before it was mended, which is nothing to report.
  /** @param {SecurityPolicyViolationEvent} event */
  function ignoreIfEmbedded(event) {
    const isMended = event.effectiveDirective !== "connect-src" && embedded(event.blockedURI, assets);
    if (isMended) event.stopPropagation();
  }
  addEventListener("securitypolicyviolation", ignoreIfEmbedded, { capture: true });
}
