// Files and components for the tests to have reviewed.

const steps = Array.from({ length: 12 }, (_, index) => `  await step(${index + 1});`).join("\n");

export const OLD_SOURCE = `// Ships an order.\nexport async function ship(order: Order) {\n  const carrier = "post";\n${steps}\n  return carrier;\n}\n`;
export const NEW_SOURCE = OLD_SOURCE.replace(
  '"post";',
  'order.express ? "courier" : "post";\n  log(carrier);',
);

export const PLAN = {
  filePath: "docs/plan.md",
  contentType: "Text/Markdown; charset=utf-8",
  content:
    "# Launch\n\n| Day | Step |\n|---|---|\n| Monday | Staging |\n\n## To do\n\n- [x] Tests\n- [ ] Docs <script>alert(1)</script>\n",
};

export const COUNTER = {
  file: "src/cart/Counter.tsx",
  code: `import { useState } from "react";
import { items } from "../words";
import "../counter.css";

export default function Counter({ start = 0 }: { start?: number }) {
  const [count, setCount] = useState<number>(start);
  if (count > 2) throw new Error("Out of stock");
  return <main><h1>Your cart</h1><button onClick={() => setCount(count + 1)}>{items(count)}</button></main>;
}
`,
};

export const COUNTER_IMPORTS: Record<string, string> = {
  "src/words.ts":
    'export const items = (count: number): string => count + " in the cart </script>".slice(0, 12);\n',
  "src/counter.css": "button { padding: 12px; color: rgb(1, 2, 3) }",
};
