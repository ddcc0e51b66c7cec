//! An approval whose arguments have a JSON Schema.

use serde_json::{Value, json};

use super::object;
use crate::support::api::{Reply, each, issue_paths};
use crate::support::host::Host;

async fn request(host: &Host, arguments: Value) -> Value {
    let properties = json!({
        "reason": {"enum": ["lost", "late"]},
        "amount": {"type": "number", "exclusiveMinimum": 0},
    });
    let input = json!({"title": "Refund?", "arguments": arguments, "editable": true, "argumentsSchema": object(properties, &["amount"])});
    host.reread(&host.tool("request_approval?wait=0", input).await.ok())
        .await
}

async fn approve(host: &Host, question: &Value, arguments: Value) -> Reply {
    let params = json!({"values": {"verdict": "approve"}, "arguments": arguments});
    host.command("submit", question, params).await
}

#[tokio::test]
async fn an_edit_must_fit_the_schema() {
    let host = Host::start().await;
    let question = request(&host, json!({"amount": 100})).await;
    let refused = approve(&host, &question, json!({"amount": -5, "reason": "banana"})).await;
    assert_eq!(
        issue_paths(&refused.body),
        ["arguments.reason", "arguments.amount"]
    );
    approve(&host, &question, json!({"amount": 40})).await.ok();
    assert_eq!(
        host.result(&question).await["arguments"],
        json!({"amount": 40})
    );
}

#[tokio::test]
async fn arguments_that_break_the_schema_are_shown_and_can_be_approved_as_they_are() {
    let host = Host::start().await;
    let arguments = json!({"amount": 100, "reason": "banana", "extra": [1]});
    let question = request(&host, arguments.clone()).await;
    let fields = question["approval"]["argumentsForm"]["fields"]
        .as_array()
        .unwrap();
    assert_eq!(each(fields, "type"), ["json", "number", "json"]);
    assert_eq!(
        json!(each(fields, "defaultValue")),
        json!(["banana", 100, [1]])
    );
    approve(&host, &question, arguments.clone()).await.ok();
    assert_eq!(host.result(&question).await["arguments"], arguments);
}

#[tokio::test]
async fn a_fault_that_the_person_has_not_touched_does_not_stop_an_edit() {
    let host = Host::start().await;
    let question = request(&host, json!({"amount": 100, "reason": "banana"})).await;
    let refused = approve(&host, &question, json!({"amount": 40, "reason": "mango"})).await;
    assert_eq!(issue_paths(&refused.body), ["arguments.reason"]);
    approve(&host, &question, json!({"amount": 40, "reason": "banana"}))
        .await
        .ok();
}

#[tokio::test]
async fn nothing_can_be_added_to_arguments_whose_schema_has_no_properties() {
    let host = Host::start().await;
    let schema = json!({"type": "object", "additionalProperties": false});
    let input =
        json!({"title": "Run?", "arguments": {}, "editable": true, "argumentsSchema": schema});
    let question = host
        .reread(&host.tool("request_approval?wait=0", input).await.ok())
        .await;
    assert_eq!(approve(&host, &question, json!({"z": 1})).await.status, 400);
}
