// Runs the example unit's command behind the example nginx configuration, changing only names, ports and paths.

import { execFileSync, spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/fixtures.ts";
import { BRANCH } from "../support/forms.ts";
import { button, heading, hydrated, recentRows, send, textbox } from "../support/pane.ts";
import { findFreePort } from "../support/ports.ts";

test.use({ ignoreHTTPSErrors: true });

test("a named person answers through nginx, deletes the session, and is signed out by a revocation", async ({
  page,
  server,
  context,
}) => {
  await server.kill();
  const serverPort = await findFreePort();
  const proxyPort = await findFreePort();
  const home = server.home;
  const example = (name: string): string =>
    readFileSync(join(import.meta.dirname, "../../examples", name), "utf8")
      .replaceAll("127.0.0.1:8080", `127.0.0.1:${serverPort}`)
      .replace("listen 443", `listen 127.0.0.1:${proxyPort}`)
      .replaceAll("https://tools.example.com", `https://tools.localhost:${proxyPort}`)
      .replace(/\/etc\/ssl\S*\./g, `${home}/tls.`)
      .replaceAll("/var/lib/ask-user", server.workspace);
  const command = /^ExecStart=\S+ serve --no-open (.*)$/m.exec(example("ask-user.service"))?.[1] ?? "";
  await server.start(...command.split(" "));
  server.url += "/ask";

  const certificate =
    "req -x509 -newkey rsa:2048 -nodes -subj /CN=tools.localhost -keyout tls.key -out tls.pem";
  execFileSync("openssl", certificate.split(" "), { cwd: home, stdio: "ignore" });
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (use) => `${use}_temp_path ${use};`,
  );
  const configuration = `daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
    http { access_log off; ${folders.join(" ")}\n${example("nginx.conf")} }`;
  writeFileSync(join(home, "nginx.conf"), configuration);
  const nginx = spawn("nginx", ["-p", home, "-c", "nginx.conf", "-e", "stderr"]);
  try {
    const pane = `https://tools.localhost:${proxyPort}/ask`;
    await expect(() => page.goto(pane)).toPass();
    await hydrated(page);
    await page.getByLabel("Or paste").fill(await server.run("token", "add", "person", "alice"));
    await button(page, "Sign in").click();
    await button(page, "Sign out alice").waitFor();
    expect(await context.cookies()).toMatchObject([{ secure: true, httpOnly: true, path: "/ask" }]);

    server.agentToken = await server.run("token", "add", "agent", "bot", "--owner", "alice");
    const question = await server.ask(BRANCH);
    await textbox(page, "Branch").fill("main");
    expect(page.url()).toBe(question.url);
    await send(page);
    expect(await server.result(question)).toMatchObject({ answer: { answeredBy: "alice" } });
    await expect(heading(page, "Answer sent to the agent")).toBeVisible();
    await expect(page.getByText("Answered by alice")).toBeVisible();

    await recentRows(page).click();
    await button(page, "Delete session").click();
    await button(page, "Delete for good").click();
    await expect(heading(page, "No questions are waiting")).toBeVisible();
    await expect(recentRows(page)).toHaveCount(0);
    await expect(server.result(question)).rejects.toThrow("ASK_USER_QUESTION_NOT_FOUND");

    await server.run("token", "revoke", "alice");
    await expect(page.getByText("You are signed out")).toBeVisible();
  } finally {
    nginx.kill();
  }
});
