//! opencode's events, replayed through `ask-user hook` as its plugin sends them.

use serde_json::{Value, json};

use crate::support::hooks::{Desk, Pipe, extras};

const SESSION: &str = "ses_d51ce6044ffeRFNARu32tliue3";

fn ok(data: Value) -> Value {
    json!({"status": 200, "data": data})
}

/// Starts the hook with an event, and describes the session to it.
async fn start(desk: &Desk, event: &Value) -> Pipe {
    let mut opencode = desk.pipe(&["opencode"]);
    opencode.send(event);
    let call = opencode
        .serve(ok(json!({"directory": desk.machine.workspace})))
        .await;
    assert_eq!(call["params"]["url"], format!("/session/{SESSION}"));
    opencode
}

/// Replays a prompt that `tool` has raised with `input`.
async fn ask(desk: &Desk, name: &str, tool: &str, input: Value) -> (Pipe, Value) {
    let event = desk.payload(&format!("opencode-{name}"));
    let mut opencode = start(desk, &event).await;
    let call = json!({"callID": event["properties"]["tool"]["callID"], "tool": tool, "state": {"input": input}});
    opencode.serve(ok(json!({"parts": [call]}))).await;
    (opencode, desk.prompt().await)
}

fn last_message() -> Value {
    let info = json!({"role": "assistant", "agent": "plan", "providerID": "p", "modelID": "m"});
    ok(json!([{"info": info, "parts": [{"type": "text", "text": "Where to?"}]}]))
}

#[tokio::test]
async fn a_command_is_shown_in_its_own_folder_and_each_verdict_has_its_reply() {
    for (values, body) in [
        (json!({"verdict": "approve"}), json!({"reply": "once"})),
        (
            json!({"verdict": "approve", "also": "0"}),
            json!({"reply": "always"}),
        ),
        (
            json!({"verdict": "deny", "comment": "No"}),
            json!({"reply": "reject", "message": "No"}),
        ),
    ] {
        let desk = Desk::new().await;
        let (mut opencode, prompt) =
            ask(&desk, "permission.asked", "bash", json!({"workdir": "web"})).await;
        let folder = desk.machine.workspace.join("web");
        assert_eq!(
            prompt["approval"]["arguments"],
            json!({"command": "touch o1", "folder": folder})
        );
        assert_eq!(
            extras(&prompt),
            ["Always allow bash for touch *, until opencode restarts"]
        );
        desk.submit(&prompt, values).await;
        let url = "/permission/per_2ae31a5d80012iEZkfuQXp7bjG/reply";
        assert_eq!(
            opencode.serve(ok(json!(true))).await["params"],
            json!({"url": url, "body": body})
        );
        desk.until_has(&prompt, "deliveredAt").await;
    }
}

#[tokio::test]
async fn an_edit_is_a_diff() {
    let desk = Desk::new().await;
    let (_opencode, prompt) = ask(&desk, "permission.asked-edit", "write", json!({})).await;
    let change =
        json!({"path": desk.machine.workspace.join("a.txt"), "diff": "@@ -0,0 +1,1 @@\n+one\n"});
    assert_eq!(prompt["approval"]["changes"], json!([change]));
}

#[tokio::test]
async fn a_reply_that_finds_the_prompt_gone_is_marked_as_too_late() {
    let desk = Desk::new().await;
    let (mut opencode, prompt) = ask(&desk, "permission.asked", "bash", json!({})).await;
    desk.submit(&prompt, json!({"verdict": "deny"})).await;
    opencode.serve(json!({"status": 404})).await;
    desk.until_has(&prompt, "endedInTerminal").await;
}

#[tokio::test]
async fn a_prompt_that_the_terminal_answers_is_withdrawn() {
    for kind in ["permission", "question"] {
        let desk = Desk::new().await;
        let (mut opencode, prompt) = ask(&desk, &format!("{kind}.asked"), kind, json!({})).await;
        opencode.send(&desk.payload(&format!("opencode-{kind}.replied")));
        desk.until_has(&prompt, "endedInTerminal").await;
        assert!(!opencode.close().await.stdout.contains("POST"));
    }
}

#[tokio::test]
async fn a_prompt_is_withdrawn_when_opencode_exits() {
    let desk = Desk::new().await;
    let (opencode, prompt) = ask(&desk, "permission.asked", "bash", json!({})).await;
    opencode.close().await;
    desk.until_has(&prompt, "reason").await;
}

#[tokio::test]
async fn answers_go_back_in_the_order_of_the_questions() {
    let desk = Desk::new().await;
    let (mut opencode, prompt) = ask(&desk, "question.asked", "question", json!({})).await;
    desk.submit(&prompt, json!({"q1": "My own", "q2": ["Auth", "Logs"]}))
        .await;
    let reply = opencode.serve(ok(json!(true))).await;
    assert_eq!(
        reply["params"]["body"],
        json!({"answers": [["My own"], ["Auth", "Logs"]]})
    );
}

async fn ask_about_plan(desk: &Desk, tool: &str) -> (Pipe, Value) {
    desk.machine.write(
        "project/.opencode/plans/1798218817467-sunny-moon.md",
        "# Add a table\n",
    );
    ask(desk, "question.asked-plan_exit", tool, json!({})).await
}

#[tokio::test]
async fn comments_on_an_accepted_plan_reach_the_plan_agent_before_the_yes() {
    let desk = Desk::new().await;
    let (mut opencode, prompt) = ask_about_plan(&desk, "plan_exit").await;
    assert_eq!(prompt["title"], "Plan: Add a table");
    desk.submit(
        &prompt,
        json!({"verdict": "accept", "comment": "Tests first"}),
    )
    .await;
    opencode.serve(last_message()).await;
    let message = opencode.serve(ok(json!({}))).await["params"]["body"].take();
    assert_eq!(
        [&message["agent"], &message["parts"][0]["text"]],
        ["plan", "Tests first"]
    );
    assert_eq!(message["noReply"], true);
    assert_eq!(
        opencode.serve(ok(json!(true))).await["params"]["body"],
        json!({"answers": [["Yes"]]})
    );
}

#[tokio::test]
async fn a_rejected_plan_is_refused_and_its_comment_becomes_a_message() {
    let desk = Desk::new().await;
    let (mut opencode, prompt) = ask_about_plan(&desk, "plan_exit").await;
    desk.submit(&prompt, json!({"verdict": "reject", "comment": "Too big"}))
        .await;
    let url = opencode.serve(ok(json!(true))).await["params"]["url"].take();
    assert_eq!(url, "/question/que_2ae321668001G6Sa3nVIoq38ZB/reject");
    desk.until_session(SESSION, "/unread", 1).await;
}

#[tokio::test]
async fn a_models_question_that_is_worded_like_a_plans_reads_no_file_and_cannot_be_skipped() {
    let desk = Desk::new().await;
    let (_opencode, prompt) = ask_about_plan(&desk, "question").await;
    assert_eq!(prompt.get("review"), None);
    desk.api
        .command("submit", &prompt, json!({"values": {}}))
        .await
        .refused(400, "ASK_USER_ANSWER_INVALID");
}

#[tokio::test]
async fn a_wake_keeps_the_sessions_agent_and_model() {
    let desk = Desk::new().await;
    let mut opencode = start(&desk, &desk.payload("opencode-session.idle")).await;
    opencode.serve(last_message()).await;
    desk.until_session(SESSION, "/notice/excerpt", "Where to?")
        .await;
    desk.api.say(SESSION, "Use staging").await.ok();
    opencode.serve(last_message()).await;
    let body = json!({
        "agent": "plan",
        "model": {"providerID": "p", "modelID": "m"},
        "noReply": false,
        "parts": [{"type": "text", "text": "Use staging"}],
    });
    let url = format!("/session/{SESSION}/prompt_async");
    assert_eq!(
        opencode.serve(json!({"status": 204})).await["params"],
        json!({"url": url, "body": body})
    );
    desk.until_session(SESSION, "/unread", 0).await;
}

#[tokio::test]
async fn a_session_whose_agent_is_not_known_is_not_woken() {
    let desk = Desk::new().await;
    let mut opencode = start(&desk, &desk.payload("opencode-session.idle")).await;
    opencode.serve(last_message()).await;
    desk.until_session(SESSION, "/presence", "ready").await;
    desk.api.say(SESSION, "Use staging").await.ok();
    opencode.serve(ok(json!([]))).await;
    opencode
        .process
        .stderr
        .until_has("agent is not known")
        .await;
    assert!(!opencode.close().await.stdout.contains("POST"));
    assert_eq!(desk.timeline(SESSION).await["unread"], 1);
}
