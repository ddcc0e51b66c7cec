//! The channel engine, through the public trait and a service in this process.

mod answering;
#[cfg(all(unix, feature = "cli"))]
mod background;
mod fake;
mod forms;
mod managing;
#[cfg(all(unix, feature = "cli"))]
mod nodes;
mod restarts;
mod sending;
mod teams;

use reqwest::Method;
use serde_json::{Value, json};

use self::fake::Fake;
use crate::support::api::{Api, Reply, send};
use crate::support::host::Host;
use crate::support::until;

async fn host_with(fake: &Fake) -> Host {
    Host::with(|builder| builder.channel(fake.clone())).await
}

/// A host whose operator has paired the account `me`, with no delay.
async fn paired_host() -> (Host, Fake) {
    let fake = Fake::bot();
    let host = host_with(&fake).await;
    pair(&host, &fake, "me").await;
    (host, fake)
}

/// Calls `/api/v1/{path}` as the client's person.
async fn call(api: &Api, method: Method, path: &str, body: Value) -> Reply {
    let request = api.request(method, &format!("/api/v1/{path}"));
    send(request.bearer_auth(&api.person).json(&body)).await
}

async fn add(api: &Api, settings: Value) -> Reply {
    let new = json!({"channel": "fake", "settings": settings, "delaySeconds": 0});
    call(api, Method::POST, "channels", new).await
}

fn path_of(added: &Value) -> String {
    format!("channels/{}", added["connection"]["id"].as_str().unwrap())
}

/// Connects the client's person to the bot. Returns the connection's path.
async fn pair(api: &Api, fake: &Fake, account: &str) -> String {
    let added = add(api, json!({})).await.ok();
    fake.open_link(account, &added["pairingLink"]).await;
    path_of(&added)
}

/// Calls a tool in a session of its own, without waiting. Returns the pending result.
async fn ask(api: &Api, tool: &str, input: Value) -> Value {
    let session = uuid::Uuid::new_v4();
    let query = format!("{tool}?session={session}&wait=0");
    api.tool(&query, input).await.ok()
}

async fn ask_approval(api: &Api, title: &str) -> Value {
    ask(api, "request_approval", json!({"title": title})).await
}

async fn ask_form(api: &Api, fields: Value) -> Value {
    let schema = json!({"wireVersion": 2, "fields": fields});
    ask(
        api,
        "ask_user",
        json!({"title": "The form", "schema": schema}),
    )
    .await
}

async fn is_pending(api: &Api, question: &Value) -> bool {
    api.reread(question).await["status"] == "ready"
}

/// Asks one more question, and waits for its message. A connection's jobs run in order, so by then
/// every earlier message that was due has been sent.
async fn catch_up(api: &Api, fake: &Fake, address: &str) {
    let title = format!("Marker {}", uuid::Uuid::new_v4());
    ask_approval(api, &title).await;
    fake.message(address, &title).await;
}

async fn last_error(api: &Api, path: &str) -> Value {
    let read = async || api.get(path).await.ok().get("lastError").cloned();
    until("the connection has an error", read).await
}
