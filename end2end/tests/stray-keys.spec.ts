// A key that was meant for one thing never acts on another.

import type { Page } from "@playwright/test";
import { expect, test } from "../support/fixtures.ts";
import { BRANCH, DEPLOY, EVERY_TYPE } from "../support/forms.ts";
import { button, heading, hold, inboxRows, open, textbox, unsentDraft, visit } from "../support/pane.ts";
import { PLAN } from "../support/reviews.ts";
import type { Server, ToolResult } from "../support/server.ts";

/** Types the rest of a sentence that holds every shortcut, tries to send it, and expects the page to stay. */
async function expectStrayKeysToDoNothing(page: Page): Promise<void> {
  const address = page.url();
  await page.keyboard.type("and/or just pick one? in");
  await page.keyboard.press("Control+Enter");
  expect(page.url()).toBe(address);
  await expect(page.getByRole("dialog")).toBeHidden();
}

/** Asks DEPLOY, which a stray send would approve with its defaults, and then opens `input`. */
async function openBesideDeploy(
  page: Page,
  server: Server,
  input: object,
): Promise<[ToolResult, ToolResult]> {
  await page.goto("about:blank");
  const deploy = await server.ask(DEPLOY);
  return [deploy, await open(page, server, input)];
}

/** Answers with Production. Had anything sent the form before, the answer would be its default, Staging. */
async function expectStillUnanswered(page: Page, server: Server, deploy: ToolResult): Promise<void> {
  await page.getByRole("radio", { name: "Production" }).check();
  await button(page, "Deploy").click();
  expect((await server.result(deploy)).answer?.values.env).toBe("production");
}

test("typing through a withdrawal touches no other question", async ({ pane, server }) => {
  const [deploy, { questionId }] = await openBesideDeploy(pane, server, BRANCH);
  await textbox(pane, "Branch").pressSequentially("main ");
  await server.tool("cancel_question", { questionId });
  await heading(pane, "Withdrawn by the agent").waitFor();
  await expectStrayKeysToDoNothing(pane);
  await expect(unsentDraft(pane)).toContainText("main");
  expect(await server.status(deploy)).toBe("ready");
});

test("typing through a timeout touches no other question", async ({ pane, server }) => {
  const [deploy] = await openBesideDeploy(pane, server, { ...BRANCH, timeoutMs: 10_000 });
  await textbox(pane, "Branch").click();
  while (!(await heading(pane, "Timed out").isVisible())) await pane.keyboard.type("nic", { delay: 100 });
  await expectStrayKeysToDoNothing(pane);
  await expect(unsentDraft(pane)).toContainText("nic");
  expect(await server.status(deploy)).toBe("ready");
});

test("tabbing on through a withdrawal reaches another question, and cannot send it", async ({
  pane,
  server,
}) => {
  const [deploy, { questionId }] = await openBesideDeploy(pane, server, BRANCH);
  await textbox(pane, "Branch").pressSequentially("main");
  await server.tool("cancel_question", { questionId });
  await heading(pane, "Withdrawn by the agent").waitFor();
  await pane.keyboard.press("Tab");
  await pane.keyboard.press("Enter");
  await expect(pane).toHaveURL(deploy.url);
  await button(pane, "Deploy").waitFor();
  while (!(await pane.locator(".form input:focus").count())) await pane.keyboard.press("Tab");
  await pane.keyboard.press("Control+Enter");
  await pane.keyboard.press("Control+Enter");
  await expect(pane.getByText("Not sent: the page changed while you were typing")).toBeVisible();
  await pane.keyboard.press("ArrowDown");
  await pane.keyboard.press("Escape");
  await pane.keyboard.press("Control+Enter");
  expect((await server.result(deploy)).answer?.values.env).toBe("production");
});

test("shortcuts pause when a question is answered elsewhere, until Escape", async ({ pane, server }) => {
  const [deploy, branch] = await openBesideDeploy(pane, server, BRANCH);
  await textbox(pane, "Branch").click();
  await server.answer(branch, { branch: "main" });
  await heading(pane, "Answered elsewhere").waitFor();
  await expectStrayKeysToDoNothing(pane);
  await pane.keyboard.press("Escape");
  await pane.keyboard.press("n");
  await expect(pane).toHaveURL(deploy.url);
});

test("shortcuts pause when a question opens by itself, until a click", async ({ pane, server }) => {
  await server.ask(DEPLOY);
  await button(pane, "Deploy").waitFor();
  await expectStrayKeysToDoNothing(pane);
  await pane.getByRole("heading", { level: 1 }).click();
  await pane.keyboard.press("c");
  await expect(textbox(pane, "Message")).toBeFocused();
});

test("typing a reason in the blocker through a withdrawal runs no shortcut", async ({ pane, server }) => {
  const [, { questionId, sessionId }] = await openBesideDeploy(pane, server, BRANCH);
  await visit(pane, `${server.url}/session?id=${sessionId}`);
  await button(pane, "Cancel").click();
  await textbox(pane, "Why are you cancelling").pressSequentially("Not ");
  await server.tool("cancel_question", { questionId });
  await expect(button(pane, "Cancel question")).toBeHidden();
  await expectStrayKeysToDoNothing(pane);
});

test("a question that arrives beside the composer is answered by keyboard", async ({ pane, server }) => {
  const first = await open(pane, server, DEPLOY);
  await button(pane, "Deploy").click();
  await heading(pane, "Answer saved").waitFor();
  await visit(pane, `${server.url}/session?id=${first.sessionId}`);
  await textbox(pane, "Message").click();
  const question = await server.ask({ ...BRANCH, session: first.sessionId });
  await button(pane, "Cancel").waitFor();
  await pane.locator(`.row[href$="${question.questionId}"]`).press("Enter");
  await textbox(pane, "Branch").pressSequentially("main");
  await pane.keyboard.press("Control+Enter");
  expect((await server.result(question)).answer?.values).toEqual({ branch: "main" });
});

test("typing on after an Enter that sent the form runs no shortcut", async ({ pane, server }) => {
  await openBesideDeploy(pane, server, BRANCH);
  await textbox(pane, "Branch").pressSequentially("main\n");
  await heading(pane, "Answer saved").waitFor();
  await expectStrayKeysToDoNothing(pane);
});

test("after Ctrl+Enter has sent a form, n opens the next question", async ({ pane, server }) => {
  const [deploy] = await openBesideDeploy(pane, server, BRANCH);
  await textbox(pane, "Branch").pressSequentially("main");
  await pane.keyboard.press("Control+Enter");
  await heading(pane, "Answer saved").waitFor();
  await pane.keyboard.press("n");
  await expect(pane).toHaveURL(deploy.url);
});

test("typing with no text box in focus runs no shortcut, until Escape", async ({ pane, server }) => {
  const [deploy] = await openBesideDeploy(pane, server, BRANCH);
  await heading(pane, "Name the branch").click();
  await expectStrayKeysToDoNothing(pane);
  await pane.keyboard.press("Escape");
  await pane.keyboard.press("Space");
  await pane.keyboard.press("n");
  await expect(pane).toHaveURL(deploy.url);
});

test("typing on a selection in a review starts a comment, and runs no shortcut", async ({ pane, server }) => {
  await pane.goto("about:blank");
  await server.ask(DEPLOY);
  const review = await server.tool("feedback_getFileFeedback", PLAN, { wait: "0" });
  await visit(pane, review.url);
  await heading(pane, "Launch").selectText();
  await button(pane, "Comment on this").waitFor();
  await pane.keyboard.type("nice");
  await expect(pane.locator(".review textarea:focus")).toHaveValue("nice");
  expect(pane.url()).toBe(review.url);
});

test("no shortcut fires from a control", async ({ pane, server }) => {
  const [, question] = await openBesideDeploy(pane, server, EVERY_TYPE);
  for (const control of ["[type=radio]", "[type=checkbox]", "select", "summary", "[type=submit]"]) {
    await pane.locator(`main ${control}`).first().press("n");
    expect(pane.url(), control).toBe(question.url);
  }
});

test("Ctrl+Enter does not send from the title of a question that was just opened", async ({
  pane,
  server,
}) => {
  const [deploy] = await openBesideDeploy(pane, server, BRANCH);
  await inboxRows(pane).first().press("Enter");
  await expect(heading(pane, "Where should release 2.4 go?")).toBeFocused();
  await pane.keyboard.press("Control+Enter");
  await expectStillUnanswered(pane, server, deploy);
});

test("Ctrl+Enter does not send from a link in the context", async ({ pane, server }) => {
  const deploy = await open(pane, server, {
    ...DEPLOY,
    context: `See the [history](${server.url}/history).`,
  });
  await pane.getByRole("link", { name: "history", exact: true }).press("Control+Enter");
  await expectStillUnanswered(pane, server, deploy);
});

test("Ctrl+Enter on Cancel, or on Keep it open, decides nothing", async ({ pane, server }) => {
  const deploy = await open(pane, server, DEPLOY);
  await button(pane, "Cancel").press("Control+Enter");
  await button(pane, "Cancel").or(textbox(pane, "Why are you cancelling")).filter({ visible: true }).click();
  await expect(textbox(pane, "Why are you cancelling")).toBeFocused();
  await button(pane, "Keep it open").press("Control+Enter");
  await pane.keyboard.press("Escape");
  await expectStillUnanswered(pane, server, deploy);
});

test("what is typed after a click on Search history goes in its box, even while it loads", async ({
  pane,
  server,
}) => {
  await open(pane, server, BRANCH);
  const release = await hold(pane, /order=newest/);
  await pane.getByRole("link", { name: "Search history" }).click();
  await pane.keyboard.type("name ");
  release();
  await expect(pane.getByRole("searchbox")).toBeFocused();
  await pane.keyboard.type("branch");
  await expect(pane.getByRole("searchbox")).toHaveValue("name branch");
  await expect(pane).toHaveURL(/search=name\+branch$/);
});

test("what is typed after a click on Add a comment goes in its box", async ({ pane, server }) => {
  await open(pane, server, DEPLOY);
  await pane.getByText("Add a comment").click();
  await pane.keyboard.type("in a minute");
  await expect(textbox(pane, "Comment")).toHaveValue("in a minute");
});
