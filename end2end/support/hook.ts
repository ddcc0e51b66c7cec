// Plays Claude Code against `ask-user hook`.

import { type ChildProcess, spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { expect, type Page } from "@playwright/test";
import { visit } from "./pane.ts";
import { BINARY, type Server } from "./server.ts";

export const SESSION = "checkout-fix";

export const COMMAND = {
  tool_name: "Bash",
  tool_input: {
    command: "npm run migrate -- --env staging",
    description: "Apply the new migration to staging",
  },
  permission_suggestions: [
    {
      type: "addRules",
      behavior: "allow",
      destination: "localSettings",
      rules: [{ toolName: "Bash", ruleContent: "npm run migrate:*" }],
    },
    { type: "setMode", mode: "acceptEdits", destination: "session" },
  ],
};

export interface Hook {
  process: ChildProcess;
  /** All that it prints, once it has ended. */
  output: Promise<string>;
}

export function hook(server: Server, name: string, event: object = {}): Hook {
  // A busy machine must not make the hook give up.
  const child = spawn(BINARY, ["hook", "claude-code", "--no-open", "--hook-timeout=60"], { env: server.env });
  child.stdin.end(
    JSON.stringify({ hook_event_name: name, session_id: SESSION, cwd: server.workspace, ...event }),
  );
  return { process: child, output: text(child.stdout) };
}

/** Raises a prompt while nothing else is pending, and loads its own address. */
export async function openPrompt(page: Page, server: Server, call: object): Promise<Hook> {
  // An empty inbox would open the question by itself, in a race with the load.
  await page.goto("about:blank");
  const started = hook(server, "PermissionRequest", call);
  const pending = async (): Promise<string | undefined> =>
    (await server.asPerson<{ questions: { questionId: string }[] }>("questions?status=ready")).questions[0]
      ?.questionId;
  await expect.poll(pending).toBeDefined();
  await visit(page, `${server.url}/questions/${await pending()}`);
  return started;
}

export async function decision({ output }: Hook): Promise<object> {
  return JSON.parse(await output).hookSpecificOutput.decision;
}
