// Small applications, set up as shadcn sets them up, for a component to be reviewed in.

import type { FrameLocator, Locator, Page } from "@playwright/test";
import type { Server } from "./server.ts";

export type Files = Record<string, string>;

export function writeAll(server: Server, files: Files): void {
  for (const [path, text] of Object.entries(files)) server.write(path, text);
}

export const previewFrame = (pane: Page): FrameLocator => pane.frameLocator("iframe");

/** What the pane lists as the limits of the preview. */
export const limits = (pane: Page): Locator =>
  pane.getByRole("status").filter({ hasText: "Limits of this preview" }).getByRole("listitem");

export const square = (size: number): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${size}" height="${size}"/>`;

/** It needs a prop, a provider and two aliased imports, and its folder does not exist yet. */
export const SIGN_UP = {
  file: "src/account/sign-up.tsx",
  code: `import { useState } from "react";
import { Button } from "@app/ui/button";
import { usePlan } from "@app/plan";
import styles from "@app/ui/form.module.css";

export function SignUp({ title }: { title: string }) {
  const [isSent, setSent] = useState(false);
  const plan = usePlan();
  return (
    <form className={styles.form} onSubmit={(event) => { event.preventDefault(); setSent(true); }}>
      <h1 className="dark:text-[#040506]">{title}</h1>
      <Button><svg className="shrink-0" />Join</Button>
      {isSent && <p className="animate-in fade-in">Welcome to {plan}</p>}
    </form>
  );
}`,
  preview: `import { Plan } from "@app/plan";
import { SignUp } from "./sign-up";

export default () => <Plan.Provider value="Pro"><SignUp title="Sign up" /></Plan.Provider>;`,
};

const SHARED: Files = {
  "src/plan.ts": `import { createContext, useContext } from "react";
    export const Plan = createContext("");
    export const usePlan = () => useContext(Plan);`,
  "src/ui/button.tsx": `export const Button = (props) =>
    <button className="rounded-lg bg-primary [&_svg:not([class*='size-'])]:size-4" {...props} />;`,
};

export const VITE_WITH_TAILWIND_4: Files = {
  ...SHARED,
  "package.json": '{"devDependencies": {"tailwindcss": "^4.1.0"}}',
  "tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
  "tsconfig.app.json": `{
    // A comment, and a comma too many.
    "compilerOptions": {"paths": {"@app/*": ["./src/*"]},},
  }`,
  "index.html": '<html class="dark"><script type="module" src="/src/start.tsx"></script>',
  "src/start.tsx": 'import "./look.css";',
  "src/look.css": `@import "tailwindcss" source(none);
    @import "tw-animate-css";
    @custom-variant dark (&:is(.dark *));
    @import "../design/theme.css";
    @layer base { * { @apply border-border; } }`,
  "design/theme.css": `:root { --primary: rgb(1, 2, 3); --radius: 11px; }
    @theme inline { --color-primary: var(--primary); --color-border: rgb(7, 8, 9); --radius-lg: var(--radius); }`,
  "src/ui/form.module.css": '@reference "../look.css"; .form { @apply p-1.5; margin: --spacing(3); }',
};

export const NEXT_WITH_TAILWIND_3: Files = {
  ...SHARED,
  "package.json": '{"devDependencies": {"tailwindcss": "^3.4.0"}}',
  "components.json": '{"tailwind": {"config": "tailwind.config.ts", "css": "design/look.css"}}',
  "tsconfig.json": '{"extends": "./config/base"}',
  "config/base.json": '{"compilerOptions": {"baseUrl": "..", "paths": {"@app/*": ["src/*"]}}}',
  "src/app/layout.tsx": 'export default () => <html className="dark"><body className="font-sans" /></html>;',
  "tailwind.config.ts": `import type { Config } from "tailwindcss";
    import { fontFamily } from "tailwindcss/defaultTheme";
    export default {
      darkMode: ["class"],
      content: ["./src/**/*.tsx"],
      theme: { extend: {
        colors: { primary: "rgb(var(--primary))", border: "rgb(7, 8, 9)" },
        borderRadius: { lg: "var(--radius)" },
        fontFamily: { sans: ["var(--font-inter)", ...fontFamily.sans] },
      } },
      plugins: [require("tailwindcss-animate")],
    } satisfies Config;`,
  "design/look.css": `@tailwind base; @tailwind components; @tailwind utilities;
    @layer base { :root { --primary: 1 2 3; --radius: 11px; } * { @apply border-border; } }`,
  "src/ui/form.module.css": ".form { @apply p-1.5; margin: theme(spacing.3); }",
};
