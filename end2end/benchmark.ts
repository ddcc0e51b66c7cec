// Measures the release binary over HTTP with syncing on. It reports, and judges nothing.

import { execFileSync } from "node:child_process";
import { closeSync, fdatasyncSync, openSync, writeSync } from "node:fs";
import { Agent, type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, test } from "./support/fixtures.ts";
import { DEPLOY } from "./support/forms.ts";
import { AGENT_TOKEN, PERSON_TOKEN, type Server } from "./support/server.ts";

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

async function residentMemory(server: Server): Promise<string> {
  const { pid } = await server.report();
  const kibibytes = Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" }));
  return `${((kibibytes * 1024) / 1e6).toFixed(1)} MB`;
}

test("benchmark", async ({ server }) => {
  test.setTimeout(600_000);
  console.log(`idle, empty:        ${await residentMemory(server)}`);
  expect(await cycle(server)).toBe("answered");
  console.log(`cycle:              ${await timed(() => cycle(server))}`);
  console.log(`idle, afterwards:   ${await residentMemory(server)}`);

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
