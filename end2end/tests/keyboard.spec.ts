// Answering and cancelling with the keyboard.

import type { Locator, Page } from "@playwright/test";
import { expect, test } from "../support/fixtures.ts";
import { BRANCH, DEPLOY, EVERY_TYPE, form } from "../support/forms.ts";
import { button, commandsFrom, heading, inboxRows, open, textbox, visit } from "../support/pane.ts";

async function tabTo(page: Page, target: Locator): Promise<void> {
  for (let presses = 0; presses < 12; presses++) {
    await page.keyboard.press("Tab");
    if (await target.evaluate((element) => element === document.activeElement)) return;
  }
  throw new Error(`Tab does not reach ${target}`);
}

test("a question is opened and answered by keyboard alone", async ({ pane, server }) => {
  const question = await open(pane, server, EVERY_TYPE);
  await visit(pane, server.url);
  const commands = commandsFrom(pane);
  await tabTo(pane, inboxRows(pane));
  await pane.keyboard.press("Enter");
  await expect(heading(pane, "How should the orders table be migrated?")).toBeFocused();

  const steps: [Locator, string][] = [
    [textbox(pane, "Ticket"), "OPS-1"],
    [textbox(pane, "Notice"), "a\nb"],
    [pane.getByRole("combobox"), "T"],
    [pane.getByRole("radio", { name: "Online" }), " "],
    [pane.getByRole("checkbox", { name: "US", exact: true }), " "],
    [textbox(pane, "Batch size"), "7"],
    [pane.getByRole("checkbox", { name: "A backup exists" }), " "],
  ];
  for (const [control, keys] of steps) {
    await tabTo(pane, control);
    await expect(control).toHaveCSS("outline-style", "solid");
    await pane.keyboard.type(keys);
  }
  await pane.keyboard.press("Control+Enter");
  await pane.keyboard.press("Control+Enter");
  expect((await server.result(question)).answer?.values).toEqual({
    ticket: "OPS-1",
    notice: "a\nb",
    window: "tonight",
    method: "online",
    regions: ["us"],
    batch: 7,
    backup: true,
  });
  await expect(pane.locator("#outcome")).toBeFocused();
  expect(commands).toHaveLength(1);
});

test("Enter on an option does not submit, and Escape does not cancel", async ({ pane, server }) => {
  const question = await open(pane, server, DEPLOY);
  const commands = commandsFrom(pane);
  await pane.getByRole("radio", { name: "Staging" }).focus();
  for (const key of ["Enter", "Escape", "ArrowDown"]) await pane.keyboard.press(key);
  await button(pane, "Cancel").press("Enter");
  await expect(textbox(pane, "Why are you cancelling")).toBeFocused();
  await pane.keyboard.press("Escape");
  await expect(button(pane, "Cancel")).toBeFocused();
  await button(pane, "Deploy").press("Meta+Enter");
  expect((await server.result(question)).answer?.values).toEqual({ env: "production", announce: false });
  await expect(heading(pane, "Answer sent to the agent")).toBeVisible();
  expect(commands).toHaveLength(1);
});

test("Enter in a text field moves to the next field, and sends only from the last", async ({
  pane,
  server,
}) => {
  const fields = [
    { type: "text", name: "first", label: "First" },
    { type: "text", name: "last", label: "Last", defaultValue: "default" },
  ];
  const question = await open(pane, server, form("Two lines", ...fields));
  await textbox(pane, "First").pressSequentially("one\n");
  await expect(textbox(pane, "Last")).toBeFocused();
  await textbox(pane, "Last").fill("two");
  await pane.keyboard.press("Enter");
  expect((await server.result(question)).answer?.values).toEqual({ first: "one", last: "two" });
});

test("once cancelling has started, no key sends an answer", async ({ pane, server }) => {
  const question = await open(pane, server, DEPLOY);
  await button(pane, "Cancel").click();
  await expect(textbox(pane, "Why are you cancelling")).toBeFocused();
  await expect(button(pane, "Deploy")).toHaveCount(0);
  await pane.getByRole("radio", { name: "Staging" }).press("Control+Enter");
  await textbox(pane, "Why are you cancelling").fill("Not today");
  await pane.keyboard.press("Control+Enter");
  expect(await server.result(question)).toMatchObject({ status: "cancelled", comment: "Not today" });
});

test("Enter and Escape during IME composition do nothing", async ({ pane, server }) => {
  const question = await open(pane, server, BRANCH);
  const devtools = await pane.context().newCDPSession(pane);
  const compose = (text: string) =>
    devtools.send("Input.imeSetComposition", {
      text,
      selectionStart: text.length,
      selectionEnd: text.length,
    });

  await button(pane, "Cancel").click();
  await expect(textbox(pane, "Why are you cancelling")).toBeFocused();
  await compose("りゆう");
  await pane.keyboard.press("Escape");
  await pane.keyboard.press("Control+Enter");
  await expect(textbox(pane, "Why are you cancelling")).toBeFocused();

  await button(pane, "Keep it open").click();
  await expect(button(pane, "Cancel")).toBeFocused();
  await textbox(pane, "Branch").fill("x");
  await compose("えだ");
  await pane.keyboard.press("Enter");
  await pane.keyboard.press("Control+Enter");
  await devtools.send("Input.insertText", { text: "枝" });
  await pane.keyboard.press("Enter");
  expect((await server.result(question)).answer?.values).toEqual({ branch: "x枝" });
});
