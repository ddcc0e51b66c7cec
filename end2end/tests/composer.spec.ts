import { TRANSPORTS } from "../support/agent.ts";
import { expect, test } from "../support/fixtures.ts";
import { BRANCH } from "../support/forms.ts";
import { button, entries, heading, hold, recentRows, reload, say, textbox, visit } from "../support/pane.ts";

for (const transport of TRANSPORTS) {
  test(`a message reaches an agent that waits over ${transport}`, async ({ pane, connect }) => {
    const brief = await connect(transport, { name: "Brief", wait: 0.2 });
    expect((await brief.call("read_messages", { wait: 600 })).text).toContain("To keep waiting");
    const reading = (await connect(transport, { name: "Listener" })).call("read_messages", { wait: 600 });
    await recentRows(pane).filter({ hasText: "Listener · storefront" }).click();
    await textbox(pane, "Message").pressSequentially("Use the");
    await pane.keyboard.press("Shift+Enter");
    await pane.keyboard.type("<b>old</b> API\n");
    expect((await reading).messages).toMatchObject([{ text: "Use the\n<b>old</b> API" }]);
    await expect(entries(pane)).toHaveText(/Sent to the agent.*<b>old<\/b> API/s);
    await expect(textbox(pane, "Message")).toHaveValue("");
  });
}

test("a blocked message keeps its text, and goes once the question has ended", async ({ pane, server }) => {
  await visit(pane, `${server.url}/session?id=one`);
  const { questionId } = await server.ask(BRANCH, { session: "one" });
  await heading(pane, "Answer the question to continue").waitFor();
  await say(pane, "Hold on");
  await expect(pane.getByText("Not sent: the agent is waiting")).toBeVisible();
  await reload(pane);
  await expect(textbox(pane, "Message")).toHaveValue("Hold on");
  await server.tool("cancel_question", { questionId });
  await expect(heading(pane, "Answer the question to continue")).toBeHidden();
  await button(pane, "Send").click();
  await expect(entries(pane).last()).toContainText("Saved until the agent reads it");
  await server.tool("read_messages", {}, { session: "one" });
  await expect(entries(pane).last()).toContainText("Sent to the agent");
});

test("a message that a question overtakes is refused by the server, and kept", async ({ pane, server }) => {
  await visit(pane, `${server.url}/session?id=one`);
  const release = await hold(pane, /\/messages/);
  await say(pane, "Hold on");
  await server.ask(BRANCH, { session: "one" });
  release();
  await expect(pane.getByText("so this was not sent")).toBeVisible();
  await expect(textbox(pane, "Message")).toHaveValue("Hold on");
});

test("a slash lists the commands, and an unknown one is not sent unasked", async ({ pane, server }) => {
  await visit(pane, `${server.url}/session?id=..`);
  await textbox(pane, "Message").pressSequentially("/");
  await expect(pane.getByRole("button", { name: /^\/feedback TEXT/ })).toBeVisible();
  await pane.keyboard.type("f\n\n");
  await expect(pane.getByText("Usage: /feedback TEXT")).toBeVisible();
  await expect(textbox(pane, "Message")).toHaveValue("/feedback ");
  await say(pane, "/tmp is full");
  await expect(pane.getByText("There is no command /tmp.")).toBeVisible();
  await button(pane, "Send it as a message").click();
  await expect(entries(pane)).toHaveCount(1);
  await say(pane, "/etc/hosts too");
  await expect(entries(pane)).toHaveText([/\/tmp is full/, /\/etc\/hosts too/]);
});

const SENTENCES: [string[], string][] = [
  [["--telemetry=full"], "Sharing is on for all sessions, this feedback included."],
  [["--telemetry=feedback-only"], "Sharing is on for feedback only, which releases this session up to here."],
  [["--telemetry=disabled"], "Sharing is disabled."],
  [[], "Sharing is not configured."],
];
for (const [options, sentence] of SENTENCES) {
  test(`/feedback works while blocked, and says: ${sentence}`, async ({ pane, server }) => {
    await server.kill();
    // The server's own address refuses every export.
    server.env.OTEL_EXPORTER_OTLP_ENDPOINT = server.url;
    await server.start(...options);
    await visit(pane, `${server.url}/session?id=one`);
    const question = await server.ask(BRANCH, { session: "one" });
    await heading(pane, "Answer the question to continue").waitFor();
    await say(pane, "/feedback It asks too much");
    const acknowledgement = new RegExp(
      `/feedback.*for session one, as anonymous user [0-9a-f-]{36}\\. ${sentence}$`,
    );
    await expect(entries(pane)).toHaveText([/Name the branch/, /It asks too much/, acknowledgement]);
    expect(await server.status(question)).toBe("ready");
  });
}

test("an arrival leaves someone who is typing in the composer alone", async ({ pane, server }) => {
  await visit(pane, `${server.url}/session?id=one`);
  await textbox(pane, "Message").pressSequentially("just k");
  await server.ask(BRANCH, { session: "two" });
  await expect(pane).toHaveTitle(/^\(1\)/);
  await server.ask(BRANCH, { session: "one" });
  await heading(pane, "Answer the question to continue").waitFor();
  await pane.keyboard.type("eep going?");
  await expect(textbox(pane, "Message")).toHaveValue("just keep going?");
});
