// Written by `ask-user init`. This plugin passes opencode's events to ask-user, and makes the requests that it asks for.

import { pipe } from "../relay/pipe.js";

/**
 * @typedef {{ data?: unknown, response: { status: number } }} Reply
 * @typedef {{ _client: { request(options: object): Promise<Reply> } }} Client
 */

/**
 * @param {{ client: Client, directory: string }} context
 * @returns {Promise<object>}
 */
export async function AskUser({ client, directory }) {
  const askUser = pipe(directory, async (method, /** @type {{ url: string, body?: object }} */ params) => {
    const headers = { "content-type": "application/json" };
    const { data, response } = await client._client.request({ method, headers, ...params });
    return { status: response.status, data };
  });
  return {
    /** @param {{ event: { type: string } }} input */
    async event({ event }) {
      if (/^(permission|question|session)\./.test(event.type)) askUser.send(event);
    },
    /**
     * opencode does not tell an MCP server which session calls.
     * @param {{ tool: string, sessionID: string }} call
     * @param {{ args: { session?: string } }} output
     */
    async "tool.execute.before"(call, output) {
      if (call.tool.startsWith("ask-user_")) output.args.session ??= call.sessionID;
    },
    async dispose() {
      askUser.close();
    },
  };
}
