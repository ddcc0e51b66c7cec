// Everything that is thrown in place of an answer or an approval.

export type Reason =
  "denied" | "cancelled" | "asked_back" | "timeout" | "withdrawn" | "duplicate" | "later_messages";

/** A call failed. `code` is the server's `error`, or one of the client's own. */
export class AskUserError extends Error {
  override name = "AskUserError";
  readonly code: string;
  questionId: string | undefined;

  constructor(message: string, code: string, questionId?: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.questionId = questionId;
  }
}

/** The question has ended, and the caller must not go ahead. The message can be given to a model. */
export class Declined extends AskUserError {
  override name = "Declined";
  declare questionId: string;
  readonly reason: Reason;
  /** What the person wrote. If they asked back, it is their question. */
  readonly comment: string | undefined;
  /** The server's whole result. */
  readonly result: Record<string, unknown>;

  constructor(message: string, reason: Reason, result: { questionId: string; comment?: string }) {
    super(message, "declined", result.questionId);
    this.reason = reason;
    this.comment = result.comment;
    this.result = result;
  }
}

/** The wait ran out before a decision was known. Resume later with `questionId`. */
export class StillPending extends AskUserError {
  override name = "StillPending";
  declare questionId: string;

  constructor(questionId: string, options?: ErrorOptions) {
    super(`Question ${questionId} has no decision yet.`, "still_pending", questionId, options);
  }
}

/** The schema's own refinements refused the answer. It is in `data`, and can still be collected. */
export class InvalidAnswer extends AskUserError {
  override name = "InvalidAnswer";
  declare questionId: string;
  readonly data: Record<string, unknown>;

  constructor(message: string, questionId: string, data: Record<string, unknown>, options?: ErrorOptions) {
    super(message, "invalid_answer", questionId, options);
    this.data = data;
  }
}

export function questionNotFound(questionId: string): AskUserError {
  const advice = "If its session was deleted, so was any decision: ask again.";
  const message = `Question ${questionId} is not in this inbox. ${advice}`;
  return new AskUserError(message, "ASK_USER_QUESTION_NOT_FOUND", questionId);
}

export function unexpectedReply(what: string): AskUserError {
  const advice = "Check the address, or upgrade the client and the server.";
  return new AskUserError(`Expected a reply of ask-user, but got ${what}. ${advice}`, "unexpected_reply");
}
