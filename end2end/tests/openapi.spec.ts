// The OpenAPI document is valid, and describes real requests and replies.

import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "../support/fixtures.ts";
import { EVERY_TYPE, MAINTENANCE, SCHEDULED_REFUND, VERSION_TWO } from "../support/forms.ts";
import { AGENT_TOKEN, PERSON_TOKEN } from "../support/server.ts";

test.use({ basePath: "/ask" });

test("the description is valid OpenAPI, and real traffic fits it", async ({ server }) => {
  const description = await (await fetch(`${server.url}/api/v1/openapi.json`)).json();
  expect(await new Validator().validate(description)).toEqual({ valid: true });
  expect(description.servers).toEqual([{ url: "http://ask.example/ask" }]);
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(description, "api");

  /** Calls a route with the token that the description names, and checks both bodies. */
  async function call(route: string, path: string, body?: object | string) {
    const method = body === undefined ? "get" : "post";
    const pointer = `api#/paths/${encodeURIComponent(route.replaceAll("/", "~1"))}/${method}`;
    const fits = (part: string, value: unknown): void => {
      ajv.validate({ $ref: `${pointer}/${part}/content/application~1json/schema` }, value);
      expect(ajv.errors, `${route} ${part}`).toBeNull();
    };
    if (typeof body === "object") fits("requestBody", body);
    const token = description.paths[route][method].security[0]?.agent ? AGENT_TOKEN : PERSON_TOKEN;
    const response = await fetch(server.url + path, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    const reply = await response.json();
    fits(`responses/${response.ok ? 200 : "default"}`, reply);
    return reply;
  }
  const tool = (name: string, input: object) =>
    call("/api/v1/tools/{name}", `/api/v1/tools/${name}?wait=0`, input);
  const typedTool = (name: string, input: object) =>
    call(`/api/v1/tools/${name}`, `/api/v1/tools/${name}?wait=0`, input);

  await call("/healthz", "/healthz");
  await call("/api/v1/tools", "/api/v1/tools");
  expect((await tool("ask_user", {})).error).toBe("ASK_USER_SCHEMA_INVALID");
  const withdrawn = await tool("ask_user", { ...EVERY_TYPE, timeoutMs: 60_000, colour: "red" });
  expect((await tool("cancel_question", { questionId: withdrawn.questionId })).status).toBe("cancelled");
  const { questionId } = await tool("ask_user", VERSION_TWO);
  expect((await tool("wait_for_answer", {})).status).toBe("none");
  const { sessionId, answerToken } = await call("/api/v1/questions/{id}", `/api/v1/questions/${questionId}`);
  const { fileId } = await call(
    "/api/v1/questions/{id}/files",
    `/api/v1/questions/${questionId}/files?name=a`,
    "a",
  );
  const params = {
    questionId,
    sessionId,
    answerToken,
    values: { layout: "Mine", mockups: [fileId] },
    comment: "C",
  };
  await call("/api/v1/questions/commands", "/api/v1/questions/commands", {
    kind: "questions.submit",
    params,
  });
  expect((await tool("wait_for_answer", { questionId })).status).toBe("answered");
  for (const view of ["full", "summary"]) {
    expect((await call("/api/v1/questions", `/api/v1/questions?view=${view}`)).questions).toHaveLength(2);
  }
  for (const text of ["Hello", "/feedback Slow"]) {
    expect(
      (await call("/api/v1/sessions/{id}/messages", `/api/v1/sessions/${sessionId}/messages`, { text })).ok,
    ).toBe(true);
  }
  expect((await tool("read_messages", { session: sessionId })).messages).toHaveLength(1);
  for (const route of ["feedback", "sessions", "sessions/{id}", "sessions/{id}/events"]) {
    expect(await call(`/api/v1/${route}`, `/api/v1/${route.replace("{id}", sessionId)}`)).not.toHaveProperty(
      "error",
    );
  }
  expect(
    ajv.validate({ $ref: "api#/components/schemas/ToolResult" }, { status: "answered", sessionId, text: "" }),
  ).toBe(false);

  const { tools } = await call("/api/v1/tools", "/api/v1/tools");
  for (const { name } of tools) expect(description.paths).toHaveProperty([`/api/v1/tools/${name}`]);
  for (const [name, input] of [
    ["ask_user", MAINTENANCE],
    ["request_approval", SCHEDULED_REFUND],
  ] as const) {
    const { questionId } = await typedTool(name, input);
    await call("/api/v1/questions/{id}", `/api/v1/questions/${questionId}`);
  }
  expect(ajv.validate({ $ref: "api#/components/schemas/RequestApprovalInput" }, { title: 7 })).toBe(false);
});
