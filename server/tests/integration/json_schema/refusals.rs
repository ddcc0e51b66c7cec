//! The schemas that get no form.

use serde_json::{Value, json};

use super::{object, try_ask};
use crate::support::api::issue_paths;
use crate::support::host::Host;
use crate::support::receiver::Receiver;

#[track_caller]
fn assert_issue(error: &Value, path: &str, cause: &str) {
    let issue = &error["issues"][0];
    assert_eq!(issue["path"], path, "{error}");
    assert!(
        issue["message"].as_str().unwrap().contains(cause),
        "{error}"
    );
}

async fn refusal(schema: Value) -> Value {
    let host = Host::start().await;
    try_ask(&host, &schema)
        .await
        .refused(400, "ASK_USER_SCHEMA_INVALID")
}

#[tokio::test]
async fn a_schema_that_is_one_reference_needs_no_title() {
    let host = Host::start().await;
    let node = object(json!({"next": {"$ref": "#/$defs/Node"}}), &[]);
    let input = json!({"schema": {"$ref": "#/$defs/Node", "$defs": {"Node": node}}});
    let reply = host.tool("ask_user?wait=0", input).await;
    let error = reply.refused(400, "ASK_USER_SCHEMA_INVALID");
    assert_eq!(
        issue_paths(&error),
        ["schema.$defs.Node.properties.next.$ref"]
    );
}

#[tokio::test]
async fn a_recursive_schema_is_refused_at_its_reference() {
    let node = object(
        json!({"children": {"type": "array", "items": {"$ref": "#/$defs/Node"}}}),
        &[],
    );
    let error = refusal(json!({"$ref": "#/$defs/Node", "$defs": {"Node": node}})).await;
    assert_issue(
        &error,
        "schema.$defs.Node.properties.children.items.$ref",
        "recursive",
    );
    let error = refusal(object(json!({"next": {"$ref": "#"}}), &[])).await;
    assert_issue(&error, "schema.properties.next.$ref", "recursive");
}

#[tokio::test]
async fn a_schema_that_doubles_at_each_reference_is_refused() {
    let mut schema = object(json!({"a": {"$ref": "#/$defs/0"}}), &[]);
    for level in 0..60 {
        let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
        schema["$defs"][level.to_string()] = json!({"anyOf": [next, next]});
    }
    schema["$defs"]["60"] = json!({"type": "string"});
    assert_issue(&refusal(schema).await, "schema", "too large");
}

#[tokio::test]
async fn nothing_is_fetched() {
    let receiver = Receiver::start(&[]).await;
    let remote = json!({"$ref": format!("{}/a.json", receiver.url)});
    let error = refusal(object(json!({"a": remote}), &[])).await;
    assert_issue(&error, "schema.properties.a.$ref", "nothing is fetched");
    for (keyword, value) in [
        ("$defs", json!({"Unused": remote})),
        ("$schema", remote["$ref"].clone()),
    ] {
        let mut schema = object(json!({"a": {"type": "string"}}), &[]);
        schema[keyword] = value;
        try_ask(&Host::start().await, &schema).await;
    }
    assert_eq!(receiver.so_far().len(), 0);
}

#[tokio::test]
async fn a_secret_is_refused_at_any_depth() {
    for (keyword, value) in [
        ("writeOnly", json!(true)),
        ("format", json!("password")),
        ("is_secret", json!("true")),
    ] {
        let login = object(json!({"key": {"type": "string", keyword: value}}), &[]);
        let error = refusal(object(
            json!({"logins": {"type": "array", "items": login}}),
            &[],
        ))
        .await;
        assert_issue(
            &error,
            "schema.properties.logins.items.properties.key",
            "in a file or an environment variable",
        );
    }
}

#[tokio::test]
async fn a_schema_that_nothing_can_satisfy_is_refused() {
    for (property, cause) in [
        (
            json!({"type": "integer", "exclusiveMinimum": 0, "exclusiveMaximum": 1}),
            "No number",
        ),
        (
            json!({"type": "number", "minimum": 1, "maximum": 4, "multipleOf": 5}),
            "No number",
        ),
        (
            json!({"type": "string", "minLength": 3, "maxLength": 2}),
            "nothing is valid",
        ),
        (
            json!({"allOf": [{"type": "string"}, {"type": "number"}]}),
            "allows no value",
        ),
        (json!(false), "allows no value"),
    ] {
        let error = refusal(object(json!({"a": property}), &["a"])).await;
        assert_issue(&error, "schema.properties.a", cause);
    }
}

#[tokio::test]
async fn an_invalid_schema_is_refused_at_its_keyword() {
    let error = refusal(object(
        json!({"a": {"type": "string", "minLength": -2}}),
        &[],
    ))
    .await;
    assert_issue(
        &error,
        "schema.properties.a.minLength",
        "not valid JSON Schema",
    );
    let error = refusal(object(
        json!({"a": {"type": "string", "pattern": "("}}),
        &[],
    ))
    .await;
    assert_issue(&error, "schema.properties.a.pattern", "regular expression");
}

#[tokio::test]
async fn a_schema_that_would_take_the_validator_hours_is_refused() {
    let mut schema = object(json!({"a": {"type": "string"}}), &[]);
    for _ in 0..20 {
        schema = json!({"allOf": [schema], "unevaluatedProperties": false});
    }
    assert_issue(
        &refusal(schema).await,
        "schema",
        "levels of unevaluatedProperties",
    );
}
