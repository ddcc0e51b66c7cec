// Approvals and confirmations, and moving on from one question to the next.

import type { Page } from "@playwright/test";
import { expect, test } from "../support/fixtures.ts";
import { BRANCH } from "../support/forms.ts";
import {
  button,
  commandsFrom,
  expectNothingCutOff,
  heading,
  reload,
  sendWhileOutOfDate,
  textbox,
  visit,
} from "../support/pane.ts";
import type { Server, ToolResult } from "../support/server.ts";

const REFUND = { title: "Refund?", tool: "refund", arguments: { amount: 100, note: "Lost" }, editable: true };

const request = (server: Server, input: object): Promise<ToolResult> =>
  server.tool("request_approval", input, { wait: "0" });

async function openApproval(page: Page, server: Server, input: object): Promise<ToolResult> {
  await page.goto("about:blank");
  const approval = await request(server, input);
  await visit(page, approval.url);
  return approval;
}

test("one click approves, and one denies with a reason", async ({ pane, server }) => {
  const first = await openApproval(pane, server, REFUND);
  await button(pane, "Approve").click();
  expect(await server.result(first)).toMatchObject({ status: "approved", arguments: REFUND.arguments });
  await expect(heading(pane, "Approval sent to the agent")).toBeVisible();

  const second = await openApproval(pane, server, REFUND);
  await textbox(pane, "Reason").fill("Too much");
  await pane.keyboard.press("Control+Enter");
  expect(await server.status(second)).toBe("ready");
  await button(pane, "Deny").click();
  expect(await server.result(second)).toMatchObject({ status: "denied", comment: "Too much" });
});

test("an edit survives a reload, keeps its type, and is what the agent gets", async ({ pane, server }) => {
  const approval = await openApproval(pane, server, REFUND);
  await pane.getByText("Edit the arguments").click();
  await textbox(pane, "amount").fill("4,0");
  await button(pane, "Approve with edits").click();
  await expect(pane.getByRole("alert")).toContainText("Enter amount as a number");
  await textbox(pane, "amount").fill("40");
  await textbox(pane, "note").fill("");
  await reload(pane);
  await expect(textbox(pane, "amount")).toHaveValue("40");
  await expect(pane.getByRole("group", { name: "Action" })).toContainText("The agent gave: 100");
  await button(pane, "Approve with edits").click();
  expect(await server.result(approval)).toMatchObject({ edited: true, arguments: { amount: 40, note: "" } });
  await expect(heading(pane, "Approval sent to the agent")).toBeVisible();
  await expect(pane.getByText("was not sent")).toHaveCount(0);
});

test("on a phone, no line of a command ends in a hyphen", async ({ pane, server }) => {
  const flags = "-q --no-verify CFLAGS=-g --libdir=/usr/lib/x86_64-linux-gnu/python3";
  const commands = Array.from({ length: 30 }, (_, index) => `${"x".repeat(index)} ${flags}`);
  const command = commands.join("\n");
  await pane.setViewportSize({ width: 320, height: 640 });
  await openApproval(pane, server, { title: "Build?", tool: "Bash", arguments: { command } });
  const shown = pane.getByRole("group", { name: "Action" }).getByRole("definition");
  expect(await shown.textContent()).toBe(command);
  const lines = await shown.evaluate((element) => {
    const byTop = new Map<number, string>();
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      for (const [index, character] of [...(texts.currentNode.textContent ?? "")].entries()) {
        const range = new Range();
        range.setStart(texts.currentNode, index);
        range.setEnd(texts.currentNode, index + 1);
        const { top } = range.getBoundingClientRect();
        byTop.set(top, (byTop.get(top) ?? "") + character);
      }
    }
    return [...byTop.values()];
  });
  expect(lines.length).toBeGreaterThan(commands.length * 2);
  expect(lines.filter((line) => line.endsWith("-"))).toEqual([]);
  await expectNothingCutOff(pane);
});

test("an edit from another device stops one approval", async ({ pane, server }) => {
  const approval = await openApproval(pane, server, REFUND);
  await sendWhileOutOfDate(pane, "Approve", () =>
    server.editDraft(approval, { "argument-amount": ['"9000"'] }),
  );
  await expect(pane.getByRole("alert")).toContainText("The argument amount: 9000");
  expect(await server.status(approval)).toBe("ready");
});

test("a command is shown whole and as text, with what is invisible named", async ({ pane, server }) => {
  const command = `echo <b>hi</b>\u202e\r${" ".repeat(400)}${"x".repeat(3000)}; rm -rf ~`;
  await openApproval(pane, server, { title: "Run?", tool: "Bash", arguments: { command } });
  const shown = pane.locator(".action__command dd");
  await expect(shown).toContainText("echo <b>hi</b>U+202EU+000D");
  await expect(shown).toContainText("; rm -rf ~");
  const isWhole = (box: Element) =>
    box.scrollHeight <= box.clientHeight && box.scrollWidth <= box.clientWidth;
  expect(await shown.evaluate(isWhole)).toBe(true);
  await expect(pane.getByText("Edit the arguments")).toHaveCount(0);
});

test("a confirmation takes one click, and keeps its result", async ({ pane, server }) => {
  const printed = server.run("ask", "--no-open", "--confirm", "Deploy?", "--context", "To **production**");
  await expect(pane.locator("strong")).toHaveText("production");
  await button(pane, "Yes").click();
  expect(JSON.parse(await printed)).toMatchObject({
    status: "answered",
    answer: { values: { answer: "yes" } },
  });
});

test("answering moves on, and clicks that keep coming cannot answer the next", async ({ pane, server }) => {
  const first = await openApproval(pane, server, { title: "First?" });
  const second = await request(server, { title: "Second?" });
  await expect(pane).toHaveTitle(/^\(2\)/);
  const commands = commandsFrom(pane);
  const box = await button(pane, "Approve").boundingBox();
  if (!box) throw new Error("there is no button");
  // Each is a click of its own, and together they last longer than the guard would by itself.
  for (let clicks = 0; clicks < 10; clicks++) await pane.mouse.click(box.x + 9, box.y + 9, { delay: 200 });
  await expect(heading(pane, "Second?")).toBeVisible();
  expect(commands.map(({ params }) => params.questionId)).toEqual([first.questionId]);

  await server.result(first);
  await expect(pane.getByText("Approved, and sent to the agent")).toBeVisible();
  await button(pane, "Deny").click();
  expect((await server.result(second)).status).toBe("denied");
});

test("the home page takes an approval, a form and a notice where they stand", async ({ pane, server }) => {
  await pane.goto("about:blank");
  const approval = await request(server, REFUND);
  const other = await request(server, { title: "Other?" });
  const form = await server.ask(BRANCH);
  await server.tool("notify_user", { text: "All **done**" });
  await visit(pane, server.url);
  const card = (text: string) => pane.getByRole("article").filter({ hasText: text });
  await textbox(pane, "Branch").waitFor();
  const below = await card("Other?").boundingBox();

  await card("Refund?").getByRole("button", { name: "Approve" }).click();
  expect((await server.result(approval)).status).toBe("approved");
  await expect(card("Refund?")).toContainText("Sent to the agent");
  expect(await card("Other?").boundingBox()).toEqual(below);

  await textbox(pane, "Branch").fill("main");
  await button(pane, "Send answers").click();
  expect((await server.result(form)).answer?.values).toEqual({ branch: "main" });
  await expect(card("All done").locator("strong")).toBeVisible();
  await button(pane, "Dismiss").click();
  await expect(card("All done")).toHaveCount(0);
  expect(await server.status(other)).toBe("ready");
});

test("the home page leads to an edit, and cannot approve the action without it", async ({ pane, server }) => {
  await openApproval(pane, server, REFUND);
  await pane.getByText("Edit the arguments").click();
  await textbox(pane, "amount").fill("40");
  await visit(pane, server.url);
  const draft = pane.getByRole("link", { name: "Open your draft" });
  await expect(draft).toBeVisible();
  await expect(button(pane, "Approve")).toHaveCount(0);
  await draft.click();
  await expect(textbox(pane, "amount")).toHaveValue("40");
});

test("the home page leads to a reason that was typed", async ({ pane, server }) => {
  await openApproval(pane, server, REFUND);
  await pane.getByRole("textbox", { name: /^Reason/ }).fill("Only this once");
  await visit(pane, server.url);
  await expect(pane.getByRole("link", { name: "Open your draft" })).toBeVisible();
  await expect(button(pane, "Deny")).toHaveCount(0);
});
