"""Runs one build's commands against another build's server, in a scratch home folder and workspace."""

import json
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

AGENT_TOKEN = "agent-token-for-the-tests"
PERSON_TOKEN = "person-token-for-the-tests"
TIMEOUT_SECONDS = 60
POLL_INTERVAL_SECONDS = 0.02

T = TypeVar("T")
Process = subprocess.Popen[str]


def until(what: str, probe: Callable[[], T]) -> T:
    """Waits for the probe to return something true."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (found := probe()):
        assert time.monotonic() < deadline, f"it never happened that {what}"
        time.sleep(POLL_INTERVAL_SECONDS)
    return found


def fetch(url: str, body: object = None, token: str = PERSON_TOKEN) -> Any:
    """Reads the JSON at an address, or posts to it if there is a body. Text is posted as it is."""
    headers = {"authorization": f"Bearer {token}"}
    data = None
    if isinstance(body, str):
        data = body.encode()
        headers["content-type"] = "application/octet-stream"
    elif body is not None:
        data = json.dumps(body).encode()
        headers["content-type"] = "application/json"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(url, data, headers), timeout=TIMEOUT_SECONDS) as reply:
        return json.load(reply)


def finish(process: Process, status: int = 0) -> str:
    """Waits for a command to exit with this status, and returns what it printed."""
    stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    assert process.returncode == status, f"{process.args!r} exited with {process.returncode}: {stdout}{stderr}"
    return stdout


class Harness(ExitStack):
    """A running server, and a client that finds it through the data folder. Use it in a `with` statement."""

    def __init__(self, client: Path, server: Path) -> None:
        super().__init__()
        self.client = client
        home = Path(self.enter_context(tempfile.TemporaryDirectory())).resolve()
        self.workspace = home / "project"
        (self.workspace / ".git").mkdir(parents=True)
        self.env = {
            "HOME": str(home),
            "ASK_USER_AGENT_TOKEN": AGENT_TOKEN,
            "ASK_USER_PERSON_TOKEN": PERSON_TOKEN,
            "ASK_USER_NO_OPEN": "1",
        }
        self.serve(server)

    def serve(self, binary: Path) -> None:
        self.server = self.spawn(binary, "serve", "--listen", "0")
        assert self.server.stdout
        line = self.server.stdout.readline()
        assert line.startswith("listening on "), finish(self.server)
        self.server_url = line.removeprefix("listening on ").strip()
        # Where the person's requests go.
        self.url = self.server_url

    def spawn(self, binary: Path, *args: str) -> Process:
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            [binary, *args], cwd=self.workspace, env=self.env, stdin=pipe, stdout=pipe, stderr=pipe, text=True
        )
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def start(self, *args: str) -> Process:
        return self.spawn(self.client, *args)

    def run(self, *args: str, status: int = 0) -> str:
        return finish(self.start(*args), status)

    def write(self, name: str, text: str) -> None:
        (self.workspace / name).write_text(text, encoding="utf-8")

    def read(self, name: str) -> str:
        return (self.workspace / name).read_text(encoding="utf-8")

    def as_person(self, path: str, body: object = None) -> Any:
        return fetch(f"{self.url}/api/v1/{path}", body)

    def until_client_waits(self) -> None:
        until("the client waits", lambda: fetch(f"{self.server_url}/api/v1/server")["waitingAgents"])

    def let_client_continue(self) -> None:
        """Says that the person has acted. Only a recording holds the client back until then."""

    def question(self) -> Any:
        """The question that the client waits for."""
        self.until_client_waits()
        return self.as_person("questions?status=ready")["questions"][0]

    def settle(self, question: Any, command: str, **params: object) -> None:
        """Submits or cancels, as the person."""
        for key in ("questionId", "sessionId", "answerToken"):
            params[key] = question[key]
        self.as_person("questions/commands", {"kind": f"questions.{command}", "params": params})
        self.let_client_continue()


class McpClient:
    """Speaks to `ask-user mcp` on its standard input and output."""

    def __init__(self, harness: Harness, *options: str) -> None:
        self.process = harness.start("mcp", "--session", "chat", *options)
        self.last_id = 0
        client = {"name": "test", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.result()
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, object]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def request(self, method: str, params: object) -> None:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})

    def call(self, tool: str, arguments: object) -> None:
        self.request("tools/call", {"name": tool, "arguments": arguments})

    def result(self) -> Any:
        """Waits for the result of the last request."""
        assert self.process.stdout
        for line in self.process.stdout:
            message = json.loads(line)
            if message.get("id") == self.last_id:
                return message["result"]
        raise AssertionError("the MCP server ended without a result")

    def tool_result(self) -> Any:
        result = self.result()
        assert not result.get("isError"), result
        return result["structuredContent"]
