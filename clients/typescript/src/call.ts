// The steps of one call of a client: ask, wait, and collect the result exactly once.

import { randomUUID } from "node:crypto";
import { type Connection, type Json, sleep } from "./connection.js";
import { AskUserError, questionNotFound, StillPending, unexpectedReply } from "./errors.js";
import type { Request } from "./requests.js";
import { declined, type Result, refusalReason, toResult } from "./results.js";
import type { Pending } from "./types.js";

/** A server that is stopping replies `pending` at once, so polls are spaced. */
const POLL_INTERVAL_MS = 200;
/** How long to try to ask or withdraw. It outlasts the server's rate limit, which is per minute. */
const SEND_TIMEOUT_MS = 120_000;
/** Time for a server that crashed just before a question's deadline to be started again. */
const DEADLINE_GRACE_MS = 5000;
/** The most that the server gives in one reply. */
const MESSAGES_PER_READ = 50;

type Read<T> = (result: Result) => T | Promise<T>;

interface CollectOptions {
  waitMs?: number | undefined;
  reuse?: boolean | undefined;
}

export class Call {
  readonly #connection: Connection;
  readonly #signal: AbortSignal | undefined;
  readonly #callId = randomUUID();
  #expiresAt = Infinity;

  constructor(connection: Connection, signal: AbortSignal | undefined) {
    this.#connection = connection;
    this.#signal = signal;
  }

  async start(request: Request): Promise<Pending> {
    const { questionId, url } = this.#check(await this.#send(request.path, request.body));
    if (url !== undefined) {
      await this.#connection.server.show(questionId);
    }
    return { questionId, url };
  }

  async startAndCollect<T>(request: Request, read: Read<T>, reuse?: boolean): Promise<T> {
    let pending: Pending | undefined;
    try {
      pending = await this.start(request);
      return await this.collect(pending.questionId, read, { reuse });
    } catch (error) {
      if (this.#signal?.aborted && !request.hasOwnKey) {
        // The abort is what the caller must hear of, even if the question stays open.
        await this.#abandon(request, pending).catch(() => {});
      }
      throw error;
    }
  }

  /** Gives the result once the question has ended, and does not use it up. */
  async wait(questionId: string, waitMs = Infinity): Promise<Result> {
    const waitUntil = performance.now() + waitMs;
    while (true) {
      const result = await this.#poll(questionId, waitUntil);
      if (result.status !== "pending") {
        return result;
      }
      if (performance.now() >= waitUntil) {
        throw new StillPending(questionId);
      }
      await sleep(POLL_INTERVAL_MS, this.#signal);
    }
  }

  /** Gives what `read` makes of a decision that this call may act on, and throws for anything else. */
  async collect<T>(questionId: string, read: Read<T>, { waitMs, reuse }: CollectOptions): Promise<T> {
    const result = await this.wait(questionId, waitMs);
    const reason = refusalReason(result);
    if (reason !== undefined) {
      await this.#confirm(questionId);
      throw declined(reason, result, await this.#unreadMessages(result));
    }
    // Before the confirmation, so that a result which cannot be read stays undelivered.
    const value = await read(result);
    const claimed = await this.#claim(questionId);
    if (claimed === undefined && !reuse) {
      throw declined("duplicate", result, []);
    }
    const latest = claimed ?? result;
    if (latest.hasLaterMessages) {
      throw declined("later_messages", latest, await this.#unreadMessages(latest));
    }
    return value;
  }

  async withdraw(questionId: string): Promise<void> {
    await this.#send("tools/cancel_question", { questionId });
    await this.#confirm(questionId);
  }

  #send(path: string, body: Json): Promise<Json> {
    return this.#connection.post(path, body, this.#signal, { giveUpAt: performance.now() + SEND_TIMEOUT_MS });
  }

  async #poll(questionId: string, waitUntil: number): Promise<Result> {
    const deadlines = { waitUntil, giveUpAt: Math.min(waitUntil, this.#expiresAt + DEADLINE_GRACE_MS) };
    try {
      const reply = await this.#connection.post(
        "tools/wait_for_answer",
        { questionId },
        this.#signal,
        deadlines,
      );
      return this.#check(reply);
    } catch (error) {
      if (!(error instanceof AskUserError)) {
        throw error;
      }
      if (error.code === "unreachable" && this.#connection.server.hasReplied) {
        throw new StillPending(questionId, { cause: error });
      }
      if (error.code === "ASK_USER_QUESTION_NOT_FOUND") {
        throw questionNotFound(questionId);
      }
      error.questionId = questionId;
      throw error;
    }
  }

  /** Refuses a status that this release does not know, and notes the question's deadline. */
  #check(reply: Json): Result {
    const result = toResult(reply);
    if (result.expiresInMs !== undefined) {
      this.#expiresAt = performance.now() + result.expiresInMs;
    }
    return result;
  }

  /** Uses the decision up, and gives its latest result. Gives undefined if another call was first. */
  async #claim(questionId: string): Promise<Result | undefined> {
    // The server lets a result be read by `questionId` any number of times. With `questionIds`, it
    // replies `none` once the result is delivered, and accepts only the first confirmation.
    const body = { questionIds: [questionId] };
    const reply = await this.#connection.post("tools/wait_for_answer", body, this.#signal);
    if (reply.status === "none" || reply.duplicate) {
      return undefined;
    }
    const result = this.#check(reply);
    const isFirst = await this.#confirm(questionId);
    return isFirst ? result : undefined;
  }

  async #confirm(questionId: string): Promise<boolean> {
    const receipt = await this.#connection.post(
      deliveredPath(questionId),
      { callId: this.#callId },
      this.#signal,
    );
    if (typeof receipt.duplicate !== "boolean") {
      throw unexpectedReply("a confirmation without `duplicate`");
    }
    return !receipt.duplicate;
  }

  /**
   * The session's unread messages, if the person wrote after deciding.
   * The read is never confirmed. A message must stay unread to hold back the session's other approvals too.
   */
  async #unreadMessages(result: Result): Promise<string[]> {
    if (!result.hasLaterMessages) {
      return [];
    }
    const session = result.parentSessionId ?? result.sessionId;
    const messages: { seq: number; text: string }[] = [];
    while (true) {
      const body = { session, after: messages.at(-1)?.seq };
      // The caller must hear of the decision even if the messages cannot be read.
      const reply = await this.#connection.postOnce("tools/read_messages", body).catch((): Json => ({}));
      const page = Array.isArray(reply.messages) ? reply.messages : [];
      messages.push(...page);
      if (page.length < MESSAGES_PER_READ) {
        return messages.map((message) => message.text);
      }
    }
  }

  /** Tries once to withdraw a question whose answer nobody could collect. */
  async #abandon(request: Request, pending: Pending | undefined): Promise<void> {
    // The question may be stored although its reply never came. Its key finds it.
    const { questionId } = pending ?? toResult(await this.#connection.postOnce(request.path, request.body));
    await this.#connection.postOnce("tools/cancel_question", { questionId });
    await this.#connection.postOnce(deliveredPath(questionId), { callId: this.#callId });
  }
}

function deliveredPath(questionId: string): string {
  return `questions/${encodeURIComponent(questionId)}/delivered`;
}
