//! The size limits of a draft on the server.

use ask_user::shared::{MAX_REMARK_LENGTH, MAX_REVIEW_BYTES};
use serde_json::{Value, json};

use crate::support::PERSON;
use crate::support::api::{Reply, id, send};
use crate::support::host::Host;

fn path(question: &Value) -> String {
    format!("questions/{}/draft", id(question))
}

async fn edit(host: &Host, question: &Value, controls: Value) -> Reply {
    send(
        host.post(&path(question))
            .bearer_auth(PERSON)
            .json(&json!({"controls": controls})),
    )
    .await
}

fn assert_too_large(reply: Reply, limit: &str) {
    let error = reply.refused(413, "ASK_USER_TOO_LARGE");
    assert!(
        error["message"].as_str().unwrap().contains(limit),
        "{error}"
    );
}

#[tokio::test]
async fn the_largest_edit_and_the_most_comments_fit_in_a_draft() {
    let host = Host::start().await;
    let review = host.ask_for_review("one", "text").await;
    edit(
        &host,
        &review,
        json!({"content": ["x".repeat(MAX_REVIEW_BYTES)]}),
    )
    .await
    .ok();
    let comment = |line| {
        (
            format!("line-{line}-{line}"),
            json!(["x".repeat(MAX_REMARK_LENGTH)]),
        )
    };
    edit(&host, &review, (1..=200).map(comment).collect())
        .await
        .ok();
}

#[tokio::test]
async fn a_change_that_makes_a_draft_too_long_is_not_saved() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    let long = "x".repeat(7_000_000);
    edit(&host, &question, json!({"first": [long]})).await.ok();
    assert_too_large(
        edit(&host, &question, json!({"second": [long]})).await,
        "12 MB",
    );
    assert!(
        host.get(&path(&question)).await.ok()["controls"]
            .get("second")
            .is_none()
    );
}

#[tokio::test]
async fn a_draft_with_too_many_controls_is_refused() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    let controls = (0..2_001)
        .map(|number| (number.to_string(), json!([])))
        .collect();
    assert_too_large(edit(&host, &question, controls).await, "2000 controls");
}

#[tokio::test]
async fn a_draft_with_too_many_values_is_refused() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    assert_too_large(
        edit(&host, &question, json!({"a": vec![""; 20_001]})).await,
        "20000 values",
    );
}
