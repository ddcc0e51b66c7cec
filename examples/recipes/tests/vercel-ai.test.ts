// The Vercel AI SDK's recipe and adapter, with a fake model. No telemetry is registered.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { beforeEach, test } from "node:test";
import { type FlexibleSchema, generateText, jsonSchema, type ModelMessage, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { Client } from "ask-user";
import { decideApprovals } from "ask-user/ai";
import { z } from "zod";
import { Inbox } from "../../../clients/typescript/tests/inbox.ts";
import { refund, refunds } from "../shop.ts";
import { run } from "../vercel-ai-approvals.ts";

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

function toolCall(toolCallId: string, toolName: string, input: object) {
  return { type: "tool-call" as const, toolCallId, toolName, input: JSON.stringify(input) };
}

const REFUNDS = ["A", "B", "C"].map((order) => toolCall(order, "refund", { order, amount: 100 }));
const PROMPT: ModelMessage = { role: "user", content: "Refund them" };

/** Makes its tool calls in one turn, and then repeats their results. */
function fakeModel(calls: ReturnType<typeof toolCall>[]) {
  return new MockLanguageModelV4({
    async doGenerate({ prompt }) {
      const last = prompt.at(-1);
      if (last?.role === "tool") {
        const content = [{ type: "text" as const, text: JSON.stringify(last.content) }];
        return { content, finishReason: { unified: "stop", raw: undefined }, usage, warnings: [] };
      }
      return { content: calls, finishReason: { unified: "tool-calls", raw: undefined }, usage, warnings: [] };
    },
  });
}

/** Has the person approve one call of a tool with this schema, and reports what the tool got. */
async function approveOneCall(
  inbox: Inbox,
  inputSchema: FlexibleSchema<unknown>,
  input: object,
  edits?: object,
  save = (messages: ModelMessage[]) => messages,
) {
  const received: unknown[] = [];
  const tools = { act: tool({ inputSchema, execute: async (args) => received.push(args) }) };
  const settings = {
    model: fakeModel([toolCall("A", "act", input)]),
    tools,
    toolApproval: { act: "user-approval" },
  } as const;
  const first = await generateText({ ...settings, messages: [PROMPT] });
  const messages = save([PROMPT, ...first.responseMessages]);
  const decided = decideApprovals(messages, { client: new Client({ session: "support-1" }), tools });
  const question = await inbox.question();
  await inbox.approve(question, { arguments: edits });
  await decided;
  const { text } = await generateText({ ...settings, messages });
  return { approval: question.approval, received, text };
}

beforeEach(() => {
  refunds.length = 0;
});

test("the recipe gives three calls in one turn their own decisions", async (t) => {
  const inbox = new Inbox(t);
  const reply = run(fakeModel([...REFUNDS, toolCall("D", "lookUp", { order: "D" })]), "support-1", [PROMPT]);
  const [a, b, c] = await inbox.pending(3);
  assert.ok(a && b && c);
  await inbox.deny(c, "Not this one");
  await inbox.approve(a);
  await inbox.approve(b, { arguments: { order: "B", amount: 40 } });

  assert.match(await reply, /"A".*Refunded 100.*"B".*Refunded 40.*"C".*execution-denied.*Not this one/);
  assert.match(await reply, /Order D cost 100/);
  assert.deepEqual(refunds, ["A 100", "B 40"]);
  assert.equal((await inbox.questions()).length, 3);
  assert.ok(a.approval?.argumentsForm);
});

test("deciding again after a kill loses no approval and uses none twice", async (t) => {
  const inbox = new Inbox(t);
  const tools = { refund };
  const settings = { model: fakeModel(REFUNDS), tools, toolApproval: { refund: "user-approval" } } as const;
  const first = await generateText({ ...settings, messages: [PROMPT] });
  const saved = JSON.stringify([PROMPT, ...first.responseMessages]);
  const program = `import { Client } from "ask-user";
    import { decideApprovals } from "ask-user/ai";
    import { refund } from "./shop.ts";
    await decideApprovals(${saved}, { client: new Client({ session: "support-1" }), tools: { refund } });`;
  const killed = spawn(process.execPath, ["--input-type=module", "--eval", program], { stdio: "inherit" });
  t.after(() => killed.kill());
  const [a, b, c] = await inbox.pending(3);
  assert.ok(a && b && c);
  await inbox.approve(a);
  await inbox.untilAgentWaits();
  killed.kill("SIGKILL");
  await once(killed, "exit");
  await inbox.approve(b, { arguments: { order: "B", amount: 40 } });
  await inbox.cancel(c);

  for (const attempt of ["the restart", "a second restart"]) {
    const messages: ModelMessage[] = JSON.parse(saved);
    await decideApprovals(messages, { client: new Client({ session: "support-1" }), tools });
    await generateText({ ...settings, messages });
    assert.deepEqual(refunds, ["A 100", "B 40"], attempt);
  }
  assert.equal((await inbox.questions()).length, 3);
});

test("an edit runs although the schema filled in a default", async (t) => {
  const schema = z.object({ amount: z.int(), currency: z.string().default("EUR") });
  const edits = { amount: 40, currency: "NOK" };
  const { approval, received } = await approveOneCall(new Inbox(t), schema, { amount: 100 }, edits);

  assert.deepEqual(approval?.arguments, { amount: 100, currency: "EUR" });
  assert.deepEqual(received, [edits]);
});

test("a default that differs each time runs as it was shown", async (t) => {
  const id = z.string().default(() => crypto.randomUUID());
  const cents = z.int().transform((euros) => euros * 100);
  const schema = z.object({ id, lines: z.array(z.object({ id, cents })) });
  const { approval, received } = await approveOneCall(new Inbox(t), schema, { lines: [{ cents: 2 }] });

  assert.match(JSON.stringify(approval?.arguments), /"cents":200/);
  assert.deepEqual(received, [approval?.arguments]);
});

test("a tool with a plain JSON Schema can be edited", async (t) => {
  const schema = jsonSchema({ type: "object", properties: { amount: { type: "integer" } } });
  const { approval, received } = await approveOneCall(new Inbox(t), schema, { amount: 100 }, { amount: 40 });

  assert.ok(approval?.argumentsForm);
  assert.deepEqual(received, [{ amount: 40 }]);
});

test("transformed arguments are shown as the tool gets them, without editing", async (t) => {
  const schema = z.object({ amount: z.int().transform((euros) => euros * 100) });
  const { approval, received } = await approveOneCall(new Inbox(t), schema, { amount: 2 });

  assert.deepEqual(approval?.arguments, { amount: 200 });
  assert.ok(!approval?.editable);
  assert.deepEqual(received, [{ amount: 200 }]);
});

test("an edit that a refinement refuses runs nothing, and the model is told", async (t) => {
  const schema = z.object({ amount: z.int().refine((amount) => amount % 10 === 0, "whole tens only") });
  const { received, text } = await approveOneCall(new Inbox(t), schema, { amount: 100 }, { amount: 41 });

  assert.deepEqual(received, []);
  assert.match(text, /41.*whole tens only/);
});

test("a tool whose schema is refused is asked without editing", async (t) => {
  const Tree = z.object({
    name: z.string(),
    get child() {
      return Tree.optional();
    },
  });
  const { approval, received } = await approveOneCall(new Inbox(t), Tree, { name: "root" });

  assert.ok(!approval?.editable);
  assert.deepEqual(received, [{ name: "root" }]);
});

test("an edit that a transform would change runs nothing, and the model is told", async (t) => {
  const schema = z.object({ amount: z.int().transform((euros) => euros * 100) });
  const { received, text } = await approveOneCall(new Inbox(t), schema, { amount: 0 }, { amount: 7 });

  assert.deepEqual(received, []);
  assert.match(text, /changed the arguments to.*7.*Nothing was done.*would get.*700/);
});

test("values that JSON lacks are shown in full", async (t) => {
  const schema = z.object({
    tags: z.array(z.string()).transform((tags) => new Set(tags)),
    prices: z.record(z.string(), z.int()).transform((prices) => new Map(Object.entries(prices))),
    limit: z.string().transform(Number),
  });
  const input = { tags: ["a", "b"], prices: { a: 1 }, limit: "Infinity" };
  const { approval, received } = await approveOneCall(new Inbox(t), schema, input);

  assert.deepEqual(approval?.arguments, { tags: ["a", "b"], prices: [["a", 1]], limit: "Infinity" });
  assert.ok(!approval?.editable);
  assert.deepEqual(received, [{ tags: new Set(["a", "b"]), prices: new Map([["a", 1]]), limit: Infinity }]);
});

test("a Set is shown and run in full after the messages were saved as JSON", async (t) => {
  const schema = z.object({ tags: z.array(z.string()).transform((tags) => new Set(tags)) });
  const save = (messages: ModelMessage[]) => JSON.parse(JSON.stringify(messages));
  const { approval, received } = await approveOneCall(new Inbox(t), schema, { tags: ["a"] }, undefined, save);

  assert.deepEqual(approval?.arguments, { tags: ["a"] });
  assert.deepEqual(received, [{ tags: new Set(["a"]) }]);
});

test("the model learns of an edit and a comment, once in each later step", async (t) => {
  const inbox = new Inbox(t);
  const turns = [
    [{ type: "text" as const, text: "The shoes came back." }, ...REFUNDS.slice(0, 1)],
    [toolCall("D", "lookUp", { order: "D" })],
    [{ type: "text" as const, text: "Done" }],
  ];
  const model = new MockLanguageModelV4({
    async doGenerate() {
      const unified = turns.length > 1 ? "tool-calls" : "stop";
      return { content: turns.shift() ?? [], finishReason: { unified, raw: undefined }, usage, warnings: [] };
    },
  });
  const reply = run(model, "support-1", [PROMPT]);
  const question = await inbox.question();
  await inbox.approve(question, { arguments: { order: "A", amount: 40 }, comment: "Only the shoes" });
  await reply;

  assert.equal(question.context, "The shoes came back.");
  const prompts = model.doGenerateCalls.map(({ prompt }) => JSON.stringify(prompt));
  assert.deepEqual(
    prompts.map((prompt) => prompt.split("Only the shoes").length - 1),
    [0, 1, 1],
  );
  assert.match(prompts[1] ?? "", /Refunded 40.*changed the arguments to.*40.*approval: Only the shoes/);
});
