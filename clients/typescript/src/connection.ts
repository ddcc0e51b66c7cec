// Sends requests that outlast an outage. Each request of this package is safe to repeat.

import { setTimeout } from "node:timers/promises";
import { AskUserError, unexpectedReply } from "./errors.js";
import { parseObject, post, type Reply } from "./http.js";
import type { Address, Server } from "./server.js";

/** Enough for a server that is just restarting, while a wrong URL still fails soon. */
const FIRST_CONTACT_TIMEOUT_MS = 2000;
/** How long a reply may take, beyond the time for which the server was asked to wait. */
const REPLY_TIMEOUT_MS = 15_000;
/** How long one request may wait: less than the idle timeout of common proxies. */
const MAX_POLL_WAIT_MS = 50_000;

export type Json = Record<string, unknown>;

/** A failure that may pass. `retryAfterMs` is set if the server is up, and limits the rate. */
class Outage extends Error {
  readonly retryAfterMs: number | undefined;

  constructor(reason: string, retryAfterMs?: number) {
    super(reason);
    this.retryAfterMs = retryAfterMs;
  }
}

/** Times on the clock of `performance.now`. */
interface Deadlines {
  /** Until when the server may hold the request. */
  waitUntil?: number;
  /** Until when the request is repeated through an outage. */
  giveUpAt?: number;
}

/** The link to the server during one call of a client. */
export class Connection {
  readonly server: Server;
  readonly #agent: string | undefined;
  #address: Address;
  #isAddressCurrent = true;

  constructor(server: Server, address: Address, agent: string | undefined) {
    this.server = server;
    this.#address = address;
    this.#agent = agent;
  }

  async post(path: string, body: Json, signal?: AbortSignal, deadlines: Deadlines = {}): Promise<Json> {
    const { waitUntil = 0, giveUpAt = Infinity } = deadlines;
    const firstContactBy = performance.now() + FIRST_CONTACT_TIMEOUT_MS;
    while (true) {
      const waitMs = Math.min(Math.max(waitUntil - performance.now(), 0), MAX_POLL_WAIT_MS);
      try {
        return await this.postOnce(path, body, signal, waitMs);
      } catch (error) {
        signal?.throwIfAborted();
        if (!(error instanceof Outage)) {
          throw error;
        }
        const deadline = this.server.hasReplied ? giveUpAt : Math.min(giveUpAt, firstContactBy);
        if (!(await this.#recover(error, deadline, signal))) {
          const { host } = new URL(this.#address.url);
          throw new AskUserError(`Cannot reach ask-user at ${host}: ${error.message}`, "unreachable");
        }
      }
    }
  }

  async postOnce(path: string, body: Json, signal?: AbortSignal, waitMs = 0): Promise<Json> {
    if (!this.#isAddressCurrent) {
      throw new Outage("the server has gone");
    }
    const { token, query } = this.#address;
    const url = new URL(`${this.#address.url.replace(/\/+$/, "")}/api/v1/${path}`);
    const agent = this.#agent ?? query.agent ?? "Node.js";
    const wait = (waitMs / 1000).toFixed(3);
    url.search = new URLSearchParams({ ...query, agent, wait, confirm: "true" }).toString();
    const options = { token, body: JSON.stringify(body), timeoutMs: waitMs + REPLY_TIMEOUT_MS, signal };
    const reply = await post(url, options).catch((error: NodeJS.ErrnoException) => {
      throw new Outage(error.message || String(error.code));
    });
    return this.#read(reply);
  }

  /** Waits until the request is worth repeating. Gives false if the time runs out first. */
  async #recover(outage: Outage, giveUpAt: number, signal: AbortSignal | undefined): Promise<boolean> {
    while (performance.now() < giveUpAt) {
      const timeLeft = giveUpAt - performance.now();
      if (outage.retryAfterMs !== undefined) {
        await sleep(Math.min(outage.retryAfterMs, timeLeft), signal);
        return true;
      }
      // The old port may now be another program's, so the token is not sent there on trust.
      this.#isAddressCurrent = false;
      await sleep(Math.min(this.server.reconnectDelayMs, timeLeft), signal);
      const address = await this.server.reconnect();
      if (address !== undefined) {
        this.#address = address;
        this.#isAddressCurrent = true;
        return true;
      }
    }
    return false;
  }

  #read(reply: Reply): Json {
    const { status } = reply;
    const body = parseObject(reply.body);
    if (status === 200 && body !== undefined) {
      this.server.hasReplied = true;
      return body;
    }
    if (body?.error === "ASK_USER_RATE_LIMITED") {
      this.server.hasReplied = true;
    }
    if (status === 429) {
      throw new Outage("too many requests", Math.max(Number(reply.retryAfter) || 1, 1) * 1000);
    }
    if (status === 408 || status >= 500) {
      throw new Outage(`HTTP status ${status}`);
    }
    if (typeof body?.error === "string" && typeof body.message === "string") {
      throw refusal(body as unknown as ErrorBody);
    }
    // Some proxies reply 404 while their server restarts.
    if (status === 404 && this.server.hasReplied) {
      throw new Outage("HTTP status 404");
    }
    throw unexpectedReply(`HTTP status ${status}`);
  }
}

/** An abort throws the signal's own reason, as `fetch` does. */
export async function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  await setTimeout(Math.max(ms, 0), undefined, { signal }).catch(() => signal?.throwIfAborted());
}

interface ErrorBody {
  error: string;
  message: string;
  questionId?: string;
  issues?: { path: string; message: string }[];
}

function refusal(body: ErrorBody): AskUserError {
  const lines = [body.message];
  for (const issue of body.issues ?? []) {
    if (!body.message.includes(issue.message)) {
      lines.push(`${issue.path}: ${issue.message}`);
    }
  }
  return new AskUserError(lines.join("\n"), body.error, body.questionId);
}
