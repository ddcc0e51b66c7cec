//! What the server does when a relay tells it nothing, or tells it late.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use crate::support::api::{each, id};
use crate::support::host::Host;
use crate::support::{AGENT, until};

async fn ask(host: &Host) -> Value {
    let prompt = json!({"subject": "s", "kind": "permission", "title": "Run: ls", "tool": "Bash"});
    host.as_agent("prompts?session=one", &prompt).await.ok()
}

#[tokio::test]
async fn a_prompt_that_no_relay_waits_for_is_withdrawn_in_the_end() {
    let host = Host::start().await;
    let attended = ask(&host).await;
    // An HTTP client's own timeout would end the wait when the clock jumps.
    let address = host.url.trim_start_matches("http://");
    let mut relay = TcpStream::connect(address).await.unwrap();
    let request = format!(
        "POST /api/v1/prompts/{}/wait HTTP/1.1\r\nHost: {address}\r\nAuthorization: Bearer {AGENT}\r\n\r\n",
        id(&attended)
    );
    relay.write_all(request.as_bytes()).await.unwrap();
    until("it waits", async || {
        (host.metric("waiters").await > 0.0).then_some(())
    })
    .await;
    ask(&host).await;

    let left = until("one is withdrawn", async || {
        tokio::time::pause();
        tokio::time::advance(Duration::from_secs(30)).await;
        tokio::time::resume();
        Some(host.pending().await).filter(|pending| pending.len() < 2)
    });
    assert_eq!(each(&left.await, "questionId"), [id(&attended)]);
}

#[tokio::test]
async fn the_routes_of_prompts_refuse_any_other_question() {
    let host = Host::start().await;
    let question = host.ask("one", "Where?").await;
    let fate = json!({"fate": "endedInTerminal"});
    for route in ["wait", "fate"] {
        let reply = host
            .as_agent(&format!("prompts/{}/{route}", id(&question)), &fate)
            .await;
        reply.refused(400, "validation_error");
    }
    assert_eq!(host.pending().await.len(), 1);
}

async fn report(host: &Host, at: u64, event: &str) {
    let report = json!({"at": at, "event": event, "message": format!("Ended at {at}")});
    host.as_agent("turns?session=one", &report).await.ok();
}

/// The latest notice, and whether it has been dismissed.
async fn notice(host: &Host) -> Value {
    let notice = host.get("sessions/one").await.ok()["notice"].take();
    json!([notice["excerpt"], notice["seen"]])
}

#[tokio::test]
async fn a_turns_end_that_comes_after_a_later_one_does_not_replace_it() {
    let host = Host::start().await;
    report(&host, 30, "turnEnded").await;
    report(&host, 10, "turnEnded").await;
    report(&host, 20, "turnStarted").await;
    assert_eq!(notice(&host).await, json!(["Ended at 30", false]));
}

#[tokio::test]
async fn a_turns_end_that_comes_after_the_next_start_is_kept_and_dismissed() {
    let host = Host::start().await;
    report(&host, 10, "turnEnded").await;
    report(&host, 30, "turnStarted").await;
    report(&host, 20, "turnEnded").await;
    assert_eq!(notice(&host).await, json!(["Ended at 20", true]));
}

#[tokio::test]
async fn a_turns_end_that_comes_after_the_agents_exit_is_shown() {
    let host = Host::start().await;
    report(&host, 10, "turnEnded").await;
    report(&host, 20, "turnStarted").await;
    report(&host, 40, "closed").await;
    report(&host, 30, "turnEnded").await;
    assert_eq!(notice(&host).await, json!(["Ended at 30", false]));
}
