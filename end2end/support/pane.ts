// Finds things in the pane, acts on it, and checks it.

import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";
import type { Server, ToolResult } from "./server.ts";

export const heading = (page: Page, name: string): Locator =>
  page.getByRole("heading", { name, exact: true });
export const button = (page: Page, name: string): Locator => page.getByRole("button", { name, exact: true });
export const textbox = (page: Page, label: string): Locator =>
  page.getByRole("textbox", { name: new RegExp(`^${label}`) });
export const inboxRows = (page: Page): Locator =>
  page.getByRole("navigation", { name: "Waiting questions" }).getByRole("listitem").getByRole("link");
export const recentRows = (page: Page): Locator =>
  page.getByRole("navigation", { name: "Recent sessions" }).getByRole("link");
export const entries = (page: Page): Locator => page.getByRole("article").getByRole("listitem");
export const unsentDraft = (page: Page): Locator =>
  page.locator("section", { has: heading(page, "Your draft, which was not sent") });

export async function hydrated(page: Page): Promise<void> {
  await expect(page.locator("body[data-hydrated]")).toBeAttached();
}

export async function visit(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await hydrated(page);
}

export async function reload(page: Page): Promise<void> {
  await page.reload();
  await hydrated(page);
}

export async function signIn(page: Page, server: Server): Promise<void> {
  await page.goto(server.local(await server.run("open", "--print")));
  await expect(page.getByRole("link", { name: /^Questions/ })).toBeVisible();
  await hydrated(page);
}

/** Asks as an agent, and loads the question's own address. */
export async function open(page: Page, server: Server, input: object): Promise<ToolResult> {
  // An empty inbox would open the question by itself, in a race with the load.
  await page.goto("about:blank");
  const question = await server.ask(input);
  await visit(page, server.local(question.url));
  return question;
}

/** Puts a picture of the page on the clipboard and pastes it, as a person does with a screenshot. */
export async function pasteScreenshot(page: Page): Promise<void> {
  const png = (await page.screenshot()).toString("base64");
  await page.context().grantPermissions(["clipboard-write"]);
  await page.evaluate(async (png) => {
    const image = new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))], { type: "image/png" });
    await navigator.clipboard.write([new ClipboardItem({ "image/png": image })]);
  }, png);
  await page.keyboard.press("Control+V");
  await expect(button(page, "Remove image.png")).toBeVisible();
}

export async function say(page: Page, text: string): Promise<void> {
  // The last message can be listed before its reply has come, and until then Send does nothing.
  await expect(button(page, "Send")).toHaveAttribute("aria-busy", "false");
  await textbox(page, "Message").fill(text);
  await button(page, "Send").click();
}

export async function send(page: Page): Promise<void> {
  await button(page, "Send answers").click();
  // If another question waits, the pane moves on to it.
  const receipt = page.getByRole("link", { name: /^Answered, and/ });
  await expect(
    page
      .getByRole("heading", { name: /^Answer (saved|sent)/ })
      .or(receipt)
      .first(),
  ).toBeVisible();
}

/** Holds matching requests back until the returned function is called. */
export async function hold(
  page: Page,
  url: string | RegExp,
  then: "continue" | "abort" = "continue",
  onHeld: () => void = () => {},
): Promise<() => void> {
  let release = (): void => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(url, async (route) => {
    onHeld();
    await released;
    await route[then]();
  });
  return release;
}

/** Loads a page whose WASM arrives only when the returned function is called. */
export async function visitWithoutWasm(page: Page, url: string): Promise<() => void> {
  const release = await hold(page, "**/*.wasm");
  await page.goto(url, { waitUntil: "domcontentloaded" });
  return release;
}

/** Like `open`, but the WASM arrives only when `release` is called. */
export async function openWithoutWasm(
  page: Page,
  server: Server,
  input: object,
): Promise<{ question: ToolResult; release: () => void }> {
  await page.goto("about:blank");
  const asking = "tool" in input ? server.tool("request_approval", input, { wait: "0" }) : server.ask(input);
  const question = await asking;
  return { question, release: await visitWithoutWasm(page, question.url) };
}

export interface SentCommand {
  kind: string;
  params: { questionId: string; other?: string[] };
}

/** Collects the answers and cancellations that the page sends from now on. */
export function commandsFrom(page: Page): SentCommand[] {
  const commands: SentCommand[] = [];
  page.on("request", (request) => {
    if (request.url().endsWith("/commands")) commands.push(request.postDataJSON());
  });
  return commands;
}

/** Runs `change` and presses the button `name`, while the page is kept from reading its draft. */
export async function sendWhileOutOfDate(
  page: Page,
  name: string,
  change: () => Promise<void>,
): Promise<void> {
  let isHeld = false;
  const release = await hold(page, "**/draft", "continue", () => {
    isHeld = true;
  });
  // A read that began earlier could still bring the change. The page makes one at a time, so once
  // a new one is held, none is left.
  await page.evaluate(() => window.dispatchEvent(new Event("focus")));
  await expect.poll(() => isHeld).toBe(true);
  await change();
  await button(page, name).click();
  release();
}

export async function expectAccessible(page: Page): Promise<void> {
  // A preview's frame holds the agent's content, so it is not checked.
  const { violations } = await new AxeBuilder({ page }).exclude(["iframe", "*"]).analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html)}`)).toEqual([]);
}

export async function expectNothingCutOff(page: Page): Promise<void> {
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);
  expect(overflow).toBeLessThanOrEqual(0);
}
