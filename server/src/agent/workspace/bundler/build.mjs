// Runs esbuild with the settings and the refusals that every build shares.

import { resolve } from "node:path";
import * as esbuild from "esbuild";
import { refusal } from "./files.mjs";
import { cache, job } from "./job.mjs";

/** @type {esbuild.Plugin} */
const refuseFiles = {
  name: "refuse-files",
  setup(build) {
    // Before a file is read, so that not even an error can quote it.
    build.onLoad({ filter: /./, namespace: "file" }, ({ path }) => {
      const why = refusal(path);
      return why ? { errors: [{ text: `This import ${why}, so it cannot be bundled` }] } : undefined;
    });
  },
};

/** @type {esbuild.BuildOptions} */
export const SHARED_OPTIONS = {
  absWorkingDir: job.root,
  bundle: true,
  logLevel: "silent",
  // With this set, esbuild opens no tsconfig.json.
  tsconfigRaw: {},
  write: false,
};

/** These have the shape of the real ones, and none of their values. */
const ENVIRONMENT = {
  // React's development build explains its errors.
  "process.env.NODE_ENV": '"development"',
  "process.env": '{"NODE_ENV": "development", "PUBLIC_URL": ""}',
  "import.meta.env": '{"MODE": "development", "DEV": true, "PROD": false, "SSR": false, "BASE_URL": "/"}',
  global: "globalThis",
};

/**
 * Bundles `code` for the frame. In it, "./" is the folder of these scripts.
 * @param {string} code
 * @param {esbuild.BuildOptions} options
 */
export async function buildForFrame(code, options) {
  const result = await esbuild.build({
    ...SHARED_OPTIONS,
    stdin: { contents: code, resolveDir: cache },
    metafile: true,
    minify: true,
    outfile: "preview.js",
    ...options,
    define: { ...ENVIRONMENT, ...options.define },
    plugins: [refuseFiles, ...(options.plugins ?? [])],
  });
  /** @type {(extension: string) => string} */
  const output = (extension) => result.outputFiles?.find(({ path }) => path.endsWith(extension))?.text ?? "";
  const outputs = Object.values(result.metafile?.outputs ?? {});
  const inputs = outputs.flatMap((output) => Object.entries(output.inputs));
  const used = inputs.filter(([, input]) => input.bytesInOutput > 0);
  return {
    script: output(".js"),
    css: output(".css"),
    imported: Object.keys(result.metafile?.inputs ?? {}).map((name) => resolve(job.root, name)),
    /** The files of which something is in the bundle. */
    files: used.map(([name]) => resolve(job.root, name)),
  };
}
