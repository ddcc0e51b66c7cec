// The real Gemini CLI in a terminal, with only what `init` wrote. It gives notices, and nothing else.

import { expect } from "../support/fixtures.ts";
import { test } from "./desk.ts";
import { openTurnEnd } from "./steps.ts";

test("a prompt and a turn's end are notices, and the pane says that it cannot be woken", async ({
  desk,
  page,
}) => {
  await desk.start("gemini", { args: ["--model", "gemini-2.5-flash"], ready: /Type your message/ });
  desk.willCall("run_shell_command", { command: "touch one" });
  await desk.type("Make a file");
  await expect(page.getByRole("article").filter({ hasText: "only in the terminal" })).toContainText(
    "touch one",
  );
  await desk.sees(/Allow once/);
  expect(desk.has("one")).toBe(false);
  await desk.choose("Enter");
  await openTurnEnd(page, "Reply 2.");
  await expect(page.getByText("Gemini CLI cannot be woken from here.")).toBeVisible();
});
