//! How `ask-user mcp` reads its input: requests that cannot be read, and batches.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::agent::{Agent, until_waiting};
use crate::support::binary::Machine;
use crate::support::form;

#[tokio::test]
async fn an_unreadable_request_gets_an_error_with_its_id() {
    let machine = Machine::new();
    let (mut agent, _) = Agent::start(&machine, "test", &[]).await;
    let cases = [
        (
            r#"{"title": "cut \ud83d"}"#.to_owned(),
            "cannot be read as JSON",
        ),
        (
            r#"{"timeoutMs": 1e999}"#.to_owned(),
            "cannot be read as JSON",
        ),
        (
            format!(r#"{{"a": {}{}}}"#, "[".repeat(200), "]".repeat(200)),
            "cannot be read as JSON",
        ),
        (
            format!(r#"{{"a": [{}0]}}"#, "0,".repeat(100_000)),
            "limit of 100000 JSON values",
        ),
        (
            format!(r#"{{"a": "{}"}}"#, "a".repeat(9 << 20)),
            "limit of 8 MB",
        ),
    ];
    for (id, (arguments, cause)) in (100..).zip(cases) {
        // The TypeScript SDK puts the id last.
        let params = format!(r#"{{"name": "ask_user", "arguments": {arguments}}}"#);
        writeln!(
            agent.input,
            r#"{{"method": "tools/call", "params": {params}, "jsonrpc": "2.0", "id": {id}}}"#
        )
        .unwrap();
        let reply = agent.hear(|message| message["id"] == id).await;
        assert!(
            reply["error"]["message"].as_str().unwrap().contains(cause),
            "{reply}"
        );
    }
    assert_eq!(agent.request("ping", json!({})).await["result"], json!({}));
}

#[tokio::test]
async fn a_batch_gets_its_responses_as_one_list() {
    let machine = Machine::new();
    let (mut agent, _) = Agent::start(&machine, "test", &["--wait=0"]).await;
    let batch = json!([
        {"jsonrpc": "2.0", "id": "a", "method": "ping"},
        {"jsonrpc": "2.0", "method": "notifications/roots/list_changed"},
        {
            "jsonrpc": "2.0",
            "id": "b",
            "method": "tools/call",
            "params": {"name": "ask_user", "arguments": form("Where?")},
        },
        {"id": "c"},
    ]);
    writeln!(agent.input, "{batch}").unwrap();
    let mut responses = agent
        .hear(Value::is_array)
        .await
        .as_array()
        .unwrap()
        .clone();
    responses.sort_by_key(|response| response["id"].to_string());
    assert_eq!(responses.len(), 3);
    assert_eq!(responses[0]["result"], json!({}));
    assert_eq!(
        responses[1]["result"]["structuredContent"]["status"],
        "pending"
    );
    assert_eq!(responses[2]["error"]["code"], -32600);
}

#[tokio::test]
async fn a_cancelled_request_does_not_delay_the_rest_of_its_batch() {
    let machine = Machine::new();
    let (mut agent, _) = Agent::start(&machine, "test", &[]).await;
    let batch = json!([
        {"jsonrpc": "2.0", "id": "a", "method": "ping"},
        {
            "jsonrpc": "2.0",
            "id": "b",
            "method": "tools/call",
            "params": {"name": "ask_user", "arguments": form("Where?")},
        },
    ]);
    writeln!(agent.input, "{batch}").unwrap();
    until_waiting(&machine, 1).await;
    agent.send(json!({"method": "notifications/cancelled", "params": {"requestId": "b"}}));
    assert_eq!(
        agent.hear(Value::is_array).await,
        json!([{"jsonrpc": "2.0", "id": "a", "result": {}}])
    );
}
