// The real Codex in a terminal, with only what `init` wrote.

import { expect } from "../support/fixtures.ts";
import { button, send, textbox } from "../support/pane.ts";
import { BINARY } from "../support/server.ts";
import { type Launch, test } from "./desk.ts";
import {
  answerWakes,
  approveThenDeny,
  killRelay,
  openCommand,
  openPrompt,
  openTurnEnd,
  REASON,
  type Shell,
  wakesOnce,
  yesInTerminal,
} from "./steps.ts";

const LAUNCH: Launch = { ready: /scripted.*storefront/s };
const touch = (file: string): object => ({
  cmd: `touch ${file}`,
  sandbox_permissions: "require_escalated",
  justification: REASON,
});
const SHELL: Shell = {
  willTouch: (desk, file) => desk.willCall("exec_command", touch(file)),
  dialog: /Would you like to/,
};

test("a command is approved in the pane, and the next one is denied", async ({ desk, page }) => {
  await desk.start("codex", LAUNCH);
  await openCommand(page, desk, SHELL, "two");
  await approveThenDeny(page, desk);
});

test("an edit is a diff", async ({ desk, page }) => {
  await desk.start("codex", LAUNCH);
  const patch = "*** Begin Patch\n*** Add File: .git/a.txt\n+one\n*** End Patch";
  desk.willCall("exec_command", { cmd: `apply_patch <<'END'\n${patch}\nEND` });
  await desk.type("Write it");
  await openPrompt(page, "Edit .git/a.txt");
  await expect(page.getByRole("group", { name: "Action" })).toContainText("+one");
  await button(page, "Approve").click();
  await desk.sees("Reply 2.");
});

test("in plan mode, a question is answered and the plan is sent back and then accepted", async ({
  desk,
  page,
}) => {
  await desk.start("codex", LAUNCH);
  await desk.type("/plan");
  await desk.sees(/Plan mode/);
  const options = ["Postgres", "SQLite"].map((label) => ({ label, description: "A database" }));
  desk.willCall("request_user_input", {
    questions: [{ id: "db", header: "Store", question: "Which one?", options }],
  });
  for (const title of ["First plan", "Second plan"]) {
    desk.will(() => ({ say: `<proposed_plan>\n# ${title}\n\nAdd a table\n</proposed_plan>` }));
  }
  await desk.type("Plan it");
  await openPrompt(page, "Which one?");
  await page.getByRole("radio", { name: /SQLite/ }).check();
  await send(page);
  await openPrompt(page, "First plan");
  await desk.modelHears(/db\W+answers\W+SQLite/);
  await textbox(page, "Comment").fill("Add an index too");
  await button(page, "Reject").click();
  await openPrompt(page, "Second plan");
  expect(await desk.modelHears("Add an index too")).not.toContain("Collaboration Mode: Default");
  await expect(page.getByText("Add a table")).toBeVisible();
  await button(page, "Accept").click();
  await desk.modelHears(/Collaboration Mode: Default.*Implement the plan/s);
});

test("a Yes in the terminal takes the prompt out of the inbox", async ({ desk, page }) => {
  await desk.start("codex", LAUNCH);
  await yesInTerminal(page, desk, SHELL);
});

test("nothing runs when our process is killed", async ({ desk, page }) => {
  await desk.start("codex", LAUNCH);
  await killRelay(page, desk, SHELL, "mcp");
});

test("a message wakes it once", async ({ desk, page }) => {
  await desk.start("codex", LAUNCH);
  await wakesOnce(page, desk);
});

test("an answer that it no longer waits for wakes it", async ({ desk, page }) => {
  await desk.start("codex", LAUNCH);
  await answerWakes(page, desk);
});

test("init --no-permissions ends the relay that the daemon keeps running", async ({ desk, page }) => {
  await desk.start("codex", LAUNCH);
  await openCommand(page, desk, SHELL);
  desk.run(BINARY, "init", "codex", "--no-permissions", "--no-open");
  await expect(button(page, "Approve")).toHaveCount(0);
  await desk.sees(SHELL.dialog);
  await desk.choose("Enter");
  await desk.sees("Reply 2.");
  await desk.type("/new");
  await desk.sees("Use current Git worktree");
  await desk.choose("Enter");
  await expect.poll(() => desk.screen()).not.toContain("Use current Git worktree");
  await desk.type("Hello there");
  await openTurnEnd(page, "Reply 3.");
});
