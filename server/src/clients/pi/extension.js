// Written by `ask-user init`. This extension passes pi's events to ask-user, and sends what the person has
// written in its inbox.

import { pipe } from "../relay/pipe.js";

/**
 * @typedef {{ cwd: string, hasUI: boolean, sessionManager: { getSessionId(): string } }} Context
 * @typedef {{ toolName: string, input: { session?: string } }} Event
 * @typedef {object} Pi The part of pi's interface that is used here.
 * @property {(name: string, handler: (event: Event, context: Context) => void) => void} on
 * @property {(text: string, options: { deliverAs: "followUp" }) => void} sendUserMessage
 */

const EVENTS = ["session_start", "agent_start", "turn_end", "agent_settled", "ui_prompt_start"];

/** @param {Pi} pi */
export default function (pi) {
  const askUser = pipe(process.cwd(), async (_, /** @type {{ text: string }} */ params) =>
    pi.sendUserMessage(params.text, { deliverAs: "followUp" }),
  );
  for (const name of EVENTS) {
    pi.on(name, (event, context) => {
      const sessionId = context.sessionManager.getSessionId();
      if (context.hasUI) askUser.send({ ...event, sessionId, cwd: context.cwd });
    });
  }
  // pi does not tell an MCP server which session calls.
  pi.on("tool_call", (event, context) => {
    if (/^mcp__ask.user__/.test(event.toolName))
      event.input.session ??= context.sessionManager.getSessionId();
  });
  pi.on("session_shutdown", askUser.close);
}
