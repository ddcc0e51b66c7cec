// Stop and ask a person, with a typed form or an approval. The manual is docs/clients.md.

export { Client } from "./client.js";
export { AskUserError, Declined, InvalidAnswer, type Reason, StillPending } from "./errors.js";
export type {
  Answer,
  Approval,
  ApprovalOptions,
  Arguments,
  ClientOptions,
  FormOptions,
  Pending,
  Run,
  Schema,
  WaitOptions,
} from "./types.js";
