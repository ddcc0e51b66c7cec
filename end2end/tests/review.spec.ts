// Reviewing a file in the pane: views, line comments, edits and verdicts.

import { realpathSync, writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, test } from "../support/fixtures.ts";
import { button, heading, open, reload, textbox, unsentDraft, visit } from "../support/pane.ts";
import { NEW_SOURCE, OLD_SOURCE, PLAN } from "../support/reviews.ts";

const SOURCE = { filePath: "src/ship.ts", content: NEW_SOURCE };
const tab = (page: Page) => page.getByRole("group", { name: "View" }).getByRole("button", { pressed: true });
const number = (page: Page, line: number) => page.locator(`[data-line="${line}"] .code__new`);

test("plain text is shown as it is, with invisible characters marked", async ({ pane, server }) => {
  await open(pane, server, { filePath: "a.txt", content: "<b>plain</b>\u202e" });
  await expect(pane.locator(".code code")).toHaveText("<b>plain</b>U+202E");
});

test("Markdown can be seen rendered and as source", async ({ pane, server }) => {
  await open(pane, server, PLAN);
  await expect(pane.getByRole("cell", { name: "Monday" })).toBeVisible();
  await expect(pane.getByText("Docs <script>alert(1)</script>")).toBeVisible();
  await button(pane, "Source").click();
  await expect(pane.getByText("| Monday | Staging |")).toBeVisible();
  await open(pane, server, { ...PLAN, contentType: undefined });
  await expect(tab(pane)).toHaveText("Source");
  await button(pane, "Rendered").click();
  await expect(heading(pane, "Launch")).toBeVisible();
});

test("HTML runs in a frame", async ({ pane, server }) => {
  await open(pane, server, {
    filePath: "a",
    contentType: "text/html",
    content: "<p></p><script>document.body.append('Café ran')</script>",
  });
  await expect(pane.frameLocator("iframe").getByText("Café ran")).toBeVisible();
});

test("JSON is indented, or shown with its error if it is invalid", async ({ pane, server }) => {
  await open(pane, server, { filePath: "a", contentType: "application/json", content: '{"z":1.10,"a":"b"}' });
  await expect(pane.locator(".code code")).toHaveText(["{", '"z": 1.10,', '"a": "b"', "}"]);
  await expect(pane.locator(".code-value")).toHaveText("1.10");
  await open(pane, server, { filePath: "a", contentType: "application/json", content: "{'z': 1}" });
  await expect(
    pane.getByText("This is not valid JSON: key must be a string at line 1, column 2"),
  ).toBeVisible();
  await expect(pane.locator(".code code")).toHaveText("{'z': 1}");
});

test("source is highlighted by the file's extension", async ({ pane, server }) => {
  await open(pane, server, { filePath: "Cargo.toml", content: 'name = "shop"\n' });
  await expect(pane.locator(".code-string")).toHaveText('"shop"');
});

for (const [verdict, status] of [
  ["Accept", "accepted"],
  ["Reject", "rejected"],
] as const) {
  test(`comments on a diff survive a restart and go with ${verdict}`, async ({ pane, server }) => {
    server.write(SOURCE.filePath, OLD_SOURCE);
    const question = await open(pane, server, SOURCE);
    await expect(pane.locator("del")).toHaveText('const carrier = "post";');
    await number(pane, 3).click();
    await number(pane, 4).click({ modifiers: ["Shift"] });
    await pane.keyboard.type("Why log it?");
    await button(pane, "Side by side").click();
    await expect(pane.locator(".code__row", { has: pane.locator("del") })).toContainText("courier");
    await pane.getByRole("button", { name: /unchanged lines/ }).click();
    await number(pane, 12).waitFor();
    await textbox(pane, "Lines to comment on").pressSequentially("12\n");
    await pane.keyboard.type("Slow");
    await number(pane, 1).click();
    await pane.keyboard.type("Never mind");
    await pane.getByRole("button", { name: "Remove the comment on Line 1", exact: true }).click();
    await textbox(pane, "Comment").fill("Nearly");

    await server.kill();
    await server.start();
    await reload(pane);
    await expect(textbox(pane, "Lines 3 to 4")).toHaveValue("Why log it?");
    await expect(pane.getByText("2 line comments go with your verdict")).toBeVisible();
    await button(pane, verdict).click();
    await expect(pane.getByText("Nothing is written yet")).toBeVisible();
    const result = await server.result(question);
    expect(result).toMatchObject({
      status,
      comment: "Nearly",
      lineComments: [
        {
          from: 3,
          to: 4,
          text: "Why log it?",
          quote: expect.stringMatching(/courier.*\n {2}log\(carrier\);$/),
        },
        { from: 12, to: 12, text: "Slow", quote: "  await step(8);" },
      ],
    });
    const written = `${result.filePath ?? result.rejectedFilePath}`;
    expect([server.read(written), server.read(SOURCE.filePath)]).toEqual([
      NEW_SOURCE,
      verdict === "Accept" ? NEW_SOURCE : OLD_SOURCE,
    ]);
    await expect(pane.locator("#outcome")).toContainText(written);
    await expect(unsentDraft(pane)).toHaveCount(0);
  });
}

test("an edit is what gets written, with the file's own line endings", async ({ pane, connect, server }) => {
  const call = (await connect("stdio")).call("feedback_getFileFeedback", {
    path: "a.ini",
    content: "\ufeffa=1\r\nb=2\r\n",
  });
  await button(pane, "Edit").click();
  await textbox(pane, "Your version").fill("a=1\nb=3\n");
  await button(pane, "Source").click();
  await expect(pane.getByText("This is the agent’s version")).toBeVisible();
  await expect(pane.getByText("b=2")).toBeVisible();
  await button(pane, "Accept with edits").click();
  expect(await call).toMatchObject({
    status: "accepted",
    edited: true,
    written: true,
    diff: expect.stringContaining("+b=3"),
  });
  expect(server.read("a.ini")).toBe("\ufeffa=1\r\nb=3\r\n");
  await expect(heading(pane, "Acceptance sent to the agent")).toBeVisible();
  await button(pane, "Your edits").click();
  await expect(pane.locator("ins")).toHaveText("b=3");
});

test("a second review shows what changed and the last comments, and blocks the composer", async ({
  pane,
  server,
}) => {
  const first = await open(pane, server, { ...SOURCE, content: OLD_SOURCE });
  await number(pane, 3).click();
  await pane.keyboard.type("Express orders too");
  await button(pane, "Reject").click();
  await server.result(first);

  const second = await open(pane, server, SOURCE);
  await pane.getByText("The last version was rejected · 1 comment, 1 outdated").click();
  await expect(pane.locator("details", { hasText: "The last version was rejected" })).toContainText(
    /"post".*Express orders too/s,
  );
  await button(pane, "Since last review").click();
  await expect(pane.locator("ins")).toHaveText([/courier/, /log/]);
  await button(pane, "Edit").click();
  await textbox(pane, "Your version").fill("my own words");
  await pane.getByRole("link", { name: "View session" }).click();
  await expect(heading(pane, "Answer the question to continue")).toBeVisible();
  await server.tool("cancel_question", { questionId: second.questionId });
  await visit(pane, second.url);
  await expect(unsentDraft(pane)).toContainText("my own words");
});

test("a review that changes nothing shows the file's text", async ({ pane, server }) => {
  server.write("same.txt", "Unchanged words\n");
  await open(pane, server, { filePath: "same.txt", content: "Unchanged words\n" });
  await expect(pane.getByText("Unchanged words")).toBeVisible();
  await expect(button(pane, "Changes")).toHaveCount(0);
});

test("after an edit is accepted, the page shows the text that is written", async ({ pane, server }) => {
  const question = await open(pane, server, { filePath: "a.txt", content: "kept\nthe agent's line\n" });
  await button(pane, "Edit").click();
  await textbox(pane, "Your version").fill("kept\nmy line\n");
  await button(pane, "Source").click();
  await expect(pane.getByText("the agent's line")).toBeVisible();
  await button(pane, "Accept with edits").click();
  await server.result(question);
  const lines = pane.locator(".code__row > :is(code, ins, del):visible");
  await expect(lines).toHaveText(["kept", "my line"]);
  await reload(pane);
  await expect(lines).toHaveText(["kept", "my line"]);
  await button(pane, "Source").click();
  await expect(pane.getByText("This is the agent’s version, before the edits.")).toBeVisible();
});

test("the full path is named before and after the write", async ({ pane, server }) => {
  const question = await open(pane, server, SOURCE);
  const path = `${realpathSync(server.workspace)}/src/ship.ts`;
  await expect(pane.getByText(`${path} · new file`)).toBeVisible();
  await pane.locator(".code").waitFor();
  await button(pane, "Accept").click();
  await server.result(question);
  await expect(pane.getByText(`Written to ${path}.`)).toBeVisible();
});

test("a review of a file that is not UTF-8 says that accepting changes its encoding", async ({
  pane,
  server,
}) => {
  writeFileSync(`${server.workspace}/menu.txt`, "café\n", "latin1");
  await open(pane, server, { filePath: "menu.txt", content: "café au lait\n" });
  await expect(pane.getByText("Accepting rewrites it as UTF-8.")).toBeVisible();
});
