//! Whatever fails, a hook decides nothing, and its status means nothing to the agent.

use rustix::process::Signal;
use serde_json::json;

use crate::support::api::{each, id};
use crate::support::hooks::{Desk, decides_nothing, decision};

const BASH: &str = "PermissionRequest-Bash";

#[tokio::test]
async fn a_payload_that_is_not_known_decides_nothing() {
    let desk = Desk::new().await;
    let mut no_questions = desk.claude_payload("PermissionRequest-AskUserQuestion");
    no_questions["tool_input"]["questions"] = "new shape".into();
    let mut too_large = desk.claude_payload("PermissionRequest-Write");
    too_large["tool_input"]["content"] = "line\n".repeat(200_000).into();
    for (payload, cause) in [
        (json!("text"), "does not know that payload"),
        (
            json!({"hook_event_name": "PermissionRequest"}),
            "does not know that payload",
        ),
        (no_questions, "does not know that payload"),
        (too_large, "the limit is"),
    ] {
        let run = decides_nothing(desk.hook(&["claude-code"], &payload)).await;
        assert!(run.stderr.contains(cause), "{run:?}");
    }
    assert_eq!(desk.api.pending().await.len(), 0);
    // The last two are prompts, of which the person must hear.
    let notice = "A prompt waits that can be answered only in the terminal.";
    assert_eq!(
        each(
            desk.timeline("one").await["entries"].as_array().unwrap(),
            "text"
        ),
        [notice; 2]
    );
}

#[tokio::test]
async fn bad_usage_and_a_broken_configuration_exit_with_status_0() {
    let desk = Desk::new().await;
    let payload = desk.claude_payload("UserPromptSubmit");
    let run =
        decides_nothing(desk.hook(&["claude-code", "--from-a-later-version"], &payload)).await;
    assert!(run.stderr.contains("unexpected argument"), "{run:?}");
    desk.machine.write_config("not toml");
    let run = decides_nothing(desk.hook(&["claude-code"], &payload)).await;
    assert!(run.stderr.contains("config.toml"), "{run:?}");
}

#[tokio::test]
async fn a_hook_that_waits_for_nobody_gives_up_on_a_frozen_server() {
    let mut desk = Desk::new().await;
    desk.machine
        .env
        .retain(|(name, _)| *name != "ASK_USER_HOOK_TIMEOUT");
    desk.server.signal(Signal::STOP);
    for name in [
        "Stop",
        "UserPromptSubmit",
        "PostToolUse-Bash",
        "SessionEnd",
        "PermissionRequest-Bash-subagent",
    ] {
        let run = decides_nothing(desk.claude(name)).await;
        assert!(
            run.stderr.contains("did not reply in time"),
            "{name}: {run:?}"
        );
    }
    desk.server.signal(Signal::KILL);
}

#[tokio::test]
async fn the_prompt_of_a_killed_hook_is_withdrawn() {
    let desk = Desk::new().await;
    let hook = desk.claude(BASH);
    let prompt = desk.prompt().await;
    desk.until_session("one", "/presence", "waiting").await;
    hook.signal(Signal::KILL);
    let ended = desk.until_has(&prompt, "reason").await;
    assert_eq!(
        (&ended["reason"], ended.get("endedInTerminal")),
        (&json!("aborted"), None)
    );
}

#[tokio::test]
async fn a_prompt_outlasts_a_restart_of_the_server() {
    let mut desk = Desk::new().await;
    let hook = desk.claude(BASH);
    let prompt = desk.prompt().await;
    desk.until_session("one", "/presence", "waiting").await;
    desk.machine.succeed(&["stop"]).await;
    (desk.server, desk.api) = desk.machine.serve(&["--no-open"]).await;
    assert_eq!(id(&desk.prompt().await), id(&prompt));
    desk.submit(&prompt, json!({"verdict": "approve"})).await;
    assert_eq!(decision(hook).await, json!({"behavior": "allow"}));
}

#[tokio::test]
async fn a_prompt_that_was_withdrawn_while_its_hook_waits_is_asked_anew() {
    let desk = Desk::new().await;
    let hook = desk.claude(BASH);
    let first = desk.prompt().await;
    desk.api
        .tool("cancel_question", json!({"questionId": id(&first)}))
        .await
        .ok();
    let second = desk.prompt().await;
    assert_ne!(id(&second), id(&first));
    desk.submit(&second, json!({"verdict": "deny"})).await;
    assert_eq!(decision(hook).await["behavior"], "deny");
}
