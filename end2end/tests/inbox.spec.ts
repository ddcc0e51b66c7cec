// The sidebar, the history, keyboard shortcuts and alerts.

import type { Page } from "@playwright/test";
import { expect, test } from "../support/fixtures.ts";
import { BRANCH, DEPLOY } from "../support/forms.ts";
import {
  button,
  heading,
  inboxRows,
  open,
  recentRows,
  reload,
  send,
  textbox,
  visit,
} from "../support/pane.ts";
import type { Server } from "../support/server.ts";

const found = (page: Page) => page.getByRole("main").getByRole("listitem");

async function askMany(server: Server, count: number, then?: "withdraw"): Promise<void> {
  for (let number = 1; number <= count; number++) {
    const { questionId } = await server.ask({ ...BRANCH, title: `Number ${number}.` });
    if (then) await server.tool("cancel_question", { questionId });
  }
}

test("sessions that wait come first, and the rest can be paged", async ({ pane, server }) => {
  await askMany(server, 22, "withdraw");
  await server.ask({ ...DEPLOY, timeoutMs: 3_000_000 }, { agent: "Release bot" });
  await expect(inboxRows(pane)).toHaveText([/Release bot · storefront.*just now.*Times out in/]);
  await expect(recentRows(pane).first()).toContainText("Number 22.");
  await button(pane, "Older sessions").click();
  await expect(recentRows(pane)).toHaveText([/Number 2\./, /Number 1\./]);
  await button(pane, "Latest sessions").click();
  await expect(recentRows(pane)).toHaveCount(20);
});

test("a new question does not push a recent session from under the pointer", async ({ pane, server }) => {
  await askMany(server, 1, "withdraw");
  await expect(inboxRows(pane)).toHaveCount(0);
  await recentRows(pane).hover();
  const before = await recentRows(pane).boundingBox();
  await server.ask(DEPLOY);
  await server.ask(DEPLOY);
  await expect(pane).toHaveTitle(/^\(2\)/);
  expect(await recentRows(pane).boundingBox()).toEqual(before);
  await pane.mouse.move(900, 10);
  await expect(inboxRows(pane)).toHaveCount(2);
});

test("the history is searched as one types, and Back returns to it", async ({ pane, server }) => {
  await open(pane, server, BRANCH);
  await textbox(pane, "Branch").fill("fix-Überweisung");
  await send(pane);
  await server.ask(DEPLOY);
  await pane.keyboard.press("/");
  await expect(found(pane)).toHaveCount(2);
  await pane.keyboard.type("über");
  await expect(found(pane)).toHaveText([/Name the branch.*Answered/]);
  await found(pane).click();
  await heading(pane, "Name the branch").waitFor();
  await pane.goBack();
  await reload(pane);
  await expect(pane.getByRole("searchbox")).toHaveValue("über");
  await button(pane, "Waiting").click();
  await expect(pane.getByText("No questions found.")).toBeVisible();
});

test("with a full sidebar, new questions are announced and each can be reached", async ({ pane, server }) => {
  await pane.goto("about:blank");
  await askMany(server, 101);
  await visit(pane, server.url);
  await expect.poll(async () => (await server.report()).panes).toBe(1);
  await server.ask(BRANCH);
  await expect(pane.getByText("New question: Name the branch")).toBeAttached();
  await expect(inboxRows(pane)).toHaveCount(100);
  await pane.getByRole("link", { name: "2 more waiting" }).click();
  for (const first of ["Number 1.", "Number 51."]) {
    await expect(found(pane).first()).toContainText(first);
    await button(pane, "Next page").click();
  }
  await expect(found(pane)).toHaveText([/Number 101/, /Name the branch/]);
});

test("shortcuts navigate the pane, and can be switched off", async ({ pane, server }) => {
  await server.ask(DEPLOY);
  await server.ask(BRANCH);
  await expect(inboxRows(pane)).toHaveCount(2);
  await expect(inboxRows(pane).first()).toHaveAttribute("aria-current", "page");
  await button(pane, "Deploy").waitFor();
  await pane.keyboard.press("Escape");
  await pane.keyboard.type("jkj\n");
  await expect(heading(pane, "Name the branch")).toBeFocused();
  await pane.keyboard.press("c");
  await expect(textbox(pane, "Message")).toBeFocused();
  await pane.getByRole("heading", { level: 1 }).click();
  await pane.keyboard.press("n");
  await button(pane, "Deploy").waitFor();

  await pane.keyboard.press("?");
  await expect(pane.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("Next row");
  await pane.getByRole("checkbox", { name: "Use single keys" }).uncheck();
  await pane.keyboard.press("Escape");
  await pane.keyboard.press("?");
  await expect(pane.getByRole("dialog")).toBeHidden();
});

test("the icon shows the count, and alerts come only once they are switched on", async ({ pane, server }) => {
  await pane.addInitScript(() => {
    const heard: string[] = [];
    Object.assign(window, { heard });
    document.hasFocus = () => false;
    const construct = (real: typeof Notification, [title, options]: [string, NotificationOptions]) => {
      heard.push(`${title}: ${options.body}`);
      return new real(title, options);
    };
    window.Notification = new Proxy(Notification, { construct });
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (when) {
      if (this.frequency.value === 880) heard.push("chime");
      start.call(this, when);
    };
  });
  const heard = () => pane.evaluate(() => Reflect.get(window, "heard"));
  const icon = pane.locator("link[rel=icon]");
  await pane.context().grantPermissions(["notifications"]);
  await reload(pane);
  const first = await server.ask(DEPLOY);
  await expect(icon).toHaveAttribute("href", /^data:image\/svg.*%3E1%3C/);
  await button(pane, "Deploy").waitFor();
  expect(await heard()).toEqual([]);

  await button(pane, "Alerts").click();
  await pane.getByRole("checkbox", { name: "Show a desktop notification" }).check();
  await pane.getByRole("checkbox", { name: "Play a sound" }).check();
  await button(pane, "Close").click();
  const second = await server.ask(BRANCH, { agent: "Planner" });
  await expect.poll(heard).toEqual(["chime", "Planner · storefront asks: Name the branch", "chime"]);
  for (const { questionId } of [first, second]) await server.tool("cancel_question", { questionId });
  await expect(icon).toHaveAttribute("href", /icon\.svg$/);
});
