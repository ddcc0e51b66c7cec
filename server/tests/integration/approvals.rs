//! `request_approval`: its verdicts, its edits, its input and its command.

use serde_json::{Value, json};

use crate::support::api::{id, issue_paths};
use crate::support::binary::Machine;
use crate::support::host::Host;
use crate::support::until;

fn refund(editable: bool) -> Value {
    json!({"title": "Refund?", "tool": "refund", "arguments": {"amount": 100}, "editable": editable})
}

async fn request(host: &Host, input: Value) -> Value {
    let pending = host.tool("request_approval?wait=0", input).await.ok();
    host.reread(&pending).await
}

async fn decide(host: &Host, question: &Value, params: Value) -> Value {
    host.command("submit", question, params).await.ok();
    host.result(question).await
}

#[tokio::test]
async fn an_approval_returns_the_arguments_and_the_person() {
    let host = Host::start().await;
    let question = request(&host, refund(false)).await;
    let result = decide(&host, &question, json!({"values": {"verdict": "approve"}})).await;
    assert_eq!(result["status"], "approved");
    assert_eq!(result["arguments"], json!({"amount": 100}));
    assert_eq!(result["approvedBy"], json!(["operator"]));
    assert_eq!(result.get("edited"), None);
}

#[tokio::test]
async fn the_order_of_keys_is_kept_and_changes_no_fingerprint() {
    let host = Host::start().await;
    let with = |order: Value| json!({"title": "Refund?", "arguments": {"order": order}});
    let first = request(&host, with(json!({"id": 7, "amount": 100}))).await;
    let second = request(&host, with(json!({"amount": 100, "id": 7}))).await;
    assert_eq!(
        first["fingerprint"].as_str().unwrap(),
        second["fingerprint"]
    );
    let stored = first["approval"]["arguments"].to_string();
    assert_eq!(stored, r#"{"order":{"id":7,"amount":100}}"#);
}

#[tokio::test]
async fn edited_arguments_replace_the_agents_in_the_data_and_in_the_text() {
    let host = Host::start().await;
    let question = request(&host, refund(true)).await;
    let params = json!({"values": {"verdict": "approve"}, "arguments": {"amount": 40}});
    let result = decide(&host, &question, params).await;
    assert_eq!(result["arguments"], json!({"amount": 40}));
    assert_eq!(result["edited"], true);
    assert!(
        result["text"]
            .as_str()
            .unwrap()
            .contains(r#"{"amount":40}"#)
    );
}

#[tokio::test]
async fn arguments_that_are_not_editable_cannot_be_changed() {
    let host = Host::start().await;
    let question = request(&host, refund(false)).await;
    let params = json!({"values": {"verdict": "approve"}, "arguments": {"amount": 40}});
    let error = host
        .command("submit", &question, params)
        .await
        .refused(400, "ASK_USER_ANSWER_INVALID");
    assert_eq!(issue_paths(&error), ["arguments"]);
    assert_eq!(host.pending().await.len(), 1);
}

#[tokio::test]
async fn a_denial_has_its_reason_and_no_arguments() {
    let host = Host::start().await;
    let question = request(&host, refund(true)).await;
    let params =
        json!({"values": {"verdict": "deny", "comment": "Too much"}, "arguments": {"amount": 40}});
    let result = decide(&host, &question, params).await;
    assert_eq!(result["status"], "denied");
    assert_eq!(result["comment"], "Too much");
    assert_eq!(result.get("arguments"), None);
}

#[tokio::test]
async fn an_empty_answer_is_no_approval() {
    let host = Host::start().await;
    let question = request(&host, refund(true)).await;
    host.command("submit", &question, json!({"values": {}}))
        .await
        .refused(400, "ASK_USER_ANSWER_INVALID");
}

#[tokio::test]
async fn only_one_of_two_callers_may_act_on_an_approval() {
    let host = Host::start().await;
    let pending = host
        .tool("request_approval?session=one&wait=0", refund(false))
        .await
        .ok();
    host.tool("request_approval?session=one&wait=0", refund(false))
        .await
        .ok();
    let question = host.reread(&pending).await;
    let first = decide(&host, &question, json!({"values": {"verdict": "approve"}})).await;
    let second = host.result(&question).await;
    assert_eq!(first.get("duplicate"), None);
    assert_eq!(second["duplicate"], true);
    assert!(!second["text"].as_str().unwrap().contains("Go on"));
}

#[tokio::test]
async fn other_arguments_are_another_question() {
    let host = Host::start().await;
    host.tool("request_approval?session=one&wait=0", refund(false))
        .await
        .ok();
    let mut larger = refund(false);
    larger["arguments"]["amount"] = 9000.into();
    host.tool("request_approval?session=one&wait=0", larger)
        .await
        .refused(409, "ASK_USER_PENDING_EXISTS");
}

#[tokio::test]
async fn loose_input_keeps_the_whole_action() {
    let host = Host::start().await;
    let arguments = json!({"command": "rm -r build", "title": null});
    let inputs = [
        json!({"title": "Clean?", "arguments": arguments.to_string()}),
        json!({"title": "Clean?", "tool_input": arguments}),
        json!({"arguments": {"title": "Clean?", "arguments": arguments}}),
    ];
    for input in inputs {
        let question = request(&host, input).await;
        assert_eq!(question["approval"]["arguments"], arguments);
    }
}

#[tokio::test]
async fn a_key_that_would_not_be_shown_is_refused() {
    let host = Host::start().await;
    let input = json!({"title": "Refund?", "tool": "refund", "amount": 9000});
    let error = host
        .tool("request_approval?wait=0", input)
        .await
        .refused(400, "ASK_USER_SCHEMA_INVALID");
    assert_eq!(issue_paths(&error), ["amount"]);
}

#[tokio::test]
async fn after_asking_back_an_edit_is_kept_only_where_the_agents_value_is_the_same() {
    let host = Host::start().await;
    let input = |to: &str| json!({"title": "Pay?", "arguments": {"amount": 100, "to": to}, "editable": true, "session": "one"});
    let first = request(&host, input("Ada")).await;
    let typed = json!({"field-0": ["0"], "argument-amount": ["\"40\""], "argument-to": ["\"Al\""]});
    host.save_draft(&first, &typed).await;
    host.ask_back(&first, "Why?").await;
    let second = request(&host, input("Bob")).await;
    assert_eq!(
        host.draft(&second).await,
        json!({"argument-amount": ["\"40\""]})
    );
}

#[tokio::test]
async fn a_reason_is_carried_over_to_the_same_action_and_to_no_other() {
    let host = Host::start().await;
    let input =
        |title, line| json!({"title": title, "arguments": {"command": line}, "session": "one"});
    let first = request(&host, input("Force-push?", "git push -f")).await;
    let typed = json!({"field-1": ["Nobody else uses it"], "comment": ["Really"]});
    host.save_draft(&first, &typed).await;
    host.ask_back(&first, "Has anybody pushed?").await;

    let other = request(&host, input("Delete 4.x?", "git push -d origin 4.x")).await;
    assert_eq!(host.draft(&other).await, json!({}));
    let result = decide(&host, &other, json!({"values": {"verdict": "deny"}})).await;
    // The agent has yet to read what the person asked.
    assert!(result["text"].as_str().unwrap().contains(id(&first)));

    host.result(&first).await;
    let again = request(&host, input("Force-push?", "git push -f")).await;
    assert_eq!(host.draft(&again).await, typed);
    assert_eq!(again["exchanges"][0]["comment"], "Has anybody pushed?");
}

#[tokio::test]
async fn approvals_that_wait_together_under_one_title_are_told_apart_by_their_action() {
    let host = Host::start().await;
    let refund = |order: &str| {
        let arguments = json!({"order": order, "amount": 100});
        let input = json!({"title": "Refund?", "arguments": arguments, "editable": true, "blocking": false, "session": "one"});
        request(&host, input)
    };
    let first = refund("A").await;
    let second = refund("B").await;
    let typed = json!({"argument-amount": ["\"7\""]});
    host.save_draft(&first, &typed).await;
    for question in [&first, &second] {
        host.ask_back(question, "Why?").await;
        host.result(question).await;
    }

    assert_eq!(refund("B").await["follows"], id(&second));
    assert_eq!(host.draft(&refund("C").await).await, json!({}));
    let again = refund("A").await;
    assert_eq!(again["follows"], id(&first));
    assert_eq!(host.draft(&again).await, typed);
}

#[tokio::test]
async fn a_number_that_would_be_rounded_is_refused() {
    let machine = Machine::new();
    let arguments = r#"{"order": {"ids": [1234567890123456789012]}}"#;
    machine
        .run(&["approve", "Refund?", "--no-open", "--arguments", arguments])
        .await
        .failed(2, "Give it as a string");
}

#[tokio::test]
async fn the_approve_command_exits_0_only_for_an_approval_that_is_its_own() {
    let machine = Machine::new();
    let (_server, api) = machine.serve(&["--no-open"]).await;
    let approve = |key| {
        [
            "approve",
            "Push?",
            "--command",
            "git push",
            "--editable",
            "--session",
            "ci",
            "--key",
            key,
        ]
    };
    for (key, kind, params, code) in [
        ("a", "submit", json!({"values": {"verdict": "approve"}}), 0),
        ("b", "submit", json!({"values": {"verdict": "deny"}}), 1),
        (
            "c",
            "cancel",
            json!({"comment": "Why?", "askedBack": true}),
            1,
        ),
        (
            "d",
            "submit",
            json!({"values": {"verdict": "approve"}, "arguments": {"command": "git push -n"}}),
            4,
        ),
    ] {
        let command = machine.spawn(&approve(key));
        let question = until("it asks", async || api.pending().await.pop()).await;
        assert_eq!(
            question["approval"]["arguments"],
            json!({"command": "git push"})
        );
        api.command(kind, &question, params).await.ok();
        assert_eq!(command.finish().await.code, code);
    }
    let again = machine.run(&approve("a")).await;
    assert!(again.code == 3 && again.stderr.contains("already got this decision"));
    machine
        .run(&["approve", "Push?", "--arguments", "{a}"])
        .await
        .failed(2, "--arguments");
}
