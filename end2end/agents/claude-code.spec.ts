// The real Claude Code in a terminal, with only what `init` wrote.

import { expect } from "../support/fixtures.ts";
import { button, heading, reload, say, send, textbox } from "../support/pane.ts";
import { BINARY } from "../support/server.ts";
import { type Desk, type Launch, test } from "./desk.ts";
import { installed } from "./recipes.ts";
import {
  answerInTerminal,
  answerWakes,
  approveThenDeny,
  deny,
  killRelay,
  openCommand,
  openPrompt,
  openTurnEnd,
  REASON,
  type Shell,
  wakesOnce,
} from "./steps.ts";

const MANUAL: Launch = { args: ["--permission-mode", "default"], ready: /❯/ };
const BEFORE_MODS: Launch = {
  ...MANUAL,
  program: installed(
    `claude-code-before-mods/node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  ),
};
const touch = (file: string): object => ({ command: `touch ${file}`, description: REASON });
const SHELL: Shell = {
  willTouch: (desk, file) => desk.willCall("Bash", touch(file)),
  dialog: /Do you want to/,
};

function willPropose(desk: Desk, content: string): void {
  desk.will(({ history, call }) =>
    call("Write", { file_path: /\/[\w/.-]+\/plans\/[\w-]+\.md/.exec(history)?.[0], content }),
  );
  // Claude Code offers this tool by its name alone.
  desk.will(() => ({ name: "ExitPlanMode", input: {} }));
}

/** Shift+Tab goes by way of the mode that accepts edits. */
async function tabIntoPlanMode(desk: Desk): Promise<void> {
  for (const mode of ["accept edits on", "plan mode on"]) {
    await desk.choose("BTab");
    await desk.sees(mode);
  }
}

test("a command is approved in the pane, and the next one is denied", async ({ desk, page }) => {
  await desk.start("claude-code", MANUAL);
  await openCommand(page, desk, SHELL, "two");
  await approveThenDeny(page, desk);
});

test("an edit is a diff, and an extra that is picked holds for the next edit", async ({ desk, page }) => {
  await desk.start("claude-code", MANUAL);
  desk.willCall("Write", { file_path: `${desk.project}/a.txt`, content: "one\n" });
  desk.willCall("Edit", { file_path: `${desk.project}/a.txt`, old_string: "one", new_string: "two" });
  await desk.type("Write it");
  await openPrompt(page, "Edit a.txt");
  await expect(page.getByRole("group", { name: "Action" })).toContainText("+one");
  await page.getByRole("radio", { name: /accepts edits without asking, for this session/ }).check();
  await button(page, "Approve").click();
  await desk.sees("Reply 3.");
  expect(desk.read("a.txt")).toBe("two\n");
});

test("questions are answered in the pane", async ({ desk, page }) => {
  await desk.start("claude-code", MANUAL);
  const options = ["Postgres", "SQLite"].map((label) => ({ label, description: "A database" }));
  desk.willCall("AskUserQuestion", {
    questions: [{ question: "Which one?", header: "Store", options, multiSelect: false }],
  });
  await desk.type("Ask me");
  await openPrompt(page, "Which one?");
  await page.getByRole("radio", { name: /SQLite/ }).check();
  await send(page);
  await desk.modelHears(/Which one\?\W+SQLite/);
});

test("a plan goes back with a comment, and is then accepted with an edit", async ({ desk, page }) => {
  await desk.start("claude-code", { ...MANUAL, args: ["--permission-mode", "plan"] });
  willPropose(desk, "# First plan\n\nDrop the table\n");
  willPropose(desk, "# Second plan\n\nKeep the table\n");
  await desk.type("Plan it");
  await openPrompt(page, "First plan");
  await textbox(page, "Comment").fill("Never drop it");
  await button(page, "Reject").click();
  await openPrompt(page, "Second plan");
  await desk.modelHears("Never drop it");
  await button(page, "Edit").click();
  await page
    .getByRole("region", { name: "Content" })
    .getByRole("textbox")
    .fill("# Second plan\n\nedited-by-a-person\n");
  await button(page, "Accept with edits").click();
  await desk.modelHears("edited-by-a-person");
  expect(desk.screen()).not.toMatch(/plan mode on|accept edits on/);
});

test("after Shift+Tab, accepting a plan does not accept its edits", async ({ desk, page }) => {
  await desk.start("claude-code", MANUAL);
  await tabIntoPlanMode(desk);
  willPropose(desk, "# The plan\n\nWrite a file\n");
  desk.willCall("Write", { file_path: `${desk.project}/a.txt`, content: "one\n" });
  await desk.type("Plan it");
  await openPrompt(page, "The plan");
  await expect(page.getByText("Write a file")).toBeVisible();
  await button(page, "Accept").click();
  await openPrompt(page, "Edit a.txt");
  expect(desk.has("a.txt")).toBe(false);
});

test("a message that wakes it in plan mode lets no edit through", async ({ desk, page }) => {
  await desk.start("claude-code", MANUAL);
  await desk.type("Hello there");
  await openTurnEnd(page, "Reply 1.");
  await tabIntoPlanMode(desk);
  desk.willCall("Write", { file_path: `${desk.project}/a.txt`, content: "one\n" });
  await say(page, "Go on");
  await openPrompt(page, "Edit a.txt");
  expect(desk.has("a.txt")).toBe(false);
});

test("a Yes or a No in the terminal takes the prompt out of the inbox", async ({ desk, page }) => {
  await desk.start("claude-code", MANUAL);
  desk.willCall("Bash", { command: "touch one && sleep 3" });
  desk.willCall("Write", { file_path: `${desk.project}/a.txt`, content: "one\n" });
  desk.willCall("Bash", touch("two"));
  await desk.type("Make files");
  for (const [title, key] of [
    ["Run: touch one && sleep 3", "Enter"],
    ["Edit a.txt", "Enter"],
    ["Run: touch two", "Escape"],
  ] as const) {
    await openPrompt(page, title);
    await desk.sees(SHELL.dialog);
    await answerInTerminal(page, desk, key);
  }
  expect([desk.has("one"), desk.has("a.txt"), desk.has("two")]).toEqual([true, true, false]);
});

test("nothing runs when the hook is killed", async ({ desk, page }) => {
  await desk.start("claude-code", MANUAL);
  await killRelay(page, desk, SHELL, "hook");
});

test("a background subagent's prompt can be left to the terminal", async ({ desk, page }) => {
  await desk.start("claude-code", MANUAL);
  desk.willCall("Agent", { description: "Make a file", prompt: "subagent-task", run_in_background: true });
  for (const _ of ["the subagent", "its parent"]) {
    desk.will(({ history, call }) =>
      history.includes("Delegate it") ? { say: "Started." } : call("Bash", touch("one")),
    );
  }
  await desk.type("Delegate it");
  await openPrompt(page, "Run: touch one");
  await desk.sees("Started.");
  await expect(page.getByText("The terminal may not show this prompt")).toBeVisible();
  await desk.sees("A subagent waits for you");
  await button(page, "Answer in the terminal").click();
  await desk.sees(SHELL.dialog);
  expect(desk.has("one")).toBe(false);
});

test("a message wakes it once, as the person's own", async ({ desk, page }) => {
  await desk.start("claude-code", MANUAL);
  await wakesOnce(page, desk);
  expect(desk.requests.at(-1)).not.toMatch(/NOT USER INPUT|plugin sent a message/);
});

test("after /clear, an answer that it no longer waits for wakes it", async ({ desk, page }) => {
  await desk.start("claude-code", MANUAL);
  await desk.type("Hello there");
  await desk.sees("Reply 1.");
  await desk.type("/clear");
  await expect.poll(() => desk.screen()).not.toContain("Reply 1.");
  await answerWakes(page, desk);
});

test("without its mod, the doorbell has it read the message", async ({ desk, page }) => {
  await desk.start("claude-code", BEFORE_MODS);
  await desk.type("Hello there");
  await openTurnEnd(page, "Reply 1.");
  desk.willCall("read_messages", {});
  await say(page, "typed-by-a-person");
  await desk.modelHears("typed-by-a-person");
  expect(desk.requests[1]).toContain("Call read_messages");
  expect(desk.requests[1]).not.toContain("typed-by-a-person");
  await expect(page.getByRole("article").getByText("Reply 3.")).toBeVisible();
});

test("without its mod, a Deny that comes after the terminal's Yes is shown as too late", async ({
  desk,
  page,
}) => {
  await desk.start("claude-code", BEFORE_MODS);
  desk.willCall("Bash", { command: "touch one; until [ -e go ]; do sleep 0.1; done" });
  await desk.type("Make a file");
  await openPrompt(page, "Run: touch one");
  await desk.sees(SHELL.dialog);
  await desk.choose("Enter");
  await expect.poll(() => desk.has("one")).toBe(true);
  await deny(page, "Stop");
  await expect(page.getByText("If it was answered in the terminal first, that counts.")).toBeVisible();
  desk.run("touch", "go");
  await expect(heading(page, "Too late")).toBeVisible();
});

test("without its mod, a Deny in time stands", async ({ desk, page }) => {
  await desk.start("claude-code", BEFORE_MODS);
  await openCommand(page, desk, SHELL);
  await deny(page, "Not that file");
  await desk.sees("Reply 2.");
  await reload(page);
  await expect(heading(page, "Denial sent to the agent")).toBeVisible();
  expect(desk.has("one")).toBe(false);
});

for (const usesSetup of [false, true]) {
  test(`after ${usesSetup ? "setup" : "init"} and /clear, one call waits past two minutes in the right session`, async ({
    desk,
    page,
  }) => {
    await desk.start("claude-code", { ...MANUAL, usesSetup });
    await desk.type("/clear");
    desk.willCall("ask_questions", { questions: [{ question: "Which region?" }] });
    await desk.type("Ask me");
    await openPrompt(page, "Which region?");
    // Claude Code names each conversation's transcript after its id.
    const transcript = desk.run(
      "grep",
      "-rl",
      "--include=*.jsonl",
      "Which region",
      `${desk.home}/.claude/projects`,
    );
    expect(transcript).toContain(JSON.parse(desk.run(BINARY, "list", "--json")).questions[0].sessionId);
    // At two minutes, a call would be moved to the background.
    await page.waitForTimeout(130_000);
    expect(desk.requests).toHaveLength(1);
    await textbox(page, "Which region?").fill("typed-by-a-person");
    await send(page);
    expect(await desk.modelHears("typed-by-a-person")).not.toContain("NOT USER INPUT");
  });
}

test("with no terminal, a prompt is refused as before and nothing waits", async ({ desk, page }) => {
  await desk.start("claude-code", MANUAL);
  desk.willCall("Bash", touch("one"));
  await desk.runHeadless("--permission-mode", "default");
  expect([desk.requests.length, desk.has("one")]).toEqual([2, false]);
  await expect(heading(page, "Run: touch one")).toHaveCount(0);
});

test("after Esc has stopped a turn, the pane says that a message must wait", async ({ desk, page }) => {
  await desk.start("claude-code", { ...MANUAL, args: ["--permission-mode=default", "--allowedTools=Bash"] });
  desk.willCall("Bash", { command: "touch one; tail -f /dev/null" });
  await desk.type("Work on");
  await expect.poll(() => desk.has("one")).toBe(true);
  await desk.choose("Escape");
  await openTurnEnd(page, "The turn was stopped in the terminal.");
  await expect(page.getByText("cannot be woken from here")).toBeVisible();
  await say(page, "typed-by-a-person");
  await desk.type("Go on now");
  await desk.modelHears("typed-by-a-person");
});
