//! Asking and waiting over HTTP: joining, replays, withdrawal, deadlines and the rate limit.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ask_user::store::{AskUserStore, FileAskUserStore, Timestamp};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::api::{issue_paths, send};
use crate::support::host::Host;
use crate::support::{AGENT, answer_event, ask_event, asked, form, until};

fn minutes_ago(minutes: u64) -> Timestamp {
    Timestamp::EPOCH
        .plus(SystemTime::now().duration_since(UNIX_EPOCH).unwrap())
        .minus(Duration::from_secs(60 * minutes))
}

#[tokio::test]
async fn a_call_blocks_until_a_person_answers() {
    let host = Host::start().await;
    let person = async {
        let question = until("it is asked", async || host.pending().await.pop()).await;
        let params =
            json!({"values": {"env": "a\nb"}, "notes": {"env": "why"}, "comment": "thanks"});
        host.command("submit", &question, params).await.ok();
        question
    };
    let (result, question) = tokio::join!(host.tool("ask_user", form("Where?")), person);
    let result = result.ok();
    let stored = host.reread(&question).await;
    let ids = format!(
        "(questionId {}, session {})",
        question["questionId"], question["sessionId"]
    );
    assert_eq!(
        (&result["answer"], &result["sessionId"]),
        (&stored["answer"], &stored["sessionId"])
    );
    assert_eq!(
        result["text"],
        format!(
            "The user answered \"Where?\":\n- env (\"Environment\"): \"a\\nb\"\n  Their note on this: \"why\"\n\
         Their comment: \"thanks\"\nGo on with these answers.\n{ids}"
        )
    );
    assert!(stored["deliveredAt"].is_string());
    assert!(
        !result
            .to_string()
            .contains(question["answerToken"].as_str().unwrap())
    );
}

#[tokio::test]
async fn the_same_input_joins_the_pending_question_and_other_input_is_refused() {
    let host = Host::start().await;
    let twins = join_all((0..8).map(|_| host.ask("one", "Where?"))).await;
    assert!(twins.iter().all(|twin| *twin == twins[0]));
    let respelled = r#"{"schema": {"fields": [{"required": true,
        "label": "Environment", "name": "env", "type": "text"}],
        "wireVersion": 1.0}, "session": "one", "title": "Where?"}"#;
    let joined = send(
        host.post("tools/ask_user?wait=0&session=other")
            .bearer_auth(AGENT)
            .body(respelled),
    )
    .await
    .ok();
    assert_eq!(joined["questionId"], twins[0]["questionId"]);

    let refusal = host
        .tool("ask_user?session=one", form("When?"))
        .await
        .refused(409, "ASK_USER_PENDING_EXISTS");
    assert_eq!(refusal["questionId"], twins[0]["questionId"]);
}

#[tokio::test]
async fn an_undelivered_answer_is_replayed_to_exactly_one_repeated_call() {
    let host = Host::start().await;
    let first = host.ask("one", "Where?").await;
    host.answer(&first, "staging").await.ok();
    let later = host.ask("one", "When?").await;
    host.answer(&later, "now").await.ok();

    let repeats =
        join_all((0..8).map(|_| host.tool("ask_user?session=one&wait=0", form("Where?")))).await;
    let (replays, new): (Vec<Value>, _) = repeats
        .into_iter()
        .map(|reply| reply.ok())
        .partition(|r| r["replayed"] == true);
    assert_eq!(
        replays
            .iter()
            .map(|replay| &replay["answer"]["values"]["env"])
            .collect::<Vec<_>>(),
        ["staging"]
    );
    assert!(
        new.iter()
            .all(|result| result["status"] == "pending"
                && result["questionId"] != first["questionId"])
    );
    assert_eq!(host.result(&first).await["answer"], replays[0]["answer"]);
}

#[tokio::test]
async fn an_approval_is_not_replayed_to_another_workspace() {
    let host = Host::start().await;
    let from_elsewhere = async || {
        host.tool(
            "ask_user?session=deploy&wait=0&workspace=/other",
            form("Go?"),
        )
        .await
    };
    let own = host.ask("deploy", "Go?").await;
    from_elsewhere()
        .await
        .refused(409, "ASK_USER_PENDING_EXISTS");
    host.answer(&own, "yes").await.ok();
    assert_eq!(from_elsewhere().await.ok()["status"], "pending");
}

#[tokio::test]
async fn an_answer_is_replayed_for_an_hour() {
    // Fingerprints are stored, so a later release must compute the same one for the same input.
    let fingerprint = "5a5b8257f358af8f47156d1680462df4ae23238352326c2e639f53f4e0785118";
    let folder = TempDir::new().unwrap();
    let store = FileAskUserStore::open(folder.path()).unwrap();
    for (name, age) in [("fresh", 55), ("stale", 65)] {
        let mut asked = asked(name);
        asked.fingerprint = fingerprint.into();
        let events = [
            ask_event(asked, minutes_ago(600)),
            answer_event(name, minutes_ago(age)),
        ]
        .concat();
        store.append(&name.parse().unwrap(), events).await.unwrap();
    }
    let host = Host::with(|builder| builder.store(store)).await;
    for (name, status) in [("fresh", "answered"), ("stale", "pending")] {
        assert_eq!(
            host.tool(
                &format!("ask_user?session={name}&wait=0&workspace=/project"),
                form("Where?")
            )
            .await
            .ok()["status"],
            status
        );
    }
}

#[tokio::test]
async fn waiting_without_an_id_never_returns_a_delivered_answer() {
    let host = Host::start().await;
    let wait = async |session: &str| {
        host.tool(
            &format!("wait_for_answer?wait=0&session={session}"),
            json!({}),
        )
        .await
        .ok()
    };
    let question = host.ask("one", "Where?").await;
    host.tool("ask_user?wait=0&workspace=/elsewhere", form("Not ours"))
        .await
        .ok();
    let pending = wait("one").await;
    assert_eq!(
        pending["url"],
        format!(
            "{}/questions/{}",
            host.url,
            question["questionId"].as_str().unwrap()
        )
    );

    host.answer(&question, "staging").await.ok();
    let lost = wait("restarted").await;
    assert_eq!(
        (&lost["status"], lost["questions"].as_array().unwrap().len()),
        (&json!("none"), 1)
    );
    assert_eq!(lost["questions"][0]["questionId"], question["questionId"]);
    assert!(!lost.to_string().contains("staging"));

    assert_eq!(wait("one").await["answer"]["values"]["env"], "staging");
    assert_eq!(wait("one").await["questions"], json!([]));
}

#[tokio::test]
async fn a_question_can_be_withdrawn_but_an_answer_cannot() {
    let host = Host::start().await;
    let withdraw = async || host.tool("cancel_question?session=one", json!({})).await;
    withdraw().await.refused(404, "ASK_USER_QUESTION_NOT_FOUND");
    let first = host.ask("one", "Where?").await;
    let (waiter, withdrawn) = tokio::join!(host.result(&first), withdraw());
    assert_eq!(
        (&waiter["reason"], &waiter),
        (&json!("aborted"), &withdrawn.ok())
    );

    let second = host.ask("one", "Where?").await;
    host.answer(&second, "staging").await.ok();
    withdraw().await.refused(409, "ASK_USER_ALREADY_ANSWERED");
    assert_eq!(host.reread(&second).await["deliveredAt"], Value::Null);
}

#[tokio::test]
async fn a_timeout_cancels_the_question_even_if_it_has_a_default() {
    let host = Host::start().await;
    let mut input = form("Where?");
    input["timeoutMs"] = 1000.into();
    input["schema"]["fields"][0]["defaultValue"] = "production".into();
    let result = host.tool("ask_user", input).await.ok();
    assert_eq!(
        (&result["status"], &result["reason"]),
        (&json!("cancelled"), &json!("timeout"))
    );
    assert!(
        result["text"].as_str().unwrap().contains("Nobody decided")
            && !result.to_string().contains("production")
    );
    host.answer(&host.reread(&result).await, "late")
        .await
        .refused(409, "ASK_USER_ALREADY_CANCELLED");
}

#[tokio::test]
async fn deadlines_hold_across_a_restart() {
    let folder = TempDir::new().unwrap();
    let store = FileAskUserStore::open(folder.path()).unwrap();
    let soon = minutes_ago(0).plus(Duration::from_millis(500));
    for (name, deadline) in [
        ("overdue", Some(minutes_ago(1))),
        ("soon", Some(soon)),
        ("never", None),
    ] {
        let mut asked = asked(name);
        asked.expires_at = deadline;
        store
            .append(
                &name.parse().unwrap(),
                ask_event(asked, minutes_ago(100_000)),
            )
            .await
            .unwrap();
    }
    drop(store);
    let host =
        Host::with(|builder| builder.store(FileAskUserStore::open(folder.path()).unwrap())).await;
    assert_eq!(
        host.get("questions/overdue").await.ok()["reason"],
        "timeout"
    );
    assert_eq!(
        host.result(&json!({"questionId": "soon"})).await["reason"],
        "timeout"
    );
    assert_eq!(host.get("questions/never").await.ok()["status"], "ready");
}

#[tokio::test]
async fn the_rate_limit_counts_only_new_questions_in_the_same_session() {
    for (limit, status) in [(2, 429), (0, 200)] {
        let host = Host::with(|builder| builder.max_asks_per_minute(limit)).await;
        for title in ["First", "Second"] {
            host.ask("one", title).await;
            host.answer(&host.ask("one", title).await, "staging")
                .await
                .ok();
        }
        host.ask("two", "Third").await;
        let third = host
            .tool("ask_user?session=one&wait=0", form("Third"))
            .await;
        assert_eq!(third.status, status);
        if status == 429 {
            assert!(
                (1..=60).contains(
                    &third.headers["retry-after"]
                        .to_str()
                        .unwrap()
                        .parse::<u32>()
                        .unwrap()
                )
            );
            third.refused(429, "ASK_USER_RATE_LIMITED");
        }
    }
}

#[tokio::test]
async fn bad_calls_are_refused_with_the_cause_and_store_nothing() {
    let host = Host::start().await;
    let raw =
        async |body: Vec<u8>| send(host.post("tools/ask_user").bearer_auth(AGENT).body(body)).await;
    let faults = host
        .tool("ask_user", json!({"schema": {"fields": []}}))
        .await
        .refused(400, "ASK_USER_SCHEMA_INVALID");
    assert_eq!(issue_paths(&faults), ["title", "schema.fields"]);
    let syntax = raw(b"{\n  \"title\" 1}".into())
        .await
        .refused(400, "ASK_USER_SCHEMA_INVALID");
    assert_eq!(
        syntax["message"],
        "The body is not valid JSON: expected `:` at line 2, column 11."
    );
    raw(vec![b'['; 100_000])
        .await
        .refused(400, "ASK_USER_SCHEMA_INVALID");
    let large = raw(vec![b' '; (8 << 20) + 1])
        .await
        .refused(413, "ASK_USER_TOO_LARGE");
    assert_eq!(
        large["message"],
        "The body is over the limit of 8 MB. Send less."
    );
    for query in [
        "wait=-1",
        "wait=NaN",
        "wait=soon",
        "session=",
        &format!("session={}", "s".repeat(201)),
    ] {
        host.tool(&format!("ask_user?{query}"), form("Where?"))
            .await
            .refused(400, "validation_error");
    }
    host.tool("ask_me", form("Where?"))
        .await
        .refused(404, "not_found");
    host.tool("wait_for_answer", json!({"questionId": "none"}))
        .await
        .refused(404, "ASK_USER_QUESTION_NOT_FOUND");
    assert_eq!(host.get("questions").await.ok()["questions"], json!([]));
}
