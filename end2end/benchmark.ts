// Measures what needs a browser or an MCP client. scripts/benchmark runs it. It reports, and judges nothing.

import { execFileSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Page } from "@playwright/test";
import { commitAll } from "./support/changes.ts";
import { row, spread } from "./support/figures.ts";
import { expect, test } from "./support/fixtures.ts";
import { DEPLOY } from "./support/forms.ts";
import { button, hydrated, inboxRows, signIn } from "./support/pane.ts";
import { BINARY, type Server } from "./support/server.ts";

test.setTimeout(300_000);

async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** By the page's own clock: from the start of its load to the first frame after hydration. */
async function load(page: Page, url: string): Promise<number> {
  await page.goto(url, { waitUntil: "commit" });
  await page.waitForFunction(() => document.body?.hasAttribute("data-hydrated"));
  return page.evaluate(
    () =>
      new Promise<number>((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))),
  );
}

async function loads(page: Page, url: string): Promise<string> {
  const times: number[] = [];
  while (times.length < 5) times.push(await load(page, url));
  return spread(times);
}

/** Asks, and returns how long it took until the reply, and until the frame that shows the form was drawn. */
async function askUntilVisible(page: Page, server: Server): Promise<[number, number]> {
  const drawn = await page.evaluateHandle(() => ({
    at: new Promise<number>((done) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector("main form input")) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(Date.now())));
      });
      observer.observe(document.body, { childList: true, subtree: true });
    }),
  }));
  const start = Date.now();
  const question = await server.ask(DEPLOY);
  const times: [number, number] = [Date.now() - start, (await drawn.evaluate(({ at }) => at)) - start];
  await server.tool("cancel_question", { questionId: question.questionId });
  await page.getByRole("link", { name: /^Questions/ }).click();
  await expect(page.locator("main form input")).toHaveCount(0);
  await expect(inboxRows(page)).toHaveCount(0);
  return times;
}

function residentMemory({ pid }: { pid?: number }): string {
  const kibibytes = Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" }));
  return `${((kibibytes * 1024) / 1e6).toFixed(1)} MB`;
}

test("the pane's download", async ({ page, server }) => {
  const wasm = page.waitForResponse(/\.wasm$/);
  await signIn(page, server);
  const headers = await (await wasm).allHeaders();
  row(
    "WASM as served",
    `${(Number(headers["content-length"]) / 1e3).toFixed(0)} KB, ${headers["content-encoding"]}`,
  );
});

test("from an ask to its form", async ({ pane, server }) => {
  const runs: [number, number][] = [];
  while (runs.length < 50) runs.push(await askUntilVisible(pane, server));
  const reply = runs.map(([ms]) => ms);
  const visible = runs.map(([, ms]) => ms);
  row("Ask to form visible", `${spread(visible)}; floor, the ask's own reply: ${spread(reply)}`);
});

test("a crowded inbox", async ({ page, server }) => {
  await signIn(page, server);
  const empty = await loads(page, server.url);
  await page.goto("about:blank");
  for (let asked = 0; asked < 10_000; asked += 50)
    await Promise.all(Array.from({ length: 50 }, () => server.ask(DEPLOY)));
  row("The pane loads, with 10,000 pending", `${await loads(page, server.url)}; floor, empty: ${empty}`);
});

const source = (count: number, word: string): string =>
  Array.from(
    { length: count },
    (_, n) => `const ${word}${n} = await step("${word}", ${n * 7919}); // ${n}\n`,
  ).join("");

const nextFrame = (page: Page): Promise<unknown> =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

async function reportScrolling(page: Page): Promise<void> {
  const frames = await page.evaluate(async () => {
    const scroller = document.scrollingElement as Element;
    const times: number[] = [];
    for (let last = await new Promise(requestAnimationFrame); times.length < 300; ) {
      scroller.scrollBy(0, 100);
      const now = await new Promise(requestAnimationFrame);
      times.push(now - last);
      last = now;
    }
    return { times, distance: scroller.scrollTop };
  });
  expect(frames.distance).toBeGreaterThan(25_000);
  const slow = frames.times.filter((ms) => ms > 50).length;
  row("  a frame, scrolling 100 px each", `${spread(frames.times)}; ${slow} of 300 over 50 ms`);
}

test("large reviews", async ({ pane, server }) => {
  const open = async (figure: string, filePath: string, content: string): Promise<void> => {
    await pane.goto("about:blank");
    const { url } = await server.ask({ filePath, content });
    const ms = await time(async () => {
      await pane.goto(url);
      await hydrated(pane);
      await pane.locator(".code__row").first().waitFor();
      await expect(button(pane, "Accept")).toBeVisible();
      await nextFrame(pane);
    });
    row(figure, `${ms.toFixed(0)} ms`);
  };
  await open("A review of 10 lines opens", "short.ts", source(10, "a"));
  await open("A review of 10,000 lines opens", "long.ts", source(10_000, "a"));
  await reportScrolling(pane);

  server.write("both.ts", source(36_000, "a").slice(0, 2e6));
  await open("A diff of two unrelated 2 MB versions opens", "both.ts", source(36_000, "b").slice(0, 2e6));
  await open("A review of one 2 MB line opens", "line.js", "f(1);".repeat(400_000));
  const tooLarge = { filePath: "large.txt", content: "a".repeat(3e6) };
  row(
    "A review of 3 MB is refused",
    `${(await time(() => expect(server.ask(tooLarge)).rejects.toThrow("2 MB"))).toFixed(0)} ms`,
  );
});

for (const files of [300, 3_000]) {
  test(`a change set of ${files} files`, async ({ pane, server }) => {
    // Each file has 200 lines. Of those, 34 are rewritten, in five places.
    const lines = source(200, "a").split("\n");
    const rewritten = lines.map((line, n) => (n % 40 < 7 && n > 0 ? line.replace("step", "retry") : line));
    const writeAll = (text: string[]): void => {
      for (let n = 0; n < files; n += 1)
        server.write(`src/part${n % 20}/file${n}.ts`, `// ${n}\n${text.join("\n")}`);
    };
    writeAll(lines);
    commitAll(server);
    writeAll(rewritten);
    await pane.goto("about:blank");
    const start = performance.now();
    const { url } = await server.tool("review_changes", {}, { wait: "0" });
    row(
      `${files} files, ${files * 68} changed lines: the ask`,
      `${(performance.now() - start).toFixed(0)} ms`,
    );

    const firstDiff: number[] = [];
    const lastDiff: number[] = [];
    while (lastDiff.length < 5) {
      await pane.goto(url, { waitUntil: "commit" });
      for (const [file, times] of [
        [".change", firstDiff],
        [".change:last-child", lastDiff],
      ] as const) {
        await pane.waitForFunction((file) => document.querySelector(`${file} [data-body]`), file);
        await nextFrame(pane);
        times.push(await pane.evaluate(() => performance.now()));
      }
    }
    row("  until its first diffs are drawn", spread(firstDiff));
    row("  until all are in the page", spread(lastDiff));
    row("  what it says of its size", await pane.locator(".review > .meta bdi").innerText());
    await reportScrolling(pane);
  });
}

test("mcp from its start to its list of tools", async ({ server }) => {
  const hello = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "benchmark", version: "1" },
  };
  const messages = [
    { id: 1, method: "initialize", params: hello },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/list" },
  ];
  const runs: { ms: number; report: string }[] = [];
  while (runs.length < 50) {
    const start = performance.now();
    const child = spawn(BINARY, ["mcp"], { env: server.env });
    for (const message of messages) child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    for await (const line of createInterface(child.stdout)) {
      if (JSON.parse(line).id !== 2) continue;
      runs.push({
        ms: performance.now() - start,
        report: `${residentMemory(child)}, a list of ${line.length} bytes`,
      });
      child.stdin.end();
    }
  }
  row("mcp, from its start to its list of tools", `${spread(runs.map(({ ms }) => ms))}, ${runs[0]?.report}`);
});
