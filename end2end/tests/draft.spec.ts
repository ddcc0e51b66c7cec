import { expect, test } from "../support/fixtures.ts";
import { BRANCH, EVERY_TYPE } from "../support/forms.ts";
import { button, heading, hydrated, inboxRows, open, reload, textbox, unsentDraft } from "../support/pane.ts";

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
  await expect(pane.locator("label:has(:checked)")).toHaveText(["Offline", "Asia"]);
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

test("what is typed before hydration stays, and joins the saved draft", async ({ pane, server }) => {
  const question = await open(pane, server, EVERY_TYPE);
  await textbox(pane, "Ticket").fill("OPS-1");
  await textbox(pane, "Notice").fill("saved earlier");
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await pane.route("**/*.wasm", (route) => released.then(() => route.continue()));
  await pane.reload({ waitUntil: "commit" });

  await pane.getByRole("radio", { name: "Online" }).check();
  await textbox(pane, "Ticket").fill("OPS-2");
  await pane.keyboard.press("Enter");
  await expect(pane.locator("body[data-hydrated]")).toHaveCount(0);
  release();
  await hydrated(pane);
  await pane.keyboard.type("3");
  await expect(textbox(pane, "Notice")).toHaveValue("saved earlier");
  await expect(textbox(pane, "Ticket")).toHaveValue("OPS-23");
  await expect(pane.getByRole("radio", { name: "Online" })).toBeChecked();
  await expect(pane).toHaveURL(question.url);
});

test("the server is killed under an open form, which is then answered", async ({ pane, server }) => {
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

test("an answer whose reply was lost is shown as saved, not as another's", async ({ pane, server }) => {
  await open(pane, server, BRANCH);
  await pane.route("**/commands", (route) => route.fetch().then(() => route.abort()));
  await textbox(pane, "Branch").fill("mine");
  await button(pane, "Send answers").click();
  await expect(heading(pane, "Answer saved")).toBeVisible();
  await expect(unsentDraft(pane)).toHaveCount(0);
});

test("a timeout decides nothing and leaves the draft readable", async ({ pane, server }) => {
  // The arrival opens by itself in the empty pane, which leaves nearly all of the time for typing.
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
