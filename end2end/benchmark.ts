// Measures the release binary over HTTP with syncing on. It reports, and judges nothing.

import { execFileSync, spawn } from "node:child_process";
import { closeSync, fdatasyncSync, openSync, writeSync } from "node:fs";
import { Agent, type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { expect, test } from "./support/fixtures.ts";
import { DEPLOY } from "./support/forms.ts";
import { AGENT_TOKEN, BINARY, PERSON_TOKEN, type Server } from "./support/server.ts";

const WARM_UP = 500;
const MEASURED = 2000;
const agent = new Agent({ keepAlive: true });

async function api(
  server: Server,
  path: string,
  token: string,
  body?: object,
): Promise<Record<string, string>> {
  const options = { agent, method: body ? "POST" : "GET", headers: { authorization: `Bearer ${token}` } };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(`${server.url}/api/v1/${path}`, options, resolve).on("error", reject).end(JSON.stringify(body));
  });
  if (response.statusCode !== 200) throw new Error(`${path} gave ${response.statusCode}`);
  return (await json(response)) as Record<string, string>;
}

/** The person has to read the question to get its token, so a cycle is four requests and three syncs. */
async function cycle(server: Server): Promise<string | undefined> {
  const { questionId } = await api(server, "tools/ask_user?wait=0", AGENT_TOKEN, DEPLOY);
  const { sessionId, answerToken } = await api(server, `questions/${questionId}`, PERSON_TOKEN);
  const params = { questionId, sessionId, answerToken, values: { env: "staging" } };
  await api(server, "questions/commands", PERSON_TOKEN, { kind: "questions.submit", params });
  return (await api(server, "tools/wait_for_answer", AGENT_TOKEN, { questionId })).status;
}

async function timed(work: () => unknown): Promise<string> {
  const times: number[] = [];
  while (times.length < WARM_UP + MEASURED) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  const sorted = times.slice(WARM_UP).sort((a, b) => a - b);
  const at = (share: number): string | undefined => sorted[Math.floor(MEASURED * share)]?.toFixed(2);
  return `median ${at(0.5)} ms, 99th percentile ${at(0.99)} ms`;
}

function residentMemory({ pid }: { pid?: number }): string {
  const kibibytes = Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" }));
  return `${((kibibytes * 1024) / 1e6).toFixed(1)} MB`;
}

test("benchmark", async ({ server }) => {
  test.setTimeout(600_000);
  console.log(`idle, empty:        ${residentMemory(await server.report())}`);
  expect(await cycle(server)).toBe("answered");
  console.log(`cycle:              ${await timed(() => cycle(server))}`);
  console.log(`idle, afterwards:   ${residentMemory(await server.report())}`);

  const file = openSync(join(server.home, "floor"), "a");
  const threeSyncs = (): void => {
    for (const bytes of [1000, 250, 200]) {
      writeSync(file, "x".repeat(bytes));
      fdatasyncSync(file);
    }
  };
  console.log(`three synced lines: ${await timed(threeSyncs)}`);
  closeSync(file);
});

test("mcp from its start to its list of tools", async ({ server }) => {
  const hello = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "benchmark", version: "1" },
  };
  const messages = [
    { id: 1, method: "initialize", params: hello },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/list" },
  ];
  const runs: { ms: number; report: string }[] = [];
  while (runs.length < 50) {
    const start = performance.now();
    const child = spawn(BINARY, ["mcp"], { env: server.env });
    for (const message of messages) child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    for await (const line of createInterface(child.stdout)) {
      if (JSON.parse(line).id !== 2) continue;
      runs.push({
        ms: performance.now() - start,
        report: `${residentMemory(child)}, a list of ${line.length} bytes`,
      });
      child.stdin.end();
    }
  }
  const sorted = runs.toSorted((a, b) => a.ms - b.ms);
  console.log(
    `mcp start: median ${sorted[25]?.ms.toFixed(1)} ms, slowest ${sorted[49]?.ms.toFixed(1)} ms, ${sorted[25]?.report}`,
  );
});
