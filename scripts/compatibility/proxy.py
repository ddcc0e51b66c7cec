"""A proxy on loopback that records each request with its reply."""

import json
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from harness import TIMEOUT_SECONDS, Harness

# Any HTTP library sets these by itself.
UNRECORDED_HEADERS = {"accept-encoding", "connection", "content-length", "host", "user-agent"}


def recorded_body(content_type: str, body: bytes) -> dict[str, object]:
    if content_type.startswith("application/json"):
        return {"json": json.loads(body)}
    return {"body": body.decode()} if body else {}


class Proxy(ThreadingHTTPServer):
    """Holds a request that would block until the person has acted, so that a recording can be replayed in order."""

    def __init__(self, server_url: str) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream = urlsplit(server_url).netloc
        self.exchanges: list[Any] = []
        self.client_waits = threading.Event()
        self.person_acted = threading.Event()


class Handler(BaseHTTPRequestHandler):
    server: Proxy

    def forward(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.would_block():
            self.server.client_waits.set()
            self.server.person_acted.wait()

        connection = HTTPConnection(self.server.upstream, timeout=TIMEOUT_SECONDS)
        connection.request(self.command, self.path, body, dict(self.headers))
        reply = connection.getresponse()
        reply_body = reply.read()
        reply_type = reply.getheader("content-type", "")
        connection.close()

        headers = {name.lower(): value for name, value in self.headers.items()}
        request = {
            "method": self.command,
            "path": self.path,
            "headers": {name: value for name, value in headers.items() if name not in UNRECORDED_HEADERS},
            **recorded_body(headers.get("content-type", ""), body),
        }
        self.server.exchanges.append(
            {"request": request, "reply": {"status": reply.status, **recorded_body(reply_type, reply_body)}}
        )

        self.send_response_only(reply.status)
        self.send_header("content-type", reply_type)
        self.send_header("content-length", str(len(reply_body)))
        self.end_headers()
        self.wfile.write(reply_body)

    do_GET = forward
    do_POST = forward
    do_DELETE = forward

    def would_block(self) -> bool:
        query = parse_qs(urlsplit(self.path).query)
        return float(query.get("wait", ["0"])[0]) > 0


class RecordingHarness(Harness):
    """Sends the requests of the client and of the person through a proxy."""

    def __init__(self, binary: Path) -> None:
        super().__init__(client=binary, server=binary)
        self.proxy = self.enter_context(Proxy(self.server_url))
        threading.Thread(target=self.proxy.serve_forever).start()
        self.callback(self.proxy.shutdown)
        self.url = f"http://127.0.0.1:{self.proxy.server_port}"
        self.env["ASK_USER_URL"] = self.url

    def until_client_waits(self) -> None:
        assert self.proxy.client_waits.wait(TIMEOUT_SECONDS), "the client never waited"

    def let_client_continue(self) -> None:
        self.proxy.person_acted.set()
