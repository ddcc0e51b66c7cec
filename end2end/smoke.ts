// Tries the optimised WASM that a release serves. The other browser tests run an unoptimised one.

import { expect, test } from "./support/fixtures.ts";
import { BRANCH, DEPLOY, EVERY_TYPE } from "./support/forms.ts";
import { button, entries, heading, open, reload, say, send, textbox, visit } from "./support/pane.ts";
import { NEW_SOURCE, OLD_SOURCE } from "./support/reviews.ts";

/** Well above the optimised module's size, and well below the unoptimised one's. */
const MAX_WASM_BYTES = 2_000_000;

test("the pane hydrates from the optimised module", async ({ pane }) => {
  const loading = pane.waitForResponse("**/pane_bg.wasm");
  await reload(pane);
  const served = await pane.request.get((await loading).url());
  const bytes = await served.body();

  expect(bytes.length).toBeLessThan(MAX_WASM_BYTES);
  // Only an unoptimised module keeps the names of its functions.
  expect(WebAssembly.Module.customSections(new WebAssembly.Module(new Uint8Array(bytes)), "name")).toEqual(
    [],
  );
});

test("a form is checked, and then answered", async ({ pane, server }) => {
  const question = await open(pane, server, EVERY_TYPE);
  await textbox(pane, "Ticket").fill("7");
  await button(pane, "Send answers").click();
  await expect(pane.getByRole("group", { name: "Check your answers" })).toContainText("matches the pattern");

  await textbox(pane, "Ticket").fill("OPS-7");
  await textbox(pane, "Notice").fill("Back soon 🦊");
  await pane.getByRole("combobox", { name: "Window" }).selectOption("Weekend");
  await pane.getByRole("radio", { name: "Offline" }).check();
  await pane.getByRole("checkbox", { name: "Asia" }).check();
  await textbox(pane, "Batch size").fill("250");
  await pane.getByRole("checkbox", { name: "A backup exists" }).check();
  await send(pane);

  expect((await server.result(question)).answer?.values).toEqual({
    ticket: "OPS-7",
    notice: "Back soon 🦊",
    window: "weekend",
    method: "offline",
    regions: ["asia"],
    batch: 250,
    backup: true,
  });
});

test("a review shows its diff, and takes a line comment and a verdict", async ({ pane, server }) => {
  server.write("src/ship.ts", OLD_SOURCE);
  const review = await open(pane, server, { filePath: "src/ship.ts", content: NEW_SOURCE });
  await expect(pane.locator("del")).toHaveText('const carrier = "post";');
  await pane.locator('[data-line="3"] .code__new').click();
  await textbox(pane, "Line 3").fill("Good");
  await button(pane, "Accept").click();

  expect(await server.result(review)).toMatchObject({ status: "accepted", lineComments: [{ text: "Good" }] });
  expect(server.read("src/ship.ts")).toBe(NEW_SOURCE);
});

test("a session takes a message, and shows a question as it arrives", async ({ pane, server }) => {
  await server.listen("chat");
  await visit(pane, `${server.url}/session?id=chat`);
  await say(pane, "Run the tests first");
  await expect(entries(pane)).toHaveText([/Run the tests first/]);
  await server.ask(DEPLOY, { session: "chat" });
  await expect(heading(pane, "Answer the question to continue")).toBeVisible();
});

test("History lists an answered question, and opens it", async ({ pane, server }) => {
  await pane.goto("about:blank");
  await server.answer(await server.ask(BRANCH), { branch: "fix-login" });
  await visit(pane, server.url);
  await pane.getByRole("link", { name: "Search history" }).click();
  await expect(heading(pane, "History")).toBeVisible();
  await pane
    .getByRole("main")
    .getByRole("link", { name: /Name the branch/ })
    .click();
  await expect(pane.getByRole("definition").filter({ hasText: "fix-login" })).toBeVisible();
});
