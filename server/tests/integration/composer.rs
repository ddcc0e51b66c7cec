//! What a person writes in a session (messages, feedback and drafts), and how it is read back.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::api::{Api, each, send};
use crate::support::host::Host;
use crate::support::{AGENT, PERSON, form, until};

async fn read(api: &Api, input: Value) -> Vec<String> {
    let result = api.tool("read_messages?session=one", input).await.ok();
    result["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| message["text"].as_str().unwrap().into())
        .collect()
}

#[tokio::test]
async fn a_message_is_refused_while_a_question_is_pending_and_later_read_once() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    assert_eq!(
        host.say("one", "Hi")
            .await
            .refused(409, "ASK_USER_PENDING_EXISTS")["questionId"],
        question["questionId"]
    );
    host.answer(&question, "staging").await.ok();
    let texts = [" as\r\ntyped ", "/etc/hosts is wrong"];
    for text in texts {
        host.say("one", text).await.ok();
    }
    let result = host.result(&question).await;
    assert!(
        result["unreadMessages"] == 2
            && result["text"]
                .as_str()
                .unwrap()
                .contains("Call read_messages"),
        "{result}"
    );

    let readers = join_all((0..8).map(|_| read(&host, json!({})))).await;
    assert_eq!(readers.concat(), texts);
    assert_eq!(host.result(&question).await.get("unreadMessages"), None);
    assert_eq!(read(&host, json!({"after": "3"})).await, texts[1..]);
}

#[tokio::test]
async fn an_agent_that_waits_for_messages_is_listed_and_woken_by_one() {
    let host = Host::start().await;
    let person = async {
        let listed = until("it is listed", async || {
            host.get("sessions").await.ok()["sessions"].get(0).cloned()
        })
        .await;
        assert_eq!(
            (&listed["sessionId"], &listed["agent"]),
            (&json!("one"), &json!("Planner"))
        );
        host.say("one", "/feedback Not for the agent").await.ok();
        host.say("one", "Go").await.ok();
    };
    let (result, ()) = tokio::join!(
        host.tool(
            "read_messages?session=one&agent=Planner",
            json!({"wait": true})
        ),
        person
    );
    assert_eq!(
        each(result.ok()["messages"].as_array().unwrap(), "text"),
        ["Go"]
    );
    let cut_short = host
        .tool("read_messages?session=one&wait=0", json!({"wait": 30}))
        .await
        .ok();
    assert!(
        cut_short["waitLeft"].is_number()
            && cut_short["text"]
                .as_str()
                .unwrap()
                .contains("To keep waiting")
    );
}

#[tokio::test]
async fn invalid_composer_text_is_refused_and_stores_nothing() {
    let host = Host::start().await;
    let cases = [
        ("/feedbak slow", "no command /feedbak"),
        ("/feedback \n", "Usage: /feedback TEXT"),
        (" ", "empty"),
    ];
    for (text, cause) in cases {
        assert!(
            host.say("one", text).await.refused(400, "validation_error")["message"]
                .as_str()
                .unwrap()
                .contains(cause)
        );
    }
    for start in ["", "/feedback "] {
        host.say("one", &(start.to_owned() + &"x".repeat(40_001)))
            .await
            .refused(413, "ASK_USER_TOO_LARGE");
    }
    assert!(host.log("one").await.is_empty() && !host.folder.path().join("state").exists());
}

#[tokio::test]
async fn literal_text_is_stored_as_a_message_even_in_a_session_named_dot_dot() {
    let host = Host::start().await;
    send(
        host.post("sessions/-/messages?session=..")
            .bearer_auth(PERSON)
            .json(&json!({"text": "/tmp is full", "literal": true})),
    )
    .await
    .ok();
    assert_eq!(
        host.get("sessions/-?session=..").await.ok()["entries"][0]["text"],
        "/tmp is full"
    );
}

#[tokio::test]
async fn feedback_is_stored_once_and_no_agent_can_read_it() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    let remark = "/plan  felt\nslow";
    let receipt = host
        .say("one", &format!("/feedback \t{remark} "))
        .await
        .ok();
    let user_id = std::fs::read_to_string(host.folder.path().join("state/user-id"))
        .unwrap()
        .trim()
        .to_owned();
    let text = format!(
        "Feedback recorded for session one, as anonymous user {user_id}. Sharing is not configured."
    );
    assert_eq!(
        receipt,
        json!({
            "ok": true,
            "text": text,
            "sessionId": "one",
            "userId": user_id,
            "sharing": "not-configured"
        })
    );
    assert_eq!(
        host.plugin
            .record_feedback(&"one".parse().unwrap(), " Bare ")
            .await
            .unwrap()
            .user_id,
        user_id
    );

    let log = host.log("one").await;
    assert_eq!(
        each(&log, "type"),
        [
            "question/asked",
            "command/run",
            "feedback/record",
            "command/done",
            "feedback/record"
        ]
    );
    assert_eq!(
        json!(each(&log, "text")),
        json!([null, null, remark, null, "Bare"])
    );
    assert!(
        json!(log).to_string().matches("felt").count() == 1 && log[0].get("answerToken").is_none()
    );
    assert_eq!(
        each(
            host.get("feedback").await.ok()["feedback"]
                .as_array()
                .unwrap(),
            "text"
        ),
        [remark, "Bare"]
    );

    host.answer(&question, "staging").await.ok();
    let mut seen = vec![host.result(&question).await];
    for (tool, input) in [
        ("read_messages", json!({"after": 0})),
        ("wait_for_answer", json!({})),
        ("ask_user", form("Next")),
    ] {
        seen.push(
            host.tool(&format!("{tool}?session=one&wait=0"), input)
                .await
                .ok(),
        );
    }
    assert!(!json!(seen).to_string().contains("felt"));
    let draft = format!(
        "questions/{}/draft",
        question["questionId"].as_str().unwrap()
    );
    for path in [
        "feedback",
        "sessions",
        "sessions/one",
        "sessions/one/events",
        &draft,
    ] {
        send(
            host.request(Method::GET, &format!("/api/v1/{path}"))
                .bearer_auth(AGENT),
        )
        .await
        .refused(403, "ASK_USER_UNAUTHORIZED");
    }
}

#[tokio::test]
async fn a_timeline_and_a_log_are_paged_without_gaps() {
    let host = Host::start().await;
    for number in 0..70 {
        host.say("one", &format!("/feedback {number}")).await.ok();
    }
    let mut seqs = Vec::new();
    let mut before = json!(999);
    while !before.is_null() {
        let page = host
            .get(&format!("sessions/one?before={before}"))
            .await
            .ok();
        seqs.splice(
            ..0,
            page["entries"]
                .as_array()
                .unwrap()
                .iter()
                .map(|entry| entry["seq"].as_u64().unwrap()),
        );
        before = page["earlier"].clone();
    }
    assert_eq!(
        seqs,
        (1..=210).filter(|seq| seq % 3 != 1).collect::<Vec<_>>()
    );
    assert_eq!(host.get("sessions/one/events").await.ok()["next"], "200");
    let last = host.get("sessions/one/events?after=200").await.ok();
    assert_eq!(
        (&last["events"][0]["seq"], last.get("next")),
        (&json!(201), None)
    );
}

#[tokio::test]
async fn a_search_finds_every_word_in_questions_and_answers() {
    let host = Host::start().await;
    for (session, title, answer) in [
        ("a", "Which Région?", "Dublin"),
        ("b", "Which branch?", "dublin-fix"),
        ("c", "Other", "100%"),
    ] {
        host.answer(&host.ask(session, title).await, answer)
            .await
            .ok();
    }
    for (words, sessions) in [
        ("dublin", json!(["a", "b"])),
        ("RÉGION+dub", json!(["a"])),
        ("%25", json!(["c"])),
        ("token", json!([])),
    ] {
        assert_eq!(
            json!(each(
                host.get(&format!("questions?search={words}")).await.ok()["questions"]
                    .as_array()
                    .unwrap(),
                "sessionId"
            )),
            sessions
        );
    }
    let first = host.get("questions?search=which&limit=1").await.ok();
    let second = host
        .get(&format!(
            "questions?search=which&limit=1&after={}",
            first["next"].as_str().unwrap()
        ))
        .await
        .ok();
    assert_eq!(
        (&second["questions"][0]["sessionId"], second.get("next")),
        (&json!("b"), None)
    );
}

#[tokio::test]
async fn a_draft_is_merged_by_control_and_never_reaches_the_agent() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    let path = format!(
        "questions/{}/draft",
        question["questionId"].as_str().unwrap()
    );
    let edit = |controls: Value| {
        send(
            host.post(&path)
                .bearer_auth(PERSON)
                .json(&json!({"controls": controls})),
        )
    };
    edit(json!({"a": ["unsent"], "b": ["2"]})).await.ok();
    edit(json!({"b": []})).await.ok();
    assert_eq!(
        host.get(&path).await.ok(),
        json!({"controls": {"a": ["unsent"], "b": []}})
    );
    host.command("cancel", &question, json!({})).await.ok();
    assert!(!host.result(&question).await.to_string().contains("unsent"));
    edit(json!({"a": ["late"]}))
        .await
        .refused(409, "ASK_USER_ALREADY_CANCELLED");
}
