//! The result's fields and text tell the agent what the person meant.

use serde_json::{Value, json};

use crate::support::host::Host;

async fn answer(host: &Host, tool: &str, input: Value, params: Value) -> Value {
    let pending = host
        .tool(&format!("{tool}?session=one&wait=0"), input)
        .await
        .ok();
    let question = host.reread(&pending).await;
    host.command("submit", &question, params).await.ok();
    question
}

fn text(result: &Value) -> &str {
    result["text"].as_str().unwrap()
}

fn options() -> Value {
    json!([{"value": "1", "label": "Keep it"}, {"value": "2", "label": "Shut it down"}])
}

#[tokio::test]
async fn own_text_is_not_reported_as_the_option_with_that_value() {
    let host = Host::start().await;
    let form = json!({
        "title": "T",
        "fields": [{"type": "radio", "name": "q1", "options": options(), "allowOther": true}],
    });
    let list = json!({"questions": [{"question": "What now?", "choices": options()}]});
    for (tool, input) in [("ask_user", form), ("ask_questions", list)] {
        let question = answer(
            &host,
            tool,
            input,
            json!({"values": {"q1": "2"}, "other": ["q1"]}),
        )
        .await;
        let result = host.result(&question).await;
        assert_eq!(result["answer"]["other"], json!(["q1"]));
        assert!(!text(&result).contains("Shut it down"), "{result}");
    }
}

#[tokio::test]
async fn a_value_that_is_the_agents_own_default_is_marked() {
    let host = Host::start().await;
    let fields = json!([
        {"type": "radio", "name": "kept", "options": options(), "defaultValue": "1"},
        {"type": "radio", "name": "changed", "options": options(), "defaultValue": "1"},
        {
            "type": "radio",
            "name": "typed",
            "options": options(),
            "defaultValue": "1",
            "allowOther": true,
        },
        {"type": "multiselect", "name": "many", "options": options(), "defaultValue": ["2", "1"]},
        {"type": "number", "name": "count", "defaultValue": 3.0},
        {"type": "checkbox", "name": "tick", "defaultValue": false},
    ]);
    let values = json!({
        "kept": "1",
        "changed": "2",
        "typed": "1",
        "many": ["1", "2"],
        "count": 3,
        "tick": false,
    });
    let params = json!({"values": values, "other": ["typed"]});
    let question = answer(
        &host,
        "ask_user",
        json!({"title": "T", "fields": fields}),
        params,
    )
    .await;
    let result = host.result(&question).await;
    assert_eq!(
        result["answer"]["defaults"],
        json!(["kept", "many", "count", "tick"])
    );
    assert_eq!(text(&result).matches("your own default").count(), 4);
}

#[tokio::test]
async fn a_question_that_is_skipped_without_a_comment_is_left_to_the_model() {
    let host = Host::start().await;
    let input = json!({"questions": [{"question": "Which queue?"}]});
    let result = host
        .result(&answer(&host, "ask_questions", input, json!({"values": {}})).await)
        .await;
    let skipped = "Which queue?\nThe user did not provide an answer, use your own judgement\n";
    assert!(text(&result).contains(skipped), "{result}");
}

#[tokio::test]
async fn a_skipped_question_with_a_comment_does_not_leave_it_to_the_model() {
    let host = Host::start().await;
    let input = json!({"questions": [{"question": "Which queue?"}]});
    let params = json!({"values": {}, "comment": "Tell me before I choose"});
    let result = host
        .result(&answer(&host, "ask_questions", input, params).await)
        .await;
    assert!(text(&result).contains("Tell me before I choose"));
    assert!(!text(&result).contains("your own judgement"), "{result}");
}

#[tokio::test]
async fn a_message_after_the_answer_is_quoted_in_the_result_with_a_warning() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    host.answer(&question, "production").await.ok();
    assert!(text(&host.result(&question).await).contains("Go on with"));
    host.say("one", "STOP, I meant staging").await.ok();
    let result = host.result(&question).await;
    assert!(
        text(&result).contains("Read it before acting")
            && text(&result).contains("STOP, I meant staging")
    );
    assert!(!text(&result).contains("Go on with"), "{result}");
    assert_eq!(result["unreadMessages"], 1);
}
