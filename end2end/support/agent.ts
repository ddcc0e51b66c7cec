// An agent made of the official MCP SDK, over either transport.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { AGENT_TOKEN, BINARY, type Server, type ToolResult } from "./server.ts";

export const TRANSPORTS = ["stdio", "http"] as const;
export type Transport = (typeof TRANSPORTS)[number];

export interface AgentSettings {
  name?: string;
  /** How many seconds a call waits before it returns `pending`. */
  wait?: number;
}

export class Agent {
  private constructor(
    readonly client: Client,
    private readonly pid: number | null,
  ) {}

  static async connect(server: Server, transport: Transport, settings: AgentSettings = {}): Promise<Agent> {
    const client = new Client({ name: settings.name ?? "Test agent", version: "1" });
    const wait = settings.wait === undefined ? [] : [`wait=${settings.wait}`];
    if (transport === "http") {
      const requestInit = { headers: { authorization: `Bearer ${AGENT_TOKEN}` } };
      await client.connect(
        new StreamableHTTPClientTransport(new URL(`${server.url}/mcp?${wait}`), { requestInit }),
      );
      return new Agent(client, null);
    }
    const args = ["mcp", "--no-open", ...wait.map((option) => `--${option}`)];
    const stdio = new StdioClientTransport({ command: BINARY, args, env: server.env, stderr: "ignore" });
    await client.connect(stdio);
    return new Agent(client, stdio.pid);
  }

  async reply(name: string, input: object, options?: RequestOptions): Promise<CallToolResult> {
    return (await this.client.callTool(
      { name, arguments: { ...input } },
      undefined,
      options,
    )) as CallToolResult;
  }

  async call(name: string, input: object, options?: RequestOptions): Promise<ToolResult> {
    const reply = await this.reply(name, input, options);
    if (reply.isError) throw new Error(JSON.stringify(reply.content));
    return reply.structuredContent as unknown as ToolResult;
  }

  /** Ends the connection abruptly, as a crash would. */
  async kill(): Promise<void> {
    if (this.pid) process.kill(this.pid, "SIGKILL");
    await this.client.close();
  }
}
