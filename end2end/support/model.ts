// A scripted model on loopback. It asks once, waits for as long as it is told to, and repeats the result.
// It implements only as much of the chat completions, Responses and Gemini APIs as its clients need.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

// biome-ignore lint/suspicious/noExplicitAny: three foreign wire formats, read only in passing
type Json = any;

type Turn = { say: string } | { name: string; namespace?: string; input: object };

export interface Model {
  url: string;
  /** Every request body so far. */
  heard: string[];
  close(): void;
}

export async function startModel(question: object): Promise<Model> {
  const heard: string[] = [];
  const server = createServer(async (request, response) => {
    const path = request.url ?? "";
    const raw = await text(request);
    heard.push(raw);
    const body: Json = JSON.parse(raw || "{}");
    const turn = nextTurn(body, question);
    const api = path.includes("/responses") ? responses : /enerateContent/.test(path) ? gemini : chat;
    const isStream = body.stream === true || path.includes("stream");
    const events = api(turn, `call_${heard.length}`, isStream);
    response.setHeader("content-type", isStream ? "text/event-stream" : "application/json");
    const frames = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
    response.end(isStream ? frames + (api === chat ? "data: [DONE]\n\n" : "") : JSON.stringify(events[0]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = (): void => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, heard, close };
}

function nextTurn(body: Json, question: object): Turn {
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
  const answer = /The user answered.*?Go on with these answers/.exec(history);
  if (answer) return { say: `Heard: ${answer[0]}` };
  const pending = [...history.matchAll(/with questionId \W+([\w-]+)\W+ and attempt (\d+)/g)].at(-1);
  if (pending) return call("wait_for_answer", { questionId: pending[1], attempt: Number(pending[2]) });
  // With no terminal, Gemini CLI hides every tool that is named ask_user. The other one takes a form too.
  const asks = tools.some((tool) => tool.name?.endsWith("ask_user")) ? "ask_user" : "ask_questions";
  return history.includes("wireVersion")
    ? { say: `The call failed: ${history.slice(-600)}` }
    : call(asks, question);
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
