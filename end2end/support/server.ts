// Runs the built binary in a scratch workspace, and plays the agent against it.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const TARGET = resolve(import.meta.dirname, "../..", process.env.CARGO_TARGET_DIR ?? "target");
export const BINARY: string = resolve(process.env.BINARY ?? join(TARGET, "debug/ask-user"));
export const CHAT_HOST: string = join(TARGET, "debug/chat-host");
export const AGENT_TOKEN = "agent-token-for-the-browser-tests";
export const PERSON_TOKEN = "person-token-for-the-browser-tests";

export interface ToolResult {
  status: string;
  questionId: string;
  sessionId: string;
  url: string;
  reason?: string;
  comment?: string;
  text: string;
  replayed?: boolean;
  filePath?: string;
  rejectedFilePath?: string;
  runtimeErrors?: string[];
  messages?: { text: string }[];
  repairs?: string[];
  files?: { name: string; path: string }[];
  questions?: { questionId: string }[];
  answer?: {
    values: Record<string, unknown>;
    notes?: Record<string, string>;
    comment?: string;
    other?: string[];
    defaults?: string[];
  };
}

export class Server {
  url = "";
  agentToken: string = AGENT_TOKEN;
  readonly home: string = mkdtempSync(join(tmpdir(), "ask-user-"));
  readonly workspace: string = join(this.home, "storefront");
  readonly env: Record<string, string> = {
    // npm, for component previews: the user's own settings, and one install for all the tests.
    ...Object.fromEntries(
      Object.entries(process.env).filter(([name]) =>
        /^(PATH|NODE_EXTRA_CA_CERTS|https?_proxy|npm_config_.*)$/i.test(name),
      ),
    ),
    npm_config_userconfig: process.env.npm_config_userconfig ?? join(homedir(), ".npmrc"),
    XDG_CACHE_HOME: join(TARGET, "tmp/cache"),
    HOME: this.home,
    ASK_USER_WORKSPACE: this.workspace,
    ASK_USER_AGENT_TOKEN: AGENT_TOKEN,
    ASK_USER_PERSON_TOKEN: PERSON_TOKEN,
  };
  private process?: ChildProcess;

  constructor(private readonly basePath: string = "") {
    mkdirSync(this.workspace);
  }

  /** A second start takes the port of the first, as it does for a user. */
  async start(...options: string[]): Promise<void> {
    const mount = this.basePath ? ["--public-url", `http://ask.example${this.basePath}`] : [];
    const child = spawn(BINARY, ["serve", "--no-open", ...mount, ...options], {
      env: this.env,
      stdio: "pipe",
    });
    this.process = child;
    let log = "";
    child.stderr.on("data", (chunk: Buffer) => {
      log += chunk;
    });
    for await (const line of createInterface(child.stdout)) {
      this.url = line.replace("listening on ", "") + this.basePath;
      return;
    }
    throw new Error(`the server did not start: ${log}`);
  }

  async kill(): Promise<void> {
    const child = this.process;
    if (child?.kill("SIGKILL")) await once(child, "exit");
  }

  async remove(): Promise<void> {
    await this.kill();
    rmSync(this.home, { recursive: true, force: true });
  }

  /** Runs a client command, and returns what it prints. */
  async run(...args: string[]): Promise<string> {
    return (await promisify(execFile)(BINARY, args, { env: this.env })).stdout.trim();
  }

  /** What `status` says of the server itself. */
  async report(): Promise<{ pid: number; panes: number; waitingAgents: number }> {
    return JSON.parse(await this.run("status", "--json"));
  }

  write(path: string, text: string): void {
    mkdirSync(dirname(join(this.workspace, path)), { recursive: true });
    writeFileSync(join(this.workspace, path), text);
  }

  read(path: string): string {
    return readFileSync(join(this.workspace, path), "utf8");
  }

  /** Replaces the public host in `url` with the server's address on this machine. */
  local(url: string): string {
    return url.replace(/^https?:\/\/[^/]+/, new URL(this.url).origin);
  }

  async tool(name: string, input: object, query: Record<string, string> = {}): Promise<ToolResult> {
    const response = await fetch(`${this.url}/api/v1/tools/${name}?${new URLSearchParams(query)}`, {
      method: "POST",
      headers: { authorization: `Bearer ${this.agentToken}`, connection: "close" },
      body: JSON.stringify(input),
    });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()) as ToolResult;
  }

  ask(input: object, query: Record<string, string> = {}): Promise<ToolResult> {
    const tool =
      "code" in input
        ? "feedback_react-feedback"
        : "content" in input
          ? "feedback_getFileFeedback"
          : "ask_user";
    return this.tool(tool, input, { wait: "0", ...query });
  }

  /** Blocks until the question ends. */
  result({ questionId }: ToolResult): Promise<ToolResult> {
    return this.tool("wait_for_answer", { questionId });
  }

  /** Calls a route as a person does from a script: a POST if there is a body. */
  async asPerson<T>(path: string, body?: object, token: string = PERSON_TOKEN): Promise<T> {
    const response = await fetch(`${this.url}/api/v1/${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}`, connection: "close" },
      body: body ? JSON.stringify(body) : null,
    });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()) as T;
  }

  async status({ questionId }: ToolResult): Promise<string> {
    return (await this.asPerson<{ status: string }>(`questions/${questionId}`)).status;
  }

  /** Answers from outside the pane. */
  async answer({ questionId, sessionId }: ToolResult, values: object): Promise<void> {
    const { answerToken } = await this.asPerson<{ answerToken: string }>(`questions/${questionId}`);
    const params = { questionId, sessionId, answerToken, values };
    await this.asPerson("questions/commands", { kind: "questions.submit", params });
  }

  /** The server's copy of a question's draft, as JSON. */
  async draft({ questionId }: ToolResult): Promise<string> {
    return JSON.stringify(await this.asPerson(`questions/${questionId}/draft`));
  }

  /** Changes the server's copy of a draft, as another device does. */
  async editDraft({ questionId }: ToolResult, controls: Record<string, string[]>): Promise<void> {
    await this.asPerson(`questions/${questionId}/draft`, { controls });
  }

  /** Starts a session with no question in it. */
  async listen(session: string): Promise<void> {
    await this.tool("read_messages", {}, { session });
  }
}
