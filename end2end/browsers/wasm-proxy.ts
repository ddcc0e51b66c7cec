// A proxy that can hold the pane's WASM back, as a slow network does. WebDriver cannot delay a request.

import { once } from "node:events";
import { createServer, request, type Server } from "node:http";
import type { AddressInfo } from "node:net";

export class WasmProxy {
  private released: Promise<void> = Promise.resolve();
  private readonly listener: Server;

  constructor(origin: string) {
    this.listener = createServer(async (incoming, outgoing) => {
      const { method, headers, url } = incoming;
      if (url?.endsWith(".wasm")) await this.released;
      const forwarded = request(`${origin}${url}`, { method, headers }, (reply) => {
        // With nothing cached, each page fetches the WASM again.
        outgoing.writeHead(reply.statusCode ?? 502, { ...reply.headers, "cache-control": "no-store" });
        reply.pipe(outgoing);
      });
      forwarded.on("error", () => outgoing.destroy());
      outgoing.on("close", () => forwarded.destroy());
      incoming.pipe(forwarded);
    });
  }

  async start(): Promise<void> {
    await once(this.listener.listen(0, "127.0.0.1"), "listening");
  }

  stop(): void {
    this.listener.close();
    this.listener.closeAllConnections();
  }

  /** The address of the same page, through this proxy. */
  address(url: string): string {
    const proxied = new URL(url);
    proxied.port = String((this.listener.address() as AddressInfo).port);
    return proxied.href;
  }

  /** Holds the WASM back until the returned function is called. */
  hold(): () => void {
    let release = (): void => {};
    this.released = new Promise((resolve) => {
      release = resolve;
    });
    return release;
  }
}
