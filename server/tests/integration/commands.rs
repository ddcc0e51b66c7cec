//! Submitting and cancelling through `POST /api/v1/questions/commands`.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::PERSON;
use crate::support::api::{issue_paths, send};
use crate::support::host::Host;

#[tokio::test]
async fn a_refused_command_leaves_the_question_pending() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    let cases = [
        (
            "cancel",
            json!({"sessionId": "two", "answerToken": "x"}),
            403,
            "ASK_USER_SESSION_MISMATCH",
        ),
        (
            "cancel",
            json!({"answerToken": "x"}),
            403,
            "ASK_USER_UNAUTHORIZED",
        ),
        (
            "cancel",
            json!({"questionId": "x"}),
            404,
            "ASK_USER_QUESTION_NOT_FOUND",
        ),
        (
            "cancel",
            json!({"comment": "x".repeat(40_001)}),
            400,
            "ASK_USER_ANSWER_INVALID",
        ),
        ("submit", json!({}), 400, "validation_error"),
        ("submit", json!({"values": []}), 400, "validation_error"),
        ("shrug", json!({}), 400, "validation_error"),
    ];
    for (kind, params, status, code) in cases {
        host.command(kind, &question, params)
            .await
            .refused(status, code);
    }
    let empty = host
        .command("cancel", &question, json!({"answerToken": ""}))
        .await
        .refused(400, "validation_error");
    assert_eq!(issue_paths(&empty), ["params.answerToken"]);
    let params = json!({
        "questionId": 5,
        "values": {},
        "notes": {"env": 3},
        "coment": "lost",
        "comment": null,
    });
    let malformed = host
        .command("submit", &question, params)
        .await
        .refused(400, "validation_error");
    assert_eq!(
        issue_paths(&malformed),
        ["params.questionId", "params.notes", "params.coment"]
    );
    let wrong = host
        .command("submit", &question, json!({"values": {"region": "eu"}}))
        .await;
    assert_eq!(
        issue_paths(&wrong.refused(400, "ASK_USER_ANSWER_INVALID")),
        ["values.env", "values.region"]
    );
    send(
        host.post("questions/commands")
            .bearer_auth(PERSON)
            .body("{"),
    )
    .await
    .refused(400, "validation_error");
    assert_eq!(host.reread(&question).await, question);
}

#[tokio::test]
async fn only_an_identical_answer_can_be_repeated() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    for _ in 0..2 {
        assert_eq!(
            host.answer(&question, "staging").await.ok(),
            json!({"ok": true, "status": "answered"})
        );
    }
    let others = [
        ("submit", json!({"values": {"env": "production"}})),
        (
            "submit",
            json!({"values": {"env": "staging"}, "comment": "and"}),
        ),
        ("submit", json!({"values": {}})),
        ("cancel", json!({})),
    ];
    for (kind, params) in others {
        host.command(kind, &question, params)
            .await
            .refused(409, "ASK_USER_ALREADY_ANSWERED");
    }
}

#[tokio::test]
async fn a_cancel_carries_its_comment_and_ends_the_question() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    for _ in 0..2 {
        let reply = host
            .command("cancel", &question, json!({"comment": "Too vague"}))
            .await;
        assert_eq!(reply.ok(), json!({"ok": true, "status": "cancelled"}));
    }
    host.command("cancel", &question, json!({})).await.ok();
    host.command("cancel", &question, json!({"comment": "Unsaved"}))
        .await
        .refused(409, "ASK_USER_ALREADY_CANCELLED");
    host.answer(&question, "staging")
        .await
        .refused(409, "ASK_USER_ALREADY_CANCELLED");
    let result = host.result(&question).await;
    assert_eq!(
        (&result["reason"], &result["comment"]),
        (&json!("user_cancelled"), &json!("Too vague"))
    );
    assert!(
        result["text"]
            .as_str()
            .unwrap()
            .contains("Their comment: \"Too vague\"")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn when_answers_race_every_waiter_gets_the_one_that_was_accepted() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    let names: Vec<String> = (0..16).map(|number| number.to_string()).collect();
    let (results, replies) = tokio::join!(
        join_all((0..4).map(|_| host.result(&question))),
        join_all(names.iter().map(|name| host.answer(&question, name))),
    );
    let winners: Vec<_> = names
        .iter()
        .zip(&replies)
        .filter(|(_, reply)| reply.status != 409)
        .collect();
    assert_eq!(winners.len(), 1);
    assert!(
        results
            .iter()
            .all(|result| result["answer"]["values"]["env"] == **winners[0].0)
    );
}
