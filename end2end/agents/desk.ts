// One person's machine: an empty home, a real agent in a terminal, a scripted model, and what `init` wrote.

import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Page } from "@playwright/test";
import { test as base, expect } from "../support/fixtures.ts";
import { type Model, type Script, startModel } from "../support/model.ts";
import { hydrated } from "../support/pane.ts";
import { BINARY } from "../support/server.ts";
import { AGENTS, type Recipe, writeFiles } from "./recipes.ts";

export type Client = keyof typeof AGENTS;

export interface Launch {
  /** Connects it with `setup`, in place of `init`. */
  usesSetup?: boolean;
  /** Another version than the recipe's. */
  program?: string;
  /** The agent's arguments. */
  args?: string[];
  env?: Record<string, string>;
  /** More of the person's own files, below their home folder. */
  files?: Record<string, string | object>;
  /** What the screen shows once it takes input. */
  ready: RegExp;
}

export class Desk {
  // Codex refuses a home in the system's temporary folder.
  readonly home: string = mkdtempSync("/var/tmp/ask-user-");
  readonly project: string = join(this.home, "storefront");
  /** The conversation in each request that the agent has made for a turn. */
  readonly requests: string[] = [];
  private readonly steps: Script[] = [];
  private model?: Model;
  private headless: Recipe["command"] = ["false"];
  private env: NodeJS.ProcessEnv = {};

  constructor(private readonly page: Page) {}

  /** Runs `init`, signs the page in, and starts the agent. */
  async start(client: Client, launch: Launch): Promise<void> {
    const recipe: Recipe = AGENTS[client];
    this.headless = recipe.command;
    this.model = await startModel((request) => {
      // An agent also has its model make up titles, for which it offers no tool.
      if (request.tools.length === 0) return { say: "A title" };
      this.requests.push(request.history);
      return this.steps.shift()?.(request) ?? { say: `Reply ${this.requests.length}.` };
    });
    const terminal = { TERM: "xterm-256color", LANG: "C.UTF-8", SHELL: "/bin/bash" };
    const own = { ...recipe.env(this.model.url), ...launch.env };
    this.env = { HOME: this.home, PATH: process.env.PATH, ...terminal, ...own };
    mkdirSync(this.project);
    this.run("git", "init", "--quiet", "--initial-branch=main");
    writeFiles(this.home, { ...recipe.files(this.model.url, this.project), ...launch.files });
    this.run(BINARY, ...(launch.usesSetup ? ["setup", client, "--write"] : ["init", client]), "--no-open");
    await this.page.goto(this.run(BINARY, "open", "--print").trim());
    await hydrated(this.page);
    this.tmux(
      "new-session",
      "-d",
      "-x",
      "140",
      "-y",
      "50",
      launch.program ?? recipe.command[0],
      ...(launch.args ?? []),
    );
    await this.sees(launch.ready, 90_000);
  }

  /** Has the model call a tool, when it is next asked. */
  willCall(name: string, input: object): void {
    this.will(({ call }) => call(name, input));
  }

  will(step: Script): void {
    this.steps.push(step);
  }

  /** Types a line in the terminal, and sends it. */
  async type(line: string): Promise<void> {
    this.tmux("send-keys", "-l", line);
    await this.sees(line);
    // An agent takes an Enter that follows fast typing for part of a paste.
    await this.page.waitForTimeout(300);
    this.tmux("send-keys", "Enter");
  }

  /** Presses a key in a dialog. */
  async choose(key: string): Promise<void> {
    // Claude Code ignores keys for a moment after a dialog opens, and does not show when that is over.
    await this.page.waitForTimeout(1_000);
    this.tmux("send-keys", key);
  }

  screen(): string {
    return this.tmux("capture-pane", "-p");
  }

  async sees(text: string | RegExp, timeout = 30_000): Promise<void> {
    await expect.poll(() => this.screen(), { timeout, intervals: [100] }).toMatch(text);
  }

  /** Waits until the model's latest request holds this. */
  async modelHears(text: string | RegExp): Promise<string> {
    await expect.poll(() => this.requests.at(-1) ?? "", { timeout: 30_000 }).toMatch(text);
    return this.requests.at(-1) ?? "";
  }

  has(file: string): boolean {
    return existsSync(join(this.project, file));
  }

  read(file: string): string {
    return readFileSync(join(this.project, file), "utf8");
  }

  /** Kills this desk's ask-user processes that run `command`, and returns how many there were. */
  kill(command: "hook" | "mcp" | "serve"): number {
    return this.killAll(`${BINARY}\0${command}\0`);
  }

  run(program: string, ...args: string[]): string {
    return execFileSync(program, args, { cwd: this.project, env: this.env, encoding: "utf8" });
  }

  /** Runs the agent once more, for one turn with no terminal. */
  async runHeadless(...more: string[]): Promise<void> {
    const [program, ...args] = this.headless;
    const run = promisify(execFile)(program, [...args, ...more], {
      cwd: this.project,
      env: this.env,
      timeout: 30_000,
    });
    run.child.stdin?.end();
    await run;
  }

  close(): void {
    // A client that outlives its server by a moment starts another.
    while (this.killAll("") > 0) {}
    this.model?.close();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  private tmux(...args: string[]): string {
    return this.run("tmux", "-S", join(this.home, "tmux"), ...args);
  }

  /** Only processes that this desk started have its home folder. */
  private killAll(commandLine: string): number {
    let count = 0;
    for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
      try {
        const variables = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
        const isOwn = variables.includes(`HOME=${this.home}`);
        if (isOwn && readFileSync(`/proc/${pid}/cmdline`, "utf8").startsWith(commandLine)) {
          process.kill(Number(pid), "SIGKILL");
          count += 1;
        }
      } catch {
        // It has just ended, or is another user's.
      }
    }
    return count;
  }
}

export const test = base.extend<{ desk: Desk }>({
  desk: async ({ page }, use, info) => {
    const desk = new Desk(page);
    await use(desk);
    if (info.status !== info.expectedStatus) console.log(desk.screen());
    desk.close();
  },
});
