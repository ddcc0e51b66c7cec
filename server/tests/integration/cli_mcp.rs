//! `ask-user mcp`: the MCP server on standard input and output.

use std::io::Write;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::agent::{Agent, until_waiting};
use crate::support::binary::Machine;
use crate::support::{form, until};

/// Checks that `schema` and all that is nested in it use only basic JSON Schema keywords.
fn assert_plain(schema: &Value) {
    let allowed = [
        "type",
        "description",
        "enum",
        "items",
        "properties",
        "required",
    ];
    assert!(
        schema["type"].is_string()
            && schema
                .as_object()
                .unwrap()
                .keys()
                .all(|key| allowed.contains(&&**key)),
        "{schema}"
    );
    if let Some(properties) = schema["properties"].as_object() {
        for property in properties.values() {
            assert_plain(property);
        }
    }
    if let Some(items) = schema.get("items") {
        assert_plain(items);
    }
}

#[tokio::test]
async fn the_tool_list_is_short_and_simple_and_needs_no_server() {
    let machine = Machine::new();
    let (mut agent, _) = Agent::start(&machine, "test", &[]).await;
    let listed = agent.request("tools/list", json!({})).await;
    assert!(listed.to_string().len() < 12_000);
    for tool in listed["result"]["tools"].as_array().unwrap() {
        assert!(tool["title"].is_string());
        assert_plain(&tool["inputSchema"]);
    }
    assert!(!machine.data().exists());
}

#[tokio::test]
async fn the_mcp_instructions_are_short_and_equal_the_http_system_prompt() {
    let machine = Machine::new();
    let (_agent, greeting) = Agent::start(&machine, "test", &[]).await;
    let instructions = greeting["instructions"].as_str().unwrap();
    assert!(instructions.len() < 2_048);
    let (_server, api) = machine.serve(&[]).await;
    let request = api
        .request(reqwest::Method::GET, "/api/v1/tools")
        .bearer_auth(crate::support::AGENT);
    assert_eq!(
        crate::support::api::send(request).await.ok()["systemPrompt"],
        instructions
    );
}

#[tokio::test]
async fn bad_input_returns_an_error_result_with_an_example_that_works() {
    let machine = Machine::new();
    let (mut agent, _) = Agent::start(&machine, "test", &["--wait", "0"]).await;
    let refusal = agent
        .call(
            "ask_user",
            json!({"title": "T", "fields": [{"type": "slider"}]}),
        )
        .await;
    let text = refusal["content"][0]["text"].as_str().unwrap();
    assert!(
        refusal["isError"] == true && text.contains("\n  fields[0].type: Unknown field type"),
        "{refusal}"
    );
    let example = text.split_once("looks like this: ").unwrap().1;
    // Some hosts pass the model's arguments as a JSON string, without parsing it.
    let pending = agent.call("ask_user", example.into()).await;
    assert_eq!(
        (&pending["isError"], &pending["structuredContent"]["status"]),
        (&json!(false), &json!("pending"))
    );
    assert_eq!(
        pending["content"][0]["text"],
        pending["structuredContent"]["text"]
    );
    assert_eq!(
        agent.request("tools/call", json!({"name": "shout"})).await["error"]["code"],
        -32602
    );
}

#[tokio::test]
async fn the_session_comes_from_the_most_specific_source() {
    let mut machine = Machine::new();
    machine
        .env
        .push(("CLAUDE_CODE_SESSION_ID", "environment".into()));
    let mut named = form("Where?");
    named["session"] = "input".into();
    let cases = [
        (
            named,
            json!({"threadId": "thread"}),
            "--session=option",
            "input",
        ),
        (
            form("Where?"),
            json!({"threadId": "thread"}),
            "--session=option",
            "thread",
        ),
        (
            form("Where?"),
            json!({"vscode.conversationId": "chat"}),
            "--session=option",
            "chat",
        ),
        (form("Where?"), json!({}), "--session=option", "option"),
        (form("Where?"), json!({}), "--no-open", "environment"),
    ];
    for (input, meta, option, session) in cases {
        let (mut agent, _) =
            Agent::start(&machine, "codex-mcp-client", &["--wait=0", option]).await;
        let reply = agent
            .request(
                "tools/call",
                json!({"name": "ask_user", "arguments": input, "_meta": meta}),
            )
            .await;
        assert_eq!(reply["result"]["structuredContent"]["sessionId"], session);
    }
    let question = machine.questions(5).await.1.remove(0);
    assert_eq!(
        (&question["agent"], &question["workspace"]),
        (&json!("Codex"), &json!(machine.workspace))
    );
}

#[tokio::test]
async fn a_cancelled_call_and_a_closed_input_leave_the_answer_for_the_next_call() {
    let machine = Machine::new();
    let call =
        json!({"name": "ask_user", "arguments": form("Where?"), "_meta": {"progressToken": "p"}});
    let (mut agent, _) = Agent::start(&machine, "test", &["--session=one"]).await;
    let id = agent.begin("tools/call", call.clone());
    until_waiting(&machine, 1).await;
    agent
        .hear(|message| {
            message["params"]["message"]
                .as_str()
                .is_some_and(|text| text.contains("/questions/"))
        })
        .await;
    agent.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
    until_waiting(&machine, 0).await;

    let id = agent.begin("tools/call", call);
    until_waiting(&machine, 1).await;
    drop(agent.input);
    let finished = agent.process.finish().await;
    let last: Value = serde_json::from_str(finished.stdout.lines().last().unwrap()).unwrap();
    assert_eq!(
        (
            finished.code,
            &last["id"],
            &last["result"]["structuredContent"]["status"]
        ),
        (0, &json!(id), &json!("pending"))
    );
    until_waiting(&machine, 0).await;

    let (api, questions) = machine.questions(1).await;
    api.answer(&questions[0], "staging").await.ok();
    let (mut agent, _) = Agent::start(&machine, "test", &["--session=one"]).await;
    let wait_request = json!({
        "jsonrpc": "2.0",
        "id": 99,
        "method": "tools/call",
        "params": {"name": "wait_for_answer", "arguments": null},
    });
    let cancellation =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 99}});
    agent
        .input
        .write_all(format!("{wait_request}\n{cancellation}\n").as_bytes())
        .unwrap();
    let result = agent.call("ask_user", form("Where?")).await["structuredContent"].clone();
    assert_eq!(
        (&result["replayed"], &result["answer"]["values"]["env"]),
        (&json!(true), &json!("staging"))
    );
}

#[tokio::test]
async fn a_call_restarts_its_crashed_server_and_still_reports_its_repairs() {
    let machine = Machine::new();
    let (mut agent, _) = Agent::start(&machine, "test", &[]).await;
    let id = agent.begin(
        "tools/call",
        json!({"name": "ask_user", "arguments": {"title": "Where?", "fields": ["env"]}}),
    );
    until_waiting(&machine, 1).await;
    let pid = machine.status().await["pid"].clone();
    kill_process(
        Pid::from_raw(pid.as_i64().unwrap() as i32).unwrap(),
        Signal::KILL,
    )
    .unwrap();
    until("another runs", async || {
        (machine.status().await["pid"] != pid).then_some(())
    })
    .await;
    let (api, questions) = machine.questions(1).await;
    api.answer(&questions[0], "staging").await.ok();
    let result =
        agent.hear(|message| message["id"] == id).await["result"]["structuredContent"].clone();
    assert!(
        result["answer"]["values"]["env"] == "staging" && result["repairs"].is_array(),
        "{result}"
    );
}

#[tokio::test]
async fn an_unreachable_server_gives_an_error_that_says_nobody_decided() {
    let machine = Machine::new();
    // A port that is bound but not listening refuses connections, and no other test can take it.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let (mut agent, _) = Agent::start(&machine, "test", &["--wait=0", "--url", &url]).await;
    let result = agent.call("ask_user", form("Where?")).await;
    assert!(
        result["isError"] == true
            && result["content"][0]["text"]
                .as_str()
                .unwrap()
                .contains("Nobody has decided"),
        "{result}"
    );
}

#[tokio::test]
async fn only_the_tools_that_change_nothing_are_annotated_as_read_only() {
    let machine = Machine::new();
    let (mut agent, _) = Agent::start(&machine, "test", &[]).await;
    let listed = agent.request("tools/list", json!({})).await;
    for tool in listed["result"]["tools"].as_array().unwrap() {
        let is_harmless = [
            "ask_user",
            "ask_questions",
            "request_approval",
            "review_changes",
            "read_messages",
            "notify_user",
        ]
        .contains(&tool["name"].as_str().unwrap());
        assert_eq!(
            tool["annotations"]["readOnlyHint"], is_harmless,
            "{}",
            tool["name"]
        );
        assert_eq!(
            tool["annotations"]["destructiveHint"], !is_harmless,
            "{}",
            tool["name"]
        );
    }
}

#[tokio::test]
async fn structured_content_starts_with_the_status_and_holds_a_long_answer_once() {
    let machine = Machine::new();
    let (mut agent, _) = Agent::start(&machine, "test", &[]).await;
    let input = json!({"questions": [{"question": "What does the log say?"}]});
    let id = agent.begin(
        "tools/call",
        json!({"name": "ask_questions", "arguments": input}),
    );
    let (api, questions) = machine.questions(1).await;
    let log = "a \"line\"\n".repeat(3_000);
    let comment = "Read all of it. ".repeat(100);
    api.command(
        "submit",
        &questions[0],
        json!({"values": {"q1": log}, "comment": comment}),
    )
    .await
    .ok();

    let result = agent.hear(|message| message["id"] == id).await["result"].clone();
    let text = result["structuredContent"]["text"].as_str().unwrap();
    assert_eq!(result["structuredContent"]["answer"]["values"]["q1"], log);
    assert!(
        text.len() < 500 && text.contains("[see answer.values.q1 in this result]"),
        "{text}"
    );
    assert!(
        result["content"][0]["text"]
            .as_str()
            .unwrap()
            .contains(&log)
    );
    assert!(
        agent
            .process
            .stdout
            .so_far()
            .contains(r#""structuredContent":{"status":"answered","#)
    );
}

#[tokio::test]
async fn a_model_is_told_of_no_repair_to_input_that_fits_the_published_schema() {
    let machine = Machine::new();
    let mut agent = Agent::start(&machine, "test", &[]).await.0;
    let fields = json!([
        {"type": "radio", "label": "Where", "options": [{"label": "Staging"}, {"label": "Live"}]},
        {"type": "number", "label": "Nodes", "defaultValue": "3", "options": []},
        {"type": "checkbox", "label": "Notify", "defaultValue": "true"},
    ]);
    let mut input = json!({"title": "Deploy?", "schema": {"fields": fields}, "blocking": false});
    let is_told = |result: &Value| result["structuredContent"].to_string().contains("repair");
    assert!(!is_told(&agent.call("ask_user", input.clone()).await));
    input["urgency"] = "high".into();
    assert!(is_told(&agent.call("ask_user", input).await));
}
