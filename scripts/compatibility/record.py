"""Records what a release's binary offers and sends, as fixtures. Usage: record.py BINARY FOLDER"""

import json
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

from harness import AGENT_TOKEN, PERSON_TOKEN, Harness, McpClient, fetch
from proxy import RecordingHarness
from scenarios import SCENARIOS

# The server makes these up. A replay learns each from the first reply that has it.
GENERATED_KEYS = {"questionId", "answerToken", "fileId"}
# Wording, and values that differ from run to run. A replay checks only their type.
LOOSE_STRING_KEYS = {"fingerprint", "message", "userId", "version", "acknowledgement"}
LOOSE_NUMBER_KEYS = {"pid", "waitLeft"}
TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")


def save(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def help_pages(harness: Harness, *command: str) -> str:
    """The short help of a command and of all its subcommands, each under the line that printed it."""
    page = harness.run(*command, "-h")
    pages = f"$ {' '.join(['ask-user', *command, '-h'])}\n{page}"
    subcommands = page.partition("\nCommands:\n")[2].partition("\n\n")[0]
    for line in subcommands.splitlines():
        name = line.split()[0]
        if name != "help":
            pages += help_pages(harness, *command, name)
    return pages


def record_interface(binary: Path, folder: Path) -> None:
    with Harness(binary, binary) as harness:
        save(folder / "openapi.json", fetch(f"{harness.url}/api/v1/openapi.json"))
        save(folder / "http-tools.json", fetch(f"{harness.url}/api/v1/tools", token=AGENT_TOKEN)["tools"])
        agent = McpClient(harness)
        agent.request("tools/list", {})
        save(folder / "mcp-tools.json", agent.result()["tools"])

        # Wide enough for each option to take one line. Help would show the value of any other variable.
        harness.env = {"HOME": harness.env["HOME"], "COLUMNS": "1000"}
        # No help lists --background, which a client passes to a binary that may have been upgraded meanwhile.
        pages = help_pages(harness) + help_pages(harness, "serve", "--background")
        pages = pages.replace(f"Usage: {binary.name}", "Usage: ask-user")
        (folder / "help.txt").write_text(re.sub(r" {3,}", "  ", pages), encoding="utf-8")


def mask(value: Any, placeholders: dict[str, str], key: str = "") -> Any:
    """Replaces what a replay cannot expect to be equal, and adds each generated value to `placeholders`."""
    if isinstance(value, dict):
        return {name: mask(item, placeholders, name) for name, item in value.items()}
    if isinstance(value, list):
        return [mask(item, placeholders) for item in value]
    if key in LOOSE_NUMBER_KEYS:
        return "<any number>"
    if not isinstance(value, str):
        return value
    if key in GENERATED_KEYS:
        placeholders.setdefault(value, f"<{key}-{len(placeholders)}>")
    if key in LOOSE_STRING_KEYS or "/sign-in" in value:
        return "<any string>"
    return "<any time>" if TIME.fullmatch(value) else value


def portable_exchanges(harness: RecordingHarness) -> Any:
    """The recording, with placeholders for all that belongs to this one run."""
    placeholders = {
        AGENT_TOKEN: "<agent token>",
        PERSON_TOKEN: "<person token>",
        harness.url: "<origin>",
        str(harness.workspace): "<workspace>",
        quote(str(harness.workspace), safe=""): "<workspace>",
    }
    for exchange in harness.proxy.exchanges:
        reply = exchange["reply"]
        if "json" not in reply:
            continue
        # The tools have fixtures of their own, and a refusal's example is only advice for a model.
        for key in ("tools", "systemPrompt", "example"):
            reply["json"].pop(key, None)
        if "text" in reply["json"]:
            reply["json"]["text"] = "<any string>"
        reply["json"] = mask(reply["json"], placeholders)
    text = json.dumps(harness.proxy.exchanges)
    for value, placeholder in placeholders.items():
        text = text.replace(value, placeholder)
    return json.loads(text)


def record_requests(binary: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for scenario in SCENARIOS:
        with RecordingHarness(binary) as harness:
            scenario(harness)
            save(folder / f"{scenario.__name__}.json", portable_exchanges(harness))


def main(binary: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    record_interface(binary, folder)
    record_requests(binary, folder / "requests")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
