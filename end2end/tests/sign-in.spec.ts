// Signing in with a link or a token, and signing out.

import { expect, test } from "../support/fixtures.ts";
import { BRANCH } from "../support/forms.ts";
import { button, heading, hydrated, open, reload, textbox, visit } from "../support/pane.ts";
import { AGENT_TOKEN, PERSON_TOKEN } from "../support/server.ts";

test("a link signs one browser in, and opens the pending question", async ({ page, browser, server }) => {
  const question = await server.ask(BRANCH);
  const link = await server.run("open", "--print");
  await page.goto(link);
  await expect(heading(page, "Name the branch")).toBeVisible();
  await expect(page).toHaveURL(question.url);
  await page.goto(link);
  await expect(heading(page, "Name the branch")).toBeVisible();

  const stranger = await browser.newPage();
  await stranger.goto(link);
  await expect(stranger.getByRole("alert")).toHaveText("This sign-in link has expired or was already used.");
  await stranger.goto(await server.run("open", "--print"));
  await expect(heading(stranger, "Name the branch")).toBeVisible();
  await stranger.close();
});

test("the person's token signs in and the agent's does not, until sign-out", async ({ page, server }) => {
  const question = await server.ask(BRANCH);
  await visit(page, question.url);
  expect(await page.content()).not.toContain("Name the branch");
  await page.getByLabel("Or paste your token").fill(AGENT_TOKEN);
  await button(page, "Sign in").click();
  await expect(page.getByRole("alert")).toContainText("That is the agent's token");
  await page.getByLabel("Or paste your token").fill(` ${PERSON_TOKEN} `);
  await button(page, "Sign in").click();
  await expect(heading(page, "Name the branch")).toBeVisible();

  await hydrated(page);
  await button(page, "Sign out").click();
  await expect(heading(page, "Sign in to answer questions")).toBeVisible();
  await page.goto(question.url);
  await expect(heading(page, "Sign in to answer questions")).toBeVisible();
});

test("a browser that has lost its CSRF token is told, and keeps its draft", async ({ pane, server }) => {
  const question = await open(pane, server, BRANCH);
  await pane.evaluate(() => localStorage.clear());
  await reload(pane);
  await textbox(pane, "Branch").fill("kept");
  await button(pane, "Send answers").click();
  await expect(pane.getByRole("alert")).toContainText("you are signed out");
  await pane.getByRole("link", { name: "Sign in" }).click();
  await pane.getByLabel("Or paste your token").fill(PERSON_TOKEN);
  await button(pane, "Sign in").click();
  await expect(textbox(pane, "Branch")).toHaveValue("kept");
  await button(pane, "Send answers").click();
  expect((await server.result(question)).answer?.values).toEqual({ branch: "kept" });
});

test.describe("under a base path", () => {
  test.use({ basePath: "/tools/ask" });
  test("the pane signs in, goes live, navigates and answers", async ({ pane, server }) => {
    const question = await server.ask(BRANCH);
    await pane.getByRole("link", { name: "View session" }).click();
    await expect(pane).toHaveURL(`${server.url}/session?id=${question.sessionId}`);
    await pane.goBack();
    await textbox(pane, "Branch").fill("nested");
    await button(pane, "Send answers").click();
    expect((await server.result(question)).answer?.values).toEqual({ branch: "nested" });
  });
});
