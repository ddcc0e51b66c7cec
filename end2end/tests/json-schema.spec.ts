// Forms that are made from a JSON Schema, and approvals whose arguments have one.

import type { Page } from "@playwright/test";
import { expect, test } from "../support/fixtures.ts";
import { MAINTENANCE, SCHEDULED_REFUND } from "../support/forms.ts";
import { button, heading, open, reload, send, signIn, textbox, visit } from "../support/pane.ts";
import type { Server, ToolResult } from "../support/server.ts";

test.use({ timezoneId: "Europe/Berlin" });

const withProperties = (properties: object): object => ({
  title: "Settings",
  schema: { type: "object", properties },
});
const fieldOf = (page: Page, label: string) => page.locator(".field", { has: textbox(page, label) });

async function fillRequired(page: Page): Promise<void> {
  await page.getByRole("radio", { name: "No", exact: true }).check();
  await page.getByLabel("Starts", { exact: true }).fill("2026-07-01T00:30");
  await textbox(page, "Share of hosts").fill("0,35");
}

async function openRefund(page: Page, server: Server): Promise<ToolResult> {
  await page.goto("about:blank");
  const approval = await server.tool("request_approval", SCHEDULED_REFUND, { wait: "0" });
  await visit(page, approval.url);
  await page.getByText("Edit the arguments").click();
  return approval;
}

test("each control gives its part of the data, also after a reload", async ({ pane, server }) => {
  const question = await open(pane, server, MAINTENANCE);
  await fillRequired(pane);
  await expect(pane.getByText("That is 2026-06-30 22:30 UTC.")).toBeVisible();
  await textbox(pane, "Hosts").fill(" a.example.com \n\nb.example.com\n");
  await textbox(pane, "Name").fill("Night shift");
  await textbox(pane, "Email").fill("ops@example.com ");
  await textbox(pane, "Limits").fill('{"cpu": 2}');
  await reload(pane);
  await send(pane);
  expect(await server.result(question)).toHaveProperty("data", {
    approved: false,
    starts: "2026-06-30T22:30:00Z",
    reminder: "08:30:00",
    share: 0.35,
    hosts: ["a.example.com", "b.example.com"],
    on_call: { name: "Night shift", email: "ops@example.com" },
    limits: { cpu: 2 },
  });
  await expect(pane.getByText("On call › Email")).toBeVisible();
  await expect(pane.getByText("was not sent")).toHaveCount(0);
});

test("a fault that only the server finds is shown beside its field until that changes", async ({
  pane,
  server,
}) => {
  const question = await open(pane, server, MAINTENANCE);
  await fillRequired(pane);
  await textbox(pane, "Hosts").fill("a.example.com\nb c");
  await textbox(pane, "Name").fill("Night shift");
  await button(pane, "Send answers").click();
  const hostsError = fieldOf(pane, "Hosts").getByText("Item 2: Enter a host name");
  const emailError = fieldOf(pane, "Email").getByText("Enter an answer.");
  await expect(hostsError).toBeVisible();
  await expect(pane.getByRole("group", { name: "Check your answers" })).toBeFocused();
  await textbox(pane, "Hosts").fill("");
  await expect(hostsError).toBeHidden();
  await expect(emailError).toBeVisible();
  await textbox(pane, "Name").fill("");
  await send(pane);
  expect(await server.result(question)).toHaveProperty("data.hosts", []);
});

test("JSON that cannot be read is not sent, even where text is allowed", async ({ pane, server }) => {
  const either = { type: ["string", "object"] };
  const question = await open(pane, server, withProperties({ first: either, second: either }));
  await textbox(pane, "First").fill("plain words");
  await textbox(pane, "Second").fill('{"a": 1');
  await button(pane, "Send answers").click();
  await expect(fieldOf(pane, "Second")).toContainText("This JSON is not finished.");
  await textbox(pane, "Second").fill('{"a": 1}');
  await send(pane);
  expect(await server.result(question)).toHaveProperty("data", { first: "plain words", second: { a: 1 } });
});

test("a default that is cleared does not come back", async ({ pane, server }) => {
  const question = await open(
    pane,
    server,
    withProperties({
      owner: { type: ["string", "null"], default: "ops" },
      tags: { type: "array", items: { type: "string" }, default: ["a"] },
    }),
  );
  await textbox(pane, "Owner").fill("");
  await textbox(pane, "Tags").fill("");
  await send(pane);
  expect(await server.result(question)).toHaveProperty("data", { owner: null, tags: [] });
});

test("a time means the same moment on a device in another zone", async ({ pane, browser, server }) => {
  const question = await open(pane, server, withProperties({ at: { type: "string", format: "date-time" } }));
  await pane.locator("input[type=datetime-local]").fill("2026-01-15T09:00");
  await expect.poll(() => server.draft(question)).toContain("+01:00");
  const abroad = await browser.newContext({ timezoneId: "Asia/Tokyo" });
  const phone = await abroad.newPage();
  await signIn(phone, server);
  await visit(phone, question.url);
  await send(phone);
  expect(await server.result(question)).toHaveProperty("data", { at: "2026-01-15T08:00:00Z" });
  await abroad.close();
});

test("arguments are shown in their order, and opening their fields edits nothing", async ({
  pane,
  server,
}) => {
  const approval = await openRefund(pane, server);
  await expect(pane.getByRole("group", { name: "Action" }).getByRole("term")).toHaveText([
    "reason",
    "amount",
    "at",
    "note",
  ]);
  await textbox(pane, "Reason \\(optional").fill("Fine");
  await button(pane, "Approve").click();
  const result = await server.result(approval);
  expect(result).toHaveProperty("arguments", SCHEDULED_REFUND.arguments);
  expect(result).not.toHaveProperty("edited");
});

test("an edit is checked beside its field, and changes no other argument", async ({ pane, server }) => {
  const approval = await openRefund(pane, server);
  await textbox(pane, "Amount").fill("-5");
  await button(pane, "Approve with edits").click();
  await expect(fieldOf(pane, "Amount")).toContainText("Enter more than 0.");
  await textbox(pane, "Amount").fill("40");
  await textbox(pane, "Coupon").fill("sorry");
  await button(pane, "Approve with edits").click();
  await expect(fieldOf(pane, "Coupon")).toContainText("Write it like SORRY");
  await textbox(pane, "Coupon").fill("");
  await pane.getByRole("radio", { name: "late" }).check();
  await reload(pane);
  await expect(pane.getByRole("group", { name: "Action" })).toContainText("The agent gave: 100");
  await button(pane, "Approve with edits").click();
  expect(await server.result(approval)).toHaveProperty("arguments", {
    ...SCHEDULED_REFUND.arguments,
    amount: 40,
    reason: "late",
  });
  await expect(heading(pane, "Approval sent to the agent")).toBeVisible();
  await expect(pane.getByText("was not sent")).toHaveCount(0);
});

test("an edit that is not valid does not stop a denial", async ({ pane, server }) => {
  const approval = await openRefund(pane, server);
  await textbox(pane, "Amount").fill("");
  await button(pane, "Deny").click();
  expect(await server.result(approval)).toMatchObject({ status: "denied" });
});

test("an edit keeps an argument's line endings, and the rest of its group", async ({ pane, server }) => {
  const text = { type: "string" };
  const options = { type: "object", properties: { tag: text, prefix: text } };
  await pane.goto("about:blank");
  const approval = await server.tool(
    "request_approval",
    {
      title: "Write the file?",
      editable: true,
      arguments: { content: "a\r\nb", separator: ",", options: { tag: "x", prefix: "" } },
      argumentsSchema: { type: "object", properties: { content: text, separator: text, options } },
    },
    { wait: "0" },
  );
  await visit(pane, approval.url);
  await pane.getByText("Edit the arguments").click();
  await textbox(pane, "Content").fill("a\nb\nc");
  await textbox(pane, "Separator").fill(" ");
  await textbox(pane, "Tag").fill("");
  await button(pane, "Approve with edits").click();
  const edited = { content: "a\r\nb\r\nc", separator: " ", options: { tag: "", prefix: "" } };
  expect(await server.result(approval)).toHaveProperty("arguments", edited);
});
