// The pane inside a host's own page, and in an iframe.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "../support/fixtures.ts";
import { BRANCH, DEPLOY } from "../support/forms.ts";
import { button, heading, send, signIn, textbox, unsentDraft, visit } from "../support/pane.ts";
import { CHAT_HOST } from "../support/server.ts";

test.use({ expectedErrors: /frame-ancestors|does not match the recipient window's origin/ });

test("the example host blocks its own composer, and shows the pane in its own page", async ({
  page,
  server,
}) => {
  const cwd = join(server.home, "chat");
  mkdirSync(cwd);
  const host = spawn(CHAT_HOST, { cwd, env: { HOME: server.home } });
  try {
    const [line] = await once(createInterface(host.stdout), "line");
    await page.goto(line.replace("Open ", ""));
    const address = page.url();
    const give = async (task: string): Promise<void> => {
      await textbox(page, "Task").fill(task);
      await button(page, "Go").click();
      await expect(heading(page, "Answer the question to continue")).toBeVisible();
      await expect(button(page, "Go")).toBeDisabled();
    };
    await give("Tidy up");
    await expect(page.getByText("The agent has a question.")).toBeVisible();
    await page.getByRole("link", { name: "Open" }).click();
    await page.getByRole("radio", { name: "Tonight" }).check();
    await page.screenshot({ path: "screenshots/chat-host.png" });
    await send(page);
    await expect(page.getByText('Agent: guest chose "Tonight".')).toBeVisible();

    await give("Delete it all");
    await page.getByRole("main").getByRole("button", { name: "Cancel" }).click();
    await page.getByRole("main").getByRole("button", { name: "Cancel question" }).click();
    await expect(page.getByText("nobody decided, so I will not")).toBeVisible();
    await expect(button(page, "Go")).toBeEnabled();
    expect([page.url(), await page.title()]).toEqual([address, "Chat"]);
    await expect(heading(page, "Chat")).toHaveCSS("font-size", "32px");
  } finally {
    host.kill();
  }
});

test("an iframe tells an allowed parent when its session is blocked, and no other can frame it", async ({
  page,
  server,
}) => {
  const parent = () =>
    createServer((_, response) =>
      response
        .setHeader("content-type", "text/html")
        .end(`<script>onmessage = ({ data }) => document.title = JSON.stringify(data)</script>
        <iframe src="${server.url}/embed?session=mine" width="600" height="700"></iframe>`),
    ).listen(0, "127.0.0.1");
  const parents = [parent(), parent()];
  await Promise.all(parents.map((listener) => once(listener, "listening")));
  const [allowed = "", other = ""] = parents.map(
    (listener) => `http://127.0.0.1:${(listener.address() as AddressInfo).port}`,
  );
  await server.kill();
  await server.start("--frame-origin", allowed);
  await signIn(page, server);
  await page.goto(allowed);
  const frame = page.frameLocator("iframe");
  const told = (questionId: string | null) =>
    expect
      .poll(async () => JSON.parse((await page.title()) || "{}"))
      .toEqual({ type: "ask-user:state", sessionId: "mine", blocked: questionId !== null, questionId });

  await server.ask(BRANCH, { session: "another" });
  await told(null);
  await expect(frame.getByText("No question is waiting")).toBeVisible();
  const question = await server.ask(BRANCH, { session: "mine" });
  await told(question.questionId);
  await frame.getByRole("textbox", { name: /^Branch/ }).fill("main");
  await expect(frame.getByRole("navigation")).toHaveCount(0);
  await frame.getByRole("button", { name: "Send answers" }).click();
  await told(null);
  expect((await server.result(question)).status).toBe("answered");

  const refused = page.waitForEvent("console", (message) => message.text().includes("frame-ancestors"));
  await page.goto(other);
  await refused;
  expect(await page.title()).toBe("");
  for (const listener of parents) listener.close().closeAllConnections();
});

test("an embedded question that is replaced shows its outcome before the next one", async ({
  pane,
  server,
}) => {
  await pane.goto("about:blank");
  const { questionId } = await server.ask(BRANCH, { session: "mine" });
  await visit(pane, `${server.url}/embed?session=mine`);
  await textbox(pane, "Branch").fill("half");
  await pane.clock.install();
  await pane.clock.pauseAt(Date.now() + 60_000);
  await server.tool("cancel_question", { questionId });
  const hasHeard = pane.waitForResponse(
    async (reply) => reply.url().includes("status=ready") && (await reply.text()).includes("release 2.4"),
  );
  await server.ask(DEPLOY, { session: "mine" });
  await hasHeard;
  await pane.clock.runFor(1000);
  await expect(unsentDraft(pane)).toContainText("half");
  await pane.clock.resume();
  await expect(button(pane, "Deploy")).toBeVisible();
});
