// Leads one tab through the states of a change set, a plan and a choice of pictures.

import type { Page } from "@playwright/test";
import {
  addPlanPicture,
  changedFile,
  ILLUSTRATED_PLAN,
  makeEveryKindOfChange,
  openChanges,
  pictureChoice,
  selectWords,
} from "./changes.ts";
import { button, open, signIn, textbox } from "./pane.ts";
import type { Server } from "./server.ts";

export async function reviewTour(
  page: Page,
  server: Server,
  see: (state: string) => Promise<void>,
): Promise<void> {
  await signIn(page, server);
  makeEveryKindOfChange(server);
  const input = { title: "Ship express orders by courier", message: "Also drops the `legacy` flag." };
  const first = await openChanges(page, server, input);
  await changedFile(page, "deploy.sh").getByRole("checkbox").check();
  await changedFile(page, "src/ship.ts").locator('[data-line="4"] .code__new').click();
  await page.keyboard.type("Why log the carrier?");
  await changedFile(page, "src/ship.ts").locator(".code-keyword").first().waitFor();
  await see("changes");
  await button(page, "Reject").click();
  await server.result(first);
  server.write("src/courier.ts", 'export const couriers = ["fast"];\n');
  const second = await openChanges(page, server, input);
  server.write("src/courier.ts", "");
  await page.getByText("Changed since this snapshot").waitFor();
  await see("changes-second-round");
  await server.tool("cancel_question", { questionId: second.questionId });

  addPlanPicture(server);
  await open(page, server, ILLUSTRATED_PLAN);
  await selectWords(page.locator("p", { hasText: "First we stop" }), "Then we drop the old table.");
  await button(page, "Comment on this").click();
  await page.keyboard.type("Back it up first.");
  await selectWords(page.locator("li", { hasText: "Tell support" }), "Tell support");
  await button(page, "Comment on this").waitFor();
  await see("plan");
  await button(page, "Edit").click();
  await textbox(page, "Your version").press("End");
  await see("plan-editor");

  await open(page, server, pictureChoice(server));
  await page.getByText("Show its text").click();
  await page.getByText("41% of visits").waitFor();
  await see("pictures");
}
