// Finds the open approval requests in the Vercel AI SDK's messages.

/** The part of the SDK's `ModelMessage` that is used. With it, this package need not import the SDK. */
export interface Message {
  role: string;
  content: string | { type: string }[];
}

interface ToolCall {
  type: "tool-call";
  toolCallId: string;
  toolName: string;
  /** What the tool would get: the model's arguments, after the schema's defaults and transforms. */
  input: unknown;
  providerExecuted?: boolean;
}

interface ApprovalRequest {
  type: "tool-approval-request";
  approvalId: string;
  toolCallId: string;
  reason?: string;
  isAutomatic?: boolean;
  signature?: string;
  /** The arguments before the schema was applied. The SDK checks that they still give `input`. */
  inputSchemaInput?: unknown;
}

export interface ApprovalResponse {
  type: "tool-approval-response";
  approvalId: string;
  approved: boolean;
  reason?: string;
  providerExecuted?: boolean;
}

export interface ToolOutput {
  type: string;
  value?: unknown;
}

interface ToolResult {
  type: "tool-result";
  toolCallId: string;
  output: ToolOutput;
}

export type Part =
  ToolCall | ApprovalRequest | ApprovalResponse | ToolResult | { type: "text"; text: string };

export interface OpenCall {
  call: ToolCall;
  request: ApprovalRequest;
  /** What the model wrote in the same turn, such as its reply to the person's question. */
  turnText: string;
}

/** The calls of the model's last turn that wait for a person. */
export function openCalls(messages: Message[]): OpenCall[] {
  const lastTurn = messages.findLastIndex((message) => message.role === "assistant");
  const parts = messages.slice(lastTurn).flatMap(partsOf);
  const calls = parts.filter((part) => part.type === "tool-call");
  const requests = parts.filter((part) => part.type === "tool-approval-request");
  const responses = parts.filter((part) => part.type === "tool-approval-response");
  const answeredIds = responses.map((response) => response.approvalId);
  const texts = messages.slice(lastTurn, lastTurn + 1).flatMap(partsOf);
  const turnText = texts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n\n");
  const open: OpenCall[] = [];
  // The SDK runs one call for each id, the last. So that is the one to show.
  const callsById = new Map(calls.map((call) => [call.toolCallId, call]));
  for (const call of callsById.values()) {
    const request = requests.findLast((each) => each.toolCallId === call.toolCallId);
    if (request !== undefined && !request.isAutomatic && !answeredIds.includes(request.approvalId)) {
      open.push({ call, request, turnText });
    }
  }
  return open;
}

export function partsOf(message: Message): Part[] {
  return typeof message.content === "string" ? [] : (message.content as Part[]);
}
