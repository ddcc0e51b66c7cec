// Finds the server: from a URL and a token, or through `ask-user connect`.

import { type ExecFileException, execFile } from "node:child_process";
import { promisify } from "node:util";
import { AskUserError, unexpectedReply } from "./errors.js";
import { parseObject } from "./http.js";
import type { ClientOptions } from "./types.js";

export interface Address {
  url: string;
  token: string;
  /** The parameters that each tool call carries. */
  query: Record<string, string>;
}

export interface Server {
  readonly reconnectDelayMs: number;
  /** Whether the address has worked. From then on, an outage is waited out. */
  hasReplied: boolean;
  /** Starts the server if there is none. */
  connect(): Promise<Address>;
  /** Restarts a server that crashed. Gives undefined while there is none, as after `ask-user stop`. */
  reconnect(): Promise<Address | undefined>;
  /** Opens the question in a browser, if no pane is open. A failure loses nothing. */
  show(questionId: string): Promise<void>;
}

export function findServer(options: ClientOptions, session: string): Server {
  const token = options.token || process.env.ASK_USER_AGENT_TOKEN || "";
  const url = options.url ?? (token ? process.env.ASK_USER_URL || undefined : undefined);
  if (url !== undefined) {
    return remoteServer(url, token.trim(), session);
  }
  if (options.token !== undefined) {
    throw new TypeError("With token, give the server's address, as url or in ASK_USER_URL.");
  }
  return localServer(options, session);
}

/** A server that somebody else runs. It needs no binary, and announces its own questions. */
function remoteServer(url: string, token: string, session: string): Server {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new TypeError("url must be an http:// or https:// address.");
  }
  if (!/^[!-~]+$/.test(token)) {
    throw new TypeError("With url, give an agent's token, as token or in ASK_USER_AGENT_TOKEN.");
  }
  const address = { url, token, query: { session, remote: "true" } };
  return {
    reconnectDelayMs: 500,
    hasReplied: false,
    connect: async () => address,
    reconnect: async () => address,
    show: async () => {},
  };
}

/** The server that the command line would use. */
function localServer({ binary = "ask-user", workspace }: ClientOptions, session: string): Server {
  const folder = process.cwd();
  const command = ["connect", `--session=${session}`];
  if (workspace !== undefined) {
    command.push(`--workspace=${workspace}`);
  }
  const connect = (...flags: string[]) => runConnect(binary, [...command, ...flags], folder);
  return {
    // Gives whoever killed a server time to start their own in its place.
    reconnectDelayMs: 3000,
    // `connect` has checked the address before any request is sent.
    hasReplied: true,
    connect,
    async reconnect() {
      try {
        return await connect("--reconnect");
      } catch (error) {
        if (error instanceof AskUserError && error.code === "unexpected_reply") {
          throw error;
        }
        // The binary may also be missing for a moment, during an upgrade.
        return undefined;
      }
    },
    async show(questionId) {
      await connect("--reconnect", `--show=${questionId}`).catch(() => {});
    },
  };
}

async function runConnect(binary: string, args: string[], cwd: string): Promise<Address> {
  let stdout: string;
  try {
    stdout = (await promisify(execFile)(binary, args, { cwd, windowsHide: true })).stdout;
  } catch (error) {
    throw connectError(binary, error as ExecFileException);
  }
  const printed = parseObject(stdout);
  if (typeof printed?.url !== "string" || typeof printed.token !== "string") {
    throw unexpectedReply(`other output from ${binary}`);
  }
  return printed as unknown as Address;
}

function connectError(binary: string, error: ExecFileException): AskUserError {
  // A program that ran has a number here. One that could not be started has a name, such as ENOENT.
  if (typeof error.code === "string") {
    const advice = "Install it on PATH, give its path as binary, or give url and token.";
    return new AskUserError(`Cannot run ${binary}: ${error.code}. ${advice}`, "binary_not_found");
  }
  return new AskUserError(`\`ask-user connect\` failed: ${error.stderr?.trim()}`, "connect_failed");
}
