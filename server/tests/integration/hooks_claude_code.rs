//! Claude Code's prompts, replayed through `ask-user hook`.

use std::fs;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::api::id;
use crate::support::hooks::{Desk, decides_nothing, decision, extras};

const BASH: &str = "PermissionRequest-Bash";

/// The report that the command of [`BASH`] has run.
fn bash_has_run(desk: &Desk) -> Value {
    let mut payload = desk.claude_payload("PostToolUse-Bash");
    payload["tool_input"]["command"] = "touch c1".into();
    payload
}

#[tokio::test]
async fn answers_go_back_under_their_questions_with_the_notes() {
    let desk = Desk::new().await;
    let hook = desk.claude("PermissionRequest-AskUserQuestion");
    let reply = json!({"values": {"q1": "My own", "q2": ["Auth", "Logs, traces"]}, "notes": {"q1": "Small"}, "comment": "Soon"});
    desk.api
        .command("submit", &desk.prompt().await, reply)
        .await
        .ok();
    let mut expected =
        desk.claude_payload("PermissionRequest-AskUserQuestion")["tool_input"].take();
    expected["answers"] =
        json!({"Which database?": "My own", "Which extras?": "Auth, Logs, traces"});
    expected["annotations"] = json!({"Which database?": {"notes": "Small"}, "Which extras?": {"notes": "A comment on all the questions, which does not answer this one: Soon"}});
    assert_eq!(
        decision(hook).await,
        json!({"behavior": "allow", "updatedInput": expected})
    );
}

#[tokio::test]
async fn a_command_is_shown_with_its_folder_and_reason_and_a_plain_approval_grants_no_more() {
    let desk = Desk::new().await;
    let hook = desk.claude(BASH);
    let prompt = desk.prompt().await;
    let arguments = json!({"command": "touch c1", "folder": desk.machine.workspace});
    assert_eq!(
        prompt["approval"],
        json!({"tool": "Bash", "arguments": arguments})
    );
    assert_eq!(
        [
            &prompt["context"],
            &prompt["parentSessionId"],
            &prompt["agent"]
        ],
        ["Make a file", "one", "Claude Code"]
    );
    desk.submit(&prompt, json!({"verdict": "approve"})).await;
    assert_eq!(decision(hook).await, json!({"behavior": "allow"}));
    assert!(desk.api.reread(&prompt).await["deliveredAt"].is_string());
}

#[tokio::test]
async fn only_the_extra_that_is_picked_is_granted() {
    let desk = Desk::new().await;
    let mut payload = desk.claude_payload(BASH);
    let rule = json!({"type": "addRules", "behavior": "allow", "destination": "userSettings", "rules": [{"toolName": "Bash", "ruleContent": "touch:*"}]});
    let unknown =
        json!({"type": "setMode", "mode": "plan", "destination": "session", "andAlso": "more"});
    payload["permission_suggestions"][0] = unknown;
    payload["permission_suggestions"]
        .as_array_mut()
        .unwrap()
        .push(rule.clone());
    let hook = desk.hook(&["claude-code"], &payload);
    let prompt = desk.prompt().await;
    assert_eq!(
        extras(&prompt),
        [
            "Switch to the mode that accepts edits without asking, for this session",
            "Always allow Bash(touch:*), in all your projects, saved in your settings",
        ]
    );
    desk.submit(&prompt, json!({"verdict": "approve", "also": "1"}))
        .await;
    assert_eq!(
        decision(hook).await,
        json!({"behavior": "allow", "updatedPermissions": [rule]})
    );
}

#[tokio::test]
async fn a_denial_carries_its_reason_and_no_extra() {
    let desk = Desk::new().await;
    let hook = desk.claude(BASH);
    desk.submit(
        &desk.prompt().await,
        json!({"verdict": "deny", "comment": "Not that", "also": "1"}),
    )
    .await;
    let message = "The user did not approve this, and wrote:\n\nNot that";
    assert_eq!(
        decision(hook).await,
        json!({"behavior": "deny", "message": message})
    );
}

#[tokio::test]
async fn a_reason_that_comes_with_an_approval_becomes_a_message() {
    let desk = Desk::new().await;
    let hook = desk.claude(BASH);
    desk.submit(
        &desk.prompt().await,
        json!({"verdict": "approve", "comment": "Only once"}),
    )
    .await;
    assert_eq!(decision(hook).await, json!({"behavior": "allow"}));
    let read = desk
        .api
        .tool("read_messages?session=one", json!({}))
        .await
        .ok();
    assert_eq!(
        read["messages"][0]["text"],
        "About your request, quoted as \"Run: touch c1\": Only once"
    );
}

#[tokio::test]
async fn asking_back_refuses_and_passes_the_question_on() {
    let desk = Desk::new().await;
    let hook = desk.claude(BASH);
    desk.api.ask_back(&desk.prompt().await, "Why c1?").await;
    let decision = decision(hook).await;
    assert_eq!(decision["behavior"], "deny");
    assert!(decision["message"].as_str().unwrap().ends_with("Why c1?"));
}

#[tokio::test]
async fn equal_prompts_are_questions_of_their_own() {
    let desk = Desk::new().await;
    let first = desk.claude(BASH);
    let older = desk.prompt().await;
    let second = desk.claude(BASH);
    let newer = desk.prompts(2).await.remove(1);
    desk.submit(&older, json!({"verdict": "approve"})).await;
    desk.submit(&newer, json!({"verdict": "deny"})).await;
    assert_eq!(decision(first).await["behavior"], "allow");
    assert_eq!(decision(second).await["behavior"], "deny");
}

#[tokio::test]
async fn an_edit_is_a_diff_against_the_file() {
    let desk = Desk::new().await;
    let file = desk.machine.workspace.join("a.txt");
    for (name, before, label, diff) in [
        ("Write", None, " (new file)", "@@ -0,0 +1 @@\n+one\n"),
        ("Write", Some("old\n"), "", "@@ -1 +1 @@\n-old\n+one\n"),
        (
            "Edit",
            Some("zero\r\none\r\n"),
            "",
            "@@ -1,2 +1,2 @@\n zero\n-one\n+two\n",
        ),
    ] {
        if let Some(text) = before {
            fs::write(&file, text).unwrap();
        }
        let hook = desk.claude(&format!("PermissionRequest-{name}"));
        let prompt = desk.prompt().await;
        let change = json!({"path": format!("{}{label}", file.display()), "diff": diff});
        assert_eq!(prompt["approval"]["changes"], json!([change]));
        assert_eq!(prompt["title"], "Edit a.txt");
        desk.submit(&prompt, json!({"verdict": "approve"})).await;
        assert_eq!(decision(hook).await, json!({"behavior": "allow"}));
        assert_eq!(fs::read_to_string(&file).ok().as_deref(), before);
    }
}

#[tokio::test]
async fn an_edit_that_does_not_fit_its_file_shows_all_its_arguments() {
    let desk = Desk::new().await;
    let _hook = desk.claude("PermissionRequest-Edit");
    let input = desk.claude_payload("PermissionRequest-Edit")["tool_input"].take();
    assert_eq!(
        desk.prompt().await["approval"],
        json!({"tool": "Edit", "arguments": input})
    );
}

#[tokio::test]
async fn an_accepted_plan_goes_back_with_its_edit_and_comments_and_names_no_mode() {
    let desk = Desk::new().await;
    let hook = desk.claude("PermissionRequest-ExitPlanMode");
    let reply = json!({"values": {"verdict": "accept"}, "content": "# Mine\n", "lineComments": [{"from": 3, "to": 3, "text": "Which?"}]});
    desk.api
        .command("submit", &desk.prompt().await, reply)
        .await
        .ok();
    let decision = decision(hook).await;
    let plan = "# Mine\n\n## Comments from the user\n\nLine 3 of your plan, quoted as \"1. Add a table\": Which?\n";
    assert_eq!(decision["updatedInput"]["plan"], plan);
    assert_eq!(decision.get("updatedPermissions"), None);
}

#[tokio::test]
async fn a_rejected_plan_goes_back_with_its_edit() {
    let desk = Desk::new().await;
    let hook = desk.claude("PermissionRequest-ExitPlanMode");
    let reply =
        json!({"values": {"verdict": "reject", "comment": "Too big"}, "content": "# Mine\n"});
    desk.api
        .command("submit", &desk.prompt().await, reply)
        .await
        .ok();
    let decision = decision(hook).await;
    assert_eq!(decision["behavior"], "deny");
    assert!(
        decision["message"]
            .as_str()
            .unwrap()
            .ends_with("Too big\n\nYour plan, with my edits:\n\n# Mine\n")
    );
}

#[tokio::test]
async fn no_tool_finds_a_prompt_or_writes_its_plan() {
    let desk = Desk::new().await;
    let hook = desk.claude("PermissionRequest-ExitPlanMode");
    let prompt = desk.prompt().await;
    let open = desk
        .api
        .tool("wait_for_answer?session=one&wait=0", json!({}))
        .await
        .ok();
    assert_eq!(
        (&open["status"], &open["questions"]),
        (&json!("none"), &json!([]))
    );
    desk.submit(&prompt, json!({"verdict": "accept"})).await;
    decision(hook).await;
    assert_eq!(desk.api.result(&prompt).await["written"], false);
    let file = prompt["review"]["filePath"].as_str().unwrap();
    assert!(!desk.machine.workspace.join(file).exists());
}

#[tokio::test]
async fn a_no_in_the_terminal_withdraws_the_prompt() {
    let desk = Desk::new().await;
    let hook = desk.claude(BASH);
    let prompt = desk.prompt().await;
    hook.signal(Signal::TERM);
    decides_nothing(hook).await;
    let ended = desk.api.reread(&prompt).await;
    assert_eq!(
        (&ended["reason"], &ended["endedInTerminal"]),
        (&json!("aborted"), &json!(true))
    );
}

#[tokio::test]
async fn a_yes_in_the_terminal_withdraws_only_the_prompt_of_the_tool_that_ran() {
    let desk = Desk::new().await;
    let _command = desk.claude(BASH);
    let command = desk.prompt().await;
    for tool in ["AskUserQuestion", "ExitPlanMode"] {
        let hook = desk.claude(&format!("PermissionRequest-{tool}"));
        desk.prompts(2).await;
        desk.tell_claude(&format!("PostToolUse-{tool}")).await;
        decides_nothing(hook).await;
    }
    // This one is about another command.
    desk.tell_claude("PostToolUse-Bash").await;
    assert_eq!(id(&desk.prompt().await), id(&command));
    desk.tell("claude-code", &bash_has_run(&desk)).await;
    assert_eq!(desk.api.reread(&command).await["endedInTerminal"], true);
}

#[tokio::test]
async fn a_denial_of_a_command_that_ran_anyway_is_marked_as_too_late() {
    let desk = Desk::new().await;
    for (verdict, mark) in [("deny", json!(true)), ("approve", Value::Null)] {
        let hook = desk.claude(BASH);
        let prompt = desk.prompt().await;
        desk.submit(&prompt, json!({"verdict": verdict})).await;
        decision(hook).await;
        desk.tell("claude-code", &bash_has_run(&desk)).await;
        assert_eq!(desk.api.reread(&prompt).await["endedInTerminal"], mark);
    }
}

#[tokio::test]
async fn a_denial_stands_if_the_command_runs_in_a_later_turn() {
    let desk = Desk::new().await;
    let hook = desk.claude(BASH);
    let prompt = desk.prompt().await;
    desk.submit(&prompt, json!({"verdict": "deny"})).await;
    decision(hook).await;
    desk.tell_claude("Stop").await;
    desk.tell("claude-code", &bash_has_run(&desk)).await;
    assert_eq!(desk.api.reread(&prompt).await.get("endedInTerminal"), None);
}

#[tokio::test]
async fn a_subagents_prompt_outlives_the_turn_but_not_the_session() {
    let desk = Desk::new().await;
    let own = desk.claude(BASH);
    let subagents = desk.claude("PermissionRequest-Bash-subagent");
    desk.prompts(2).await;
    desk.tell_claude("Stop-background-task").await;
    decides_nothing(own).await;
    assert_eq!(desk.prompt().await["prompt"]["isHidden"], true);
    desk.tell_claude("SessionEnd").await;
    decides_nothing(subagents).await;
}

#[tokio::test]
async fn a_prompt_that_is_left_to_the_terminal_gets_no_decision() {
    let desk = Desk::new().await;
    let hook = desk.claude("PermissionRequest-Bash-subagent");
    desk.api
        .command("cancel", &desk.prompt().await, json!({}))
        .await
        .ok();
    decides_nothing(hook).await;
}

#[tokio::test]
async fn a_call_of_our_own_tool_gets_its_session_and_no_permission() {
    let desk = Desk::new().await;
    let mut input = desk.claude_payload("PreToolUse-mcp")["tool_input"].take();
    input["session"] = "one".into();
    let output = desk.claude("PreToolUse-mcp").finish().await.json();
    assert_eq!(
        output["hookSpecificOutput"],
        json!({"hookEventName": "PreToolUse", "updatedInput": input})
    );
}

#[tokio::test]
async fn other_events_get_no_reply_and_open_no_session() {
    let desk = Desk::new().await;
    for name in [
        "PreToolUse-Bash",
        "Notification",
        "SessionStart",
        "UserPromptSubmit",
        "UserPromptSubmit-rewake",
    ] {
        desk.tell_claude(name).await;
    }
    assert_eq!(desk.api.get("sessions").await.ok()["sessions"], json!([]));
}

#[tokio::test]
async fn permissions_can_be_left_out() {
    let desk = Desk::new().await;
    let args = ["claude-code", "--no-permissions"];
    decides_nothing(desk.hook(&args, &desk.claude_payload(BASH))).await;
    let _hook = desk.hook(
        &args,
        &desk.claude_payload("PermissionRequest-ExitPlanMode"),
    );
    assert_eq!(desk.prompt().await["title"], "Plan");
}

#[tokio::test]
async fn a_run_with_no_terminal_is_not_held_up() {
    let mut desk = Desk::new().await;
    desk.machine
        .env
        .push(("CLAUDE_CODE_ENTRYPOINT", "sdk-cli".into()));
    desk.tell_claude(BASH).await;
}

#[tokio::test]
async fn only_the_same_prompt_follows_one_that_was_asked_back_on() {
    let desk = Desk::new().await;
    let hook = desk.claude(BASH);
    let first = desk.prompt().await;
    desk.api
        .save_draft(&first, &json!({"field-1": ["Hm"], "field-2": ["0"]}))
        .await;
    desk.api.ask_back(&first, "Why c1?").await;
    decision(hook).await;
    let _other = desk.claude("PermissionRequest-Write");
    assert_eq!(desk.prompt().await.get("follows"), None);
    let _same = desk.claude(BASH);
    let again = desk.prompts(2).await.remove(1);
    assert_eq!(again["follows"], first["questionId"]);
    assert_eq!(desk.api.draft(&again).await, json!({"field-1": ["Hm"]}));
}
