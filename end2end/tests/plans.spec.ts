// Reading a rendered plan and commenting on its words, and the pictures that an agent shows.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import { addPlanPicture, ILLUSTRATED_PLAN, pictureChoice, selectWords } from "../support/changes.ts";
import { expect, test } from "../support/fixtures.ts";
import { BRANCH } from "../support/forms.ts";
import { button, open, reload, send, textbox } from "../support/pane.ts";

const paragraph = (page: Page) => page.locator(".markdown--document > p", { hasText: "the worker" });

/** The text of each passage that is highlighted. */
const highlighted = (page: Page): Promise<string[]> =>
  page.evaluate(() => [...(CSS.highlights.get("commented") ?? [])].map(String));

test("a plan shows its diagram and picture, and comments on its words go through two rounds", async ({
  pane,
  server,
}) => {
  addPlanPicture(server);
  const first = await open(pane, server, ILLUSTRATED_PLAN);
  const diagram = pane.locator(".markdown-diagram img").first();
  await expect
    .poll(() => diagram.evaluate((image: HTMLImageElement) => image.naturalWidth))
    .toBeGreaterThan(0);
  await pane.getByAltText("The new schema").scrollIntoViewIfNeeded();
  await expect(pane.getByAltText("The new schema")).toHaveJSProperty("naturalWidth", 480);

  await selectWords(paragraph(pane), "Nobody reads it any more.");
  await button(pane, "Comment on this").click();
  await pane.keyboard.type("The reports do");
  await pane.getByText("Watch the error rate").click({ clickCount: 3 });
  await button(pane, "Comment on this").click();
  await pane.keyboard.type("Who watches?");
  await reload(pane);
  await expect(textbox(pane, "“Nobody reads it any more.”")).toHaveValue("The reports do");
  expect(await highlighted(pane)).toEqual(["Nobody reads it any more.", "Watch the error rate for an hour."]);
  await button(pane, "Reject").click();
  expect(await server.result(first)).toMatchObject({
    lineComments: [
      { from: 7, to: 7, passage: "Nobody reads it any more.", text: "The reports do" },
      { from: 17, to: 17, quote: "- Watch the error rate for an hour.", text: "Who watches?" },
    ],
  });

  const content = ILLUSTRATED_PLAN.content
    .replace("Nobody reads it any more.", "The reports move first.\n\nOne more paragraph.")
    .replace("- Watch", "- Then: Watch");
  await open(pane, server, { ...ILLUSTRATED_PLAN, content });
  await expect(pane.locator("li", { hasText: "Then: Watch" })).toContainText("Who watches?");
  await expect(pane.locator(".line-comment--earlier")).toHaveCount(1);
  await expect(pane.getByRole("heading", { name: "Move the orders" })).toBeInViewport();
  await pane.getByText("The last version was rejected · 2 comments, 1 outdated").click();
  await expect(pane.locator(".review__earlier > div", { hasText: "Outdated" })).toContainText(
    "The reports do",
  );
});

test("repeated words, a list's own words and a table's row each get their own comment", async ({
  pane,
  server,
}) => {
  const content =
    "Copy the table and\ndrop the table and the table.\n\n- Outer words\n  - Inner\n\n|a|\n|-|\n|one|\n|two|\n";
  const question = await open(pane, server, { ...ILLUSTRATED_PLAN, content });
  for (const [block, words] of [
    ["p", "the table"],
    ["li", "Outer"],
    ["tbody tr", "one"],
  ] as const) {
    await selectWords(pane.locator(`.markdown--document ${block}`).first(), words);
    await button(pane, "Comment on this").click();
    await pane.keyboard.type(`On ${words}`);
  }
  expect(await highlighted(pane)).toEqual(["the table", "Outer", "one"]);
  await expect(pane.locator("tbody tr").nth(1).getByRole("textbox")).toHaveValue("On one");
  await button(pane, "Reject").click();
  expect(await server.result(question)).toMatchObject({
    lineComments: [
      { from: 2, to: 2, passage: "the table", occurrence: 2 },
      { from: 4, to: 4, passage: "Outer" },
      { from: 9, to: 9, passage: "one" },
    ],
  });
});

test("a passage can be selected and commented on with the keyboard alone", async ({ pane, server }) => {
  const question = await open(pane, server, ILLUSTRATED_PLAN);
  await paragraph(pane).waitFor();
  await button(pane, "Select by keyboard").press("Enter");
  const selected = (): Promise<string> => pane.evaluate(() => String(getSelection()));
  while (!(await selected()).startsWith("First we")) await pane.keyboard.press("ArrowDown");
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight"]) {
    await pane.keyboard.press(key);
  }
  await pane.keyboard.press("Enter");
  await pane.keyboard.type("Drain it");
  await button(pane, "Reject").click();
  expect(await server.result(question)).toMatchObject({
    lineComments: [{ from: 6, to: 6, passage: "stop the worker", text: "Drain it" }],
  });
});

test.describe("on a touch screen", () => {
  test.use({ hasTouch: true, isMobile: true, viewport: { width: 375, height: 740 } });

  test("the plan starts in the top half, and a tap comments on the selection", async ({ pane, server }) => {
    await open(pane, server, ILLUSTRATED_PLAN);
    const title = await pane.getByRole("heading", { name: "Move the orders" }).boundingBox();
    expect(title?.y).toBeLessThan(740 / 2);
    await selectWords(paragraph(pane), "drop the old table");
    await button(pane, "Comment on this").tap();
    await expect(textbox(pane, "“drop the old table”")).toBeFocused();
  });
});

test("a choice among pictures enlarges one without choosing it", async ({ pane, server }) => {
  const question = await open(pane, server, pictureChoice(server));
  await expect(pane.getByRole("heading", { level: 1 }).locator("code")).toHaveText("/settings");
  await expect(pane.getByAltText("today.png")).toHaveJSProperty("naturalWidth", 640);
  await pane.getByText("Show its text").click();
  await expect(pane.getByText("41% of visits are on a phone")).toBeVisible();
  await pane.getByAltText("Tabs layout").click();
  await expect(pane.getByRole("dialog").getByRole("img")).toHaveJSProperty("naturalWidth", 640);
  await pane.keyboard.press("Escape");
  await expect(pane.getByRole("radio", { checked: true })).toHaveCount(0);
  await pane.getByRole("radio", { name: "Cards" }).check();
  await send(pane);
  expect((await server.result(question)).answer?.values).toEqual({ layout: "Cards" });
});

test("an SVG runs nothing and loads nothing, in the pane, enlarged or at its own address", async ({
  pane,
  server,
}) => {
  const heard: string[] = [];
  const canary = createServer((request, response) => response.end(String(heard.push(`${request.url}`))));
  await once(canary.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(canary.address() as AddressInfo).port}`;
  server.write(
    "a.svg",
    `<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40" onload="top.document.title = 'ran'">
      <style>@import "${url}/style";</style><image href="${url}/image" width="9" height="9"/>
      <script>fetch("${url}/script"); top.document.title = "ran";</script></svg>`,
  );
  await open(pane, server, { ...BRANCH, context: `![Chart](a.svg) ![Remote](${url}/remote.png)` });
  const chart = pane.getByAltText("Chart");
  await expect(chart).toHaveJSProperty("naturalWidth", 90);
  const address = await chart.evaluate((image: HTMLImageElement) => image.src);
  await chart.click();
  await expect(pane.getByRole("dialog").getByRole("img")).toHaveJSProperty("naturalWidth", 90);
  const download = pane.waitForEvent("download");
  await pane.evaluate((address) => location.assign(address), address);
  expect((await download).suggestedFilename()).toBe("a.svg");
  await expect(pane).not.toHaveTitle("ran");
  await fetch(`${url}/control`);
  canary.close().closeAllConnections();
  expect(heard).toEqual(["/control"]);
});
