// Asking with a Zod schema.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, InvalidAnswer } from "ask-user";
import { z } from "zod";
import { Inbox, inBackground } from "./inbox.js";

const Deploy = z
  .object({
    env: z.enum(["staging", "production"]),
    replicas: z.int().min(1).default(2),
    note: z.string().optional(),
  })
  .meta({ title: "Deploy" });

test("an answer has the schema's type", async (t) => {
  const inbox = new Inbox(t);
  const call = new Client({ agent: "Releaser" }).ask(Deploy, { title: "Where?", context: "It is Friday." });
  const question = await inbox.question();
  await inbox.answer(question, { env: "staging", replicas: 3 });

  const answer: { env: "staging" | "production"; replicas: number } = await call;
  assert.deepEqual(answer, { env: "staging", replicas: 3 });
  assert.deepEqual(
    [question.title, question.context, question.agent],
    ["Where?", "It is Friday.", "Releaser"],
  );
  assert.ok((await inbox.questions())[0]?.deliveredAt);
});

test("the title is the schema's by default", async (t) => {
  const inbox = new Inbox(t);
  await new Client().startAsk(Deploy);

  assert.equal((await inbox.question()).title, "Deploy");
});

test("the person fills in a schema's input, and the caller gets its output", async (t) => {
  const inbox = new Inbox(t);
  const Order = z.object({
    due: z.iso.date().transform((day) => new Date(day)),
    coupon: z.string().nullable(),
  });
  const call = new Client().ask(Order);
  await inbox.answer(await inbox.question(), { due: "2030-05-01" });

  assert.deepEqual(await call, { due: new Date("2030-05-01"), coupon: null });
});

test("an answer that a refinement refuses is not lost", async (t) => {
  const inbox = new Inbox(t);
  const CarefulDeploy = Deploy.refine(async ({ env }) => env === "staging", "not on a Friday");
  const call = new Client().ask(CarefulDeploy).catch((error: unknown) => error);
  await inbox.answer(await inbox.question(), { env: "production", replicas: 1 });

  const error = await call;
  assert.ok(error instanceof InvalidAnswer);
  assert.match(error.message, /not on a Friday/);
  assert.equal(error.data.env, "production");
  assert.deepEqual(await new Client().resumeAsk(error.questionId, Deploy), {
    env: "production",
    replicas: 1,
  });
});

test("a recursive schema is refused", async (t) => {
  new Inbox(t);
  const Tree = z.object({
    name: z.string(),
    get child() {
      return Tree.optional();
    },
  });

  await assert.rejects(new Client().startAsk(Tree), { code: "ASK_USER_SCHEMA_INVALID" });
});

test("a cancelled form throws", async (t) => {
  const inbox = new Inbox(t);
  const call = inBackground(new Client().ask(Deploy));
  await inbox.cancel(await inbox.question());

  await assert.rejects(call, { name: "Declined", reason: "cancelled" });
});

test("a key gives its answer again only with reuse", async (t) => {
  const inbox = new Inbox(t);
  const client = new Client({ session: "release" });
  const call = client.ask(Deploy, { key: "where" });
  await inbox.answer(await inbox.question(), { env: "staging", replicas: 1 });
  const answer = await call;

  await assert.rejects(client.ask(Deploy, { key: "where" }), { reason: "duplicate" });
  assert.deepEqual(await client.ask(Deploy, { key: "where", reuse: true }), answer);
  assert.equal((await inbox.questions()).length, 1);
});
