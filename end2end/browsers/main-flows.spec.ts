// A smoke test of the main flows in Firefox and WebKitGTK, at both widths. scripts/test-browsers runs it.

import { test as base, expect } from "@playwright/test";
import { By } from "selenium-webdriver";
import { BRANCH, EVERY_TYPE } from "../support/forms.ts";
import { NEW_SOURCE, OLD_SOURCE } from "../support/reviews.ts";
import { Server } from "../support/server.ts";
import { ENGINES, setWidth, withBrowser } from "./drivers.ts";
import { button, control, heading, link, option, Pane } from "./pane.ts";
import { WasmProxy } from "./wasm-proxy.ts";

/** WebKitGTK's window can be little narrower than this, which already gets the pane's narrowest layout. */
const WIDTHS = { desktop: 1280, phone: 450 };

async function signIn(pane: Pane, server: Server): Promise<void> {
  await pane.browser.get(await server.run("open", "--print"));
  await pane.find(link("Questions"));
  await pane.find(By.css("body[data-hydrated]"));
  await pane.checkLayout("inbox");
}

/** A browser has only six connections to a host, so a stream must not be left open across Back. */
async function leaveAndGoBack(pane: Pane, server: Server): Promise<void> {
  const streams = async (): Promise<number> => (await server.report()).panes;
  await expect.poll(streams).toBe(1);
  await pane.browser.get("about:blank");
  await expect.poll(streams).toBe(0);
  await pane.browser.navigate().back();
  // A leaked stream reconnects after three seconds. No state shows that it never will.
  await pane.browser.sleep(4_000);
  await expect.poll(streams).toBe(1);
}

async function followLiveUpdates(pane: Pane, server: Server): Promise<void> {
  const question = await server.ask(BRANCH);
  await pane.find(heading("Name the branch"));
  await server.answer(question, { branch: "fix-login" });
  await pane.find(By.xpath('//dd[contains(., "fix-login")]'));
  await pane.checkLayout("answered");
}

async function answerFormFromDraft(pane: Pane, server: Server): Promise<void> {
  await pane.browser.get("about:blank");
  const question = await server.ask(EVERY_TYPE);
  await pane.visit(question.url);
  await pane.checkLayout("form");
  await pane.type("Ticket", "OPS-7");
  await pane.click(option("Weekend"));
  await pane.click(control("Offline"));
  await pane.click(control("Asia"));
  await pane.type("Notice", "Back soon");
  await expect.poll(() => server.draft(question)).toContain("Back soon");

  await pane.visit(question.url);
  expect(await pane.value("Notice")).toBe("Back soon");
  await pane.click(control("A backup exists"));
  await pane.checkLayout("draft");
  await pane.click(button("Send answers"));
  await pane.find(heading("Answer s"));
  expect((await server.result(question)).answer?.values).toEqual({
    ticket: "OPS-7",
    notice: "Back soon",
    window: "weekend",
    method: "offline",
    regions: ["asia"],
    batch: 500,
    backup: true,
  });
}

async function approve(pane: Pane, server: Server): Promise<void> {
  await pane.browser.get("about:blank");
  const refund = { title: "Refund?", tool: "refund", arguments: { amount: 100 }, editable: true };
  const approval = await server.tool("request_approval", refund, { wait: "0" });
  await pane.visit(approval.url);
  await pane.checkLayout("approval");
  await pane.click(button("Approve"));
  await pane.find(heading("Approval s"));
  expect(await server.result(approval)).toMatchObject({ status: "approved", arguments: { amount: 100 } });
}

async function reviewWithComment(pane: Pane, server: Server): Promise<void> {
  await pane.browser.get("about:blank");
  server.write("src/ship.ts", OLD_SOURCE);
  const review = await server.ask({ filePath: "src/ship.ts", content: NEW_SOURCE });
  await pane.visit(review.url);
  await pane.click(By.css('[data-line="3"] .code__new'));
  await pane.type("Line 3", "Good");
  // Copied code must not include the line numbers. Only the prefixed name is known to both browsers.
  const lineNumber = await pane.find(By.css('[data-line="3"] .code__new'));
  expect(await lineNumber.getCssValue("-webkit-user-select")).toBe("none");
  await pane.checkLayout("review");
  await pane.click(button("Accept"));
  await expect.poll(() => server.status(review)).toBe("answered");
  expect(await server.result(review)).toMatchObject({ status: "accepted", lineComments: [{ text: "Good" }] });
  expect(server.read("src/ship.ts")).toBe(NEW_SOURCE);
}

async function sendBeforeWasm(pane: Pane, server: Server): Promise<void> {
  const proxy = new WasmProxy(server.url);
  await proxy.start();
  try {
    await pane.browser.get(proxy.address(await server.run("open", "--print")));
    await pane.find(link("Questions"));
    await pane.browser.get("about:blank");
    const question = await server.ask(BRANCH);
    const release = proxy.hold();
    await pane.browser.get(proxy.address(question.url));
    await pane.type("Branch", "main");
    await pane.click(button("Send answers"));
    await pane.find(By.css(".loading-notice"));
    await pane.checkLayout("held");
    expect(await server.status(question)).toBe("ready");
    release();
    await pane.find(heading("Answer s"));
    expect((await server.result(question)).answer?.values).toEqual({ branch: "main" });
  } finally {
    proxy.stop();
  }
}

const test = base.extend<{ server: Server }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  server: async ({}, use) => {
    const server = new Server();
    await server.start();
    await use(server);
    await server.remove();
  },
});

// The flows share one browser, since starting it takes longer than they do.
for (const engine of ENGINES) {
  for (const [size, width] of Object.entries(WIDTHS)) {
    test(`the main flows work in ${engine} at ${size} width`, async ({ server }) => {
      await withBrowser(engine, server.home, async (browser) => {
        await setWidth(engine, browser, width);
        await expect.poll(() => browser.executeScript("return innerWidth")).toBe(width);
        const pane = new Pane(browser, `${engine}-${size}`);
        for (const flow of [
          signIn,
          leaveAndGoBack,
          followLiveUpdates,
          answerFormFromDraft,
          approve,
          reviewWithComment,
          sendBeforeWasm,
        ]) {
          await test.step(flow.name, () => flow(pane, server));
        }
      });
    });
  }
}
