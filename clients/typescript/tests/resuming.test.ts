// Returning at once, aborting, and collecting the decision later.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { promisify } from "node:util";
import { Client } from "ask-user";
import { startProxy } from "./faulty-proxy.js";
import { Inbox, inBackground } from "./inbox.js";

const REFUND = { title: "Refund?", arguments: { amount: 100 } };
const run = () => "ran";

test("another process resumes from a handle's JSON", async (t) => {
  const inbox = new Inbox(t);
  const pending = await new Client().startApproval(REFUND);
  await inbox.approve(await inbox.question());
  await inbox.run("stop");
  const program = `import { Client } from "ask-user";
    await new Client().resumeApproval(${JSON.stringify(pending)}, (args) => console.log(JSON.stringify(args)));`;

  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "--eval", program]);
  assert.equal(stdout, '{"amount":100}\n');
});

for (const waitMs of [0, 300]) {
  test(`a wait of ${waitMs} ms leaves the question open`, async (t) => {
    const inbox = new Inbox(t);
    const { questionId } = await new Client().startApproval(REFUND);

    await assert.rejects(new Client().resumeApproval(questionId, run, { waitMs }), {
      name: "StillPending",
      questionId,
    });
    assert.equal((await inbox.question()).questionId, questionId);
  });
}

test("waiting for the end uses nothing up", async (t) => {
  const inbox = new Inbox(t);
  const pending = await new Client().startApproval(REFUND);
  const waiting = new Client().waitUntilEnded(pending);
  await inbox.approve(await inbox.question());
  await waiting;

  assert.equal(await new Client().resumeApproval(pending, run), "ran");
});

test("a handle runs its action once", async (t) => {
  const inbox = new Inbox(t);
  const pending = await new Client().startApproval(REFUND);
  const resume = () => new Client().resumeApproval(pending, run).catch((error) => error.reason);
  const calls = [resume(), resume(), resume()];
  await inbox.approve(await inbox.question());

  assert.deepEqual((await Promise.all(calls)).sort(), ["duplicate", "duplicate", "ran"]);
  assert.equal(await resume(), "duplicate");
});

test("withdrawing too late keeps the decision", async (t) => {
  const inbox = new Inbox(t);
  const pending = await new Client().startApproval(REFUND);
  await inbox.approve(await inbox.question());

  await assert.rejects(new Client().withdraw(pending), { code: "ASK_USER_ALREADY_ANSWERED" });
  assert.equal(await new Client().resumeApproval(pending, run), "ran");
});

test("an empty id is refused", async (t) => {
  new Inbox(t);

  await assert.rejects(new Client().resumeApproval("", run), /questionId/);
});

test("an abort withdraws the question, and throws its reason", async (t) => {
  const inbox = new Inbox(t);
  const controller = new AbortController();
  const call = inBackground(new Client().approve({ ...REFUND, signal: controller.signal }, run));
  await inbox.untilAgentWaits();
  controller.abort(new Error("the user left"));

  await assert.rejects(call, /the user left/);
  assert.equal((await inbox.questions())[0]?.reason, "aborted");
});

test("an abort leaves a question with a key open", async (t) => {
  const inbox = new Inbox(t);
  const controller = new AbortController();
  const options = { ...REFUND, key: "refund", signal: controller.signal };
  const call = inBackground(new Client({ session: "support" }).approve(options, run));
  await inbox.untilAgentWaits();
  controller.abort();

  await assert.rejects(call, { name: "AbortError" });
  assert.equal((await inbox.questions())[0]?.status, "ready");
});

test("an abort withdraws a question whose reply has not come", async (t) => {
  const inbox = new Inbox(t);
  const proxy = await startProxy(t, inbox);
  const controller = new AbortController();
  proxy.behave = async (_, forward) => {
    const reply = await forward();
    if (!controller.signal.aborted) {
      await once(controller.signal, "abort");
    }
    return reply;
  };
  const call = inBackground(new Client(proxy.address).approve({ ...REFUND, signal: controller.signal }, run));
  await inbox.question();
  controller.abort();

  await assert.rejects(call, { name: "AbortError" });
  const reasons = (await inbox.questions()).map((question) => question.reason);
  assert.deepEqual(reasons, ["aborted"]);
});

test("a signal that was already aborted asks nothing", async (t) => {
  const inbox = new Inbox(t);
  const client = new Client(await inbox.start());

  await assert.rejects(client.approve({ ...REFUND, signal: AbortSignal.abort() }, run), {
    name: "AbortError",
  });
  assert.deepEqual(await inbox.questions(), []);
});
