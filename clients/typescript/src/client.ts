// The client.

import { randomUUID } from "node:crypto";
import { Call } from "./call.js";
import { Connection } from "./connection.js";
import { approvalRequest, formRequest, type Request } from "./requests.js";
import { readAnswer, readApproval } from "./results.js";
import { findServer, type Server } from "./server.js";
import type {
  Answer,
  ApprovalOptions,
  Arguments,
  ClientOptions,
  FormOptions,
  Pending,
  Run,
  Schema,
  WaitOptions,
} from "./types.js";

interface Reuse {
  /** Gives an answer again that an earlier call has received, where it would throw a `duplicate`. */
  reuse?: boolean | undefined;
}

/**
 * Asks a person, and waits until they decide. Nothing is started or sent until the first call, and
 * there is nothing to close.
 *
 * No method gives a verdict to test, since every promise and object is truthy. An approval is passed
 * only to the `run` function, so a forgotten `await` cannot start an action.
 */
export class Client {
  readonly #server: Server;
  readonly #agent: string | undefined;
  readonly #hasNamedSession: boolean;

  constructor(options: ClientOptions = {}) {
    const session = options.session || process.env.ASK_USER_SESSION;
    this.#hasNamedSession = Boolean(session);
    this.#server = findServer(options, session || randomUUID());
    this.#agent = options.agent || process.env.ASK_USER_AGENT || undefined;
  }

  /** Shows a Zod object schema as a form, and gives the parsed answer. Throws `Declined` if there is none. */
  async ask<Output>(schema: Schema<Output>, options: FormOptions & Reuse = {}): Promise<Output> {
    const answer = await this.askWithComments(schema, options);
    return answer.value;
  }

  /** Like `ask`, but gives the person's comment and notes together with the value. */
  async askWithComments<Output>(
    schema: Schema<Output>,
    options: FormOptions & Reuse = {},
  ): Promise<Answer<Output>> {
    const request = formRequest(schema, options);
    const call = await this.#connectToAsk(request, options.signal);
    return call.startAndCollect(request, (result) => readAnswer(result, schema), options.reuse);
  }

  /** Calls `run` once the person approves, and gives its result. Throws `Declined` if they do not. */
  async approve<T, Args extends object = Arguments>(
    options: ApprovalOptions<Args>,
    run: Run<Args, T>,
  ): Promise<T> {
    checkRun(run);
    const request = approvalRequest(options);
    const call = await this.#connectToAsk(request, options.signal);
    const { args, approval } = await call.startAndCollect(request, readApproval);
    return run(args as Args, approval);
  }

  /** Shows a form, and does not wait for the person. `resumeAsk` collects the answer. */
  async startAsk(schema: Schema<unknown>, options: FormOptions = {}): Promise<Pending> {
    const request = formRequest(schema, options);
    const call = await this.#connectToAsk(request, options.signal);
    return call.start(request);
  }

  /** Asks for an approval, and does not wait for the person. `resumeApproval` acts on it. */
  async startApproval(options: ApprovalOptions<object>): Promise<Pending> {
    const request = approvalRequest(options);
    const call = await this.#connectToAsk(request, options.signal);
    return call.start(request);
  }

  /** Ends as `ask` does, for a question that was started. */
  async resumeAsk<Output>(
    question: Pending | string,
    schema: Schema<Output>,
    options: WaitOptions & Reuse = {},
  ): Promise<Output> {
    const answer = await this.resumeAskWithComments(question, schema, options);
    return answer.value;
  }

  /** Like `resumeAsk`, but gives the person's comment and notes together with the value. */
  async resumeAskWithComments<Output>(
    question: Pending | string,
    schema: Schema<Output>,
    options: WaitOptions & Reuse = {},
  ): Promise<Answer<Output>> {
    const call = await this.#connect(options.signal);
    return call.collect(idOf(question), (result) => readAnswer(result, schema), options);
  }

  /** Ends as `approve` does, for a question that was started. */
  async resumeApproval<T>(
    question: Pending | string,
    run: Run<Arguments, T>,
    options: WaitOptions = {},
  ): Promise<T> {
    checkRun(run);
    const call = await this.#connect(options.signal);
    const { args, approval } = await call.collect(idOf(question), readApproval, { waitMs: options.waitMs });
    return run(args, approval);
  }

  /** Waits until the question has ended in any way, and uses nothing up. */
  async waitUntilEnded(question: Pending | string, options: WaitOptions = {}): Promise<void> {
    const call = await this.#connect(options.signal);
    await call.wait(idOf(question), options.waitMs);
  }

  /** Takes a question back. If the person has already decided, this throws, and the decision can be collected. */
  async withdraw(question: Pending | string): Promise<void> {
    const call = await this.#connect(undefined);
    await call.withdraw(idOf(question));
  }

  async #connectToAsk(request: Request, signal: AbortSignal | undefined): Promise<Call> {
    if (request.hasOwnKey && !this.#hasNamedSession) {
      throw new TypeError("A key holds within a session, so give the client a session that stays the same.");
    }
    return this.#connect(signal);
  }

  /** Looks the server up for each call, since it may have exited or moved since the last. */
  async #connect(signal: AbortSignal | undefined): Promise<Call> {
    const address = await this.#server.connect();
    signal?.throwIfAborted();
    return new Call(new Connection(this.#server, address, this.#agent), signal);
  }
}

/** A mistake is reported before an approval is used up on it. */
function checkRun(run: unknown): void {
  if (typeof run !== "function") {
    throw new TypeError("Give the action as a function. It is called only if the person approves.");
  }
}

function idOf(question: Pending | string): string {
  const questionId = typeof question === "string" ? question : question?.questionId;
  // Without an id, the server would choose one of the session's questions.
  if (typeof questionId !== "string" || questionId.trim() === "") {
    throw new TypeError("Give a Pending, or its questionId.");
  }
  return questionId;
}
