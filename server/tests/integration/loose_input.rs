//! `ask_questions`, and the repair of malformed tool input, over HTTP.

use serde_json::json;

use crate::support::api::issue_paths;
use crate::support::host::Host;

#[tokio::test]
async fn ask_questions_returns_its_result_text_in_the_documented_format() {
    let host = Host::start().await;
    let input = json!({"message": "Four things.", "questions": [
        {"question": "Queue?", "choices": ["Redis", "NATS"]},
        {"question": "Name?"},
        {"question": "Targets?", "choices": ["Linux", "macOS"], "multiSelect": true},
        {"question": "Licence?", "choices": [{"value": "a", "label": "MIT"}]},
    ]});
    let pending = host
        .tool("ask_questions?session=one&wait=0", input.clone())
        .await
        .ok();
    assert_eq!(pending.get("repairs"), None);
    let question = host.reread(&pending).await;
    assert_eq!(question["title"], "Four things.");
    let values = json!({"q1": "Simpler", "q3": ["Linux", "BSD"], "q4": "a"});
    host.command(
        "submit",
        &question,
        json!({"values": values, "notes": {"q2": "Later"}, "comment": "Thanks"}),
    )
    .await
    .ok();

    let result = host.tool("ask_questions?session=one", input).await.ok();
    assert_eq!(
        (&result["answer"]["other"], &result["replayed"]),
        (&json!(["q1", "q3"]), &json!(true))
    );
    let text = "The user has provided the following responses:\nQueue?\nSimpler\n\nName?\n\
        The user did not provide an answer. Follow what they wrote below\n\nTargets?\nLinux, BSD\n\
        \nLicence?\nMIT\n\nTheir note on \"Name?\": \"Later\"\nTheir comment: \"Thanks\"\n";
    assert!(
        result["text"].as_str().unwrap().starts_with(text),
        "{result}"
    );
}

#[tokio::test]
async fn a_repaired_input_joins_the_same_valid_question_and_cannot_answer_it() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    let field =
        json!({"name": "env", "label": "Environment", "required": "true", "value": "production"});
    let loose = json!({
        "title": "Where?",
        "wireVersion": 1,
        "fields": [field],
        "answers": {"env": "production"},
    });
    let result = host.tool("ask_user?session=one&wait=0", loose).await.ok();
    assert_eq!(
        (&result["status"], &result["questionId"]),
        (&json!("pending"), &question["questionId"])
    );
    for repair in result["repairs"].as_array().unwrap() {
        assert!(
            result["text"]
                .as_str()
                .unwrap()
                .contains(repair.as_str().unwrap())
        );
    }
    let waited = host
        .tool(
            "wait_for_answer?wait=0",
            json!({"id": question["questionId"], "attempt": "4"}),
        )
        .await
        .ok();
    assert!(
        waited["text"].as_str().unwrap().contains("and attempt 5,"),
        "{waited}"
    );
    let withdrawn = host
        .tool(
            "cancel_question",
            json!({"question_id": question["questionId"]}),
        )
        .await
        .ok();
    assert_eq!(
        (&withdrawn["reason"], &withdrawn["repairs"]),
        (
            &json!("aborted"),
            &json!(["question_id: Read as questionId."])
        )
    );
}

#[tokio::test]
async fn a_refusal_shows_an_example_that_works() {
    let host = Host::start().await;
    for (tool, paths) in [
        ("ask_user", vec!["title", "schema"]),
        ("ask_questions", vec!["questions"]),
    ] {
        let error = host
            .tool(tool, json!({}))
            .await
            .refused(400, "ASK_USER_SCHEMA_INVALID");
        assert_eq!(issue_paths(&error), paths);
        assert_eq!(
            host.tool(&format!("{tool}?wait=0"), error["example"].clone())
                .await
                .ok()["status"],
            "pending"
        );
    }
}
