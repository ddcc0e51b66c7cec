// What a component gets in place of its application: `preview` code, public files, and stand-ins.

import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { limits, previewFrame, square, writeAll } from "../support/applications.ts";
import { expect, test } from "../support/fixtures.ts";
import { button, open } from "../support/pane.ts";

test.use({
  expectedErrors: /Content Security Policy|Failed to fetch|needs a server|async Client Component/i,
});

const GREETING = { file: "src/greeting.tsx", code: "export default ({ name }) => <p>Hello, {name}</p>;" };

test("preview code can be bare JSX, with no import of the component", async ({ pane, server }) => {
  const preview = 'const name = "Ada";\n<Greeting name={name} />\n<Greeting name="Bob" />;';
  await open(pane, server, { ...GREETING, preview });
  await expect(previewFrame(pane).getByRole("paragraph")).toHaveText(["Hello, Ada", "Hello, Bob"]);
});

test("a fault in preview code is reported under its own key", async ({ server }) => {
  const cases: [string, string][] = [
    ["<Greeting name={1 2} />", "preview, line 1, column 19: Expected"],
    ['\nimport a from "./missing";\n<Greeting name={a} />', "preview, line 2, column 15: Could not resolve"],
    ["<p>Something else</p>", "It does not use the component"],
  ];
  for (const [preview, cause] of cases) {
    const refusal = String(await server.ask({ ...GREETING, preview }).catch((error) => error));
    expect(refusal).toContain(cause);
    expect(refusal).toContain('"preview"');
  }
});

test("public files show, unless they are hidden, too large or outside the workspace", async ({
  pane,
  server,
}) => {
  writeAll(server, {
    "public/logo.svg": square(11),
    "public/flags/fr.svg": square(12),
    "public/.hidden.svg": square(13),
    "public/large.svg": square(14) + " ".repeat(4_000_000),
    "src/index.css": "main { background: url(/logo.svg) }",
  });
  writeFileSync(join(server.home, "outside.svg"), square(15));
  symlinkSync(join(server.home, "outside.svg"), join(server.workspace, "public/outside.svg"));
  symlinkSync(".hidden.svg", join(server.workspace, "public/linked.svg"));
  const code = `export default ({ country = "fr" }) => <main>
    <p style={{ backgroundImage: "url('/logo.svg')" }}>Text</p>
    <img src="/logo.svg" /><img src={"/flags/" + country + ".svg"} />
    <img src="/.hidden.svg" /><img src="/linked.svg" /><img src="/large.svg" /><img src="/outside.svg" />
  </main>;`;
  await open(pane, server, { file: "src/A.jsx", code });
  const frame = previewFrame(pane);
  await expect(frame.getByRole("main")).toHaveCSS("background-image", /^url\("data:/);
  await expect(frame.getByText("Text")).toHaveCSS("background-image", /^url\("data:/);
  const widths = (): Promise<unknown> =>
    frame
      .locator("img")
      .evaluateAll((images: HTMLImageElement[]) =>
        images.map((image) => image.complete && image.naturalWidth),
      );
  await expect.poll(widths).toEqual([11, 12, 0, 0, 0, 0]);
  await expect(limits(pane).first()).toHaveText(/at most 3 MB of public files, so it leaves out \/large.svg/);
});

test("the environment, storage and cookies work, and start empty", async ({ pane, server }) => {
  server.write(".env", "VITE_KEY=secret\nNEXT_PUBLIC_KEY=secret");
  const code = `const before = [localStorage.length, sessionStorage.getItem("a"), document.cookie];
    localStorage.setItem("a", 1);
    document.cookie = "b=2; path=/";
    const env = [import.meta.env.MODE, import.meta.env.VITE_KEY, process.env.NEXT_PUBLIC_KEY];
    export default () => <p>{JSON.stringify([before, [localStorage.a, document.cookie], env])}</p>;`;
  await open(pane, server, { code });
  await expect(previewFrame(pane).getByRole("paragraph")).toHaveText(
    '[[0,null,""],["1","b=2"],["development",null,null]]',
  );
  await expect(limits(pane)).toHaveText([/these are undefined: VITE_KEY, NEXT_PUBLIC_KEY/]);

  const reader = 'import text from "./.env?raw"; export default () => text;';
  await expect(server.ask({ code: reader })).rejects.toThrow("is an environment file");
});

test("Next.js's links, images, router and fonts work without Next.js", async ({ pane, server }) => {
  server.write("public/logo.svg", square(11));
  const code = `import Image from "next/image";
    import Link from "next/link";
    import { Open_Sans } from "next/font/google";
    import { usePathname, useRouter } from "next/navigation";
    const font = Open_Sans({ subsets: ["latin"] });
    export default function Menu() {
      const router = useRouter();
      return <nav className={font.className}>
        <Image src="/logo.svg" alt="Logo" width={40} height={40} priority />
        <Link href={{ pathname: "/plans", query: { a: 1 } }} prefetch={false}>Plans</Link>
        <button onClick={() => router.push("/home")}>Leave {usePathname()}</button>
      </nav>;
    }`;
  await open(pane, server, { code });
  const frame = previewFrame(pane);
  await expect(frame.getByAltText("Logo")).toHaveJSProperty("naturalWidth", 11);
  await frame.getByRole("link").click();
  await expect(frame.getByRole("status")).toHaveText("This would go to /plans?a=1");
  await frame.getByRole("button", { name: "Dismiss" }).click();
  await frame.getByRole("button", { name: "Leave /" }).click();
  await expect(frame.getByRole("status")).toHaveText("This would go to /home");
});

test("both sides are told of the preview's limits, and not that the component threw", async ({
  pane,
  server,
}) => {
  server.write(
    "actions.ts",
    '"use server"; import db from "a-database"; export const save = () => db.save();',
  );
  const code = `import { readFile } from "node:fs/promises";
    import { save } from "./actions";
    export default async function Page() {
      return <><button onClick={() => fetch("/api/orders")}>Fetch</button>
        <button onClick={() => readFile("a")}>Read</button><button onClick={() => save()}>Save</button></>;
    }`;
  const question = await open(pane, server, { code });
  for (const name of ["Fetch", "Read", "Save"])
    await previewFrame(pane).getByRole("button", { name }).click();
  const expected = [
    "async server component",
    "could not load /api/orders",
    "It uses node:fs/promises",
    "It uses actions.ts",
  ];
  for (const text of expected) await expect(limits(pane).filter({ hasText: text })).toBeVisible();
  await button(pane, "Accept").click();
  const result = await server.result(question);
  expect(result).not.toHaveProperty("runtimeErrors");
  for (const text of expected) expect(result.text).toContain(text);
});
