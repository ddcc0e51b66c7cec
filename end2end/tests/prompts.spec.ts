// An agent's own prompts and turn ends, as the pane shows them.

import { expect, test } from "../support/fixtures.ts";
import { COMMAND, decision, hook, openPrompt, SESSION } from "../support/hook.ts";
import { button, heading, say, textbox, visit } from "../support/pane.ts";

const RULE = /Always allow Bash\(npm run migrate:\*\), in this project/;
const PLAN = { tool_name: "ExitPlanMode", tool_input: { plan: "# Cache it\n\nIn Redis.\n" } };

test("an extra is granted only while it is picked", async ({ pane, server }) => {
  const plain = await openPrompt(pane, server, COMMAND);
  await expect(pane.getByRole("radio", { checked: true })).toHaveCount(0);
  await pane.getByRole("radio", { name: RULE }).check();
  await button(pane, "Clear choice").click();
  await button(pane, "Approve").click();
  expect(await decision(plain)).toEqual({ behavior: "allow" });

  const withRule = await openPrompt(pane, server, COMMAND);
  await pane.getByRole("radio", { name: RULE }).check();
  await button(pane, "Approve").click();
  expect(await decision(withRule)).toEqual({
    behavior: "allow",
    updatedPermissions: [COMMAND.permission_suggestions[0]],
  });
  await expect(heading(pane, "Approval sent to the agent")).toBeVisible();
  await expect(pane.getByRole("main").getByText(RULE)).toBeVisible();
});

test("a denial stores no extra, and never claims to have stopped anything", async ({ pane, server }) => {
  const prompt = await openPrompt(pane, server, COMMAND);
  await pane.getByRole("radio", { name: RULE }).check();
  await button(pane, "Deny").click();
  expect(await decision(prompt)).toMatchObject({ behavior: "deny" });
  await expect(pane.getByText("If it was answered in the terminal first, that counts.")).toBeVisible();
  expect(JSON.stringify(await server.asPerson("questions"))).not.toContain('"also":"0"');
  await hook(server, "PostToolUse", COMMAND).output;
  await expect(heading(pane, "Too late")).toBeVisible();
});

test("a home card does not approve once an extra has been picked", async ({ pane, server }) => {
  const prompt = await openPrompt(pane, server, COMMAND);
  await pane.getByRole("radio", { name: RULE }).check();
  await visit(pane, server.url);
  await expect(pane.getByRole("link", { name: "Open your draft" })).toBeVisible();
  prompt.process.kill();
});

test("a prompt that ends in the terminal says so", async ({ pane, server }) => {
  const prompt = await openPrompt(pane, server, COMMAND);
  await expect(pane.getByText("The terminal shows this too.")).toBeVisible();
  prompt.process.kill();
  await expect(heading(pane, "Ended in the terminal")).toBeVisible();
  await expect(button(pane, "Approve")).toHaveCount(0);
});

test("a hidden prompt can be left to the terminal, which decides nothing", async ({ pane, server }) => {
  const prompt = await openPrompt(pane, server, { ...COMMAND, agent_id: "helper" });
  await expect(pane.getByText("The terminal may not show this prompt")).toBeVisible();
  await pane.getByRole("textbox", { name: /^Reason/ }).fill("Not sent");
  await button(pane, "Answer in the terminal").click();
  await expect(heading(pane, "Left to the terminal")).toBeVisible();
  expect(await prompt.output).toBe("");
});

test("a diff shows markup and hidden characters as text", async ({ pane, server }) => {
  server.write("a.html", "<p>old</p>\n");
  const tool_input = { file_path: "a.html", content: "<img src=x onerror=alert(1)>\u202e\n" };
  const prompt = await openPrompt(pane, server, { tool_name: "Write", tool_input });
  const action = pane.getByRole("group", { name: "Action" });
  await expect(action.locator('[data-mark="-"]')).toHaveText("-<p>old</p>");
  await expect(action.locator('[data-mark="+"]')).toHaveText("+<img src=x onerror=alert(1)>U+202E");
  prompt.process.kill();
});

test("a plan is a review that speaks of no file", async ({ pane, server }) => {
  const prompt = await openPrompt(pane, server, PLAN);
  await expect(pane.getByText("In Redis.")).toBeVisible();
  await pane.getByText("If you accept: ").click();
  await pane.getByRole("radio", { name: /accepts edits without asking/ }).check();
  await button(pane, "Accept").click();
  expect(await decision(prompt)).toMatchObject({ updatedPermissions: [{ mode: "acceptEdits" }] });
  await expect(heading(pane, "Acceptance sent to the agent")).toBeVisible();
  await expect(pane.getByRole("main")).not.toContainText(/written|new file/);
});

test("a plan that is accepted as it is shown leads to the mode that asks", async ({ pane, server }) => {
  const plain = await openPrompt(pane, server, PLAN);
  await expect(pane.getByText("In Redis.")).toBeVisible();
  await expect(pane.getByText("If you accept: Switch to the mode that asks before each edit")).toBeVisible();
  await button(pane, "Accept").click();
  expect(await decision(plain)).toMatchObject({ updatedPermissions: [{ mode: "default" }] });

  const earlier = await openPrompt(pane, server, PLAN);
  await expect(pane.getByText("In Redis.")).toBeVisible();
  await pane.getByText("If you accept: ").click();
  await pane.getByRole("radio", { name: /Go back to the mode/ }).check();
  await button(pane, "Accept").click();
  expect(await decision(earlier)).toEqual({ behavior: "allow", updatedInput: PLAN.tool_input });
});

test("a plan's long lines wrap in the editor, and reach the agent unbroken", async ({ pane, server }) => {
  const plan = `# Cache it\n\n${"Keep each price for an hour. ".repeat(20)}\n`;
  const prompt = await openPrompt(pane, server, { ...PLAN, tool_input: { plan } });
  await expect(pane.getByText("Keep each price")).toBeVisible();
  await button(pane, "Edit").click();
  const editor = textbox(pane, "Your version");
  await editor.fill(`${plan}Then measure.\n`);
  expect(await editor.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
  await button(pane, "Accept with edits").click();
  expect(await decision(prompt)).toMatchObject({ updatedInput: { plan: `${plan}Then measure.\n` } });
});

test("a home card does not approve an action that is too long for it", async ({ pane, server }) => {
  const tool_input = { file_path: "a.txt", content: "line\n".repeat(500) };
  const prompt = await openPrompt(pane, server, { tool_name: "Write", tool_input });
  await visit(pane, server.url);
  const open = pane.getByRole("link", { name: "Open the approval" });
  await expect(open).toBeInViewport();
  await expect(button(pane, "Approve")).toHaveCount(0);
  await open.click();
  await button(pane, "Approve").click();
  expect(await decision(prompt)).toEqual({ behavior: "allow" });
});

test("a long last message leaves its card's buttons in view", async ({ pane, server }) => {
  await hook(server, "Stop", { last_assistant_message: "- A change\n".repeat(200) }).output;
  await visit(pane, server.url);
  await expect(pane.getByRole("article").getByRole("listitem")).toHaveCount(200);
  await expect(button(pane, "Dismiss")).toBeInViewport();
});

test("the composer says whether a message wakes the agent", async ({ pane, server }) => {
  await hook(server, "Stop", { last_assistant_message: "Staging or production?" }).output;
  await visit(pane, `${server.url}/session?id=${SESSION}`);
  await expect(pane.getByText("Claude Code cannot be woken from here.")).toBeVisible();
  const listener = hook(server, "mod.turn.complete", { answer: "Well?", reason: "answer" });
  await expect(pane.getByText("Your message wakes it.")).toBeVisible();
  await say(pane, "Staging");
  expect(JSON.parse(await listener.output).text).toBe("Staging");
});
