//! `ask-user connect`, which the clients in other languages run.

use serde_json::Value;

use crate::support::api::Api;
use crate::support::binary::Machine;
use crate::support::form;

/// Asks as a client would, with what `connect` printed.
async fn ask(connection: &Value) -> Value {
    let api = Api::new(connection["url"].as_str().unwrap().into());
    let request = api
        .post("tools/ask_user?wait=0")
        .query(&connection["query"])
        .bearer_auth(connection["token"].as_str().unwrap())
        .json(&form("Where?"));
    crate::support::api::send(request).await.ok()
}

#[tokio::test]
async fn it_starts_a_server_that_the_output_can_call() {
    let machine = Machine::new();
    let connection = machine
        .succeed(&["connect", "--session", "one"])
        .await
        .json();
    assert_eq!(ask(&connection).await["sessionId"], "one");
}

#[tokio::test]
async fn two_projects_of_one_inbox_get_sessions_of_their_own() {
    let machine = Machine::with_user_inbox();
    let mut sessions = Vec::new();
    for project in [machine.add_project("a"), machine.add_project("b")] {
        let connection = machine
            .run_in(&project, &["connect", "--session", "one"])
            .await
            .json();
        sessions.push(ask(&connection).await["sessionId"].take());
    }
    assert_ne!(sessions[0], sessions[1]);
}

#[tokio::test]
async fn reconnecting_does_not_start_a_server_that_was_stopped() {
    let machine = Machine::new();
    machine.succeed(&["connect"]).await;
    machine.succeed(&["stop"]).await;
    machine
        .run(&["connect", "--reconnect"])
        .await
        .failed(3, "not running");
}
