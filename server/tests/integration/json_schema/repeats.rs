//! When a schema that is sent again finds the question that was asked before.

use serde_json::json;

use super::object;
use crate::support::host::Host;

#[tokio::test]
async fn the_order_of_keywords_makes_no_new_question_but_another_rule_does() {
    let host = Host::start().await;
    let ask = async |property| {
        let input = json!({"title": "T", "schema": object(json!({"a": property}), &[])});
        host.tool("ask_user?session=one&wait=0", input).await
    };
    let first = ask(json!({"type": "string", "pattern": "a"})).await.ok();
    let second = ask(json!({"pattern": "a", "type": "string"})).await.ok();
    assert_eq!(first["questionId"], second["questionId"]);
    ask(json!({"type": "string", "pattern": "b"}))
        .await
        .refused(409, "ASK_USER_PENDING_EXISTS");
}

#[tokio::test]
async fn a_question_that_the_first_release_stored_is_still_joined() {
    let host = Host::start().await;
    let ask = async |schema| {
        let input = json!({"title": "T", "schema": schema});
        host.tool("ask_user?session=one&wait=0", input).await.ok()
    };
    // What that release made of the schema below: sorted, and with a checkbox.
    let stored = ask(json!({"wireVersion": 2, "fields": [
        {"type": "checkbox", "name": "ok", "label": "ok", "required": true},
        {"type": "text", "name": "why", "label": "why"},
    ]}))
    .await;
    let again = ask(object(
        json!({"why": {"type": "string"}, "ok": {"type": "boolean"}}),
        &["ok"],
    ))
    .await;
    assert_eq!(again["questionId"], stored["questionId"]);
}
