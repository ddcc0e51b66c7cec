// Leads one tab through every state of the pane, for the accessibility test and the screenshots.

import { writeFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { addCrowd } from "./crowd.ts";
import {
  BRANCH,
  DEPLOY,
  EVERY_TYPE,
  form,
  MAINTENANCE,
  MANY_OPTIONS,
  QUESTIONS,
  SCHEDULED_REFUND,
  SCREENSHOT,
  VERSION_TWO,
} from "./forms.ts";
import { COMMAND, hook, openPrompt, SESSION } from "./hook.ts";
import {
  button,
  heading,
  hold,
  inboxRows,
  open,
  pasteScreenshot,
  say,
  send,
  sendWhileOutOfDate,
  signIn,
  textbox,
  visit,
} from "./pane.ts";
import { COUNTER, COUNTER_IMPORTS, NEW_SOURCE, OLD_SOURCE, PLAN } from "./reviews.ts";
import type { Server } from "./server.ts";

export const LOOKS = [
  { name: "light-desktop", colorScheme: "light", viewport: { width: 1280, height: 800 } },
  { name: "dark-desktop", colorScheme: "dark", viewport: { width: 1280, height: 800 } },
  { name: "light-phone", colorScheme: "light", viewport: { width: 375, height: 740 } },
  { name: "dark-phone", colorScheme: "dark", viewport: { width: 375, height: 740 } },
] as const;

export async function tour(page: Page, server: Server, see: (state: string) => Promise<void>): Promise<void> {
  await visit(page, `${server.url}/sign-in#spent`);
  await expect(page.getByText("This sign-in link has expired")).toBeVisible();
  await see("sign-in");
  await signIn(page, server);
  await see("empty");

  await page.goto("about:blank");
  const release = { session: "release-2.4", agent: "Release bot" };
  const deploy = await server.ask(DEPLOY, release);
  const migration = await server.ask({ ...EVERY_TYPE, timeoutMs: 3_000_000 }, { agent: "Schema agent" });
  const shard = await server.ask(MANY_OPTIONS, { agent: "Command line", workspace: "/srv/search" });
  await visit(page, server.url);
  await see("inbox");
  await visit(page, shard.url);
  await see("long-list");

  await visit(page, migration.url);
  await see("form");
  await textbox(page, "Notice").fill("Orders pause for ten minutes while we move them to a larger home.");
  await textbox(page, "Batch size").fill("1,000");
  await page.getByRole("radio", { name: "Online" }).check();
  await button(page, "Send answers").click();
  await expect(heading(page, "Check your answers")).toBeVisible();
  await see("errors");
  await server.tool("cancel_question", { questionId: migration.questionId });
  await expect(heading(page, "Withdrawn by the agent")).toBeVisible();
  await see("withdrawn");

  const failToLoad = await hold(page, "**/*.wasm", "abort");
  await page.goto(deploy.url, { waitUntil: "domcontentloaded" });
  await button(page, "Deploy").click();
  await see("send-held");
  failToLoad();
  await button(page, "Try again").waitFor();
  await see("not-loaded");
  await page.unroute("**/*.wasm");

  await visit(page, deploy.url);
  await see("deploy");
  await page.getByText("Add a comment").click();
  await textbox(page, "Comment").fill("Production tomorrow, if staging is quiet.");
  await button(page, "Deploy").click();
  await server.result(deploy);
  await page.getByRole("link", { name: /^Answered, and/ }).click();
  await expect(heading(page, "Answer sent to the agent")).toBeVisible();
  await see("answered");

  await page.getByRole("link", { name: "View session" }).click();
  await say(page, "Skip the changelog this time.");
  await heading(page, "You wrote").waitFor();
  await say(page, "/feedback It asked before running the tests.");
  await heading(page, "Your feedback").waitFor();
  await textbox(page, "Message").fill("/");
  await see("composer");
  await button(page, "Delete session").click();
  await see("deleting");
  await page.keyboard.press("Escape");
  await server.ask(BRANCH, release);
  await expect(heading(page, "Answer the question to continue")).toBeVisible();
  await say(page, "One more thing");
  await see("session");
  await page.getByRole("link", { name: "Open", exact: true }).click();
  await textbox(page, "Branch").waitFor();
  await button(page, "Cancel").click();
  await see("cancelling");
  await server.kill();
  await expect(page.getByText("Offline.")).toBeVisible();
  await button(page, "Cancel question").click();
  await expect(page.getByText("The server did not reply")).toBeVisible();
  await see("offline");
  await server.start();

  await open(page, server, VERSION_TWO);
  await pasteScreenshot(page);
  await page.getByLabel("Mock-ups (optional)").setInputFiles([
    { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Notes") },
    { name: "walkthrough.mov", mimeType: "video/quicktime", buffer: Buffer.alloc(11_000_000) },
  ]);
  await button(page, "Remove notes.txt").waitFor();
  await page.getByRole("radio", { name: "Other" }).check();
  await textbox(page, "Your own answer to Layout").fill("Two steps");
  await see("version-two");
  await send(page);
  await page.getByRole("link", { name: /^Answered, and/ }).click();
  await heading(page, "Answer saved").waitFor();
  await see("answered-with-files");
  await open(page, server, QUESTIONS);
  await see("questions");
  await button(page, "Send answers").click();
  await button(page, "Send without answers").waitFor();
  await see("nothing-answered");

  const contested = await open(page, server, BRANCH);
  await sendWhileOutOfDate(page, "Send answers", async () => {
    await server.editDraft(contested, { "field-0": ["typed-on-the-phone"] });
    await textbox(page, "Branch").fill("typed-here");
  });
  await page.getByText("Not sent yet").waitFor();
  await see("changed-elsewhere");
  const uploading = await open(page, server, SCREENSHOT);
  await server.editDraft(uploading, { "field-0-awaited": ["checkout.png"] });
  await page.evaluate(() => window.dispatchEvent(new Event("focus")));
  await button(page, "Leave out checkout.png").waitFor();
  await see("unfinished-upload");

  const source = { filePath: "src/ship.ts", content: NEW_SOURCE };
  server.write(source.filePath, OLD_SOURCE);
  const review = await open(page, server, source);
  await page.locator(".code-keyword").first().waitFor();
  await textbox(page, "Lines to comment on").pressSequentially("3-4\n");
  await page.keyboard.type("Why log the carrier?");
  await see("review");
  await button(page, "Reject").click();
  await server.result(review);
  await page.getByRole("link", { name: /^Rejected, and/ }).click();
  await heading(page, "Rejection sent to the agent").waitFor();
  await see("rejected");
  await open(page, server, { ...source, content: NEW_SOURCE.replace("  log(carrier);\n", "") });
  // A phone has no room for two sides.
  if (await button(page, "Side by side").isVisible()) await button(page, "Side by side").click();
  await page.locator(".code-keyword").first().waitFor();
  await see("second-round");
  const plan = await open(page, server, PLAN);
  await heading(page, "Launch").waitFor();
  await see("markdown");
  await button(page, "Edit").click();
  await textbox(page, "Your version").fill(PLAN.content.replace("Monday", "Tuesday"));
  await button(page, "Accept with edits").click();
  await server.result(plan);
  await page.getByRole("link", { name: /^Accepted, and/ }).click();
  await page.getByText("Written to").waitFor();
  await page.locator("ins").waitFor();
  await see("accepted-with-edits");
  writeFileSync(`${server.workspace}/menu.txt`, "café\n", "latin1");
  await open(page, server, { filePath: "menu.txt", content: "café au lait\n" });
  await page.locator(".code").waitFor();
  await see("not-utf-8");
  for (const [path, text] of Object.entries(COUNTER_IMPORTS)) server.write(path, text);
  await open(page, server, COUNTER);
  await page.frameLocator("iframe").getByRole("button").waitFor();
  await button(page, "Phone").click();
  await see("component");

  await open(page, server, { ...BRANCH, timeoutMs: 1000 });
  await expect(heading(page, "Timed out")).toBeVisible();
  await see("timed-out");
  const long = (length: number): string => "W".repeat(length);
  const choices = [long(160), "b"].map((value) => ({ value, label: value, description: long(200) }));
  await open(page, server, {
    ...form(long(200), { type: "select", name: "a", label: long(160), options: choices }),
    context: `\`\`\`\n${long(300)}\n\`\`\`\n\n|a|b|\n|-|-|\n|${long(90)}|${long(90)}|`,
  });
  await see("long-words");
  await visit(page, `${server.url}/history?search=e`);
  await see("history");
  await page.keyboard.press("?");
  await see("shortcuts");
  await visit(page, server.url);
  await button(page, "Alerts").click();
  await see("alerts");
  await visit(page, `${server.url}/embed?session=${release.session}`);
  await textbox(page, "Branch").waitFor();
  await see("embedded");
  await visit(page, `${server.url}/questions/unknown`);
  await see("missing");
}

/** The same for a busy inbox, and for a conversation with one of its agents. */
export async function crowdTour(
  page: Page,
  server: Server,
  see: (state: string) => Promise<void>,
): Promise<void> {
  await signIn(page, server);
  await page.goto("about:blank");
  const endCalls = await addCrowd(server);
  await visit(page, server.url);
  await page.locator(".card").nth(7).waitFor({ state: "attached" });
  await see("crowd");

  await inboxRows(page).filter({ hasText: "Refund order" }).click();
  await page.getByText("Edit the arguments").click();
  await textbox(page, "amount").fill("6450");
  await see("approval");
  await button(page, "Ask back").click();
  await textbox(page, "What do you need to know").fill("Has the carrier confirmed the loss?");
  await see("asking-back");
  await button(page, "Send question").click();
  await page.getByText("Asked back, and").waitFor();
  await button(page, "Send answers").click({ trial: true });
  await see("moved-on");

  const again = {
    title: "Refund order 88412?",
    context: "Yes, on **Monday**.",
    arguments: { amount: 12900 },
  };
  const asker = {
    session: "waiting-2",
    agent: "Claude Code",
    workspace: "/code/billing-api",
    branch: "main",
  };
  const followUp = await server.tool("request_approval", again, {
    ...asker,
    wait: "0",
    reportsPresence: "true",
  });
  await visit(page, followUp.url);
  await page.getByText("has exited").waitFor({ timeout: 15_000 });
  await see("follow-up-and-gone");

  await visit(page, `${server.url}/session?id=waiting-1`);
  await see("queued");
  await visit(page, `${server.url}/session?id=notice-0`);
  await see("notice");
  await visit(page, `${server.url}/history?search=the`);
  await heading(page, "Messages").waitFor();
  await see("crowd-history");
  endCalls();
}

/** The same for an agent's own prompts. */
export async function promptTour(
  page: Page,
  server: Server,
  see: (state: string) => Promise<void>,
): Promise<void> {
  await signIn(page, server);
  await openPrompt(page, server, COMMAND);
  await page.getByRole("radio").first().check();
  await see("prompt-command");
  await button(page, "Deny").click();
  await expect(heading(page, "Denial sent to the agent")).toBeVisible();
  await hook(server, "PostToolUse", COMMAND).output;
  await expect(heading(page, "Too late")).toBeVisible();
  await see("prompt-too-late");

  server.write("src/cart.ts", OLD_SOURCE);
  const tool_input = { file_path: `${server.workspace}/src/cart.ts`, content: NEW_SOURCE };
  const edit = await openPrompt(page, server, { tool_name: "Write", tool_input, agent_id: "helper" });
  await see("prompt-edit");
  await visit(page, server.url);
  await page.locator(".card").waitFor({ state: "attached" });
  await see("prompt-card");
  edit.process.kill();
  await edit.output;

  const plan = await openPrompt(page, server, {
    tool_name: "ExitPlanMode",
    tool_input: { plan: PLAN.content },
  });
  await page.locator(".review .markdown").first().waitFor();
  await see("prompt-plan");
  plan.process.kill();
  await plan.output;

  const answer =
    "The migration is ready, and all **212 tests** pass.\n\nShall I deploy to staging or production?";
  const listener = hook(server, "mod.turn.complete", { answer, reason: "answer" });
  await visit(page, `${server.url}/session?id=${SESSION}`);
  await page.getByText("Your message wakes it.").waitFor();
  await see("turn-end");
  listener.process.kill();
}

export async function schemaTour(
  page: Page,
  server: Server,
  see: (state: string) => Promise<void>,
): Promise<void> {
  await signIn(page, server);
  await open(page, server, MAINTENANCE);
  await see("schema");
  await page.getByRole("radio", { name: "No", exact: true }).check();
  await page.getByLabel("Starts", { exact: true }).fill("2026-03-01T22:00");
  await textbox(page, "Share of hosts").fill("0.25");
  await textbox(page, "Hosts").fill("db-1.example.com\ndb 2");
  await textbox(page, "Name").fill("Night shift");
  await button(page, "Send answers").click();
  await expect(heading(page, "Check your answers")).toBeVisible();
  await see("schema-errors");

  await page.goto("about:blank");
  const approval = await server.tool("request_approval", SCHEDULED_REFUND, { wait: "0" });
  await visit(page, approval.url);
  await page.getByText("Edit the arguments").click();
  await textbox(page, "Amount").fill("40");
  await see("schema-arguments");
}
