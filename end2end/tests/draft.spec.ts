// What a person has typed survives reloads, other tabs, outages and the end of the question.

import type { Page } from "@playwright/test";
import { expect, test } from "../support/fixtures.ts";
import { BRANCH, EVERY_TYPE, VERSION_TWO } from "../support/forms.ts";
import {
  button,
  heading,
  hold,
  hydrated,
  inboxRows,
  open,
  reload,
  send,
  textbox,
  unsentDraft,
  visit,
} from "../support/pane.ts";

test("a draft of every kind of control survives a reload", async ({ pane, server }) => {
  await open(pane, server, EVERY_TYPE);
  await textbox(pane, "Ticket").fill("OPS-");
  await textbox(pane, "Notice").fill("\nhalf a thought");
  await pane.getByRole("combobox").selectOption("Weekend");
  await pane.getByRole("radio", { name: "Offline" }).check();
  await pane.getByRole("checkbox", { name: "Asia" }).check();
  await textbox(pane, "Batch size").clear();
  await pane.getByText("Add a note on Method").click();
  await textbox(pane, "Note on Method").fill("ask first");

  await reload(pane);
  await expect(textbox(pane, "Ticket")).toHaveValue("OPS-");
  await expect(textbox(pane, "Notice")).toHaveValue("\nhalf a thought");
  await expect(pane.locator("option:checked")).toHaveText("Weekend");
  await expect(pane.locator("main label:has(:checked)")).toHaveText(["Offline", "Asia"]);
  await expect(textbox(pane, "Batch size")).toHaveValue("");
  await expect(textbox(pane, "Note on Method")).toHaveValue("ask first");
});

test("each question keeps its own draft, and Back returns to it", async ({ pane, server }) => {
  const first = await open(pane, server, BRANCH);
  await textbox(pane, "Branch").fill("first");
  const second = await server.ask({ ...BRANCH, title: "Name another branch" });
  await inboxRows(pane).nth(1).click();
  await expect(heading(pane, "Name another branch")).toBeVisible();
  await expect(pane).toHaveURL(second.url);
  await expect(textbox(pane, "Branch")).toHaveValue("");
  await textbox(pane, "Branch").fill("second");

  await pane.goBack();
  await expect(textbox(pane, "Branch")).toHaveValue("first");
  await button(pane, "Send answers").click();
  expect((await server.result(first)).answer?.values).toEqual({ branch: "first" });
  await pane.goForward();
  await expect(textbox(pane, "Branch")).toHaveValue("second");
});

test("the draft is restored before hydration, and what is typed then stays", async ({ pane, server }) => {
  const question = await open(pane, server, EVERY_TYPE);
  await textbox(pane, "Ticket").fill("OPS-1");
  await textbox(pane, "Batch size").fill("9");
  await pane.getByRole("radio", { name: "Offline" }).check();
  const release = await hold(pane, "**/*.wasm");
  await pane.reload({ waitUntil: "commit" });

  await expect(pane.getByRole("radio", { name: "Offline" })).toBeChecked();
  await pane.getByRole("radio", { name: "Online" }).check();
  await textbox(pane, "Batch size").fill("500");
  await textbox(pane, "Ticket").press("End");
  await pane.keyboard.type("2\n");
  await expect(pane.locator("body[data-hydrated]")).toHaveCount(0);
  release();
  await hydrated(pane);
  await pane.keyboard.type("3");
  for (const look of [async () => {}, () => reload(pane)]) {
    await look();
    await expect(textbox(pane, "Ticket")).toHaveValue("OPS-123");
    await expect(textbox(pane, "Batch size")).toHaveValue("500");
    await expect(pane.getByRole("radio", { name: "Online" })).toBeChecked();
  }
  await expect(pane).toHaveURL(question.url);
});

test("two tabs on one question keep each other's typing", async ({ pane, server }) => {
  const question = await open(pane, server, EVERY_TYPE);
  const other = await pane.context().newPage();
  await visit(other, question.url);
  await textbox(pane, "Notice").fill("an essay");
  const stored = (tab: Page) => tab.evaluate(() => JSON.stringify(localStorage));
  await expect.poll(() => stored(other)).toContain("an essay");
  await textbox(other, "Ticket").fill("OPS-2");
  await expect.poll(() => stored(pane)).toContain("OPS-2");
  await reload(pane);
  await expect(textbox(pane, "Notice")).toHaveValue("an essay");
  await expect(textbox(pane, "Ticket")).toHaveValue("OPS-2");
});

test("Back returns to a draft while the server is down", async ({ pane, server }) => {
  await open(pane, server, BRANCH);
  await textbox(pane, "Branch").fill("still here");
  await server.ask(EVERY_TYPE);
  await expect(inboxRows(pane)).toHaveCount(2);
  await server.kill();
  await inboxRows(pane).nth(1).click();
  await expect(heading(pane, "This could not be loaded")).toBeVisible();
  await pane.goBack();
  await expect(textbox(pane, "Branch")).toHaveValue("still here");
});

test("words typed while an answer is on its way are shown as not sent", async ({ pane, server }) => {
  await open(pane, server, BRANCH);
  const release = await hold(pane, "**/commands");
  await textbox(pane, "Branch").pressSequentially("yes\n, but not on Friday");
  await expect(pane.getByText("Sending…")).toBeVisible();
  release();
  await expect(heading(pane, "Answer saved")).toBeVisible();
  await expect(pane.getByRole("definition")).toHaveText(["yes", "yes, but not on Friday"]);
  await reload(pane);
  await expect(heading(pane, "Already answered")).toBeVisible();
});

test("a send that fails after the person has moved on is reported", async ({ pane, server }) => {
  await open(pane, server, BRANCH);
  await server.ask(EVERY_TYPE);
  const fail = await hold(pane, "**/commands", "abort");
  await textbox(pane, "Branch").pressSequentially("unlucky\n");
  await inboxRows(pane).nth(1).click();
  await expect(textbox(pane, "Ticket")).toBeVisible();
  fail();
  const notice = pane.locator("p", { hasText: "This may not be saved" });
  await expect(notice).toBeVisible();
  await expect(pane.getByText("Offline.")).toBeHidden();
  await notice.getByRole("link", { name: "Name the branch" }).click();
  await expect(textbox(pane, "Branch")).toHaveValue("unlucky");
  await expect(notice).toHaveCount(0);
});

test("an open form can be answered after the server is killed and restarted", async ({ pane, server }) => {
  const question = await open(pane, server, BRANCH);
  await textbox(pane, "Branch").fill("survivor");
  await server.kill();
  await expect(pane.getByText("Offline.")).toBeVisible();
  await button(pane, "Send answers").click();
  await expect(pane.getByRole("alert")).toContainText("The server did not reply");

  await server.start();
  await expect(pane.getByText("Offline.")).toBeHidden();
  await expect(textbox(pane, "Branch")).toHaveValue("survivor");
  await button(pane, "Send answers").click();
  expect((await server.result(question)).answer?.values).toEqual({ branch: "survivor" });
  await expect(heading(pane, "Answer sent to the agent")).toBeVisible();
});

test("an answer whose reply was lost is shown as saved, not as someone else's", async ({ pane, server }) => {
  await open(pane, server, BRANCH);
  await pane.route("**/commands", (route) => route.fetch().then(() => route.abort()));
  await textbox(pane, "Branch").fill("mine");
  await button(pane, "Send answers").click();
  await expect(heading(pane, "Answer saved")).toBeVisible();
  await expect(unsentDraft(pane)).toHaveCount(0);
});

test("a timeout decides nothing and leaves the draft readable", async ({ pane, server }) => {
  // The new question opens by itself in the empty pane, which leaves nearly all of the time for typing.
  const question = await server.ask({ ...BRANCH, timeoutMs: 8000 });
  await expect(pane.getByRole("article")).toContainText("Times out in under a minute");
  await textbox(pane, "Branch").fill("too slow");

  await expect(heading(pane, "Timed out")).toBeVisible();
  await expect(unsentDraft(pane)).toContainText("too slow");
  const result = await server.result(question);
  expect([result.reason, result.answer]).toEqual(["timeout", undefined]);
  await reload(pane);
  await expect(unsentDraft(pane)).toContainText("too slow");
});

test("a withdrawal leaves the draft readable", async ({ pane, server }) => {
  const { questionId } = await open(pane, server, BRANCH);
  await textbox(pane, "Branch").fill("never mind");
  await server.tool("cancel_question", { questionId });
  await expect(heading(pane, "Withdrawn by the agent")).toBeVisible();
  await expect(unsentDraft(pane)).toContainText("never mind");
});

test("a draft begun on a laptop is finished on a phone, and each keeps the other's typing", async ({
  pane,
  server,
  phone,
}) => {
  const question = await open(pane, server, VERSION_TWO);
  const stored = (text: string) => expect.poll(() => server.draft(question)).toContain(text);
  await pane.getByRole("radio", { name: "Other" }).check();
  await textbox(pane, "Your own answer to Layout").fill("From the laptop");
  const file = { name: "plan.txt", mimeType: "text/plain", buffer: Buffer.from("a") };
  await pane.getByLabel("Mock-ups (optional)").setInputFiles(file);
  await stored("fileId");

  await visit(phone, question.url);
  await expect(textbox(phone, "Your own answer to Layout")).toHaveValue("From the laptop");
  await pane.context().setOffline(true);
  await pane.getByRole("checkbox", { name: "EU" }).check();
  await textbox(phone, "Launch day").fill("2027-03-01");
  await stored("2027-03-01");
  await pane.context().setOffline(false);
  const comeBack = (tab: Page) => tab.evaluate(() => window.dispatchEvent(new Event("focus")));
  await comeBack(pane);
  await expect(textbox(pane, "Launch day")).toHaveValue("2027-03-01");
  await stored('"field-1":["0"]');
  await comeBack(phone);
  await expect(phone.getByRole("checkbox", { name: "EU" })).toBeChecked();

  await send(phone);
  expect(await server.result(question)).toMatchObject({
    answer: { values: { layout: "From the laptop", markets: ["eu"], day: "2027-03-01" } },
    files: [{ name: "plan.txt" }],
  });
});
