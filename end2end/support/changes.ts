// A repository with each kind of change, a plan with a diagram and a picture, and pictures to choose from.

import { execFileSync } from "node:child_process";
import { chmodSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import type { Locator, Page } from "@playwright/test";
import { visit } from "./pane.ts";
import { NEW_SOURCE, OLD_SOURCE } from "./reviews.ts";
import type { Server, ToolResult } from "./server.ts";

/** A PNG of one colour. */
export function png(width: number, height: number, colour: [number, number, number]): Buffer {
  const number = (value: number): Buffer => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type: string, data: Buffer): Buffer => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([number(data.length), body, number(crc32(body))]);
  };
  const row = [0, ...Array.from({ length: width }, () => colour).flat()];
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([number(width), number(height), Buffer.from([8, 2, 0, 0, 0])])),
    chunk("IDAT", deflateSync(Buffer.concat(Array(height).fill(Buffer.from(row))))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

export const numberedLines = (count: number): string =>
  Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");

/** Makes the workspace a repository, if it is none, and commits all that is in it. */
export function commitAll(server: Server): void {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  server.write(".gitignore", ".boring\n.env\n");
  for (const args of [
    ["init", "--initial-branch=main"],
    ["add", "--all"],
    ["commit", "--message=Work"],
  ]) {
    execFileSync("git", [...identity, ...args], { cwd: server.workspace, env: server.env, stdio: "pipe" });
  }
}

export function makeEveryKindOfChange(server: Server): void {
  const path = (name: string): string => join(server.workspace, name);
  server.write("src/ship.ts", OLD_SOURCE);
  server.write("src/rates.txt", numberedLines(300));
  server.write("src/legacy.ts", "export const legacy = true;\n");
  server.write("docs/shipping.md", "# Shipping\n\nOrders leave on weekdays.\n");
  server.write("deploy.sh", "echo deploy\n");
  writeFileSync(path("logo.png"), png(160, 90, [75, 79, 214]));
  writeFileSync(path("rates.db"), Buffer.from([0, 1, 2]));
  commitAll(server);

  server.write("src/ship.ts", NEW_SOURCE);
  const rates = numberedLines(300).replace("line 100\n", "line one hundred\n");
  server.write("src/rates.txt", rates.replace("line 250\n", ""));
  server.write("src/courier.ts", 'export const couriers = ["fast", "faster"];\n');
  server.write(".env", "KEY=ignored\n");
  rmSync(path("src/legacy.ts"));
  renameSync(path("docs/shipping.md"), path("docs/delivery.md"));
  chmodSync(path("deploy.sh"), 0o755);
  writeFileSync(path("logo.png"), png(200, 90, [23, 112, 63]));
  writeFileSync(path("rates.db"), Buffer.from([0, 1, 2, 3]));
}

/** Asks for a review of the workspace's changes, and waits until all its diffs are shown. */
export async function openChanges(page: Page, server: Server, input: object = {}): Promise<ToolResult> {
  await page.goto("about:blank");
  const question = await server.tool("review_changes", input, { wait: "0", session: "changes" });
  await visit(page, server.local(question.url));
  await page.locator(".change:last-child .change__body:not([data-loading])").waitFor({ state: "attached" });
  return question;
}

export const changedFile = (page: Page, path: string): Locator =>
  page.getByRole("group", { name: path, exact: true });

export const ILLUSTRATED_PLAN = {
  filePath: "docs/migration.md",
  contentType: "text/markdown",
  content: `# Move the orders

> [!WARNING]
> Orders pause for about ten minutes.

First we stop the worker. Then we **drop** the old table.
Nobody reads it any more.

\`\`\`mermaid
graph LR
  Stop --> Copy --> Switch
\`\`\`

![The new schema](img/schema.png)

- Tell support before we begin.
- Watch the error rate for an hour.
`,
};

export function addPlanPicture(server: Server): void {
  server.write("docs/img/schema.png", "");
  writeFileSync(join(server.workspace, "docs/img/schema.png"), png(480, 120, [160, 164, 255]));
}

/** Writes three mock-ups and a log, and returns a question that shows them. */
export function pictureChoice(server: Server): object {
  const options = ["Sidebar", "Tabs", "Cards"].map((label, index) => {
    writeFileSync(join(server.workspace, `${label}.png`), png(640, 400, [70 * index, 120, 214]));
    return { label, preview: `![${label} layout](${label}.png)` };
  });
  writeFileSync(join(server.workspace, "today.png"), png(640, 400, [137, 138, 151]));
  server.write("usage.log", "41% of visits are on a phone\n");
  return {
    title: "Which layout for `/settings`?",
    attachments: ["today.png", "usage.log"],
    schema: { fields: [{ type: "radio", name: "layout", label: "Layout", required: true, options }] },
  };
}

/** Selects the last place where `words` stand within `block`, as a long press and its handles do. */
export async function selectWords(block: Locator, words: string): Promise<void> {
  await block.scrollIntoViewIfNeeded();
  await block.evaluate((element, words) => {
    const nodes: Node[] = [];
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) nodes.push(walker.currentNode);
    const position = (offset: number): [Node, number] => {
      let rest = offset;
      for (const node of nodes) {
        const length = node.textContent?.length ?? 0;
        if (rest <= length) return [node, rest];
        rest -= length;
      }
      throw new Error(`"${words}" is not there`);
    };
    const start = element.textContent?.lastIndexOf(words) ?? -1;
    getSelection()?.setBaseAndExtent(...position(start), ...position(start + words.length));
  }, words);
}
