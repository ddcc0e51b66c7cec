// The Vercel AI SDK recipe, with a fake model.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { type ModelMessage, ToolLoopAgent, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { Client } from "ask-user";
import { z } from "zod";
import { Inbox } from "../../../clients/typescript/tests/inbox.ts";
import { decide, runWithApprovals } from "../vercel-ai-approvals.ts";

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

/** Makes three equal tool calls, and then repeats their results. */
const model = new MockLanguageModelV4({
  async doGenerate({ prompt }) {
    const last = prompt.at(-1);
    if (last?.role === "tool") {
      const content = [{ type: "text" as const, text: JSON.stringify(last.content) }];
      return { content, finishReason: { unified: "stop", raw: undefined }, usage, warnings: [] };
    }
    const call = { type: "tool-call", toolName: "refund", input: '{"amount": 100}' } as const;
    const content = ["A", "B", "C"].map((toolCallId) => ({ ...call, toolCallId }));
    return { content, finishReason: { unified: "tool-calls", raw: undefined }, usage, warnings: [] };
  },
});

function buildAgent(refunds: number[]) {
  const refund = tool({
    inputSchema: z.object({ amount: z.int() }),
    async execute({ amount }) {
      refunds.push(amount);
      return `Refunded ${amount}`;
    },
  });
  const telemetry = { isEnabled: false };
  return new ToolLoopAgent({
    model,
    tools: { refund },
    toolApproval: { refund: "user-approval" },
    telemetry,
  });
}

test("three calls in one turn each get their own decision", async (t) => {
  const inbox = new Inbox(t);
  const refunds: number[] = [];
  const client = new Client({ session: "support-1" });
  const reply = runWithApprovals(buildAgent(refunds), client, [{ role: "user", content: "Refund them" }]);
  const [a, b, c] = await inbox.pending(3);
  assert.ok(a && b && c);
  await inbox.deny(c, "Not this one");
  await inbox.approve(a);
  await inbox.approve(b, { arguments: { amount: 40 } });

  assert.match(await reply, /"A".*Refunded 100.*"B".*Refunded 40.*"C".*execution-denied.*Not this one/);
  assert.deepEqual(refunds, [100, 40]);
});

test("deciding again after a kill loses no approval and uses none twice", async (t) => {
  const inbox = new Inbox(t);
  const refunds: number[] = [];
  const agent = buildAgent(refunds);
  const prompt: ModelMessage = { role: "user", content: "Refund them" };
  const first = await agent.generate({ messages: [prompt] });
  const saved = JSON.stringify([prompt, ...first.responseMessages]);
  const program = `import { Client } from "ask-user";
    import { decide } from "./vercel-ai-approvals.ts";
    await decide(new Client({ session: "support-1" }), ${saved});`;
  const killed = spawn(process.execPath, ["--input-type=module", "--eval", program], { stdio: "inherit" });
  t.after(() => killed.kill());
  const [a, b, c] = await inbox.pending(3);
  assert.ok(a && b && c);
  await inbox.approve(a);
  await inbox.untilAgentWaits();
  killed.kill("SIGKILL");
  await once(killed, "exit");
  await inbox.approve(b, { arguments: { amount: 40 } });
  await inbox.cancel(c);

  for (const attempt of ["the restart", "a second restart"]) {
    const messages: ModelMessage[] = JSON.parse(saved);
    await decide(new Client({ session: "support-1" }), messages);
    await agent.generate({ messages });
    assert.deepEqual(refunds, [100, 40], attempt);
  }
  assert.equal((await inbox.questions()).length, 3);
});
