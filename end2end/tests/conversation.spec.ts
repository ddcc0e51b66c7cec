// Notices, asking back, questions that do not block, and what the pane says of an agent.

import { expect, test } from "../support/fixtures.ts";
import { BRANCH, DEPLOY } from "../support/forms.ts";
import {
  button,
  entries,
  heading,
  inboxRows,
  open,
  recentRows,
  say,
  textbox,
  visit,
} from "../support/pane.ts";

const ONE = { session: "one" };

test("a notice is announced, and leaves the inbox once it has been read", async ({ pane, server }) => {
  await server.tool("notify_user", { text: "Tests **pass**" }, ONE);
  await expect(pane.getByText("New notice: Tests pass")).toBeAttached();
  const notices = pane.getByRole("navigation", { name: "New notices" }).getByRole("link");
  await notices.click();
  await expect(entries(pane).locator("strong")).toHaveText("pass");
  await pane.mouse.move(900, 10);
  await expect(notices).toHaveCount(0);
  await expect(recentRows(pane)).toHaveText([/Tests pass/]);
});

test("after asking back, the next question shows the exchange and has the draft", async ({
  pane,
  server,
}) => {
  const first = await open(pane, server, { ...BRANCH, ...ONE });
  await textbox(pane, "Branch").fill("fix-login");
  await button(pane, "Ask back").click();
  await button(pane, "Send question").click();
  await expect(pane.getByText("Write what you want to ask")).toBeVisible();
  await textbox(pane, "What do you need to know").fill("Is there a naming rule?");
  await button(pane, "Send question").click();
  expect(await server.result(first)).toMatchObject({ askedBack: true, comment: "Is there a naming rule?" });
  // The pane would move on by itself to a question that arrived before it showed this outcome.
  await expect(heading(pane, "Asked back")).toBeVisible();

  const second = await server.ask({ ...BRANCH, context: "Start it with fix-." }, ONE);
  await pane.getByRole("link", { name: /^Next question/ }).click();
  await expect(pane.getByRole("group", { name: "Earlier exchange" })).toContainText(
    "Is there a naming rule?",
  );
  await expect(textbox(pane, "Branch")).toHaveValue("fix-login");
  await button(pane, "Send answers").click();
  expect((await server.result(second)).answer?.values).toEqual({ branch: "fix-login" });
});

test("the blocker offers asking back", async ({ pane, server }) => {
  await pane.goto("about:blank");
  const question = await server.ask(DEPLOY, ONE);
  await visit(pane, `${server.url}/session?id=one`);
  await button(pane, "Ask back").click();
  await textbox(pane, "What do you need to know").fill("Why now?");
  await pane.keyboard.press("Control+Enter");
  expect(await server.result(question)).toMatchObject({ askedBack: true });
  await expect(heading(pane, "Answer the question to continue")).toHaveCount(0);
});

test("questions that do not block sit in their parent, whose composer stays free", async ({
  pane,
  server,
}) => {
  await pane.goto("about:blank");
  const first = await server.ask({ ...DEPLOY, blocking: false }, { ...ONE, agent: "Planner" });
  await server.ask({ ...BRANCH, blocking: false }, { ...ONE, agent: "Planner" });
  await visit(pane, `${server.url}/session?id=one`);
  await expect(inboxRows(pane)).toHaveText([/^Planner/, /^Name the branch/]);
  await say(pane, "Carry on");
  await expect(entries(pane)).toHaveCount(3);
  await server.tool("cancel_question", { questionId: first.questionId });
  await expect(entries(pane).first()).toContainText("Withdrawn");
  await expect(pane.getByRole("link", { name: /^1 question waits/ })).toBeVisible();

  await visit(pane, `${server.url}/embed?session=one`);
  await expect(textbox(pane, "Branch")).toBeVisible();
});

test("a command that has ended is not shown as an agent to resume", async ({ pane, server }) => {
  const asker = { session: "once", agent: "Command line", workspace: "/code/shop", reportsPresence: "true" };
  const question = await server.tool("ask_user", BRANCH, { ...asker, wait: "0" });
  await server.answer(question, { branch: "main" });
  await visit(pane, `${server.url}/session?id=once`);
  await expect(pane.getByRole("main")).toContainText("The command has ended.", { timeout: 15_000 });
  await expect(pane.getByText("To resume")).toHaveCount(0);
});

test("the pane says that an agent has gone, and promises nothing of it", async ({ pane, connect }) => {
  const agent = await connect("stdio", { name: "claude-code" });
  const call = agent.call("ask_user", BRANCH).catch(() => null);
  await expect(inboxRows(pane)).toContainText("waiting");
  await agent.kill();
  await call;
  await expect(inboxRows(pane)).toContainText("gone");
  await textbox(pane, "Branch").fill("main");
  await button(pane, "Send answers").click();
  await expect(heading(pane, "Answer saved")).toBeVisible();
  await expect(pane.getByRole("main")).toContainText(
    /Claude Code has exited.*start an agent in .*storefront/,
  );
  await expect(pane.getByText("when it next checks")).toHaveCount(0);
});

test("entries far up a timeline are kept current", async ({ pane, server }) => {
  await pane.goto("about:blank");
  const question = await server.ask(BRANCH, ONE);
  await server.answer(question, { branch: "main" });
  for (let number = 0; number < 21; number++) await server.tool("notify_user", { text: `${number}` }, ONE);
  await visit(pane, `${server.url}/session?id=one`);
  await button(pane, "Show earlier").click();
  await expect(entries(pane).first()).toContainText("Answer saved");
  await server.result(question);
  await expect(entries(pane).first()).toContainText("Answer sent to the agent");
});

test("a question that arrives during a deletion leaves the dialog usable", async ({ pane, server }) => {
  await server.tool("notify_user", { text: "Hello" }, ONE);
  await visit(pane, `${server.url}/session?id=one`);
  await button(pane, "Delete session").click();
  await server.ask(DEPLOY, ONE);
  await expect(pane).toHaveTitle(/^\(1\)/);
  await button(pane, "Delete for good").click();
  await expect(pane.getByRole("dialog")).toContainText("has a pending question");
  await button(pane, "Close").click();
  await pane.getByRole("link", { name: "Open", exact: true }).click();
  await button(pane, "Deploy").waitFor();
});
