// The real opencode in a terminal, with only what `init` wrote.

import { expect } from "../support/fixtures.ts";
import { button, say, send, textbox } from "../support/pane.ts";
import { type Launch, test } from "./desk.ts";
import {
  answerWakes,
  approveThenDeny,
  killRelay,
  openCommand,
  openPrompt,
  REASON,
  type Shell,
  wakesOnce,
  yesInTerminal,
} from "./steps.ts";

const LAUNCH: Launch = {
  ready: /Ask anything/,
  files: { ".config/opencode/opencode.json": { permission: { bash: "ask" } } },
};
const PLANNING: Launch = {
  ...LAUNCH,
  args: ["--agent", "plan"],
  env: { OPENCODE_EXPERIMENTAL_PLAN_MODE: "1" },
};
const touch = (file: string): object => ({ command: `touch ${file}`, description: REASON });
const SHELL: Shell = {
  willTouch: (desk, file) => desk.willCall("bash", touch(file)),
  dialog: /Permission required/,
};

test("a command is approved in the pane, and the next one is denied", async ({ desk, page }) => {
  await desk.start("opencode", LAUNCH);
  await openCommand(page, desk, SHELL, "two");
  await page.getByRole("textbox", { name: /^Reason/ }).fill("Only that one");
  await approveThenDeny(page, desk);
  await desk.modelHears("Only that one");
});

test("an edit is a diff, and an extra that is picked holds for the next edit", async ({ desk, page }) => {
  const files = { ".config/opencode/opencode.json": { permission: { edit: "ask" } } };
  await desk.start("opencode", { ...LAUNCH, files });
  for (const file of ["a.txt", "b.txt"])
    desk.willCall("write", { filePath: `${desk.project}/${file}`, content: "one\n" });
  await desk.type("Write it");
  await openPrompt(page, "Edit a.txt");
  await expect(page.getByRole("group", { name: "Action" })).toContainText("+one");
  await page.getByRole("radio", { name: /Always allow every use of edit/ }).check();
  await button(page, "Approve").click();
  await desk.sees("Reply 3.");
  expect(desk.has("b.txt")).toBe(true);
});

test("questions are answered in the pane", async ({ desk, page }) => {
  await desk.start("opencode", LAUNCH);
  const options = ["Postgres", "SQLite"].map((label) => ({ label, description: "A database" }));
  desk.willCall("question", { questions: [{ question: "Which one?", header: "Store", options }] });
  await desk.type("Ask me");
  await openPrompt(page, "Which one?");
  await page.getByRole("radio", { name: /SQLite/ }).check();
  await send(page);
  await desk.modelHears(/Which one\?\W+SQLite/);
});

test("a plan goes back with a comment and stays a plan, and is then accepted", async ({ desk, page }) => {
  await desk.start("opencode", PLANNING);
  for (const title of ["First plan", "Second plan"]) {
    desk.will(({ history, call }) =>
      call("write", {
        filePath: /\/[\w/.-]+\/plans\/[\w-]+\.md/.exec(history)?.[0],
        content: `# ${title}\n\nAdd a table\n`,
      }),
    );
    // Only the plan agent has this tool.
    desk.willCall("plan_exit", {});
  }
  await desk.type("Plan it");
  await openPrompt(page, "First plan");
  await textbox(page, "Comment").fill("Add an index too");
  await button(page, "Reject").click();
  await openPrompt(page, "Second plan");
  await desk.modelHears("Add an index too");
  await expect(page.getByText("Add a table")).toBeVisible();
  await textbox(page, "Comment").fill("Start with tests");
  await button(page, "Accept").click();
  await desk.modelHears(/Start with tests.*has been approved/s);
});

test("a Yes in the terminal takes the prompt out of the inbox", async ({ desk, page }) => {
  await desk.start("opencode", LAUNCH);
  await yesInTerminal(page, desk, SHELL);
});

test("nothing runs when the hook is killed", async ({ desk, page }) => {
  await desk.start("opencode", LAUNCH);
  await killRelay(page, desk, SHELL, "hook");
});

test("a message wakes it once, and it stays in plan mode", async ({ desk, page }) => {
  await desk.start("opencode", PLANNING);
  await wakesOnce(page, desk);
  desk.will(({ tools }) => ({ say: tools.includes("plan_exit") ? "Still planning." : "Building." }));
  await say(page, "Go on");
  await desk.sees("Still planning.");
});

test("an answer that it no longer waits for wakes it", async ({ desk, page }) => {
  await desk.start("opencode", LAUNCH);
  await answerWakes(page, desk);
});
