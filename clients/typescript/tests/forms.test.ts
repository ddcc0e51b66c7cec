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

test("formats, whole numbers, defaults and nulls pass Zod's own checks", async (t) => {
  const inbox = new Inbox(t);
  const Delivery = z.object({
    leaves: z.iso.datetime(),
    opens: z.iso.time(),
    contact: z.email(),
    boxes: z.int(),
    floor: z.int().default(1),
    weight: z.number().nullable(),
  });
  const values = { leaves: "2030-05-01T09:30:00Z", opens: "08:15:00", contact: "shop@example.com", boxes: 3 };
  const call = new Client().ask(Delivery);
  await inbox.answer(await inbox.question(), values);

  assert.deepEqual(await call, { ...values, floor: 1, weight: null });
});

test("the comment and notes come with the value", async (t) => {
  const inbox = new Inbox(t);
  const call = new Client().askWithComments(Deploy);
  const question = await inbox.question();
  const remarks = { comment: "But wait until Monday", notes: { env: "The new one" } };
  await inbox.answer(question, { env: "staging", replicas: 1 }, remarks);

  const answer = await call;
  assert.deepEqual(answer.value, { env: "staging", replicas: 1 });
  assert.equal(answer.comment, "But wait until Monday");
  assert.deepEqual(answer.notes, { env: "The new one" });
  assert.equal(answer.questionId, question.questionId);
});

test("a resumed answer has its comment", async (t) => {
  const inbox = new Inbox(t);
  const pending = await new Client().startAsk(Deploy);
  await inbox.answer(await inbox.question(), { env: "staging" }, { comment: "But wait until Monday" });

  const answer = await new Client().resumeAskWithComments(pending, Deploy);
  assert.equal(answer.comment, "But wait until Monday");
  assert.deepEqual(answer.notes, {});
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

test("a refused schema is reported with its path and reason", async (t) => {
  new Inbox(t);
  const Tree = z.object({
    name: z.string(),
    get child() {
      return Tree.optional();
    },
  });

  await assert.rejects(new Client().startAsk(Tree), {
    code: "ASK_USER_SCHEMA_INVALID",
    message: /nothing was done.*\nschema\.properties\.child\.\$ref: Makes the schema recursive/,
  });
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
