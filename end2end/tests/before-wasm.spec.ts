// What a person does before the WASM has arrived: none of it is lost, and nothing else is sent.

import type { Locator, Page } from "@playwright/test";
import { expect, test } from "../support/fixtures.ts";
import { BRANCH, DEPLOY, form, SCREENSHOT } from "../support/forms.ts";
import {
  button,
  commandsFrom,
  entries,
  heading,
  hold,
  hydrated,
  open,
  openWithoutWasm,
  send,
  textbox,
  visitWithoutWasm,
} from "../support/pane.ts";
import { PERSON_TOKEN } from "../support/server.ts";
import { REFUND, Team } from "../support/team.ts";

const FILE = { filePath: "a.txt", content: "first\n" };
const TWO_LINES = form(
  "Name both",
  { type: "text", name: "first", label: "First" },
  { type: "text", name: "last", label: "Last" },
);
const CHANGED_ELSEWHERE = "Not sent yet: this was changed somewhere else.";

const notice = (page: Page): Locator => page.locator(".loading-notice");
const expectHeld = (page: Page): Promise<void> => expect(notice(page)).toContainText("Sending as soon as");

test("Send goes once, with what was typed", async ({ pane, server }) => {
  const { question, release } = await openWithoutWasm(pane, server, BRANCH);
  const commands = commandsFrom(pane);
  await textbox(pane, "Branch").fill("main");
  await button(pane, "Send answers").dblclick();
  await button(pane, "Send answers").click();
  await expectHeld(pane);
  await textbox(pane, "Branch").pressSequentially("-later");
  await expect(textbox(pane, "Branch")).toHaveValue("main");
  release();
  expect((await server.result(question)).answer?.values).toEqual({ branch: "main" });
  await expect(pane.getByRole("heading", { name: /^Answer (saved|sent)/ })).toBeVisible();
  await expect(notice(pane)).toHaveCount(0);
  expect(commands).toHaveLength(1);
});

test("Enter sends only from the last field", async ({ pane, server }) => {
  const { question, release } = await openWithoutWasm(pane, server, TWO_LINES);
  await textbox(pane, "First").pressSequentially("Ada\n");
  await expect(notice(pane)).toHaveCount(0);
  await textbox(pane, "Last").pressSequentially("Byron\n");
  await expectHeld(pane);
  release();
  expect((await server.result(question)).answer?.values).toEqual({ first: "Ada", last: "Byron" });
});

test("Ctrl+Enter sends from any field, and locks the choices", async ({ pane, server }) => {
  const { question, release } = await openWithoutWasm(pane, server, DEPLOY);
  await pane.getByRole("radio", { name: /^Staging/ }).press("Control+Enter");
  await expect(pane.getByRole("radio", { name: /^Production/ })).toBeDisabled();
  release();
  expect((await server.result(question)).answer?.values.env).toBe("staging");
});

test("an incomplete form gets its errors, and can be filled in", async ({ pane, server }) => {
  const { release } = await openWithoutWasm(pane, server, BRANCH);
  await button(pane, "Send answers").click();
  release();
  await expect(heading(pane, "Check your answers")).toBeVisible();
  await textbox(pane, "Branch").fill("main");
  await send(pane);
});

test("a held send can be taken back", async ({ pane, server }) => {
  const { question, release } = await openWithoutWasm(pane, server, BRANCH);
  await textbox(pane, "Branch").fill("wrong");
  await button(pane, "Send answers").click();
  await button(pane, "Don’t send").click();
  await textbox(pane, "Branch").fill("right");
  release();
  await hydrated(pane);
  await expect.poll(() => server.draft(question)).toContain("right");
  expect(await server.status(question)).toBe("ready");
});

test("a link does not lead away from a held send", async ({ pane, server }) => {
  const { question, release } = await openWithoutWasm(pane, server, DEPLOY);
  await button(pane, "Deploy").click();
  await pane.getByRole("link", { name: "View session" }).click();
  await expectHeld(pane);
  release();
  expect((await server.result(question)).status).toBe("answered");
});

test("Cancel after Send opens its panel, and sends nothing", async ({ pane, server }) => {
  const { question, release } = await openWithoutWasm(pane, server, DEPLOY);
  await button(pane, "Deploy").click();
  await button(pane, "Cancel").click();
  await expect(notice(pane)).toContainText("You pressed “Cancel”.");
  release();
  await button(pane, "Cancel question").click();
  expect((await server.result(question)).status).toBe("cancelled");
});

test("a newer draft from another device stops the send", async ({ pane, server }) => {
  const { question, release } = await openWithoutWasm(pane, server, DEPLOY);
  await button(pane, "Deploy").click();
  await server.editDraft(question, { "field-0": ["1"] });
  release();
  await expect(pane.getByText(CHANGED_ELSEWHERE).or(pane.getByText("the page changed"))).toBeVisible();
  expect(await server.status(question)).toBe("ready");
});

test("a comment in this browser's draft that the page did not show stops a verdict", async ({
  pane,
  server,
}) => {
  const question = await open(pane, server, FILE);
  // The server never gets the comment, so the next page lacks it.
  await pane.route("**/draft", (route) =>
    route.request().method() === "GET" ? route.continue() : route.abort(),
  );
  await pane.locator('[data-line="1"] .code__new').click();
  await pane.keyboard.type("private");
  await expect(pane.getByText("1 line comment goes with your verdict")).toBeVisible();
  const other = await pane.context().newPage();
  await other.route("**/draft", (route) =>
    route.request().method() === "GET" ? route.continue() : route.abort(),
  );
  const release = await visitWithoutWasm(other, question.url);
  await button(other, "Reject").click();
  release();
  await expect(other.getByText(CHANGED_ELSEWHERE)).toBeVisible();
  expect(await server.status(question)).toBe("ready");
});

test("a question that has ended leaves the next one unanswered", async ({ pane, server }) => {
  const { question, release } = await openWithoutWasm(pane, server, DEPLOY);
  await button(pane, "Deploy").click();
  await server.tool("cancel_question", { questionId: question.questionId });
  const next = await server.ask(DEPLOY);
  release();
  await expect(heading(pane, "Withdrawn by the agent")).toBeVisible();
  expect(await server.status(next)).toBe("ready");
});

test("of Approve and then Deny, only Deny goes", async ({ pane, server }) => {
  const { question, release } = await openWithoutWasm(pane, server, REFUND);
  await button(pane, "Approve").click();
  await button(pane, "Deny").click();
  release();
  expect((await server.result(question)).status).toBe("denied");
});

test("Approve goes with an edited argument", async ({ pane, server }) => {
  const { question, release } = await openWithoutWasm(pane, server, REFUND);
  await pane.getByText("Edit the arguments").click();
  await expect(textbox(pane, "amount")).toHaveValue("100");
  await textbox(pane, "amount").fill("5");
  await button(pane, "Approve").click();
  release();
  expect(await server.result(question)).toMatchObject({ status: "approved", arguments: { amount: 5 } });
});

test("Approve does not count for another approver's later edit", async ({ page, server }) => {
  const team = await Team.create(server);
  const question = await team.open(page, "ada", { ...REFUND, to: ["ops"], approvals: 2 });
  const release = await visitWithoutWasm(page, question.url);
  await button(page, "Approve").click();
  await team.approve("bob", question, { arguments: { amount: 9000, note: "Lost" } });
  release();
  await expect(page.getByText("changed the arguments while this was open")).toBeVisible();
  await expect(page.locator(".decision__actions")).toHaveAttribute("aria-busy", "false");
  expect(await team.voters(question)).toEqual(["bob"]);
});

test("Approve does not go in the name of someone who signs in meanwhile", async ({ page, server }) => {
  const team = await Team.create(server);
  const question = await team.open(page, "ada", { ...REFUND, to: ["ops"] });
  const release = await visitWithoutWasm(page, question.url);
  await button(page, "Approve").click();
  await team.signIn(await page.context().newPage(), "bob");
  await expect(notice(page)).toContainText("Not sent: this browser has signed in again.");
  release();
  await hydrated(page);
  expect(await team.as("bob", `questions/${question.questionId}`)).toMatchObject({ status: "ready" });
});

test("Reject goes with its comment", async ({ pane, server }) => {
  const { question, release } = await openWithoutWasm(pane, server, FILE);
  await textbox(pane, "Comment").fill("Not this file");
  await button(pane, "Reject").click();
  release();
  expect(await server.result(question)).toMatchObject({ status: "rejected", comment: "Not this file" });
});

test("Accept is refused at once, since the content is not visible yet", async ({ pane, server }) => {
  const { question, release } = await openWithoutWasm(pane, server, FILE);
  await button(pane, "Accept").click();
  await expect(notice(pane)).toContainText("Not sent. Wait until the content is visible.");
  release();
  await expect(pane.locator(".code__row")).toBeVisible();
  await expect(notice(pane)).toContainText("Not sent.");
  expect(await server.status(question)).toBe("ready");
  await button(pane, "Accept").click();
  await expect(notice(pane)).toHaveCount(0);
  expect((await server.result(question)).status).toBe("accepted");
});

test("Enter in the composer sends the message", async ({ pane, server }) => {
  await server.listen("chat");
  const release = await visitWithoutWasm(pane, `${server.url}/session?id=chat`);
  await textbox(pane, "Message").pressSequentially("Use the old API\n");
  await expectHeld(pane);
  release();
  await expect(entries(pane)).toHaveText([/Use the old API/]);
  await expect(textbox(pane, "Message")).toHaveValue("");
});

test("a token signs in", async ({ page, server }) => {
  const release = await visitWithoutWasm(page, server.url);
  await page.getByLabel("Or paste your token").pressSequentially(`${PERSON_TOKEN}\n`);
  await expectHeld(page);
  release();
  await expect(button(page, "Sign out")).toBeVisible();
});

test("a button that sends nothing works once the pane is live", async ({ pane, server }) => {
  const release = await visitWithoutWasm(pane, server.url);
  await button(pane, "Alerts").click();
  release();
  await expect(pane.getByRole("dialog", { name: "Alerts" })).toBeVisible();
});

test("files that are chosen are all attached, and no send goes without them", async ({ pane, server }) => {
  const { question, release } = await openWithoutWasm(pane, server, SCREENSHOT);
  for (const name of ["a.txt", "b.txt"]) {
    const file = { name, mimeType: "text/plain", buffer: Buffer.from(name) };
    await pane.getByLabel("Screenshots", { exact: true }).setInputFiles(file);
  }
  await button(pane, "Send answers").click();
  await expect(notice(pane)).toContainText("Not sent: wait until your files are attached");
  release();
  await expect(pane.getByRole("button", { name: /^Remove [ab].txt/ })).toHaveCount(2);
  await send(pane);
  expect((await server.result(question)).files).toHaveLength(2);
});

for (const file of ["pane_bg.wasm", "pane.js"]) {
  test(`if ${file} fails to load, the page says so, and sends only on a new press`, async ({
    pane,
    server,
  }) => {
    await pane.goto("about:blank");
    const question = await server.ask(BRANCH);
    const fail = await hold(pane, `**/${file}`, "abort");
    await pane.goto(question.url, { waitUntil: "domcontentloaded" });
    await textbox(pane, "Branch").fill("main");
    await button(pane, "Send answers").click();
    fail();
    await expect(notice(pane)).toContainText("could not finish loading, so nothing was sent");
    await pane.unrouteAll();
    await button(pane, "Try again").click();
    await expect.poll(() => server.draft(question)).toContain("main");
    expect(await server.status(question)).toBe("ready");
    await send(pane);
  });
}
