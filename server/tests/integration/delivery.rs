//! When a result or a message counts as delivered, and who may act on it.

use serde_json::{Value, json};

use crate::support::api::{Api, Reply, each, id, send};
use crate::support::host::Host;
use crate::support::{form, until};

async fn say_with_id(api: &Api, text: &str, id: &str) -> Reply {
    send(
        api.post("sessions/one/messages")
            .bearer_auth(&api.person)
            .json(&json!({"text": text, "id": id})),
    )
    .await
}

async fn read(api: &Api, query: &str) -> Value {
    api.tool(&format!("read_messages?session=one&{query}"), json!({}))
        .await
        .ok()
}

#[tokio::test]
async fn when_callers_join_one_question_all_but_one_get_a_duplicate() {
    let host = Host::start().await;
    let call = || {
        let api = Api::clone(&host);
        tokio::spawn(async move { api.tool("ask_user?session=one", form("Deploy?")).await.ok() })
    };
    let calls = [call(), call(), call()];
    until("all wait", async || {
        (host.metric("waiters").await == 3.0).then_some(())
    })
    .await;
    host.answer(&host.pending().await[0], "production")
        .await
        .ok();

    let mut plain = 0;
    for call in calls {
        let result = call.await.unwrap();
        let is_duplicate = result["duplicate"] == true;
        let text = result["text"].as_str().unwrap();
        assert_eq!(result["answer"]["values"]["env"], "production");
        assert_eq!(text.starts_with("Duplicate"), is_duplicate);
        assert_eq!(text.contains("Go on with"), !is_duplicate);
        plain += usize::from(!is_duplicate);
    }
    assert_eq!(plain, 1);
}

#[tokio::test]
async fn a_caller_that_joined_and_collects_later_gets_a_duplicate() {
    let host = Host::start().await;
    let first = host.ask("one", "Deploy?").await;
    let second = host.ask("one", "Deploy?").await;
    host.answer(&first, "production").await.ok();
    assert_eq!(host.result(&second).await["duplicate"], Value::Null);
    assert_eq!(host.result(&first).await["duplicate"], true);
}

#[tokio::test]
async fn a_single_caller_that_rereads_its_result_gets_no_duplicate() {
    let host = Host::start().await;
    let question = host.ask("one", "Deploy?").await;
    host.answer(&question, "production").await.ok();
    let result = host.result(&question).await;
    assert_eq!(result["duplicate"], Value::Null);
    assert_eq!(host.result(&question).await, result);
}

#[tokio::test]
async fn a_result_is_replayed_until_it_is_confirmed() {
    let host = Host::start().await;
    let question = host.ask("one", "Deploy?").await;
    let route = format!("questions/{}/delivered", id(&question));
    host.as_agent(&route, &json!({"callId": "a"}))
        .await
        .refused(400, "validation_error");
    host.answer(&question, "production").await.ok();
    let ask = async || {
        host.tool("ask_user?session=one&wait=0&confirm=true", form("Deploy?"))
            .await
            .ok()
    };
    assert_eq!(ask().await["replayed"], true);
    assert_eq!(ask().await["replayed"], true);

    for (call_id, is_duplicate) in [("a", false), ("a", false), ("b", true)] {
        assert_eq!(
            host.as_agent(&route, &json!({"callId": call_id}))
                .await
                .ok()["duplicate"],
            is_duplicate
        );
    }
    assert_eq!(ask().await["status"], "pending");
}

#[tokio::test]
async fn messages_are_returned_again_until_they_are_confirmed() {
    let host = Host::start().await;
    host.say("one", "Stop").await.ok();
    let result = read(&host, "confirm=true").await;
    assert_eq!(result["unreadMessages"], Value::Null);
    assert_eq!(read(&host, "confirm=true").await, result);

    for _ in 0..2 {
        host.as_agent(
            "sessions/one/read",
            &json!({"seqs": [result["messages"][0]["seq"]]}),
        )
        .await
        .ok();
    }
    assert_eq!(read(&host, "confirm=true").await["messages"], json!([]));
}

#[tokio::test]
async fn an_empty_read_says_how_to_reread_the_last_messages() {
    let host = Host::start().await;
    host.say("one", "Stop").await.ok();
    let seq = read(&host, "").await["messages"][0]["seq"]
        .as_u64()
        .unwrap();
    let again = read(&host, "").await;
    assert!(
        again["text"]
            .as_str()
            .unwrap()
            .contains(&format!("`after` {}", seq - 1)),
        "{again}"
    );
}

#[tokio::test]
async fn a_message_that_is_resent_with_the_same_id_is_stored_once() {
    let host = Host::start().await;
    for (text, id) in [("Stop", "a"), ("Stop", "a"), ("Stop", "b"), ("Go", "a")] {
        say_with_id(&host, text, id).await.ok();
    }
    for _ in 0..2 {
        assert_eq!(
            say_with_id(&host, "/feedback Slow", "c").await.ok()["sharing"],
            "not-configured"
        );
    }
    // It was stored before the question came, so it is not refused now.
    host.ask("one", "Where?").await;
    say_with_id(&host, "Stop", "a").await.ok();

    let log = host.log("one").await;
    let written = log.iter().filter(|event| event["text"].is_string());
    assert_eq!(each(written, "text"), ["Stop", "Stop", "Go", "Slow"]);
}
