// Questions for the tests to ask.

import { readFileSync } from "node:fs";

export function form(title: string, ...fields: object[]): object {
  return { title, schema: { wireVersion: 1, fields } };
}

export function options(...labels: string[]): object[] {
  return labels.map((label) => ({ value: label.toLowerCase(), label }));
}

export const DEPLOY: object = JSON.parse(
  readFileSync(new URL("../../examples/deploy.json", import.meta.url), "utf8"),
);

export const BRANCH: object = form("Name the branch", {
  type: "text",
  name: "branch",
  label: "Branch",
  required: true,
});

export const EVERY_TYPE: object = {
  ...form(
    "How should the orders table be migrated?",
    {
      type: "text",
      name: "ticket",
      label: "Ticket",
      required: true,
      pattern: "^OPS-\\d+$",
      placeholder: "OPS-123",
    },
    {
      type: "textarea",
      name: "notice",
      label: "Notice",
      helpText: "Shown to customers meanwhile.",
      maxLength: 60,
    },
    {
      type: "select",
      name: "window",
      label: "Window",
      required: true,
      options: options("Tonight", "Weekend"),
    },
    { type: "radio", name: "method", label: "Method", options: options("Online", "Offline") },
    {
      type: "multiselect",
      name: "regions",
      label: "Regions",
      maxSelections: 2,
      options: options("EU", "US", "Asia"),
    },
    {
      type: "number",
      name: "batch",
      label: "Batch size",
      integer: true,
      min: 1,
      max: 5000,
      defaultValue: 500,
    },
    { type: "checkbox", name: "backup", label: "A backup exists", required: true },
  ),
  context: [
    "The table has **41 million** rows. See the [runbook](https://example.com/runbook).",
    "| Method | Takes | Downtime |\n|---|---|---|\n| Online | 3 h | none |\n| Offline | 10 min | 10 min |",
    "```sql\nALTER TABLE orders ADD COLUMN region text;\n```",
  ].join("\n\n"),
};

export const SHARDS: object[] = options(...Array.from({ length: 50 }, (_, index) => `Shard ${index + 1}`));

export const MANY_OPTIONS: object = form("Which shard?", {
  type: "select",
  name: "shard",
  label: "Shard",
  options: SHARDS,
});

export const SCREENSHOT: object = {
  title: "What do you see?",
  schema: { wireVersion: 2, fields: [{ type: "file", name: "shots", label: "Screenshots", required: true }] },
};

export const VERSION_TWO: object = {
  title: "How should the new checkout launch?",
  schema: {
    wireVersion: 2,
    fields: [
      {
        type: "select",
        name: "layout",
        label: "Layout",
        required: true,
        allowOther: true,
        options: [
          {
            value: "single",
            label: "One page",
            description: "Fewer clicks, longer page.",
            recommended: true,
            preview: "```\n[ Address ]\n[ Payment ]   [ Total ]\n```",
          },
          {
            value: "steps",
            label: "Three steps",
            preview: "**Address** → Payment → Review <img src=x onerror=alert(1)>",
          },
        ],
      },
      {
        type: "multiselect",
        name: "markets",
        label: "Markets",
        allowOther: true,
        options: options("EU", "US"),
      },
      { type: "date", name: "day", label: "Launch day", min: "2027-01-04", max: "2027-06-30" },
      { type: "file", name: "mockups", label: "Mock-ups" },
    ],
  },
};

export const QUESTIONS: object = {
  message: "Two things before I start.",
  questions: [
    { question: "Which queue?", choices: ["Redis", "NATS"] },
    { question: "What should the flag be called?" },
  ],
};

/** As Pydantic writes a model that has each kind of control. */
export const MAINTENANCE = {
  title: "Plan the maintenance window",
  schema: {
    type: "object",
    $defs: {
      Contact: {
        type: "object",
        title: "Contact",
        properties: {
          name: { type: "string", title: "Name" },
          email: { type: "string", format: "email", title: "Email" },
        },
        required: ["name", "email"],
      },
    },
    properties: {
      approved: { type: "boolean", title: "Go ahead", description: "Orders pause while it runs." },
      starts: { type: "string", format: "date-time", title: "Starts" },
      reminder: { type: "string", format: "time", title: "Reminder", default: "08:30:00" },
      share: { type: "number", exclusiveMinimum: 0, maximum: 1, multipleOf: 0.05, title: "Share of hosts" },
      hosts: { type: "array", items: { type: "string", format: "hostname" }, title: "Hosts" },
      on_call: { anyOf: [{ $ref: "#/$defs/Contact" }, { type: "null" }], default: null },
      limits: { type: "object", additionalProperties: { type: "integer" }, title: "Limits" },
    },
    required: ["approved", "starts", "share", "hosts"],
  },
};

export const SCHEDULED_REFUND = {
  title: "Refund order 88412?",
  tool: "refund",
  editable: true,
  arguments: { reason: "lost", amount: 100, at: "2026-03-01T10:00:00.250+02:00", note: "One\r\nTwo" },
  argumentsSchema: {
    type: "object",
    properties: {
      reason: { enum: ["lost", "late", "damaged"] },
      amount: { type: "number", exclusiveMinimum: 0 },
      at: { type: "string", format: "date-time", title: "Pay out at" },
      note: { type: "string" },
      coupon: { type: "string", pattern: "^[A-Z]+$", examples: ["SORRY"] },
      notify: { type: "boolean" },
    },
    required: ["reason", "amount"],
  },
};
