// An agent's text is shown as text, whatever it contains.

import { expect, test } from "../support/fixtures.ts";
import { BRANCH, form } from "../support/forms.ts";
import { button, open, reload, visit } from "../support/pane.ts";

const MARKUP = `"'></textarea></title></option></script><img src=x onerror="document.title='ran'">&amp;`;

test("markup in any part of a question stays text, rendered by the browser or the server", async ({
  pane,
  server,
}) => {
  const requests: string[] = [];
  pane.on("request", (request) => requests.push(request.url()));
  const common = { label: MARKUP, helpText: MARKUP };
  const choices = [MARKUP, "b"].map((value) => ({ value, label: value, description: MARKUP }));
  const fields = [
    { ...common, type: "text", name: "elements", placeholder: MARKUP, defaultValue: MARKUP },
    { ...common, type: "textarea", name: "submit", defaultValue: `\n${MARKUP}` },
    { ...common, type: "radio", name: "toString", options: choices, defaultValue: MARKUP },
  ];
  const context = `${MARKUP}\n\n![chart](http://127.0.0.1:9/chart.png) [run](javascript:alert(1))`;
  const input = { title: MARKUP, context, schema: { wireVersion: 1, fields, submitLabel: MARKUP } };
  const question = await server.ask(input, { session: MARKUP, agent: MARKUP, workspace: "<b>" });

  for (const render of [async () => {}, () => reload(pane)]) {
    await render();
    await expect(pane.getByRole("heading", { level: 1 })).toHaveText(MARKUP);
    await expect(pane).toHaveTitle(`(1) ${MARKUP} · Questions`);
    await expect(pane.locator("textarea[name=field-1]")).toHaveValue(`\n${MARKUP}`);
    await expect(pane.locator("img, b, [href^=javascript]")).toHaveCount(0);
  }
  await button(pane, MARKUP).click();
  const { answer } = await server.result(question);
  expect(answer?.values).toEqual({ elements: MARKUP, submit: `\n${MARKUP}`, toString: MARKUP });
  await visit(pane, `${server.url}/session?id=${encodeURIComponent(MARKUP)}`);
  await expect(pane.locator("img, b")).toHaveCount(0);
  expect(requests.filter((url) => !url.startsWith(server.url))).toEqual([]);
});

test("empty and unprintable text hydrates, and option values arrive unchanged", async ({ pane, server }) => {
  const choices = ["a\0", "b\r\n"].map((value) => ({ value, label: "" }));
  const select = { type: "select", name: "pick", label: "\0", helpText: "", options: choices };
  const question = await open(
    pane,
    server,
    form("\0", select, { type: "checkbox", name: "tick", label: "" }),
  );
  await pane.getByRole("combobox").selectOption({ index: 2 });
  await pane.getByRole("checkbox", { name: "tick" }).check();
  await button(pane, "Send answers").click();
  expect((await server.result(question)).answer?.values).toEqual({ pick: "b\r\n", tick: true });
  await reload(pane);
  await server.ask(BRANCH);
  await expect(pane.getByRole("link", { name: "Next question" })).toBeVisible();
});
