// A scripted model on loopback.
// It implements only as much of the chat completions, Responses, Messages and Gemini APIs as its clients need.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

// biome-ignore lint/suspicious/noExplicitAny: three foreign wire formats, read only in passing
type Json = any;

export type Turn = { say: string } | { name: string; namespace?: string; input: object };

/** What the model is asked: the conversation as JSON, and a way to call one of the offered tools. */
export interface Request {
  history: string;
  tools: string[];
  call(name: string, input: object): Turn;
}

export type Script = (request: Request) => Turn;

export interface Model {
  url: string;
  /** Every request body so far. */
  heard: string[];
  close(): void;
}

export async function startModel(script: Script): Promise<Model> {
  const heard: string[] = [];
  const server = createServer(async (request, response) => {
    const path = request.url ?? "";
    const raw = await text(request);
    const api = APIS.find(([route]) => route.test(path))?.[1];
    if (!api) return response.writeHead(404).end();
    heard.push(raw);
    const body: Json = JSON.parse(raw || "{}");
    const isStream = body.stream === true || path.includes("stream");
    const events = api(script(read(body)), `call_${heard.length}`, isStream);
    response.setHeader("content-type", isStream ? "text/event-stream" : "application/json");
    const name = (event: Json): string => (api === messages ? `event: ${event.type}\n` : "");
    const frames = events.map((event) => `${name(event)}data: ${JSON.stringify(event)}\n\n`).join("");
    response.end(isStream ? frames + (api === chat ? "data: [DONE]\n\n" : "") : JSON.stringify(events[0]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = (): void => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, heard, close };
}

const APIS: [RegExp, (turn: Turn, id: string, isStream: boolean) => object[]][] = [
  [/\/responses$/, responses],
  [/enerateContent/, gemini],
  [/\/messages(\?|$)/, messages],
  [/\/chat\/completions$/, chat],
];

function read(body: Json): Request {
  const history = JSON.stringify(body.messages ?? body.input ?? body.contents ?? []);
  const tools: { name: string; namespace?: string }[] = (body.tools ?? []).flatMap(
    (tool: Json) =>
      tool.functionDeclarations ??
      tool.tools?.map(({ name }: Json) => ({ name, namespace: tool.name })) ?? [tool.function ?? tool],
  );
  const call = (name: string, input: object): Turn => {
    // Agents put the server's name in front, and some have a tool of their own with the bare name.
    const tool = tools.findLast((tool) => tool.name?.endsWith(name));
    return tool
      ? { name: tool.name, namespace: tool.namespace, input }
      : { say: `No such tool among ${tools.map((tool) => tool.name)}` };
  };
  return { history, tools: tools.map((tool) => tool.name), call };
}

/** Asks once, waits for as long as it is told to, and repeats the result. */
export function asksOnce(question: object): Script {
  return ({ history, tools, call }) => {
    const answer = /The user answered.*?Go on with these answers/.exec(history);
    if (answer) return { say: `Heard: ${answer[0]}` };
    const pending = [...history.matchAll(/with questionId \W+([\w-]+)\W+ and attempt (\d+)/g)].at(-1);
    if (pending) return call("wait_for_answer", { questionId: pending[1], attempt: Number(pending[2]) });
    // With no terminal, Gemini CLI hides every tool that is named ask_user. The other one takes a form too.
    const asks = tools.some((tool) => tool?.endsWith("ask_user")) ? "ask_user" : "ask_questions";
    return history.includes("wireVersion")
      ? { say: `The call failed: ${history.slice(-600)}` }
      : call(asks, question);
  };
}

function chat(turn: Turn, id: string, isStream: boolean): object[] {
  const message =
    "say" in turn
      ? { role: "assistant", content: turn.say }
      : {
          role: "assistant",
          tool_calls: [
            {
              index: 0,
              id,
              type: "function",
              function: { name: turn.name, arguments: JSON.stringify(turn.input) },
            },
          ],
        };
  const choice = {
    index: 0,
    [isStream ? "delta" : "message"]: message,
    finish_reason: "say" in turn ? "stop" : "tool_calls",
  };
  return [{ id, choices: [choice] }];
}

function responses(turn: Turn, id: string): object[] {
  const item =
    "say" in turn
      ? { type: "message", role: "assistant", content: [{ type: "output_text", text: turn.say }] }
      : {
          type: "function_call",
          call_id: id,
          name: turn.name,
          namespace: turn.namespace,
          arguments: JSON.stringify(turn.input),
        };
  return [
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id } },
  ];
}

function gemini(turn: Turn): object[] {
  const part = "say" in turn ? { text: turn.say } : { functionCall: { name: turn.name, args: turn.input } };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
}

function messages(turn: Turn, id: string, isStream: boolean): object[] {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id, type: "message", role: "assistant", model: "scripted", usage };
  const stop_reason = "say" in turn ? "end_turn" : "tool_use";
  const block =
    "say" in turn
      ? { type: "text", text: turn.say }
      : { type: "tool_use", id: `toolu_${id}`, name: turn.name, input: turn.input };
  if (!isStream) return [{ ...message, content: [block], stop_reason }];
  const delta =
    "say" in turn
      ? { type: "text_delta", text: turn.say }
      : { type: "input_json_delta", partial_json: JSON.stringify(turn.input) };
  const emptied = "say" in turn ? { text: "" } : { input: {} };
  return [
    { type: "message_start", message: { ...message, content: [] } },
    { type: "content_block_start", index: 0, content_block: { ...block, ...emptied } },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
}
