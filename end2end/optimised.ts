// Checks that the binary serves the optimised WASM, and that this has not grown much.

import { expect, test } from "./support/fixtures.ts";
import { reload } from "./support/pane.ts";

/** A little above the optimised module's size, before compression. */
const MAX_WASM_BYTES = 2_000_000;

test("the pane hydrates from the optimised module", async ({ pane }) => {
  const loading = pane.waitForResponse("**/pane_bg.wasm");
  await reload(pane);
  const served = await pane.request.get((await loading).url());
  const bytes = await served.body();

  expect(bytes.length).toBeLessThan(MAX_WASM_BYTES);
  // Only an unoptimised module keeps the names of its functions.
  expect(WebAssembly.Module.customSections(new WebAssembly.Module(new Uint8Array(bytes)), "name")).toEqual(
    [],
  );
});
