// Finding the server, and keeping the token away from anything else.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "ask-user";
import { startProxy } from "./faulty-proxy.js";
import { BINARY, Inbox } from "./inbox.js";

const REFUND = { title: "Refund?" };

test("a local question names its workspace", async (t) => {
  const inbox = new Inbox(t);
  await new Client({ session: "-release" }).startApproval(REFUND);

  const { workspace, parentSessionId, agent } = await inbox.question();
  assert.deepEqual([workspace, parentSessionId, agent], [inbox.workspace, "-release", "Node.js"]);
});

test("a new question is shown once", async (t) => {
  const inbox = new Inbox(t);
  const log = join(inbox.home, "commands");
  const binary = join(inbox.home, "ask-user");
  writeFileSync(binary, `#!/bin/sh\n"${BINARY}" "$@" && echo "$@" >>"${log}"\n`, { mode: 0o755 });
  const { questionId } = await new Client({ binary }).startApproval(REFUND);

  assert.deepEqual(readFileSync(log, "utf8").match(/--show=\S+/g), [`--show=${questionId}`]);
});

test("two projects of the user's inbox share a session name", async (t) => {
  const inbox = new Inbox(t);
  process.env.ASK_USER_INBOX = "user";
  const workspace = join(inbox.home, "blog");
  mkdirSync(workspace);
  const options = { title: "Deploy?", key: "deploy" };
  const shop = await new Client({ session: "release" }).startApproval(options);
  const blog = await new Client({ session: "release", workspace }).startApproval(options);

  const ids = (await inbox.pending(2)).map((question) => question.questionId);
  assert.deepEqual(ids, [shop.questionId, blog.questionId]);
});

test("a URL and a token in the environment need no binary", async (t) => {
  const inbox = new Inbox(t);
  const { url, token } = await inbox.start();
  process.env.ASK_USER_URL = `${url}/`;
  process.env.ASK_USER_AGENT_TOKEN = token;
  const client = new Client({ binary: "missing" });
  delete process.env.ASK_USER_URL;

  const pending = await client.startApproval(REFUND);
  assert.equal(pending.questionId, (await inbox.question()).questionId);
});

test("a missing binary is reported", async (t) => {
  process.env.PATH = new Inbox(t).workspace;

  await assert.rejects(new Client().startApproval(REFUND), { code: "binary_not_found", message: /PATH/ });
});

test("a fault in the settings is reported", async (t) => {
  new Inbox(t);
  process.env.ASK_USER_INBOX = "nowhere";

  await assert.rejects(new Client().startApproval(REFUND), { code: "connect_failed", message: /nowhere/ });
});

test("an incomplete address is refused", (t) => {
  new Inbox(t);

  assert.throws(() => new Client({ url: "ask.example", token: "secret" }), /url must be/);
  assert.throws(() => new Client({ url: "https://ask.example" }), /give an agent's token/);
  assert.throws(() => new Client({ token: "secret" }), /give the server's address/);
});

test("a wrong token fails", async (t) => {
  const { url } = await new Inbox(t).start();

  await assert.rejects(new Client({ url, token: "wrong" }).startApproval(REFUND), {
    code: "ASK_USER_UNAUTHORIZED",
  });
});

test("an address that never replies fails", async (t) => {
  const proxy = await startProxy(t, new Inbox(t));
  proxy.behave = async () => undefined;

  await assert.rejects(new Client(proxy.address).startApproval(REFUND), { code: "unreachable" });
});

for (const status of [200, 404]) {
  test(`another program that replies ${status} fails`, async (t) => {
    const proxy = await startProxy(t, new Inbox(t));
    proxy.behave = async () => new Response("<h1>Welcome</h1>", { status });

    await assert.rejects(new Client(proxy.address).startApproval(REFUND), { code: "unexpected_reply" });
  });
}

test("a redirect is not followed", async (t) => {
  const proxy = await startProxy(t, new Inbox(t));
  proxy.behave = async () => Response.redirect(`${proxy.address.url}/elsewhere`, 307);

  await assert.rejects(new Client(proxy.address).startApproval(REFUND), { code: "unexpected_reply" });
  assert.deepEqual(proxy.paths, ["/api/v1/tools/request_approval"]);
});

test("loopback is not reached through a global proxy", async (t) => {
  const inbox = new Inbox(t);
  const proxy = await startProxy(t, inbox);
  const proxyPort = Number(new URL(proxy.address.url).port);
  t.mock.method(http.globalAgent, "createConnection", () => connect(proxyPort, "127.0.0.1"));
  await new Client().startApproval(REFUND);

  assert.deepEqual(proxy.paths, []);
});
