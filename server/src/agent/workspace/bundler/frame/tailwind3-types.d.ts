// The parts of Tailwind 3 that tailwind3.js uses, which come without types.

declare module "tailwindcss3/resolveConfig.js" {
  export default function resolveConfig(config: object): object;
}

declare module "tailwindcss3/lib/processTailwindFeatures.js" {
  type Setup = (tools: { createContext(config: object, content: object[]): object }) => () => object;
  const module: { default(setup: Setup): (root: object, result: object) => Promise<void> };
  export default module;
}
