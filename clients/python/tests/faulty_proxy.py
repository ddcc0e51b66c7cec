"""A reverse proxy in front of the test's server, which can be told to misbehave."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from inbox import Inbox

# Takes the request's path, and a function that forwards it. Returning None closes the connection with no reply.
Behaviour = Callable[[str, Callable[[], httpx.Response]], httpx.Response | None]


class Proxy(ThreadingHTTPServer):
    def __init__(self, upstream: str, token: str) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.upstream = upstream
        self.token = token
        self.paths: list[str] = []
        self.behave: Behaviour = lambda path, forward: forward()


class Handler(BaseHTTPRequestHandler):
    server: Proxy

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        self.server.paths.append(path)
        response = self.server.behave(path, lambda: self._forward(body))
        if response is None:
            return
        # The client may have gone, as after a cancellation.
        with suppress(ConnectionError):
            self.send_response(response.status_code)
            for name, value in response.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.content)

    def _forward(self, body: bytes) -> httpx.Response:
        headers = {"Authorization": self.headers["Authorization"]}
        url = self.server.upstream + self.path
        return httpx.post(url, content=body, headers=headers, timeout=None, trust_env=False, verify=False)


@pytest.fixture
def proxy(inbox: Inbox) -> Iterator[Proxy]:
    address = inbox.start()
    with Proxy(address["url"], address["token"]) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        yield proxy
        proxy.shutdown()
