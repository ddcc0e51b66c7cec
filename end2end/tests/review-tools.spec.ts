// What helps a person through the review of one file: reaching any line, checking an edit, and warnings.

import { numberedLines } from "../support/changes.ts";
import { expect, test } from "../support/fixtures.ts";
import { button, heading, open, textbox } from "../support/pane.ts";
import { NEW_SOURCE, OLD_SOURCE, PLAN } from "../support/reviews.ts";

test("a removed line takes a comment", async ({ pane, server }) => {
  server.write("ship.ts", OLD_SOURCE);
  const question = await open(pane, server, { filePath: "ship.ts", content: NEW_SOURCE });
  await pane.locator(".code__row:has(del) .code__old").click();
  await pane.keyboard.type("This was fine");
  await button(pane, "Reject").click();
  expect(await server.result(question)).toMatchObject({
    lineComments: [{ side: "old", from: 3, to: 3, quote: '  const carrier = "post";' }],
  });
});

test("any line of a long file can be reached, on a later page or in a fold", async ({ pane, server }) => {
  const content = numberedLines(15_000);
  server.write("long.txt", `first\n${content}`);
  await open(pane, server, { filePath: "long.txt", content });
  for (const [tab, line] of [
    ["Changes", 11_000],
    ["Source", 12_000],
  ] as const) {
    await button(pane, tab).click();
    await pane.locator(".code").waitFor();
    await textbox(pane, "Lines to comment on").pressSequentially(`${line}\n`);
    await expect(textbox(pane, `Line ${line}`)).toBeFocused();
    await expect(pane.getByText(`line ${line}`, { exact: true })).toBeInViewport();
  }
});

test("an edit has line numbers, a preview and a diff", async ({ pane, server }) => {
  await open(pane, server, PLAN);
  await button(pane, "Edit").click();
  await textbox(pane, "Your version").fill(`# Postponed\n\n${"A long line. ".repeat(40)}\nThe end\n`);
  const numbers = pane.locator(".editor__numbers > div");
  await expect(numbers).toHaveCount(5);
  const heights = await numbers.evaluateAll((all) => all.map((line) => line.clientHeight));
  expect(heights[2]).toBeGreaterThan(2 * (heights[0] ?? Number.NaN));
  await button(pane, "Preview").click();
  await expect(heading(pane, "Postponed")).toBeVisible();
  await button(pane, "Your changes").click();
  await expect(pane.locator("del").first()).toHaveText("# Launch");
});

test("an edit that breaks JSON is accepted only after a warning", async ({ pane, server }) => {
  const question = await open(pane, server, { filePath: "a.json", content: '{"a": 1}\n' });
  await pane.locator(".code").waitFor();
  await button(pane, "Edit").click();
  await textbox(pane, "Your version").fill('{"a": 1,}\n');
  await expect(pane.getByText("Your version is not valid JSON: ")).toBeVisible();
  pane.once("dialog", (dialog) => dialog.dismiss());
  await button(pane, "Accept with edits").click();
  await textbox(pane, "Your version").fill('{"a": 2}\n');
  await expect(pane.getByText("not valid JSON")).toHaveCount(0);
  await button(pane, "Accept with edits").click();
  await server.result(question);
  expect(server.read("a.json")).toBe('{"a": 2}\n');
});

test("a change on disk is told of before the verdict", async ({ pane, connect, server }) => {
  server.write("a.txt", "base\n");
  const call = (await connect("stdio")).call("feedback_getFileFeedback", {
    filePath: "a.txt",
    content: "new\n",
  });
  await pane.locator(".code").waitFor();
  server.write("a.txt", "somebody else's\n");
  await expect(pane.getByText("The file has changed on disk since this was asked.")).toBeVisible();
  await button(pane, "Accept").click();
  expect(await call).toMatchObject({ status: "conflict" });
});

test("a preview keeps its state during a visit to another tab", async ({ pane, server }) => {
  await open(pane, server, { filePath: "a", contentType: "text/html", content: "<input>" });
  const input = pane.frameLocator("iframe").getByRole("textbox");
  await input.fill("typed");
  await button(pane, "Source").click();
  await expect(pane.locator("iframe")).toBeHidden();
  await button(pane, "Preview").click();
  await expect(input).toHaveValue("typed");
});
