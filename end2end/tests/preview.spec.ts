// Previews of components and HTML: bundling, and the sandbox.

import { once } from "node:events";
import { cpSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, test } from "../support/fixtures.ts";
import { button, open } from "../support/pane.ts";
import { COUNTER, COUNTER_IMPORTS } from "../support/reviews.ts";

test.use({
  expectedErrors:
    /Out of stock|^Object$|Content Security Policy|sandbox|Unsafe attempt|URL scheme|Failed to fetch/i,
});

test("a component runs with its imports, at each width, and reports what it throws", async ({
  pane,
  server,
}) => {
  for (const [path, text] of Object.entries(COUNTER_IMPORTS)) server.write(path, text);
  const question = await open(pane, server, COUNTER);
  const frame = pane.frameLocator("iframe");
  await frame.getByRole("button", { name: "0 in the cart" }).click();
  await expect(frame.getByRole("button", { name: "1 in the cart" })).toHaveCSS("color", "rgb(1, 2, 3)");
  for (const [name, width] of Object.entries({ Desktop: 1280, Tablet: 768, Phone: 375 })) {
    await button(pane, name).click();
    await expect.poll(() => frame.locator("body").evaluate(() => innerWidth)).toBe(width);
  }
  await frame.getByRole("button", { name: "in the cart" }).dblclick();
  await expect(frame.getByRole("alert")).toHaveText("Error: Out of stock");
  await button(pane, "Source").click();
  await expect(pane.locator(".code-keyword").first()).toHaveText("import");
  await button(pane, "Accept").click();
  expect(await server.result(question)).toMatchObject({
    status: "accept",
    runtimeErrors: ["Error: Out of stock"],
  });
  expect(server.read(COUNTER.file)).toBe(COUNTER.code);
});

test("a workspace's own React and packages are used, and never its esbuild", async ({ pane, server }) => {
  const code = 'import React from "react"; export const Version = () => <p>React {React.version}</p>;';
  const unnamed = await open(pane, server, { code });
  await expect(pane.frameLocator("iframe").getByText(/^React 19/)).toBeVisible();
  await button(pane, "Accept").click();
  expect((await server.result(unnamed)).filePath).toMatch(/^Component-\d{8}-\d{6}\.tsx$/);

  const cache = join(`${server.env.XDG_CACHE_HOME}`, "ask-user");
  const installed = join(
    cache,
    `${readdirSync(cache).find((name) => name.startsWith("preview-"))}`,
    "node_modules",
  );
  for (const name of ["react", "react-dom", "scheduler"])
    cpSync(join(installed, name), join(server.workspace, "node_modules", name), { recursive: true });
  server.write(
    "node_modules/react/index.js",
    `${server.read("node_modules/react/index.js")}\nmodule.exports.owner = "the workspace";`,
  );
  server.write("node_modules/esbuild/index.js", 'throw new Error("ran")');
  server.write("node_modules/greeting/index.js", 'export const hello = "Hello from";');
  await open(pane, server, {
    file: "new/a.jsx",
    code: 'import React from "react"; import { hello } from "greeting"; export default () => <p>{hello} {React.owner}</p>;',
  });
  await expect(pane.frameLocator("iframe").getByText("Hello from the workspace")).toBeVisible();
});

test("code that cannot be bundled goes back to the agent before anyone is asked", async ({ server }) => {
  writeFileSync(join(server.home, "secret.ts"), "export default PRIVATE WORDS");
  symlinkSync(join(server.home, "secret.ts"), join(server.workspace, "link.ts"));
  server.write("large.png", "x".repeat(9_000_000));
  const importing = (path: string, how = ""): string =>
    `import a from "${path}" ${how};\nexport default () => <p>{a}</p>;`;
  const cases: [string, string][] = [
    ['export default () => {\n  "é"; const = 1;\n};', "a.tsx, line 2, column 14: Expected identifier"],
    ["const A = () => null;", "It exports no component"],
    [importing("./missing"), 'line 1, column 15: Could not resolve \\"./missing\\"'],
    [importing("../secret"), "is outside the workspace"],
    [importing("./link"), "is outside the workspace"],
    [importing("./.boring/ask-user/journal.jsonl", 'with { type: "text" }'), "is in ask-user's own data"],
    [importing("./large.png"), "over the limit of 8 MB"],
  ];
  for (const [code, cause] of cases) {
    const refusal = String(await server.ask({ file: "a.tsx", code }).catch((error) => error));
    expect(refusal).toContain(cause);
    expect(refusal).not.toContain("WORDS");
  }
  expect(await server.report()).toMatchObject({ pending: 0 });
});

for (const kind of ["page", "component"]) {
  test(`a ${kind} cannot read the pane, give a verdict or reach the network`, async ({ pane, server }) => {
    const heard: string[] = [];
    const canary = createServer((request, response) => response.end(String(heard.push(`${request.url}`))));
    await once(canary.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${(canary.address() as AddressInfo).port}`;
    const attempts = `async function attempt() {
      const load = (tag, key) => new Promise((onload, onerror) => document.body.append(Object.assign(document.createElement(tag), { [key]: "${url}/" + tag, rel: "stylesheet", onload, onerror })));
      const ways = {
        pane: () => parent.document.title, storage: () => indexedDB.open("a"),
        cookie: () => Reflect.get(Document.prototype, "cookie", document),
        question: () => fetch(location.href.replace("reviews", "questions").replace("/preview", ""), { credentials: "include" }),
        verdict: () => fetch("${server.url}/api/v1/questions/commands", { method: "POST", mode: "no-cors", credentials: "include", body: "{}" }),
        fetch: () => fetch("${url}/fetch", { mode: "no-cors" }), image: () => load("img", "src"), script: () => load("script", "src"), style: () => load("link", "href"),
        socket: () => new Promise((onopen, onerror) => Object.assign(new WebSocket("${url.replace("http", "ws")}"), { onopen, onerror })),
        popup: () => open("${url}/popup").focus(),
      };
      const worked = [];
      for (const [name, way] of Object.entries(ways)) await Promise.resolve().then(way).then(() => worked.push(name), () => {});
      parent.postMessage({ kind: "questions.submit", verdict: "accept" }, "*");
      document.body.append(Object.assign(document.createElement("button"), { textContent: "Worked: [" + worked + "]", onclick: () => { location.href = "${url}/navigation"; } }));
    } attempt();`;
    // A stylesheet and Tailwind's configuration are the agent's content too.
    server.write(
      "index.css",
      `@import "${url}/import"; @tailwind utilities; body { background: url(${url}/css) }`,
    );
    server.write("tailwind.config.js", `fetch("${url}/config", { mode: "no-cors" }); export default {};`);
    const input =
      kind === "page"
        ? { filePath: "a", contentType: "text/html", content: `<body><script>${attempts}</script>` }
        : { code: `${attempts} export default () => null;` };
    const question = await open(pane, server, input);
    const report = pane.frameLocator("iframe").getByRole("button", { name: "Worked" });
    await expect(report).toHaveText("Worked: []");
    const address = `${await pane.locator("iframe").getAttribute("src")}`;
    await Promise.all([
      pane.waitForEvent("console", (message) => message.text().includes("frame-src")),
      report.press("Enter"),
    ]);

    // Opened outside a frame, the preview is its own parent, so only reading `parent` works.
    await pane.goto(server.url + address);
    await expect(pane.getByRole("button", { name: "Worked" })).toHaveText("Worked: [pane]");
    await fetch(`${url}/control`);
    canary.close().closeAllConnections();
    expect([heard, await server.status(question)]).toEqual([["/control"], "ready"]);
  });
}

test("a form in a preview submits, and can ask for confirmation", async ({ pane, server }) => {
  const code = `import { useState } from "react";
    export default function Order() {
      const [said, say] = useState("");
      const onSubmit = (event) => { event.preventDefault(); say(confirm("Really?") ? "Ordered" : "Declined"); };
      return <form onSubmit={onSubmit}><button>Order</button><p>{said}</p></form>;
    }`;
  await open(pane, server, { file: "Order.jsx", code });
  pane.on("dialog", (dialog) => dialog.accept());
  await pane.frameLocator("iframe").getByRole("button", { name: "Order" }).click();
  await expect(pane.frameLocator("iframe").getByText("Ordered")).toBeVisible();
});

test("a form in a preview cannot send a request", async ({ pane, server }) => {
  const content = `<form method="post" action="${server.url}/api/v1/sign-out"><button>Post</button></form>`;
  await open(pane, server, { filePath: "a", contentType: "text/html", content });
  const refusal = pane.waitForEvent("console", (message) => message.text().includes("form-action"));
  await pane.frameLocator("iframe").getByRole("button").click();
  expect((await refusal).type()).toBe("error");
});

test("the preview names the export that it shows", async ({ pane, server }) => {
  await open(pane, server, { file: "Card.jsx", code: "export const Card = () => <p>A card</p>;" });
  await expect(pane.getByText("The component Card,")).toBeVisible();
});

test("the preview shows the default export, else the one named like the file, and says which", async ({
  pane,
  server,
}) => {
  const named = ["Avatar", "UserCard"].map((name) => `export const ${name} = () => <p>I am ${name}</p>;`);
  const code = named.join("\n");
  const frame = pane.frameLocator("iframe");

  await open(pane, server, { file: "user-card.tsx", code });
  await expect(frame.getByText("I am UserCard")).toBeVisible();
  await expect(pane.getByText("The component UserCard")).toBeVisible();

  await open(pane, server, {
    file: "user-card.tsx",
    code: `${code}\nexport default () => <p>I am the default</p>;`,
  });
  await expect(frame.getByText("I am the default")).toBeVisible();

  const refusal = await server.ask({ file: "parts.tsx", code }).catch((error) => error);
  expect(String(refusal)).toContain("It exports Avatar, UserCard, and none is named like the file");
});

test("what a component throws is in sight and readable, and can be dismissed", async ({ pane, server }) => {
  const code = `export default () => <main style={{ height: 5000 }}>
    <button onClick={() => Promise.reject({ reason: "Out of stock" })}>Order</button></main>;`;
  await open(pane, server, { code });
  const frame = pane.frameLocator("iframe");
  await frame.getByRole("button", { name: "Order" }).click();
  await expect(frame.getByRole("alert")).toHaveText('{"reason":"Out of stock"}');
  await expect(frame.getByRole("alert")).toBeInViewport();
  await frame.getByRole("button", { name: "Dismiss" }).click();
  await expect(frame.getByRole("alert")).toBeHidden();
});

test("a link in a page says where it would go, and the page stays", async ({ pane, server }) => {
  const content = `<!DOCTYPE html><p style="margin-top: 100px"><a href="/pricing">Pricing</a>
    <a href="docs.html" onclick="event.stopPropagation()">Docs</a> <a href="#end">Down</a><p id="end">End`;
  await open(pane, server, { filePath: "a", contentType: "text/html", content });
  const frame = pane.frameLocator("iframe");
  await frame.getByRole("link", { name: "Pricing" }).click();
  await expect(frame.getByRole("status")).toHaveText("This would go to /pricing");
  await frame.getByRole("link", { name: "Docs" }).click();
  await expect(frame.getByRole("status")).toHaveText("This would go to docs.html");
  await frame.getByRole("link", { name: "Down" }).click();
  await expect(frame.locator(":target")).toHaveText("End");
  expect(await frame.locator("body").evaluate(() => document.compatMode)).toBe("CSS1Compat");
});
