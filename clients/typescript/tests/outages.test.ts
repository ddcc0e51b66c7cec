// A wait outlasts restarts, faulty proxies and rate limits.

import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "ask-user";
import { startProxy } from "./faulty-proxy.js";
import { BINARY, Inbox, until } from "./inbox.js";

const REFUND = { title: "Refund?" };
const run = () => "ran";

test("a killed server is started again", async (t) => {
  const inbox = new Inbox(t);
  const call = new Client().approve(REFUND, run);
  await inbox.untilAgentWaits();
  await inbox.kill();
  await inbox.approve(await inbox.question());

  assert.equal(await call, "ran");
});

test("a stopped server is waited for on any port", async (t) => {
  const inbox = new Inbox(t);
  const binary = join(inbox.home, "ask-user");
  const refused = join(inbox.home, "refused");
  writeFileSync(binary, `#!/bin/sh\n"${BINARY}" "$@" || { touch "${refused}"; exit 3; }\n`, { mode: 0o755 });
  const call = new Client({ binary }).approve(REFUND, run);
  await inbox.untilAgentWaits();
  await inbox.run("stop");
  await until(() => existsSync(refused));
  assert.equal((await inbox.status()).pid, undefined);
  await inbox.start("--listen=0");
  await inbox.approve(await inbox.question());

  assert.equal(await call, "ran");
});

test("a wait by URL outlasts a kill", async (t) => {
  const inbox = new Inbox(t);
  const call = new Client(await inbox.start()).approve(REFUND, run);
  await inbox.untilAgentWaits();
  await inbox.kill();
  await inbox.start();
  await inbox.approve(await inbox.question());

  assert.equal(await call, "ran");
});

test("a wait ends on time while the server is down", async (t) => {
  const proxy = await startProxy(t, new Inbox(t));
  const client = new Client(proxy.address);
  const pending = await client.startApproval(REFUND);
  proxy.behave = async () => new Response("", { status: 502 });

  await assert.rejects(client.resumeApproval(pending, run, { waitMs: 200 }), { name: "StillPending" });
});

test("a deadline ends the wait while the server is down", async (t) => {
  const proxy = await startProxy(t, new Inbox(t));
  proxy.behave = async (path, forward) => (path.endsWith("request_approval") ? forward() : undefined);

  const call = new Client(proxy.address).approve({ ...REFUND, timeoutMs: 1000 }, run);
  await assert.rejects(call, { name: "StillPending" });
});

test("a proxy's errors are waited out", async (t) => {
  const inbox = new Inbox(t);
  const proxy = await startProxy(t, inbox);
  const client = new Client(proxy.address);
  const pending = await client.startApproval(REFUND);
  await inbox.approve(await inbox.question());
  const faults = [404, 408, 429, 502, 503].map((status) => new Response("<h1>Oops</h1>", { status }));
  proxy.behave = async (_, forward) => faults.pop() ?? forward();

  assert.equal(await client.resumeApproval(pending, run), "ran");
  assert.deepEqual(faults, []);
});

test("a rate limit at the first call is waited out", async (t) => {
  const inbox = new Inbox(t);
  const proxy = await startProxy(t, inbox);
  const body = { error: "ASK_USER_RATE_LIMITED", message: "Too many questions." };
  const faults = ["1", "2"].map((seconds) =>
    Response.json(body, { status: 429, headers: { "Retry-After": seconds } }),
  );
  proxy.behave = async (_, forward) => faults.pop() ?? forward();

  const pending = await new Client(proxy.address).startApproval(REFUND);
  assert.equal(pending.questionId, (await inbox.question()).questionId);
});

for (const route of ["request_approval", "wait_for_answer", "delivered"]) {
  test(`a lost reply of ${route} loses nothing and asks nothing twice`, async (t) => {
    const inbox = new Inbox(t);
    const proxy = await startProxy(t, inbox);
    const lost: Response[] = [];
    proxy.behave = async (path, forward) => {
      if (lost.length > 0 || !path.endsWith(route)) {
        return forward();
      }
      lost.push(await forward());
      return undefined;
    };
    const call = new Client(proxy.address).approve(REFUND, run);
    await inbox.approve(await inbox.question());

    assert.equal(await call, "ran");
    assert.equal(lost.length, 1);
    assert.equal((await inbox.questions()).length, 1);
  });
}

test("an unknown status is not consent", async (t) => {
  const inbox = new Inbox(t);
  const proxy = await startProxy(t, inbox);
  const client = new Client(proxy.address);
  const pending = await client.startApproval(REFUND);
  await inbox.approve(await inbox.question());
  proxy.behave = async () => Response.json({ questionId: pending.questionId, status: "escalated" });

  await assert.rejects(client.resumeApproval(pending, run), /escalated.*upgrade/);
  assert.ok(!proxy.paths.some((path) => path.endsWith("delivered")));
});
