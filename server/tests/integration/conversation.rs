//! Questions that do not block, keys, asking back and notices.

use std::collections::HashSet;

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::api::{Api, each, id, send};
use crate::support::host::Host;
use crate::support::{AGENT, form};

fn with(mut input: Value, key: &str, value: impl Into<Value>) -> Value {
    input[key] = value.into();
    input
}

fn text(result: &Value) -> &str {
    result["text"].as_str().unwrap()
}

/// Asks without blocking in the session "one", and returns the question.
async fn queue(host: &Host, title: &str) -> Value {
    let pending = host
        .tool("ask_user?session=one", with(form(title), "blocking", false))
        .await
        .ok();
    assert_eq!(pending["status"], "pending");
    host.reread(&pending).await
}

async fn results(api: &Api, query: &str) -> Value {
    let request = api.request(Method::GET, &format!("/api/v1/results{query}"));
    send(request.bearer_auth(AGENT)).await.ok()["questionIds"].clone()
}

#[tokio::test]
async fn questions_that_do_not_block_wait_together_and_leave_the_session_free() {
    let host = Host::start().await;
    let first = queue(&host, "First").await;
    queue(&host, "Second").await;
    assert_eq!(first["parentSessionId"], "one");
    assert_ne!(first["sessionId"], "one");
    host.say("one", "Carry on").await.ok();
    host.ask("one", "Blocking").await;
    let timeline = host.get("sessions/one").await.ok();
    let kinds = each(timeline["entries"].as_array().unwrap(), "kind");
    assert_eq!(kinds, ["question", "question", "message", "question"]);
}

#[tokio::test]
async fn a_repeated_call_that_does_not_block_finds_its_question() {
    let host = Host::start().await;
    assert_eq!(
        id(&queue(&host, "Same").await),
        id(&queue(&host, "Same").await)
    );
}

#[tokio::test]
async fn several_results_come_one_by_one_in_the_order_in_which_they_ended() {
    let host = Host::start().await;
    let first = queue(&host, "First").await;
    let second = queue(&host, "Second").await;
    let input = json!({"questionIds": [id(&first), id(&second)]});
    let pending = host
        .tool("wait_for_answer?wait=0", input.clone())
        .await
        .ok();
    assert_eq!(pending["questionIds"].as_array().unwrap().len(), 2);

    let (woken, _) = tokio::join!(
        host.tool("wait_for_answer", input.clone()),
        host.answer(&second, "staging")
    );
    assert_eq!(id(&woken.ok()), id(&second));
    host.answer(&first, "staging").await.ok();
    assert_eq!(
        id(&host.tool("wait_for_answer", input.clone()).await.ok()),
        id(&first)
    );
    assert_eq!(
        host.tool("wait_for_answer", input).await.ok()["status"],
        "none"
    );
}

#[tokio::test]
async fn a_session_is_reminded_of_a_result_and_collects_it_without_its_id() {
    let host = Host::start().await;
    let question = queue(&host, "Later").await;
    host.answer(&question, "staging").await.ok();
    let sent = host
        .tool("notify_user?session=one", json!({"text": "Done"}))
        .await
        .ok();
    assert!(text(&sent).contains(id(&question)), "{sent}");
    let result = host
        .tool("wait_for_answer?session=one", json!({}))
        .await
        .ok();
    assert_eq!(result["answer"]["values"]["env"], "staging");
}

#[tokio::test]
async fn a_message_to_a_child_session_reaches_the_parent_and_the_result() {
    let host = Host::start().await;
    let question = queue(&host, "Later").await;
    host.answer(&question, "staging").await.ok();
    host.say(question["sessionId"].as_str().unwrap(), "No, wait")
        .await
        .ok();
    assert!(text(&host.result(&question).await).contains("No, wait"));
    let read = host.tool("read_messages?session=one", json!({})).await.ok();
    assert_eq!(read["messages"][0]["text"], "No, wait");
}

#[tokio::test]
async fn a_session_is_deleted_with_its_children_but_not_while_one_waits() {
    let host = Host::start().await;
    let question = queue(&host, "Later").await;
    let delete = || {
        send(
            host.request(Method::DELETE, "/api/v1/sessions/one")
                .bearer_auth(&host.person),
        )
    };
    delete().await.refused(409, "ASK_USER_PENDING_EXISTS");
    host.answer(&question, "staging").await.ok();
    delete().await.ok();
    assert_eq!(host.get("sessions").await.ok()["sessions"], json!([]));
}

#[tokio::test]
async fn the_rate_limit_also_holds_for_questions_that_do_not_block_and_for_notices() {
    let host = Host::with(|builder| builder.max_asks_per_minute(1)).await;
    queue(&host, "First").await;
    host.tool(
        "ask_user?session=one",
        with(form("Second"), "blocking", false),
    )
    .await
    .refused(429, "ASK_USER_RATE_LIMITED");
    host.tool("notify_user?session=one", json!({"text": "A"}))
        .await
        .ok();
    host.tool("notify_user?session=one", json!({"text": "B"}))
        .await
        .refused(429, "ASK_USER_RATE_LIMITED");
}

#[tokio::test]
async fn results_are_listed_without_being_delivered() {
    let host = Host::start().await;
    let question = queue(&host, "Later").await;
    let foreign = host.as_team("alice").await;
    foreign
        .answer(&foreign.ask("hers", "Hers").await, "staging")
        .await
        .ok();
    assert_eq!(results(&host, "").await, json!([]));
    let (listed, _) = tokio::join!(
        results(&host, "?wait=60"),
        host.answer(&question, "staging")
    );
    assert_eq!(listed, json!([id(&question)]));
    assert_eq!(results(&host, "").await, listed);
    host.result(&question).await;
    assert_eq!(results(&host, "").await, json!([]));
}

#[tokio::test]
async fn a_list_of_open_questions_gives_no_decision_away() {
    let host = Host::start().await;
    host.answer(&host.ask("one", "Deploy?").await, "staging")
        .await
        .ok();
    let listed = host
        .tool("wait_for_answer?session=two", json!({}))
        .await
        .ok();
    assert_eq!(listed["questions"][0]["status"], "answered");
    assert!(
        !listed.to_string().to_lowercase().contains("staging"),
        "{listed}"
    );
}

#[tokio::test]
async fn a_key_names_one_question_even_after_delivery() {
    let host = Host::start().await;
    let input = with(form("Refund?"), "key", "refund-7");
    let question = host
        .reread(
            &host
                .tool("ask_user?session=one&wait=0", input.clone())
                .await
                .ok(),
        )
        .await;
    host.answer(&question, "staging").await.ok();
    host.result(&question).await;
    for input in [input.clone(), with(input, "blocking", false)] {
        let again = host.tool("ask_user?session=one&wait=0", input).await.ok();
        assert_eq!(id(&again), id(&question));
        assert_eq!(again["status"], "answered");
        assert_eq!(again["duplicate"], true);
    }
    let other = with(form("Else?"), "key", "refund-7");
    let error = host
        .tool("ask_user?session=one&wait=0", other.clone())
        .await
        .refused(409, "ASK_USER_KEY_REUSED");
    assert_eq!(id(&error), id(&question));
    host.tool("ask_user?session=two&wait=0", other).await.ok();
}

#[tokio::test]
async fn different_keys_are_different_questions_with_equal_input() {
    let host = Host::start().await;
    let input = with(form("Refund?"), "blocking", false);
    for key in ["a", "b"] {
        host.tool("ask_user?session=one", with(input.clone(), "key", key))
            .await
            .ok();
    }
    assert_eq!(host.pending().await.len(), 2);
}

#[tokio::test]
async fn calls_that_race_with_one_key_get_one_question() {
    let host = Host::start().await;
    for (session, blocking) in [("one", true), ("two", false)] {
        let input = with(with(form("Refund?"), "key", "k"), "blocking", blocking);
        let tool = format!("ask_user?session={session}&wait=0");
        let replies = join_all((0..8).map(|_| host.tool(&tool, input.clone()))).await;
        let ids: HashSet<String> = replies
            .into_iter()
            .map(|reply| id(&reply.ok()).into())
            .collect();
        assert_eq!(ids.len(), 1);
    }
}

#[tokio::test]
async fn asking_back_decides_nothing_and_needs_a_question() {
    let host = Host::start().await;
    let question = host.ask("one", "Deploy?").await;
    host.command(
        "cancel",
        &question,
        json!({"askedBack": true, "comment": " "}),
    )
    .await
    .refused(400, "ASK_USER_ANSWER_INVALID");
    host.ask_back(&question, "What does it cost?").await;
    let result = host.result(&question).await;
    assert_eq!(result["status"], "cancelled");
    assert_eq!(result["askedBack"], true);
    assert!(text(&result).contains("What does it cost?") && text(&result).contains("ask again"));
}

#[tokio::test]
async fn the_next_question_shows_the_exchange_and_takes_over_the_draft() {
    let host = Host::start().await;
    let choice = |options: &[&str]| json!({"type": "radio", "name": "env", "label": "Where", "options": options});
    let notes = json!({"type": "text", "name": "notes", "label": "Notes"});
    let first = json!({"title": "Deploy?", "fields": [choice(&["staging", "production"]), notes]});
    let first = host
        .reread(&host.tool("ask_user?session=one&wait=0", first).await.ok())
        .await;
    let typed = json!({"field-0": ["1"], "field-1": ["Slowly"], "reason": ["Cost?"]});
    host.save_draft(&first, &typed).await;
    host.ask_back(&first, "Cost?").await;
    host.result(&first).await;
    host.tool("notify_user?session=one", json!({"text": "About **$4**"}))
        .await
        .ok();

    let second =
        json!({"title": "Deploy now?", "fields": [notes, choice(&["production", "canary"])]});
    let second = host
        .reread(&host.tool("ask_user?session=one&wait=0", second).await.ok())
        .await;
    assert_eq!(second["exchanges"][0]["comment"], "Cost?");
    assert_eq!(
        second["exchanges"][0]["repliesHtml"],
        json!(["<p dir=\"auto\">About <strong>$4</strong></p>\n"])
    );
    assert_eq!(
        host.draft(&second).await,
        json!({"field-0": ["Slowly"], "field-1": ["0"]})
    );

    host.command("cancel", &second, json!({})).await.ok();
    assert_eq!(host.ask("one", "Unrelated").await.get("follows"), None);
}

#[tokio::test]
async fn a_question_that_does_not_block_is_followed_only_once_the_agent_has_read_the_reply() {
    let host = Host::start().await;
    let first = queue(&host, "Deploy?").await;
    host.ask_back(&first, "Cost?").await;
    assert_eq!(queue(&host, "Unrelated").await.get("follows"), None);
    host.result(&first).await;
    assert_eq!(queue(&host, "Deploy for $4?").await["follows"], id(&first));
}

#[tokio::test]
async fn a_notice_is_stored_once_a_call_even_while_a_question_waits() {
    let host = Host::start().await;
    host.ask("one", "Deploy?").await;
    for call in ["a", "a", "b"] {
        let tool = format!("notify_user?session=one&callId={call}");
        let result = host
            .tool(&tool, json!({"text": "<script>x</script> **Done**"}))
            .await
            .ok();
        assert_eq!(result["status"], "sent");
    }
    let timeline = host.get("sessions/one").await.ok();
    assert_eq!(
        each(timeline["entries"].as_array().unwrap(), "kind"),
        ["question", "notice", "notice"]
    );
    assert!(
        !timeline["entries"][1]["html"]
            .as_str()
            .unwrap()
            .contains("<script")
    );
}

#[tokio::test]
async fn a_notice_stays_unseen_until_a_person_has_seen_that_one() {
    let host = Host::start().await;
    let notice = async || host.get("sessions/one").await.ok()["notice"].clone();
    let mark = async |seq: &Value| {
        let request = host.post("sessions/one/seen").bearer_auth(&host.person);
        send(request.json(&json!({"upTo": seq}))).await.ok();
    };
    host.tool("notify_user?session=one", json!({"text": "First"}))
        .await
        .ok();
    let first = notice().await;
    host.tool("notify_user?session=one", json!({"text": "Second"}))
        .await
        .ok();
    mark(&first["seq"]).await;
    let second = notice().await;
    assert_eq!(second["seen"], false);
    mark(&second["seq"]).await;
    assert_eq!(notice().await["seen"], true);
}

#[tokio::test]
async fn a_pending_result_states_its_deadline_and_a_short_one_is_pointed_out() {
    let host = Host::start().await;
    let short = host
        .tool("ask_user?wait=0", with(form("A"), "timeoutMs", 30_000))
        .await
        .ok();
    assert!(text(&short).contains(short["expiresAt"].as_str().unwrap()));
    assert!(text(&short).contains("only 30 s"), "{short}");
    let long = host
        .tool("ask_user?wait=0", with(form("B"), "timeoutMs", 60_000))
        .await
        .ok();
    assert_eq!(long.get("warnings"), None);
}
