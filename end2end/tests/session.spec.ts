// A session's page: its timeline, and the blocker that is shown while a question is pending.

import { expect, test } from "../support/fixtures.ts";
import { BRANCH, DEPLOY } from "../support/forms.ts";
import { button, entries, heading, reload, textbox, visit } from "../support/pane.ts";

const BLOCKED = "Answer the question to continue";

test("the blocker opens the question, and disappears once it is answered", async ({ pane, server }) => {
  await server.ask(BRANCH, { session: "../a b?#" });
  await pane.getByRole("link", { name: "View session" }).click();
  await expect(heading(pane, BLOCKED)).toBeVisible();
  await reload(pane);
  await pane.getByRole("link", { name: "Open", exact: true }).click();
  await textbox(pane, "Branch").fill("feature");
  await button(pane, "Send answers").click();
  await expect(heading(pane, "Answer saved")).toBeVisible();
  await pane.goBack();
  await expect(pane.getByRole("article").getByRole("listitem")).toHaveText(
    /Name the branch.*Answer saved.*feature/,
  );
  await expect(heading(pane, BLOCKED)).toHaveCount(0);
});

test("the blocker appears with a question, and can cancel it with a reason", async ({ pane, server }) => {
  await visit(pane, `${server.url}/session?id=one`);
  await expect(pane.getByText("Nothing has happened in this session yet.")).toBeVisible();
  const question = await server.ask(DEPLOY, { session: "one" });
  await button(pane, "Cancel").click();
  await textbox(pane, "Why are you cancelling").fill("Wrong release");
  await reload(pane);
  await button(pane, "Cancel question").click();
  expect(await server.result(question)).toMatchObject({ reason: "user_cancelled", comment: "Wrong release" });
  await expect(heading(pane, BLOCKED)).toHaveCount(0);
});

test("a long session shows its latest questions, and earlier ones on request", async ({ pane, server }) => {
  await pane.goto("about:blank");
  for (let number = 1; number <= 25; number++) {
    const { questionId } = await server.ask({ ...BRANCH, title: `Number ${number}` }, { session: "long" });
    await server.tool("cancel_question", { questionId });
  }
  await visit(pane, `${server.url}/session?id=long`);
  const titles = pane.getByRole("article").getByRole("heading", { level: 2 });
  await expect(titles.first()).toHaveText("Number 6");
  await button(pane, "Show earlier").click();
  await expect(titles).toHaveText(Array.from({ length: 25 }, (_, index) => `Number ${index + 1}`));
  await server.ask({ ...BRANCH, title: "Number 26" }, { session: "long" });
  await expect(entries(pane)).toHaveCount(26);
});
