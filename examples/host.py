#!/usr/bin/env python3
"""A function-calling host that lets its model ask the user. It needs only the standard library.

    ASK_USER_URL=... ASK_USER_AGENT_TOKEN=... \\
    OPENAI_BASE_URL=... OPENAI_API_KEY=... MODEL=... host.py "Plan the release"

Any server with OpenAI's chat completions API will do as the model.
"""

import json
import os
import sys
import uuid
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen


def fetch(url: str, token: str, body: str | None = None) -> Any:
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with urlopen(Request(url, None if body is None else body.encode(), headers)) as reply:
        return json.load(reply)


def ask_user(path: str, body: str | None = None) -> Any:
    return fetch(f"{os.environ['ASK_USER_URL']}/api/v1/{path}", os.environ["ASK_USER_AGENT_TOKEN"], body)


def call_tool(name: str, arguments: str, session: str) -> str:
    """Blocks until the person answers. A refusal tells the model how to fix its call."""
    try:
        return str(ask_user(f"tools/{quote(name, safe='')}?session={session}&agent=Python", arguments)["text"])
    except HTTPError as refusal:
        return refusal.read().decode()


def main(task: str) -> None:
    offer = ask_user("tools")
    session = str(uuid.uuid4())
    functions = [
        {"name": tool["name"], "description": tool["description"], "parameters": tool["inputSchema"]}
        for tool in offer["tools"]
    ]
    tools = [{"type": "function", "function": function} for function in functions]
    messages = [{"role": "system", "content": offer["systemPrompt"]}, {"role": "user", "content": task}]
    while True:
        request = json.dumps({"model": os.environ["MODEL"], "messages": messages, "tools": tools})
        reply = fetch(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", os.environ["OPENAI_API_KEY"], request)
        message = reply["choices"][0]["message"]
        if not message.get("tool_calls"):
            print(message["content"])
            return
        messages.append(message)
        for call in message["tool_calls"]:
            result = call_tool(call["function"]["name"], call["function"]["arguments"], session)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]))
