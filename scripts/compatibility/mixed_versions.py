"""Runs a release and today's build against each other. Usage: mixed_versions.py OLD_BINARY NEW_BINARY"""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import Harness, finish
from scenarios import SCENARIOS, ask_answered, ask_for_file, mcp_messages, review_accepted


def is_within(old: object, new: object) -> bool:
    """Whether the new JSON is the old one, apart from added fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(is_within(value, new.get(key)) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


def stored_data(harness: Harness) -> dict[str, object]:
    data = {path: harness.as_person(path) for path in ("questions", "sessions", "feedback", "tokens")}
    for session in data["sessions"]["sessions"]:
        path = f"sessions/{session['sessionId']}/events"
        data[path] = harness.as_person(path)
    return data


def upgrade_server(new: Path, harness: Harness) -> None:
    """The new server opens what the old one stored, and answers a client that has waited through the upgrade."""
    for scenario in (ask_answered, ask_for_file, review_accepted, mcp_messages):
        scenario(harness)
    harness.run("feedback", "add", "--session", "chat", "Too early")
    harness.run("token", "add", "person", "alice")
    ask = harness.start("ask", "--text", "Which region?")
    harness.until_client_waits()
    before = stored_data(harness)

    harness.run("stop")
    finish(harness.server)
    harness.serve(new)

    after = stored_data(harness)
    assert is_within(before, after), f"{before} became {after}"
    harness.settle(harness.question(), "submit", values={"answer": "eu"})
    assert json.loads(finish(ask))["answer"]["values"] == {"answer": "eu"}


def check(name: str, scenario: Callable[[Harness], None], client: Path, server: Path) -> None:
    print(f"{name}: ", end="", flush=True)
    with Harness(client, server) as harness:
        scenario(harness)
    print("ok")


def main(old: Path, new: Path) -> None:
    for scenario in SCENARIOS:
        check(f"old client, new server, {scenario.__name__}", scenario, client=old, server=new)
        check(f"new client, old server, {scenario.__name__}", scenario, client=new, server=old)
    check("old data, new server", partial(upgrade_server, new), client=old, server=old)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
