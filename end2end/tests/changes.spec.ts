// Reviewing all the changes in a git working tree.

import type { Locator } from "@playwright/test";
import {
  changedFile,
  commitAll,
  makeEveryKindOfChange,
  openChanges,
  selectWords,
} from "../support/changes.ts";
import { expect, test } from "../support/fixtures.ts";
import { button, hold, reload, textbox, unsentDraft, visit } from "../support/pane.ts";
import { NEW_SOURCE, OLD_SOURCE } from "../support/reviews.ts";

const number = (file: Locator, line: number) => file.locator(`[data-line="${line}"] .code__new`);
const oldNumber = (file: Locator, line: number) => file.locator(`[data-old="${line}"] .code__old`);

test.beforeEach(({ server }) => makeEveryKindOfChange(server));

test("each kind of change is shown, and ignored files are not", async ({ pane, server }) => {
  await openChanges(pane, server);
  await expect(pane.locator(".change-list li")).toHaveText([
    "deploy.sh mode changed",
    "docs/delivery.md renamed",
    "logo.png picture",
    "rates.db binary",
    "src/courier.ts added +1",
    "src/legacy.ts deleted −1",
    "src/rates.txt +1 −2",
    "src/ship.ts +2 −1",
  ]);
  await expect(changedFile(pane, "deploy.sh")).toContainText("to an executable file (100755)");
  await expect(changedFile(pane, "docs/delivery.md")).toContainText("Renamed from docs/shipping.md");
  await expect(changedFile(pane, "rates.db")).toContainText("After: binary file, 4 bytes");
  const logo = changedFile(pane, "logo.png");
  await logo.scrollIntoViewIfNeeded();
  await expect(logo.getByAltText("Before")).toHaveJSProperty("naturalWidth", 160);
  await expect(logo.getByAltText("After")).toHaveJSProperty("naturalWidth", 200);
  await expect(changedFile(pane, "src/legacy.ts").locator("del")).toHaveText("export const legacy = true;");
  await expect(changedFile(pane, "src/rates.txt").locator(".code__word")).toHaveText(["100", "one hundred"]);
  await changedFile(pane, "src/ship.ts").scrollIntoViewIfNeeded();
  await expect(changedFile(pane, "src/ship.ts").locator(".code-keyword").first()).toHaveText("export");
});

test("comments on either side and on a file survive a reload, and go with one verdict", async ({
  pane,
  connect,
}) => {
  const call = (await connect("stdio")).call("review_changes", {});
  const ship = changedFile(pane, "src/ship.ts");
  await number(ship, 3).click();
  await number(ship, 4).click({ modifiers: ["Shift"] });
  await pane.keyboard.type("Why log it?");
  await button(pane, "Side by side").click();
  await expect(ship.locator(".code--split")).toBeAttached();
  await oldNumber(changedFile(pane, "src/rates.txt"), 250).click();
  await pane.keyboard.type("We need this one");
  await changedFile(pane, "logo.png").getByRole("button", { name: "Comment on this file" }).click();
  await pane.keyboard.type("Too green");
  await changedFile(pane, "deploy.sh").getByRole("checkbox", { name: "Viewed" }).check();

  await reload(pane);
  await expect(textbox(pane, "Old line 250")).toHaveValue("We need this one");
  await expect(button(pane, "Files: 1 of 8 viewed")).toBeVisible();
  await expect(changedFile(pane, "deploy.sh").locator(".change__body")).toBeHidden();
  await button(pane, "Reject").click();
  expect(await call).toMatchObject({
    status: "rejected",
    stale: [],
    lineComments: [
      { path: "logo.png", from: 0, to: 0, text: "Too green" },
      { path: "src/rates.txt", side: "old", from: 250, quote: "line 250", text: "We need this one" },
      { path: "src/ship.ts", from: 3, to: 4, quote: expect.stringContaining("log(carrier)") },
    ],
  });
  await expect(pane.locator("#outcome")).toContainText("Rejection sent to the agent");
  await expect(unsentDraft(pane)).toHaveCount(0);
});

test("a fold opens in place, and leaves the others and the scroll position alone", async ({
  pane,
  server,
}) => {
  await openChanges(pane, server);
  const rates = changedFile(pane, "src/rates.txt");
  const fold = rates.locator(".code__fold").nth(1);
  await fold.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const above = await number(rates, 103).boundingBox();
  await fold.getByRole("button", { name: "First 20" }).click();
  await expect(number(rates, 123)).toBeAttached();
  await expect(number(rates, 124)).toHaveCount(0);
  expect(await number(rates, 103).boundingBox()).toEqual(above);
  await rates.getByRole("button", { name: "Show 123 unchanged lines" }).click();
  await number(rates, 200).click();
  await pane.keyboard.type("Far from any change");
  await expect(rates.locator(".code__fold")).toHaveCount(2);

  await reload(pane);
  await expect(textbox(pane, "Line 200")).toHaveValue("Far from any change");
});

test("the buttons and the list go from change to change", async ({ pane, server }) => {
  await openChanges(pane, server);
  const current = pane.locator("[data-current]");
  await pane.locator(".change-list").getByRole("button", { name: "src/rates.txt" }).click();
  await expect(number(changedFile(pane, "src/rates.txt"), 100)).toBeInViewport();
  for (const [name, text] of [
    ["Next change", "line 100"],
    ["Next change", "line 250"],
    ["Next change", "const carrier"],
    ["Previous change", "line 250"],
  ] as const) {
    await button(pane, name).click();
    await expect(current).toContainText(text);
    await expect(current).toBeInViewport();
  }
});

test("a file that changes meanwhile is named before the verdict, and in the result", async ({
  pane,
  server,
}) => {
  const question = await openChanges(pane, server);
  server.write("src/courier.ts", "changed after it was shown\n");
  await expect(pane.getByText("not covered by your verdict: src/courier.ts.")).toBeVisible();
  await button(pane, "Accept").click();
  expect(await server.result(question)).toMatchObject({ status: "accepted", stale: ["src/courier.ts"] });
});

test("a second round shows what changed since the first, with its comments in place", async ({
  pane,
  server,
}) => {
  const first = await openChanges(pane, server);
  await changedFile(pane, "src/ship.ts").scrollIntoViewIfNeeded();
  await changedFile(pane, "src/ship.ts").locator(".code-keyword").first().waitFor();
  await selectWords(changedFile(pane, "src/ship.ts").locator('[data-line="5"] code'), "step");
  await button(pane, "Comment on this").click();
  await pane.keyboard.type("Slow");
  await button(pane, "Reject").click();
  await server.result(first);

  server.write("src/ship.ts", `// New first line\n${NEW_SOURCE}`);
  await openChanges(pane, server);
  await expect(pane.locator(".change-list li", { hasText: "Changed since last review" })).toHaveText(/ship/);
  await expect(pane.locator('[data-line="6"] + .line-comment--earlier')).toContainText("Slow");
  await button(pane, "Since last review").click();
  await expect(pane.locator(".change")).toHaveCount(1);
  await expect(pane.locator("ins")).toHaveText("// New first line");
});

test("a file stays viewed in the next round unless it has changed", async ({ pane, server }) => {
  const first = await openChanges(pane, server);
  const viewed = (path: string) => changedFile(pane, path).getByRole("checkbox");
  await viewed("deploy.sh").check();
  await viewed("src/courier.ts").check();
  await expect.poll(async () => (await server.draft(first)).match(/viewed-/g)?.length).toBe(2);
  await server.answer(first, { verdict: "reject" });
  server.write("src/courier.ts", "changed\n");
  await openChanges(pane, server);
  await expect(viewed("deploy.sh")).toBeChecked();
  await expect(viewed("src/courier.ts")).not.toBeChecked();
});

test("a file that has left the changes takes no comment, which could not be sent", async ({
  pane,
  server,
}) => {
  const first = await openChanges(pane, server);
  await server.answer(first, { verdict: "reject" });
  server.write("src/ship.ts", OLD_SOURCE);
  await openChanges(pane, server);
  await button(pane, "Since last review").click();
  await expect(changedFile(pane, "src/ship.ts")).toContainText("No longer part of the changes");
  await number(changedFile(pane, "src/ship.ts"), 3).click();
  await expect(pane.locator(".line-comment")).toHaveCount(0);
});

test("nothing can be accepted until every diff has arrived", async ({ pane, server }) => {
  commitAll(server);
  server.write("src/ship.ts", "");
  await pane.goto("about:blank");
  const release = await hold(pane, /page=1/);
  const question = await server.tool("review_changes", {}, { wait: "0" });
  await visit(pane, question.url);
  await changedFile(pane, "src/ship.ts").waitFor();
  await button(pane, "Accept").click();
  await expect(pane.getByText("Wait until the content is visible.")).toBeVisible();
  expect(await server.status(question)).toBe("ready");
  release();
});

test("on a phone, the diff has most of the screen", async ({ phone, server }) => {
  await openChanges(phone, server);
  await number(changedFile(phone, "src/rates.txt"), 100).scrollIntoViewIfNeeded();
  let covered = 0;
  for (const bar of [".review__tools", ".verdict"]) {
    covered += (await phone.locator(bar).boundingBox())?.height ?? Number.NaN;
  }
  expect(covered).toBeLessThan(740 / 5);
});
