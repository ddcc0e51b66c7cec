// An agent's Markdown, pictures and diagrams in the pane.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import { expect, test } from "../support/fixtures.ts";
import { BRANCH } from "../support/forms.ts";
import {
  button,
  commandsFrom,
  expectAccessible,
  expectNothingCutOff,
  heading,
  open,
  reload,
  send,
  visit,
} from "../support/pane.ts";
import { LOOKS } from "../support/states.ts";

const fence = (language: string, code: string): string => `\`\`\`${language}\n${code}\n\`\`\``;

const DIAGRAM = fence("mermaid", "flowchart LR\n  A[Order] --> B{Paid?}\n  B -->|yes| C[Ship]");

const EVERYTHING = `---
name: orders
---

# Move the orders

See [the handler](src/api.ts), https://example.com and the note.[^1] Press <kbd>Esc</kbd>. It costs $n^2$.

[![CI](https://example.com/badge.svg)](https://example.com/ci) ![Login](img/login.png)

> [!WARNING]
> This drops a table.

## Steps

- [x] Copy \`Vec<String>\`
- [ ] Switch <!-- later -->

| Step | Minutes |
|---|--:|
| Stop<br>Drain | 12 |

${fence("rust", `fn main() { println!("${"long ".repeat(40)}"); }`)}

${fence("diff", "@@ -1 +1 @@\n-old\n+new")}

$$\\sum_{i=1}^n \\frac{1}{i}$$

${DIAGRAM}

<details><summary>Log</summary>

Nothing yet.

</details>

سننشر الإصدار يوم الاثنين.

[^1]: Kept for 30 days.
`;

function choice(previews: Record<string, string>): object {
  const options = Object.entries(previews).map(([label, preview]) => ({ value: label, label, preview }));
  const field = { type: "radio", name: "look", label: "Look", options };
  return { title: "Which look?", schema: { wireVersion: 2, fields: [field] } };
}

/** A plain picture, as a `data:` URL. */
function picture(page: Page): Promise<string> {
  return page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 1600, height: 900 });
    canvas.getContext("2d")?.fillRect(0, 0, 800, 900);
    return canvas.toDataURL("image/webp", 0);
  });
}

for (const { name, colorScheme, viewport } of LOOKS) {
  test.describe(name, () => {
    test.use({ colorScheme, viewport });
    test("every kind of markup passes axe and fits the screen", async ({ pane, server }) => {
      test.slow();
      await open(pane, server, { filePath: "plan.md", contentType: "text/markdown", content: EVERYTHING });
      await expect(pane.locator(".markdown math")).toHaveCount(2);
      await expect(pane.getByText("سننشر")).toHaveCSS("direction", "rtl");
      await expectAccessible(pane);
      await expectNothingCutOff(pane);
      await button(pane, "Enlarge Mermaid diagram").click();
      await expect(pane.getByRole("dialog")).toBeVisible();
      await expectAccessible(pane);
    });
  });
}

test("a link to a heading scrolls within its own text, and leaves the address alone", async ({
  pane,
  server,
}) => {
  const text = `[Go](#risks)\n\n${"Filler\n\n".repeat(40)}## Risks`;
  await open(pane, server, choice({ First: text, Second: text }));
  const address = pane.url();
  const second = pane.locator(".choice__preview").nth(1);
  await second.getByRole("link", { name: "Go" }).click();
  await expect(second.getByRole("heading", { name: "Risks" })).toBeInViewport();
  await expect(second.getByRole("heading", { name: "Risks" })).toBeFocused();
  expect(pane.url()).toBe(address);
});

test("a diagram enlarges by keyboard, and no shortcut acts meanwhile", async ({ pane, server }) => {
  await open(pane, server, { ...BRANCH, context: DIAGRAM });
  await pane.getByRole("textbox", { name: "Branch", exact: true }).fill("main");
  const commands = commandsFrom(pane);
  const enlarge = button(pane, "Enlarge Mermaid diagram");
  await enlarge.press("Enter");
  const dialog = pane.getByRole("dialog", { name: "Enlarged picture" });
  await dialog.getByRole("img").click();
  for (const key of ["i", "?", "Control+Enter", "Escape"]) await pane.keyboard.press(key);
  await expect(pane.getByRole("dialog")).toHaveCount(0);
  await expect(enlarge).toBeFocused();
  await expect(heading(pane, "Name the branch")).toBeVisible();
  expect(commands).toEqual([]);
  await pane.getByText("Diagram source").click();
  await expect(pane.getByText("flowchart LR")).toBeVisible();
});

test("a diagram enlarges in the embedded pane", async ({ pane, server }) => {
  await pane.goto("about:blank");
  await server.ask({ ...BRANCH, context: DIAGRAM }, { session: "chat" });
  await visit(pane, `${server.url}/embed?session=chat`);
  await button(pane, "Enlarge Mermaid diagram").click();
  await expect(pane.locator(".ask-user").getByRole("dialog").getByRole("img")).toBeVisible();
});

test.describe("on a touch screen", () => {
  test.use({ hasTouch: true, viewport: { width: 375, height: 740 } });
  test("pictures are a grid to choose from, and enlarging one chooses nothing", async ({ pane, server }) => {
    const url = await picture(pane);
    const question = await open(pane, server, choice({ Calm: `![Calm](${url})`, Bold: `![Bold](${url})` }));
    const calm = await button(pane, "Enlarge Calm").boundingBox();
    const bold = await button(pane, "Enlarge Bold").boundingBox();
    expect(bold?.y).toBe(calm?.y);
    expect(bold?.x).toBeGreaterThan(calm?.x ?? Infinity);
    await expectAccessible(pane);

    await button(pane, "Enlarge Bold").tap();
    await pane.getByLabel("Actual size").tap();
    await expect(pane.getByRole("dialog").getByRole("img")).toHaveCSS("width", "1600px");
    await button(pane, "Close").tap();
    await expect(pane.getByRole("radio", { checked: true })).toHaveCount(0);
    await pane.getByRole("radio", { name: "Calm" }).tap();
    await send(pane);
    expect((await server.result(question)).answer?.values).toEqual({ look: "Calm" });
  });
});

test("a mock-up in HTML is shown as highlighted code", async ({ pane, server }) => {
  const mockUp = '<div style="padding: 8px">\n\n    <button>Buy</button>\n</div>';
  await open(pane, server, choice({ Card: mockUp, Plain: "Text" }));
  await expect(pane.locator(".markdown pre")).toHaveText(mockUp);
  await expect(pane.locator(".markdown .code-name").first()).toBeVisible();
  await expect(button(pane, "Buy")).toHaveCount(0);
});

test("a question of several lines keeps its lines, lists and code", async ({ pane, server }) => {
  const question = `Keep \`retry()\`?\n\n- It is slow\n- It is <b>old</b>\n${fence("js", "if (a) {\n  b();\n}")}`;
  const questions = [{ question, choices: ["Use `backoff`", "No"], helpText: "See `a.js`" }];
  await server.tool("ask_questions", { questions }, { wait: "0" });
  for (const render of [async () => {}, () => reload(pane)]) {
    await render();
    const field = pane.getByRole("group", { name: "Keep retry()?" });
    await expect(field.locator("code")).toHaveText(["retry()", "if (a) { b(); }", "a.js", "backoff"]);
    expect(await field.locator(".lines__code").innerText()).toContain("{\n  b();\n}");
    await expect(field.locator(".lines__item")).toHaveText(["- It is slow", "- It is <b>old</b>"]);
  }
  await expectAccessible(pane);
});

test("no diagram, formula or raw HTML runs in the pane or reaches the network", async ({ pane, server }) => {
  const heard: string[] = [];
  const canary = createServer((request, response) => response.end(String(heard.push(`${request.url}`))));
  await once(canary.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(canary.address() as AddressInfo).port}`;
  const run = "document.title='ran'";
  const config = { securityLevel: "loose", htmlLabels: true, themeCSS: `* { fill: url(${url}/css) }` };
  const context = [
    fence(
      "mermaid",
      `%%{init: ${JSON.stringify(config)}}%%
      flowchart LR
        A["<img src='${url}/label' onerror=${run}>"] --> B["<script>${run}</script>"]
        click A "javascript:${run}"
        click B "${url}/click"`,
    ),
    `![a](${url}/image) <img src="${url}/img" srcset="${url}/srcset"> <img src=x onerror="${run}">`,
    `<picture><source srcset="${url}/source"><img src="${url}/fallback"></picture>`,
    `<div style="background: url(${url}/style)" id="content" class="picture">a</div>`,
    `<table background="${url}/table"><tr><td></div></div><a href="javascript:${run}">b</a></table>`,
    `<script>${run}</script>`,
    `<link rel="stylesheet" href="${url}/link"><iframe src="${url}/frame"></iframe>`,
    `<svg onload="${run}"><image href="${url}/svg"/></svg> <video poster="${url}/poster"></video>`,
    `$\\text{</math><img src=x onerror=${run}>}$ $\\href{javascript:${run}}{c}$`,
  ].join("\n\n");
  await open(pane, server, { ...BRANCH, context });
  // The only image is the diagram, and it has loaded.
  await expect(pane.locator(".markdown img")).toHaveJSProperty("complete", true);
  const active =
    "script, iframe, link, svg, video, source, [style], [srcset], [background], [href^=javascript]";
  await expect(pane.locator(".markdown").locator(active)).toHaveCount(0);
  await expect(pane.locator("#content")).toHaveCount(1);
  await button(pane, "Enlarge Mermaid diagram").click();
  await pane.getByRole("dialog").getByRole("img").click();
  await expect(pane).toHaveTitle(/Name the branch/);
  await fetch(`${url}/control`);
  canary.close().closeAllConnections();
  expect(heard).toEqual(["/control"]);
});
