"""What users do with the commands. Each scenario checks what the client prints and writes."""

import json
import signal
from collections.abc import Callable

from harness import Harness, McpClient, finish

FORM = {
    "title": "Where to deploy?",
    "schema": {
        "wireVersion": 1,
        "fields": [
            {"type": "text", "name": "env", "label": "Environment", "required": True},
            {"type": "number", "name": "nodes", "label": "Nodes"},
        ],
    },
}
VALUES = {"env": "staging", "nodes": 3}


def ask_answered(harness: Harness) -> None:
    harness.write("form.json", json.dumps(FORM))
    ask = harness.start("ask", "form.json")
    harness.settle(harness.question(), "submit", values=VALUES, comment="Go ahead")
    assert json.loads(finish(ask))["answer"]["values"] == VALUES


def ask_refused_confirmation(harness: Harness) -> None:
    ask = harness.start("ask", "--confirm", "Deploy?", "--timeout", "600")
    harness.settle(harness.question(), "submit", values={"answer": "no"})
    assert json.loads(finish(ask, status=1))["answer"]["values"] == {"answer": "no"}


def ask_cancelled(harness: Harness) -> None:
    ask = harness.start("ask", "--text", "Which region?")
    harness.settle(harness.question(), "cancel", comment="Not now")
    assert json.loads(finish(ask, status=1))["reason"] == "user_cancelled"


def ask_interrupted(harness: Harness) -> None:
    ask = harness.start("ask", "--text", "Which region?")
    harness.until_client_waits()
    ask.send_signal(signal.SIGINT)
    assert json.loads(finish(ask, status=1))["reason"] == "aborted"


def ask_invalid(harness: Harness) -> None:
    harness.write("form.json", json.dumps({"title": "No fields", "schema": {"fields": []}}))
    harness.run("ask", "form.json", status=2)


def ask_for_file(harness: Harness) -> None:
    field = {"type": "file", "name": "log", "label": "Log"}
    harness.write("form.json", json.dumps({"title": "What failed?", "schema": {"wireVersion": 2, "fields": [field]}}))
    ask = harness.start("ask", "form.json")
    question = harness.question()
    upload = harness.as_person(f"questions/{question['questionId']}/files?name=build.log", "It broke.\n")
    harness.settle(question, "submit", values={"log": [upload["fileId"]]})
    assert harness.read(json.loads(finish(ask))["files"][0]["path"]) == "It broke.\n"


def review_accepted(harness: Harness) -> None:
    harness.write("plan.md", "# Old plan\n")
    harness.write("draft.md", "# New plan\n")
    review = harness.start("review", "draft.md", "--save-as", "plan.md")
    harness.settle(harness.question(), "submit", values={"verdict": "accept"})
    assert json.loads(finish(review))["written"]
    assert harness.read("plan.md") == "# New plan\n"


def review_rejected(harness: Harness) -> None:
    harness.write("draft.md", "# New plan\n")
    review = harness.start("review", "draft.md", "--save-as", "plan.md")
    comments = [{"from": 1, "to": 1, "text": "Too vague"}]
    harness.settle(harness.question(), "submit", values={"verdict": "reject"}, lineComments=comments)
    assert harness.read(json.loads(finish(review, status=1))["rejectedFilePath"]) == "# New plan\n"
    assert not (harness.workspace / "plan.md").exists()


def mcp_answered(harness: Harness) -> None:
    agent = McpClient(harness)
    agent.call("ask_questions", {"questions": [{"question": "Which queue?", "choices": ["Redis", "NATS"]}]})
    harness.settle(harness.question(), "submit", values={"q1": "NATS"})
    assert agent.tool_result()["answer"]["values"] == {"q1": "NATS"}


def mcp_pending_then_withdrawn(harness: Harness) -> None:
    agent = McpClient(harness, "--wait", "0")
    agent.call("ask_user", FORM)
    pending = agent.tool_result()
    assert pending["status"] == "pending"
    agent.call("ask_user", {**FORM, "title": "Another question"})
    assert "ASK_USER_PENDING_EXISTS" in json.dumps(agent.result())
    agent.call("wait_for_answer", {"questionId": pending["questionId"], "attempt": 1})
    assert agent.tool_result()["status"] == "pending"
    agent.call("cancel_question", {"questionId": pending["questionId"]})
    assert agent.tool_result()["reason"] == "aborted"
    agent.call("wait_for_answer", {})
    assert agent.tool_result()["status"] == "none"


def mcp_review_edited(harness: Harness) -> None:
    agent = McpClient(harness)
    agent.call("feedback_getFileFeedback", {"filePath": "notes.txt", "content": "Draft\n"})
    harness.settle(harness.question(), "submit", values={"verdict": "accept"}, content="Final\n")
    assert agent.tool_result()["edited"]
    assert harness.read("notes.txt") == "Final\n"


def mcp_messages(harness: Harness) -> None:
    agent = McpClient(harness)
    agent.call("read_messages", {"wait": 30})
    harness.until_client_waits()
    harness.as_person("sessions/chat/messages", {"text": "Run the tests first"})
    harness.let_client_continue()
    assert agent.tool_result()["messages"][0]["text"] == "Run the tests first"


def browser_launch(harness: Harness) -> None:
    del harness.env["ASK_USER_NO_OPEN"]
    # Stands in for a browser.
    harness.env["BROWSER"] = "/usr/bin/true"
    ask = harness.start("ask", "--confirm", "Deploy?")
    assert ask.stderr
    # It says how to reach the question once it has dealt with the browser.
    assert any("ask-user open" in line for line in ask.stderr)
    harness.settle(harness.question(), "submit", values={"answer": "yes"})
    finish(ask)


def operator_commands(harness: Harness) -> None:
    agent = McpClient(harness, "--wait", "0")
    agent.call("ask_user", FORM)
    agent.tool_result()
    assert "Where to deploy?" in harness.run("status")
    assert "/sign-in" in harness.run("open", "--print")
    harness.run("feedback", "add", "--session", "chat", "Too early")
    assert "Too early" in harness.run("feedback", "list")
    assert "Too early" in harness.run("log", "chat")
    harness.run("stop")
    finish(harness.server)


SCENARIOS: list[Callable[[Harness], None]] = [
    ask_answered,
    ask_refused_confirmation,
    ask_cancelled,
    ask_interrupted,
    ask_invalid,
    ask_for_file,
    review_accepted,
    review_rejected,
    mcp_answered,
    mcp_pending_then_withdrawn,
    mcp_review_edited,
    mcp_messages,
    browser_launch,
    operator_commands,
]
