// A reverse proxy in front of the test's server, which can be told to misbehave.

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";
import type { Inbox } from "./inbox.js";

/** Giving undefined closes the connection with no reply. */
type Behaviour = (path: string, forward: () => Promise<Response>) => Promise<Response | undefined>;

export interface ReverseProxy {
  /** The proxy's URL, and the server's token. */
  address: { url: string; token: string };
  paths: string[];
  behave: Behaviour;
}

export async function startProxy(test: TestContext, inbox: Inbox): Promise<ReverseProxy> {
  const upstream = await inbox.start();
  const server = createServer((request, response) => {
    handle(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const proxy: ReverseProxy = {
    address: { url, token: upstream.token },
    paths: [],
    behave: (_, forward) => forward(),
  };

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const target = new URL(request.url ?? "", upstream.url);
    const headers = { Authorization: request.headers.authorization ?? "" };
    const body = await text(request);
    proxy.paths.push(target.pathname);
    const reply = await proxy.behave(target.pathname, () => fetch(target, { method: "POST", headers, body }));
    if (reply === undefined) {
      response.destroy();
      return;
    }
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  }

  return proxy;
}
