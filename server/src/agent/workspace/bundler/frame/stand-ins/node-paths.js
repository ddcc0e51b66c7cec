// Stands in for Node's `path` and `url` in a Tailwind configuration. Nothing reads the paths that it makes.

/** @type {(...parts: unknown[]) => string} */
export const join = (...parts) => parts.join("/");
export const sep = "/";
export { join as dirname, join as fileURLToPath, join as relative, join as resolve };

export default { dirname: join, fileURLToPath: join, join, relative: join, resolve: join, sep };
