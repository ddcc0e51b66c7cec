// Sends one HTTP request. It uses `node:http`, since `fetch` cannot be told to leave out a global proxy.

import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

export interface Reply {
  status: number;
  retryAfter: string | undefined;
  body: string;
}

export interface PostOptions {
  token: string;
  body: string;
  /** How long the server may stay silent. */
  timeoutMs: number;
  signal: AbortSignal | undefined;
}

// The URL parser has already rewritten other spellings of these addresses.
const THIS_MACHINE = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[0-9a-f]{2}:\w+\])$/;

/** The token must reach only the server: never a redirect's target, nor a proxy on the way to this machine. */
export async function post(url: URL, { token, body, timeoutMs, signal }: PostOptions): Promise<Reply> {
  const protocol = url.protocol === "https:" ? https : http;
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    const request = protocol.request(url, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      agent: THIS_MACHINE.test(url.hostname) ? new protocol.Agent() : undefined,
      timeout: timeoutMs,
      signal,
    });
    request.on("timeout", () => request.destroy(new Error("no reply in time")));
    request.on("response", resolve);
    request.on("error", reject);
    request.end(body);
  });
  return {
    status: response.statusCode ?? 0,
    retryAfter: response.headers["retry-after"],
    body: await text(response),
  };
}

/** The JSON object in `source`, or undefined if it holds anything else. */
export function parseObject(source: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(source);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
