// A component has the styles that it has in its application.

import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  limits,
  NEXT_WITH_TAILWIND_3,
  previewFrame,
  SIGN_UP,
  VITE_WITH_TAILWIND_4,
  writeAll,
} from "../support/applications.ts";
import { expect, test } from "../support/fixtures.ts";
import { button, open } from "../support/pane.ts";

const paragraph = (classes: string): string => `export default () => <p className="${classes}">Text</p>;`;

for (const [version, files] of Object.entries({ 4: VITE_WITH_TAILWIND_4, 3: NEXT_WITH_TAILWIND_3 })) {
  test(`a form with a provider and an alias has its Tailwind ${version} theme`, async ({ pane, server }) => {
    writeAll(server, files);
    const question = await open(pane, server, SIGN_UP);
    const frame = previewFrame(pane);
    const submit = frame.getByRole("button", { name: "Join" });
    await expect(submit).toHaveCSS("background-color", "rgb(1, 2, 3)");
    await expect(submit).toHaveCSS("border-radius", "11px");
    await expect(submit).toHaveCSS("border-color", "rgb(7, 8, 9)");
    await expect(submit.locator("svg")).toHaveCSS("width", "16px");
    await expect(frame.getByRole("heading", { name: "Sign up" })).toHaveCSS("color", "rgb(4, 5, 6)");
    await expect(frame.locator("form")).toHaveCSS("padding", "6px");
    await expect(frame.locator("form")).toHaveCSS("margin", "12px");
    await expect(frame.locator("form")).toHaveCSS("font-family", /sans-serif/);
    await submit.click();
    await expect(frame.getByText("Welcome to Pro")).toHaveCSS("animation-name", "enter");

    await button(pane, "Accept").click();
    expect(await server.result(question)).not.toHaveProperty("runtimeErrors");
    expect(server.read(SIGN_UP.file)).toBe(SIGN_UP.code);
  });
}

test("Tailwind's classes get its defaults in a project that has none", async ({ pane, server }) => {
  await open(pane, server, { code: paragraph("flex p-4") });
  await expect(previewFrame(pane).getByText("Text")).toHaveCSS("padding", "16px");
  await expect(limits(pane)).toHaveText([/shown with Tailwind's defaults/]);
});

test("a project without Tailwind gets its own stylesheet, and no reset", async ({ pane, server }) => {
  writeAll(server, {
    "src/main.jsx": 'import "./site.css";',
    "src/site.css": ".mt-3 { color: rgb(1, 2, 3) }",
  });
  await open(pane, server, { file: "src/A.jsx", code: paragraph("container mt-3") });
  await expect(previewFrame(pane).getByText("Text")).toHaveCSS("color", "rgb(1, 2, 3)");
  await expect(previewFrame(pane).getByText("Text")).toHaveCSS("margin-top", "16px");
});

test("the nearest package of a monorepo gives the stylesheet and the aliases", async ({ pane, server }) => {
  writeAll(server, {
    "src/index.css": "p { margin: 99px !important }",
    "apps/shop/package.json": "{}",
    "apps/shop/jsconfig.json": '{"compilerOptions": {"baseUrl": "lib"}}',
    "apps/shop/lib/constants.js": 'export const classes = "tw:text-brand";',
    "apps/shop/app/globals.css":
      '@import "tailwindcss" prefix(tw) important; @theme { --color-brand: #010203 }',
  });
  const code = 'import { classes } from "constants"; export default () => <p className={classes}>Text</p>;';
  await open(pane, server, { file: "apps/shop/A.jsx", code });
  await expect(previewFrame(pane).getByText("Text")).toHaveCSS("color", "rgb(1, 2, 3)");
  await expect(previewFrame(pane).getByText("Text")).toHaveCSS("margin", "0px");
});

const STYLESHEETS = {
  3: "@tailwind base; @tailwind utilities;",
  4: '@import "tailwindcss"; @config "../tailwind.config.js"; @plugin "marker";',
};

for (const [version, stylesheet] of Object.entries(STYLESHEETS)) {
  test(`the code that configures Tailwind ${version} runs only in the frame`, async ({ pane, server }) => {
    const marker = join(server.home, "marker");
    const mark = `require("node:fs").writeFileSync(${JSON.stringify(marker)}, "");`;
    writeAll(server, {
      "src/index.css": `${stylesheet} p { @apply text-brand; }`,
      "tailwind.config.js": `${mark} module.exports = { theme: { colors: { brand: "red" } } };`,
      "postcss.config.js": mark,
      "vite.config.js": mark,
      "node_modules/marker/index.js": mark,
      "node_modules/postcss/index.js": mark,
      "node_modules/tailwindcss/index.js": mark,
    });
    await open(pane, server, { file: "src/A.jsx", code: paragraph("p-4") });
    await expect(previewFrame(pane).getByText("Text")).toHaveCSS("padding", "16px");
    await expect(limits(pane).first()).toHaveText(/was not applied. It uses node:fs/);
    await expect(limits(pane).filter({ hasText: "text-brand" })).toHaveText(/Some styles are missing/);
    expect(existsSync(marker)).toBe(false);
  });
}

test("a stylesheet, a configuration or a tsconfig outside the workspace is not read", async ({
  pane,
  server,
}) => {
  writeFileSync(join(server.home, "secret"), "PRIVATE WORDS {");
  writeAll(server, {
    "src/index.css": '@import "../../secret";',
    "tsconfig.json": '{"extends": "../secret"}',
  });
  symlinkSync(join(server.home, "secret"), join(server.workspace, "tailwind.config.js"));
  await open(pane, server, { file: "src/A.jsx", code: paragraph("p-4") });
  await expect(previewFrame(pane).getByText("Text")).toHaveCSS("padding", "16px");
  await expect(limits(pane).filter({ hasText: "outside the workspace" })).toHaveCount(2);
  const page = await pane.request.get(server.url + (await pane.locator("iframe").getAttribute("src")));
  expect(await page.text()).toContain('id="bundle"');
  expect(await page.text()).not.toContain("PRIVATE");
});
