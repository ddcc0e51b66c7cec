// Saves a picture of every state of the pane in end2end/screenshots.

import { test } from "./support/fixtures.ts";
import { LOOKS, tour } from "./support/states.ts";

for (const { name, colorScheme, viewport } of LOOKS) {
  test.describe(name, () => {
    test.use({ colorScheme, viewport });
    test("screenshots", async ({ page, server }) => {
      await tour(page, server, async (state) => {
        await page.mouse.move(0, 0);
        await page.evaluate(() => window.scrollTo(0, 0));
        await page.screenshot({ path: `screenshots/${state}-${name}.png`, fullPage: true });
      });
    });
  });
}
