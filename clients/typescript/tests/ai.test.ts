// The adapter for the Vercel AI SDK, on messages alone. The tests in examples/recipes run it with the SDK.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "ask-user";
import { decideApprovals } from "ask-user/ai";
import { z } from "zod";
import { Inbox, inBackground } from "./inbox.js";

const tools = { refund: { inputSchema: z.object({ amount: z.int() }) } };
const CALL = { type: "tool-call", toolCallId: "A", toolName: "refund", input: { amount: 100 } };
const REQUEST = { type: "tool-approval-request", approvalId: "approval-A", toolCallId: "A" };
const APPROVED = { type: "tool-approval-response", approvalId: "approval-A", approved: true };

function turn(call: object = {}, request: object = {}) {
  return [
    {
      role: "assistant",
      content: [
        { ...CALL, ...call },
        { ...REQUEST, ...request },
      ],
    },
  ];
}

function decide(messages: ReturnType<typeof turn>, signal?: AbortSignal): Promise<boolean> {
  return inBackground(
    decideApprovals(messages, { client: new Client({ session: "support-1" }), tools, signal }),
  );
}

test("a request that has its response is not decided again", async (t) => {
  const inbox = new Inbox(t);
  const messages = turn();
  const decided = decide(messages);
  await inbox.approve(await inbox.question());

  assert.equal(await decided, true);
  assert.equal(await decide(messages), false);
  assert.deepEqual(messages.slice(1), [{ role: "tool", content: [APPROVED] }]);
});

test("a request that the SDK decided itself is not asked", async (t) => {
  new Inbox(t);

  assert.equal(await decide(turn({}, { isAutomatic: true })), false);
});

test("a signed request cannot be edited", async (t) => {
  const inbox = new Inbox(t);
  const decided = decide(turn({}, { signature: "signed" }));
  const question = await inbox.question();
  await inbox.approve(question);
  await decided;

  assert.ok(!question.approval?.editable);
});

test("the decision about a provider's tool is marked for the provider", async (t) => {
  const inbox = new Inbox(t);
  const messages = turn({ providerExecuted: true });
  const decided = decide(messages);
  const question = await inbox.question();
  await inbox.approve(question);
  await decided;

  assert.ok(!question.approval?.editable);
  assert.deepEqual(messages.at(-1)?.content, [{ ...APPROVED, providerExecuted: true }]);
});

test("a call that was changed does not get the old approval", async (t) => {
  const inbox = new Inbox(t);
  const stop = new AbortController();
  const stopped = decide(turn(), stop.signal);
  const first = await inbox.question();
  stop.abort();
  await assert.rejects(stopped, { name: "AbortError" });
  await inbox.approve(first);

  const messages = turn({ input: { amount: 900 } });
  const decided = decide(messages);
  await inbox.deny(await inbox.question());
  await decided;
  assert.match(JSON.stringify(messages.at(-1)), /"approved":false/);
});

test("a schema that has changed since the question was asked finds that question", async (t) => {
  const inbox = new Inbox(t);
  const stop = new AbortController();
  const client = new Client({ session: "support-1" });
  const stopped = inBackground(decideApprovals(turn(), { client, tools: {}, signal: stop.signal }));
  const question = await inbox.question();
  stop.abort();
  await assert.rejects(stopped, { name: "AbortError" });
  await inbox.approve(question);

  const messages = turn();
  await decide(messages);
  assert.deepEqual(messages.at(-1)?.content, [APPROVED]);
  assert.equal((await inbox.questions()).length, 1);
});

test("the context has the reason and the model's text, within the server's limit", async (t) => {
  const inbox = new Inbox(t);
  const messages = turn({}, { reason: "Over the limit." });
  const parts: object[] = messages[0]?.content ?? [];
  parts.unshift({ type: "text", text: "🙂".repeat(50_000) });
  const decided = decide(messages);
  const question = await inbox.question();
  await inbox.askBack(question, "Why?");
  await decided;

  assert.match(question.context ?? "", /^Over the limit\.\n\n🙂/u);
  assert.match(JSON.stringify(messages.at(-1)), /Why\?.*Write your reply as text/);
});

test("the title has the first values on one line and no secret", async (t) => {
  const inbox = new Inbox(t);
  const input = { apiKey: "hunter2", to: { name: "A\nB" }, text: "x".repeat(900), tags: ["a", "b"] };
  const decided = decide(turn({ input }));
  const question = await inbox.question();
  await inbox.deny(question);
  await decided;

  assert.equal(question.title, `Run refund (name: "A\\nB", text: "${"x".repeat(32)}…, tags: "a", …)?`);
});

class Account {}

for (const [what, amount] of Object.entries({
  "a huge number": 1e30,
  "a huge text": "x".repeat(9_000_000),
  "half of a UTF-16 pair": "\ud83d",
  "an instance of a class": new Account(),
})) {
  test(`${what} in the arguments is an error for the model`, async (t) => {
    new Inbox(t);
    const messages = turn({ input: { amount } });
    await decide(messages);

    assert.match(JSON.stringify(messages.at(-1)), /"approved":false,"reason":"This call cannot be shown/);
  });
}
