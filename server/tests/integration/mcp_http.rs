//! MCP over HTTP at `/mcp`, under each revision of the protocol.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::api::{Api, send};
use crate::support::form;
use crate::support::host::Host;

fn post(api: &Api, revision: &str) -> RequestBuilder {
    api.request(Method::POST, "/mcp?wait=0")
        .bearer_auth(&api.agent)
        .header("accept", "application/json, text/event-stream")
        .header("content-type", "application/json")
        .header("mcp-protocol-version", revision)
}

fn messages(stream: &Value) -> Vec<Value> {
    let lines = stream.as_str().unwrap().lines();
    lines
        .filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok())
        .collect()
}

/// Calls a tool as revision 2026-07-28 does, and returns the structured content.
async fn call_statelessly(api: &Api, client: &str, name: &str, arguments: Value) -> Value {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": client, "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({"name": name, "arguments": arguments, "_meta": meta});
    let request = post(api, "2026-07-28")
        .header("mcp-method", "tools/call")
        .header("mcp-name", name);
    let stream = send(
        request.json(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})),
    )
    .await
    .ok();
    assert!(
        stream
            .as_str()
            .unwrap()
            .contains(r#""structuredContent":{"status":"#),
        "{stream}"
    );
    messages(&stream).pop().unwrap()["result"]["structuredContent"].clone()
}

#[tokio::test]
async fn a_stateless_client_gets_the_messages_of_the_session_that_it_asked_in() {
    let host = Host::start().await;
    let pending = call_statelessly(&host, "one", "ask_user", form("Where?")).await;
    host.answer(&host.reread(&pending).await, "staging")
        .await
        .ok();
    host.say(pending["sessionId"].as_str().unwrap(), "Stop")
        .await
        .ok();

    let alice = host.as_team("alice").await;
    for (api, client) in [(&*host, "another"), (&alice, "one")] {
        assert_eq!(
            call_statelessly(api, client, "read_messages", json!({})).await["messages"],
            json!([])
        );
    }
    assert_eq!(
        call_statelessly(&host, "one", "read_messages", json!({})).await["messages"][0]["text"],
        "Stop"
    );
}

#[tokio::test]
async fn a_stateless_client_can_ask_in_parallel() {
    let host = Host::start().await;
    let first = call_statelessly(&host, "one", "ask_user", form("Where?")).await;
    let second = call_statelessly(&host, "one", "ask_user", form("When?")).await;
    assert_eq!(second["status"], "pending");
    assert_ne!(first["sessionId"], second["sessionId"]);
}

#[tokio::test]
async fn each_request_of_a_batch_gets_its_response() {
    let host = Host::start().await;
    let batch = json!([
        {"jsonrpc": "2.0", "id": "a", "method": "ping"},
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        {
            "jsonrpc": "2.0",
            "id": "b",
            "method": "tools/call",
            "params": {"name": "ask_user", "arguments": form("Where?")},
        },
        {"id": "c"},
    ]);
    let mut responses = messages(&send(post(&host, "2025-03-26").json(&batch)).await.ok());
    responses.sort_by_key(|response| response["id"].to_string());
    assert_eq!(responses.len(), 3);
    assert_eq!(responses[0]["result"], json!({}));
    assert_eq!(
        responses[1]["result"]["structuredContent"]["status"],
        "pending"
    );
    assert_eq!(responses[2]["error"]["code"], -32600);
    assert_eq!(
        send(post(&host, "2025-03-26").json(&json!([batch[1]])))
            .await
            .status,
        202
    );
}

#[tokio::test]
async fn an_unreadable_request_gets_an_error_with_its_id() {
    let host = Host::start().await;
    let body = r#"{"jsonrpc": "2.0", "method": "tools/call",
        "params": {"arguments": {"title": "\ud83d"}}, "id": 7}"#;
    let reply = send(post(&host, "2025-06-18").body(body)).await;
    assert_eq!(
        json!([reply.status, reply.body["id"], reply.body["error"]["code"]]),
        json!([400, 7, -32700])
    );
}
