// Runs the scripts in examples/ against the pane.

import { execFile } from "node:child_process";
import { dirname, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "../support/fixtures.ts";
import { BRANCH } from "../support/forms.ts";
import { asksOnce, startModel } from "../support/model.ts";
import { button, send, textbox } from "../support/pane.ts";
import { BINARY, type Server } from "../support/server.ts";

/** What the example prints, or its exit status and error output. */
function run(server: Server, name: string, args: string[] = [], more: object = {}): Promise<string> {
  const env = { ...process.env, ...server.env, PATH: `${dirname(BINARY)}:${process.env.PATH}`, ...more };
  const running = promisify(execFile)(resolve(import.meta.dirname, "../../examples", name), args, { env });
  return running.then(
    ({ stdout }) => stdout,
    ({ code, stdout, stderr }) => `exit ${code}: ${stdout}${stderr}`,
  );
}

test("curl.sh prints the answer", async ({ pane, server }) => {
  const printed = run(server, "curl.sh");
  await pane.getByRole("radio", { name: "NATS" }).check();
  await send(pane);
  expect(JSON.parse(await printed).answer.values).toEqual({ q1: "NATS" });
});

for (const [choice, outcome] of [
  ["Yes", /^deployed\n$/],
  ["No", /^exit 1: Question.*Not deployed/s],
] as const) {
  test(`gate-deploy.sh obeys ${choice}`, async ({ pane, server }) => {
    const printed = run(server, "gate-deploy.sh", ["2.4.0", "echo", "deployed"]);
    await button(pane, choice).click();
    expect(await printed).toMatch(outcome);
  });
}

test("host.py carries a model's question and the answer", async ({ pane, server }) => {
  const model = await startModel(asksOnce(BRANCH));
  const env = {
    ASK_USER_URL: server.url,
    OPENAI_BASE_URL: model.url,
    OPENAI_API_KEY: "none",
    MODEL: "scripted",
  };
  const printed = run(server, "host.py", ["Start a branch"], env).finally(model.close);
  await textbox(pane, "Branch").fill("from-python");
  await send(pane);
  expect(await printed).toMatch(/^Heard: .*from-python/);
  expect(model.heard[0]).toContain("Do not ask in your reply");
});
