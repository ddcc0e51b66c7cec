// The real pi in a terminal, with only what `init` wrote. It has no prompts of its own.

import { expect } from "../support/fixtures.ts";
import { say } from "../support/pane.ts";
import { type Launch, test } from "./desk.ts";
import { answerWakes, openTurnEnd, wakesOnce } from "./steps.ts";

const LAUNCH: Launch = { args: ["--model", "scripted/scripted"], ready: /scripted/ };

test("a message wakes it once", async ({ desk, page }) => {
  await desk.start("pi", LAUNCH);
  await wakesOnce(page, desk);
});

test("an answer that it no longer waits for wakes it", async ({ desk, page }) => {
  await desk.start("pi", LAUNCH);
  await answerWakes(page, desk);
});

test("a reply in the terminal takes the turn's end out of the inbox", async ({ desk, page }) => {
  await desk.start("pi", LAUNCH);
  await desk.type("Hello there");
  const card = page.getByRole("article").filter({ hasText: "Reply 1." });
  await expect(card).toBeVisible();
  desk.willCall("bash", { command: "sleep 20" });
  await desk.type("Go on now");
  await expect(card).toBeHidden({ timeout: 1_000 });
});

test("when the hook is killed nothing is sent, and the message waits for the next turn's end", async ({
  desk,
  page,
}) => {
  await desk.start("pi", LAUNCH);
  await desk.type("Hello there");
  await openTurnEnd(page, "Reply 1.");
  expect(desk.kill("hook")).toBe(1);
  await say(page, "typed-by-a-person");
  await expect(page.getByText("Saved until the agent reads it")).toBeVisible();
  await expect(page.getByText("Your message wakes it.")).toBeHidden();
  expect(desk.requests).toHaveLength(1);
  await desk.type("Go on now");
  await desk.modelHears("typed-by-a-person");
});
