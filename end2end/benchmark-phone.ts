// Measures a form's first load on a slow phone. scripts/benchmark runs it. It reports, and judges nothing.

import type { Browser, Page } from "@playwright/test";
import { row, spread } from "./support/figures.ts";
import { expect, test } from "./support/fixtures.ts";
import { EVERY_TYPE } from "./support/forms.ts";
import { hydrated, open } from "./support/pane.ts";

const RUNS = 7;
const BYTES_A_SECOND = 1_600_000 / 8;
const NETWORK = {
  offline: false,
  latency: 150,
  downloadThroughput: BYTES_A_SECOND,
  uploadThroughput: BYTES_A_SECOND,
};
const DRAFT = "OPS-4711";

/** Runs `measure` in a browser that is signed in as `pane` is, and has nothing in its cache. */
async function onColdPhone<T>(browser: Browser, pane: Page, measure: (page: Page) => Promise<T>): Promise<T> {
  const storageState = await pane.context().storageState();
  // The floor's page has a policy that would stop it from fetching the WASM.
  const context = await browser.newContext({
    storageState,
    bypassCSP: true,
    viewport: { width: 375, height: 740 },
  });
  const page = await context.newPage();
  const devTools = await context.newCDPSession(page);
  await devTools.send("Network.enable");
  await devTools.send("Network.emulateNetworkConditions", NETWORK);
  const result = await measure(page);
  await context.close();
  return result;
}

/** In the page: marks the first frame that shows the whole form with its draft, and the first after hydration. */
function markFrames(draft: string): void {
  const mark = (name: string, isReached: () => unknown): void => {
    requestAnimationFrame(() =>
      isReached() ? setTimeout(() => performance.mark(name)) : mark(name, isReached),
    );
  };
  const hasDraft = (): boolean => document.querySelector<HTMLInputElement>("#field-0")?.value === draft;
  mark("readable", () => hasDraft() && document.querySelector("form [type=submit]"));
  mark("live", () => document.body?.hasAttribute("data-hydrated"));
}

/** By the page's own clock, from the start of its load. */
async function timeOf(page: Page, entry: string): Promise<number> {
  const time = await page.waitForFunction((name) => performance.getEntriesByName(name)[0]?.startTime, entry);
  return (await time.jsonValue()) ?? Number.NaN;
}

test("a form on a slow phone", async ({ browser, pane, server }) => {
  test.setTimeout(300_000);
  const question = await open(pane, server, EVERY_TYPE);
  const wasm = await pane.evaluate(
    () => performance.getEntriesByType("resource").find(({ name }) => name.endsWith(".wasm"))?.name ?? "",
  );
  await pane.goto("about:blank");
  await server.editDraft(question, { "field-0": [DRAFT] });
  const readable: number[] = [];
  const live: number[] = [];
  const emptyPage: number[] = [];
  const download: number[] = [];
  while (live.length < RUNS) {
    await onColdPhone(browser, pane, async (page) => {
      await page.addInitScript(markFrames, DRAFT);
      await page.goto(question.url, { waitUntil: "commit" });
      readable.push(Math.max(await timeOf(page, "readable"), await timeOf(page, "first-contentful-paint")));
      live.push(await timeOf(page, "live"));
      await hydrated(page);
      await expect(page.locator("#field-0")).toHaveValue(DRAFT);
    });
    await onColdPhone(browser, pane, async (page) => {
      await page.goto(`${server.url}/healthz`);
      emptyPage.push(await timeOf(page, "first-contentful-paint"));
      const fetchAll = async (url: string): Promise<number> => {
        const start = performance.now();
        await (await fetch(url)).arrayBuffer();
        return performance.now() - start;
      };
      download.push(await page.evaluate(fetchAll, wasm));
    });
  }
  row(
    "At 1.6 Mbit/s and 150 ms, a form is readable",
    `${spread(readable)}; floor, /healthz: ${spread(emptyPage)}`,
  );
  row("  and the pane is live", `${spread(live)}; floor, the WASM's download: ${spread(download)}`);
});
