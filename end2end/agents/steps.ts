// What a person does in the pane, and the checks that are the same for every agent.

import type { Page } from "@playwright/test";
import { expect } from "../support/fixtures.ts";
import { button, heading, say, send, textbox, visit } from "../support/pane.ts";
import type { Desk } from "./desk.ts";

const home = (page: Page): string => new URL("/", page.url()).href;

/** Opens the pending question with this title. */
export async function openPrompt(page: Page, title: string): Promise<void> {
  const row = page.getByRole("navigation").getByRole("link").filter({ hasText: title }).first();
  await visit(page, new URL((await row.getAttribute("href", { timeout: 30_000 })) ?? "", page.url()).href);
  await expect(page.getByRole("heading", { level: 1 })).toContainText(title);
}

/** Opens the session whose agent has ended its turn with this message. */
export async function openTurnEnd(page: Page, message: string): Promise<void> {
  await visit(page, home(page));
  const card = page.getByRole("article").filter({ hasText: message });
  await expect(card).toContainText("Turn ended", { timeout: 30_000 });
  await card.getByRole("link", { name: "Reply" }).click();
}

/** Presses a key in the terminal, and checks that the pane learns of it within a second. */
export async function answerInTerminal(page: Page, desk: Desk, key: string): Promise<void> {
  await desk.choose(key);
  await expect(heading(page, "Ended in the terminal")).toBeVisible({ timeout: 1_000 });
}

export async function deny(page: Page, reason: string): Promise<void> {
  await page.getByRole("textbox", { name: /^Reason/ }).fill(reason);
  await button(page, "Deny").click();
}

/** How an agent runs a command that needs permission. */
export interface Shell {
  /** Has the model call the tool that makes this file, with `REASON`. */
  willTouch(desk: Desk, file: string): void;
  /** What the terminal then shows. */
  dialog: RegExp;
}

export const REASON = "The build needs it";

/** Opens a prompt to make the file `one`, which the terminal shows too. `later` files follow it. */
export async function openCommand(page: Page, desk: Desk, shell: Shell, ...later: string[]): Promise<void> {
  for (const file of ["one", ...later]) shell.willTouch(desk, file);
  await desk.type("Make a file");
  await openPrompt(page, "Run: touch one");
  await desk.sees(shell.dialog);
}

/** Approves the open prompt for the file `one`, and denies the next, for `two`. */
export async function approveThenDeny(page: Page, desk: Desk): Promise<void> {
  await expect(page.getByText(REASON)).toBeVisible();
  await button(page, "Approve").click();
  await openPrompt(page, "Run: touch two");
  await deny(page, "Not that file");
  await desk.modelHears("Not that file");
  expect([desk.has("one"), desk.has("two")]).toEqual([true, false]);
}

/** A Yes in the terminal runs the command, and takes its prompt out of the inbox. */
export async function yesInTerminal(page: Page, desk: Desk, shell: Shell): Promise<void> {
  await openCommand(page, desk, shell);
  await answerInTerminal(page, desk, "Enter");
  await desk.sees("Reply 2.");
  expect(desk.has("one")).toBe(true);
}

/** Kills our process while a prompt waits. The terminal must still decide it. */
export async function killRelay(
  page: Page,
  desk: Desk,
  shell: Shell,
  command: "hook" | "mcp",
): Promise<void> {
  await openCommand(page, desk, shell);
  const requests = desk.requests.length;
  expect(desk.kill(command)).toBeGreaterThan(0);
  await expect(heading(page, "Left to the terminal")).toBeVisible();
  await desk.sees(shell.dialog);
  expect(desk.requests).toHaveLength(requests);
  expect(desk.has("one")).toBe(false);
  await desk.choose("Enter");
  await desk.sees("Reply 2.");
  expect(desk.has("one")).toBe(true);
}

const count = (text: string, part: string): number => text.split(part).length - 1;

/** A reply to a turn's end reaches the model once, and so does a second one. */
export async function wakesOnce(page: Page, desk: Desk): Promise<void> {
  desk.will(() => ({ say: "Staging or **production**?" }));
  await desk.type("Deploy it");
  await openTurnEnd(page, "Staging or production?");
  for (const message of ["Use staging-eu", "And then tag-it"]) {
    await expect(page.getByText("Your message wakes it.")).toBeVisible();
    desk.will(() => ({ say: `Done: ${message.length}` }));
    await say(page, message);
    await expect(page.getByRole("article").getByText(`Done: ${message.length}`)).toBeVisible({
      timeout: 30_000,
    });
  }
  const history = await desk.modelHears("And then tag-it");
  expect([count(history, "Use staging-eu"), count(history, "And then tag-it")]).toEqual([1, 1]);
  expect(desk.requests).toHaveLength(3);
}

/** The agent asks without blocking and stops. The answer then wakes it, and it collects that. */
export async function answerWakes(page: Page, desk: Desk): Promise<void> {
  desk.willCall("ask_questions", { questions: [{ question: "Which region?" }], blocking: false });
  desk.will(() => ({ say: "I have asked." }));
  desk.will(({ history, call }) => {
    const questionId = /call wait_for_answer with questionId \W+([\w-]+)/g.exec(
      history.slice(history.lastIndexOf("responded in ask-user")),
    )?.[1];
    return call("wait_for_answer", { questionId });
  });
  await desk.type("Ask me later");
  await desk.sees("I have asked.");
  await openPrompt(page, "Which region?");
  await textbox(page, "Which region?").fill("typed-by-a-person");
  await send(page);
  expect(await desk.modelHears("typed-by-a-person")).toContain("quoted from you");
}
