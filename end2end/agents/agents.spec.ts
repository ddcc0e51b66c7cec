// Real agents, given only the configuration that `setup` wrote, against a scripted model. See scripts/test-agents.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { expect, test } from "../support/fixtures.ts";
import { asksOnce, startModel } from "../support/model.ts";
import { pasteScreenshot, send, textbox } from "../support/pane.ts";
import { AGENT_TOKEN, BINARY, PERSON_TOKEN } from "../support/server.ts";
import { AGENTS, installed, type Recipe, writeFiles } from "./recipes.ts";

// Claude Code is run in a terminal, in claude-code.spec.ts.
const HEADLESS: [string, Recipe][] = Object.entries(AGENTS).filter(([client]) => client !== "claude-code");

const QUESTION = {
  title: "Name the branch",
  schema: {
    wireVersion: 2,
    fields: [
      { type: "text", name: "branch", label: "Branch" },
      { type: "file", name: "shots", label: "Screenshots" },
    ],
  },
};

/** Everything that it printed, and how it failed if it did. */
function run([program, ...args]: Recipe["command"], cwd: string, env: NodeJS.ProcessEnv): Promise<string> {
  return new Promise((resolve) => {
    const child = execFile(program, args, { cwd, env, timeout: 200_000 }, (failure, stdout, stderr) =>
      resolve(`${failure ? "FAILED" : "OK"}\n${stdout}\n${stderr}`),
    );
    child.stdin?.end();
  });
}

/** How the person keeps the agent waiting, before answering. */
const WAITS = {
  // More than the four identical calls after which Gemini CLI would stop.
  "over six slices": { options: ["--wait=1"], isOver: (calls: number) => calls >= 6 },
  "in one call of over a minute": { options: [], isOver: (_: number, seconds: number) => seconds > 65 },
};

for (const [client, recipe] of HEADLESS) {
  for (const [how, wait] of Object.entries(WAITS)) {
    test(`${recipe.name} gets an answer and a screenshot ${how}`, async ({ pane, server }) => {
      const model = await startModel(asksOnce(QUESTION));
      writeFiles(server.home, recipe.files(model.url, server.workspace));
      // The agent's environment has no token, so `mcp` must find it as it does for a user.
      writeFileSync(join(server.workspace, ".boring/ask-user/agent-token"), AGENT_TOKEN);
      const env = { HOME: server.home, PATH: process.env.PATH, ...recipe.env(model.url) };
      expect(await run([BINARY, "setup", client, "--write", ...wait.options], server.workspace, env)).toMatch(
        /^OK/,
      );

      const printed = run(recipe.command, server.workspace, env).finally(model.close);
      const asked = pane.getByRole("main").getByText(`${recipe.name} storefront`).waitFor();
      expect(await Promise.race([printed, asked.then(() => "asked")])).toBe("asked");
      const askedAt = Date.now();
      const waits = (): number =>
        model.heard.filter((body) => body.includes("It is waiting for them")).length;
      await expect
        .poll(() => wait.isOver(waits(), (Date.now() - askedAt) / 1000), { timeout: 100_000 })
        .toBe(true);
      await pasteScreenshot(pane);
      await textbox(pane, "Branch").fill("typed-by-a-person");
      await send(pane);

      expect(await printed).toMatch(/^OK.*Heard: .*typed-by-a-person/s);
      // Every PNG starts with this in base64.
      expect(model.heard.at(-1)?.includes("iVBORw0KGgo"), "the model sees the image").toBe(true);
      if (wait.options.length === 0) expect(waits()).toBe(0);
    });
  }
}

for (const [client, recipe] of HEADLESS) {
  test(`${recipe.name} starts a server that has its tokens and outlives it`, async ({ page, server }) => {
    await server.kill();
    const model = await startModel(asksOnce(QUESTION));
    writeFiles(server.home, recipe.files(model.url, server.workspace));
    const env = {
      HOME: server.home,
      // With the binary on it, `setup` writes the bare command.
      PATH: `${dirname(BINARY)}:${process.env.PATH}`,
      ASK_USER_AGENT_TOKEN: AGENT_TOKEN,
      ASK_USER_PERSON_TOKEN: PERSON_TOKEN,
      ...recipe.env(model.url),
    };
    expect(await run([BINARY, "setup", client, "--write"], server.workspace, env)).toMatch(/^OK/);

    try {
      const printed = run(recipe.command, server.workspace, env).finally(model.close);
      // `status` fails unless the server takes both tokens.
      await expect(async () => expect(await server.report()).toMatchObject({ pending: 1 })).toPass({
        timeout: 100_000,
      });
      const { pid } = await server.report();
      await page.goto(await server.run("open", "--print"));
      await textbox(page, "Branch").fill("typed-by-a-person");
      await send(page);
      expect(await printed).toMatch(/^OK.*Heard: .*typed-by-a-person/s);
      expect(await server.report()).toMatchObject({ pid });
    } finally {
      await server.run("stop");
    }
  });
}

for (const scenario of ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]) {
  test(`the conformance scenario ${scenario} passes`, async ({ server }) => {
    // The suite sends no token. This adds it, and passes every other header on as it came.
    const proxy = createServer((incoming, outgoing) => {
      const headers = { ...incoming.headers, authorization: `Bearer ${AGENT_TOKEN}` };
      incoming.pipe(
        request(`${server.url}/mcp`, { method: incoming.method, headers }, (reply) =>
          reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers)),
        ),
      );
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    const url = `http://localhost:${(proxy.address() as AddressInfo).port}/mcp`;
    const command: Recipe["command"] = [
      installed(".bin/conformance"),
      "server",
      "--url",
      url,
      "--scenario",
      scenario,
    ];
    const printed = await run(command, server.home, { PATH: process.env.PATH });
    proxy.close().closeAllConnections();
    expect(printed).toMatch(/^OK.*Passed: ([1-9])\/\1, 0 failed/s);
  });
}
