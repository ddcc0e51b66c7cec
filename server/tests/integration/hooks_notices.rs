//! The hooks that only tell the inbox that an agent waits or has stopped.

use serde_json::{Value, json};

use crate::support::hooks::Desk;

async fn only_entry(desk: &Desk, session: &str) -> Value {
    let mut timeline = desk.timeline(session).await;
    assert_eq!(timeline["entries"].as_array().unwrap().len(), 1);
    timeline["entries"][0].take()
}

const GEMINI: &str = "fe8f7140-0ff7-414d-9767-ae6330ea3cd4";

#[tokio::test]
async fn gemini_reports_a_turns_end_and_cannot_be_woken() {
    let desk = Desk::new().await;
    desk.tell("gemini", &desk.payload("gemini-AfterAgent"))
        .await;
    assert_eq!(only_entry(&desk, GEMINI).await["text"], "Done 863058.");
    assert_eq!(desk.timeline(GEMINI).await["presence"], "idle");
}

#[tokio::test]
async fn gemini_says_that_a_prompt_waits_and_is_never_answered() {
    let desk = Desk::new().await;
    desk.tell(
        "gemini",
        &desk.payload("gemini-BeforeTool-run_shell_command"),
    )
    .await;
    desk.tell(
        "gemini",
        &desk.payload("gemini-Notification-ToolPermission"),
    )
    .await;
    let html = only_entry(&desk, GEMINI).await["html"].take();
    assert!(html.as_str().unwrap().contains("<code>touch g1"), "{html}");
    assert_eq!(desk.api.pending().await.len(), 0);
}

#[tokio::test]
async fn a_prompt_of_another_extension_of_pi_is_a_notice() {
    let desk = Desk::new().await;
    let mut event = desk.payload("pi-ui_prompt_start");
    event["sessionId"] = "one".into();
    let mut pi = desk.pipe(&["pi"]);
    pi.send(&event);
    desk.until_session(
        "one",
        "/notice/excerpt",
        "An extension's prompt waits in the terminal: Run it?",
    )
    .await;
}

/// These payloads follow the editors' manuals. Neither editor has been run.
#[tokio::test]
async fn the_editors_report_a_turns_end() {
    let desk = Desk::new().await;
    let folder = &desk.machine.workspace;
    for (client, session, payload) in [
        (
            "cursor",
            "c",
            json!({"hook_event_name": "stop", "conversation_id": "c", "workspace_roots": [folder], "status": "completed"}),
        ),
        (
            "vscode",
            "v",
            json!({"hookEventName": "Stop", "sessionId": "v", "cwd": folder}),
        ),
        (
            "vscode",
            "w",
            json!({"hook_event_name": "Stop", "session_id": "w"}),
        ),
    ] {
        desk.tell(client, &payload).await;
        assert_eq!(only_entry(&desk, session).await["endsTurn"], true);
    }
}
