// Embeds images, fonts and media: those that code imports, and those that it names in `public/`.

import { extname, join, relative } from "node:path";
import { fileSize, isIn, listFolder, readBytes, readText, realPath, refusal, shown } from "./files.mjs";
import { addNote, cache } from "./job.mjs";
import { publicFolders } from "./project.mjs";

const MAX_PUBLIC_BYTES = 3 << 20;
const MAX_FILES_OF_A_FOLDER = 100;

/** @type {Record<string, string>} */
const MEDIA_TYPES = {
  ".avif": "image/avif",
  ".gif": "image/gif",
  ".ico": "image/x-icon",
  ".jpeg": "image/jpeg",
  ".jpg": "image/jpeg",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".webp": "image/webp",
  ".eot": "application/vnd.ms-fontobject",
  ".otf": "font/otf",
  ".ttf": "font/ttf",
  ".woff": "font/woff",
  ".woff2": "font/woff2",
  ".mp3": "audio/mpeg",
  ".wav": "audio/wav",
  ".mp4": "video/mp4",
  ".webm": "video/webm",
};

/** @type {Record<string, import("esbuild").Loader>} */
export const ASSET_LOADERS = Object.fromEntries(Object.keys(MEDIA_TYPES).map((name) => [name, "dataurl"]));

/** @type {(path: string) => string | undefined} */
const mediaType = (path) => MEDIA_TYPES[extname(path).toLowerCase()];

/** @type {(path: string) => boolean} */
const hasDotName = (path) => /(^|[/\\])\./.test(path);

/** @type {(address: string) => string | undefined} the file that the application serves at "/logo.svg" */
export function findPublicFile(address) {
  if (hasDotName(address)) return undefined;
  for (const folder of publicFolders) {
    const path = realPath(join(folder, address));
    // A link can lead to a dotfile.
    const name = isIn(path, folder) ? relative(folder, path) : shown(path);
    const isAllowed = !refusal(path) && !hasDotName(name);
    if (isAllowed && mediaType(path) && fileSize(path) !== undefined) return path;
  }
  return undefined;
}

/** @type {(text: string) => string[]} every "/path" that starts a string or a `url()` */
const addressesIn = (text) =>
  [...text.matchAll(/(?<=["'`(},]\s?)\/[^\s"'`()<>?#$,]+(?: [^\n"'`()<>?#$,/]*\.\w+)?/g)].map(
    ([path]) => path,
  );

/** @type {(start: string) => string[]} the addresses that code can build from a start such as "/flags/" */
function completions(start) {
  const folder = start.slice(0, start.lastIndexOf("/") + 1);
  const names = publicFolders.flatMap((root) => listFolder(join(root, folder)));
  const addresses = names.map((name) => folder + name).filter((address) => address.startsWith(start));
  return addresses.slice(0, MAX_FILES_OF_A_FOLDER);
}

/** @type {(address: string) => string} */
function decode(address) {
  try {
    return decodeURI(address);
  } catch {
    return address;
  }
}

/** @type {(texts: string[]) => Record<string, string>} a data URL for each public file that the texts name */
export function publicAssets(texts) {
  const addresses = [...new Set(texts.flatMap(addressesIn).map(decode))];
  const whole = addresses.filter(mediaType);
  const built = addresses.filter((address) => /.[/_-]$/.test(address)).flatMap(completions);
  /** @type {Record<string, string>} */
  const assets = {};
  const leftOut = [];
  let room = MAX_PUBLIC_BYTES;
  for (const address of new Set([...whole, ...built])) {
    const path = findPublicFile(address);
    if (!path) continue;
    if ((fileSize(path) ?? 0) > room) {
      leftOut.push(address);
      continue;
    }
    const bytes = readBytes(path);
    if (!bytes) continue;
    room -= bytes.length;
    assets[address] = `data:${mediaType(path)};base64,${bytes.toString("base64")}`;
  }
  if (leftOut.length > 0) {
    const limit = `${MAX_PUBLIC_BYTES >> 20} MB`;
    addNote(`The preview holds at most ${limit} of public files, so it leaves out ${leftOut.join(", ")}.`);
  }
  return assets;
}

/** @type {import("esbuild").Plugin} Vite's `import text from "./file?raw"` and `"./icon.svg?react"` */
export const importSuffixes = {
  name: "import-suffixes",
  setup(build) {
    build.onLoad({ filter: /./, namespace: "file" }, ({ path, suffix }) => {
      if (suffix === "?raw") return { contents: readText(path), loader: "text" };
      if (suffix !== "?react") return undefined;
      const contents = `import { svgComponent } from "./frame/stand-ins/svg.js";
        export default svgComponent(${JSON.stringify(readText(path))});`;
      return { contents, loader: "js", resolveDir: cache };
    });
  },
};
