//! What the server does with a relayed prompt when no hook tells it anything.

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
