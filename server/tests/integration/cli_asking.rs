//! The `ask` and `call` commands: input, exit status, and waiting through interruptions.

use std::fs::{self, File};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::binary::{Machine, Process};
use crate::support::{PERSON, form, until};

#[tokio::test]
async fn eight_parallel_asks_start_one_server_and_get_their_own_answers() {
    let machine = Machine::new();
    let asks: Vec<Process> = (0..8)
        .map(|n| machine.spawn(&["ask", "--text", &format!("Question {n}")]))
        .collect();
    let (api, questions) = machine.questions(8).await;
    for question in &questions {
        api.command(
            "submit",
            question,
            json!({"values": {"answer": question["title"]}}),
        )
        .await
        .ok();
    }
    for (n, ask) in asks.into_iter().enumerate() {
        let run = ask.finish().await;
        assert_eq!(
            (run.code, &run.json()["answer"]["values"]["answer"]),
            (0, &json!(format!("Question {n}")))
        );
        assert!(
            run.stderr
                .contains(&format!("Question: {}/questions/", api.url)),
            "{run:?}"
        );
    }
    assert!(machine.data().join("local-server/server.log").exists());
    assert!(
        !machine.data().join("local-server/server.log.old").exists(),
        "a second server was started"
    );
}

#[tokio::test]
async fn ask_exits_with_1_for_a_cancel_or_a_no_to_confirm_and_otherwise_with_0() {
    let machine = Machine::new();
    let cases = [
        (
            &["--confirm", "Go?"][..],
            "submit",
            json!({"values": {"answer": "yes"}}),
            0,
        ),
        (
            &["--confirm", "Go?"],
            "submit",
            json!({"values": {"answer": "no"}}),
            1,
        ),
        (&["--confirm", "Go?"], "cancel", json!({}), 1),
        (
            &["--text", "Go?", "--choice", "yes", "--choice", "no"],
            "submit",
            json!({"values": {"answer": "no"}}),
            0,
        ),
    ];
    for (args, kind, params, code) in cases {
        let ask = machine.spawn(&[&["ask"], args].concat());
        let (api, questions) = machine.questions(1).await;
        api.command(kind, &questions[0], params).await.ok();
        assert_eq!(ask.finish().await.code, code, "{args:?} {kind}");
    }
}

#[tokio::test]
async fn ask_exits_with_1_after_a_timeout() {
    let machine = Machine::new();
    let unanswered = machine
        .run(&["ask", "--confirm", "Go?", "--timeout", "1"])
        .await;
    assert_eq!(
        (unanswered.code, &unanswered.json()["reason"]),
        (1, &json!("timeout"))
    );
}

#[tokio::test]
async fn waiting_when_nothing_was_asked_exits_with_3() {
    let machine = Machine::new();
    fs::write(machine.workspace.join("empty.json"), "{}").unwrap();
    assert_eq!(
        machine
            .run(&["call", "wait_for_answer", "empty.json"])
            .await
            .code,
        3
    );
}

#[tokio::test]
async fn input_saved_by_powershell_is_read_from_standard_input_in_a_subfolder() {
    let machine = Machine::new();
    let text = format!("\u{feff}{:#}\n", form("Café 🦊")).replace('\n', "\r\n");
    let path = machine.workspace.join("utf16.json");
    fs::write(
        &path,
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    )
    .unwrap();
    fs::create_dir(machine.workspace.join("src")).unwrap();
    let mut call = machine.command(&["call", "ask_user", "-"]);
    call.stdin(File::open(path).unwrap())
        .current_dir(machine.workspace.join("src"));
    let _call = Process::start(call);
    let question = machine.questions(1).await.1.remove(0);
    assert_eq!(
        (&question["title"], &question["workspace"]),
        (&json!("Café 🦊"), &json!(machine.workspace))
    );
}

#[tokio::test]
async fn bad_input_exits_with_2_and_names_the_cause() {
    let machine = Machine::new();
    fs::write(
        machine.workspace.join("syntax.json"),
        "{\n  \"title\": \"A\",\n}",
    )
    .unwrap();
    fs::write(
        machine.workspace.join("faults.json"),
        r#"{"title": {}, "fields": [{"label": "A", "options": ["\u001b[2J", "\u001b[2J"]}]}"#,
    )
    .unwrap();
    let cases = [
        (
            &["ask", "syntax.json"][..],
            "syntax.json is not valid JSON: trailing comma at line 3, column 1",
        ),
        (
            &["ask", "Go?"],
            "there is no file Go?. To ask in words, use --text or --confirm",
        ),
        (
            &["call", "ask_user", "missing.json"],
            "cannot read missing.json",
        ),
        (
            &["ask", "--text", "Go?", "--choice", "a", "--choice", "a"],
            "each --choice must have its own text",
        ),
        (
            &["ask", "faults.json"],
            "\n  title: Must be a string, not an object.\n  fields[0].options[1]: ",
        ),
        (&["ask", "faults.json"], "also has \"\u{fffd}[2J\""),
        (
            &["ask", "--text", "Go?", "--choice", "a"],
            "give --choice at least twice",
        ),
        (
            &["ask", "q.json", "--workspace", "nowhere"],
            "the workspace nowhere is not a folder",
        ),
        (&["call", "ask_me", "q.json"], "There is no tool \"ask_me\""),
        (&["ask"], "Usage:"),
    ];
    for (args, cause) in cases {
        machine.run(args).await.failed(2, cause);
    }
}

#[tokio::test]
async fn ctrl_c_withdraws_the_question() {
    let machine = Machine::new();
    let ask = machine.spawn(&["ask", "q.json"]);
    let (api, _) = machine.questions(1).await;
    ask.signal(Signal::INT);
    let run = ask.finish().await;
    assert_eq!((run.code, &run.json()["reason"]), (1, &json!("aborted")));
    assert_eq!(api.pending().await.len(), 0);
}

#[tokio::test]
async fn a_killed_asker_leaves_its_question_and_gets_the_answer_by_asking_again() {
    let machine = Machine::new();
    let args = ["ask", "q.json", "--session", "job"];
    let waiting = async |count: u32| {
        until("the waiters are counted", async || {
            (machine.status().await["waitingAgents"] == count).then_some(())
        })
        .await;
    };
    let first = machine.spawn(&args);
    waiting(1).await;
    machine
        .run(&["ask", "--confirm", "Other?", "--session", "job"])
        .await
        .failed(3, "already waits for question");
    drop(first);
    waiting(0).await;

    let (api, questions) = machine.questions(1).await;
    api.answer(&questions[0], "staging").await.ok();
    let result = machine.run(&args).await.json();
    assert_eq!(
        (&result["replayed"], &result["answer"]["values"]["env"]),
        (&json!(true), &json!("staging"))
    );
}

#[tokio::test]
async fn an_ask_whose_stdout_is_closed_leaves_the_answer_for_the_next_call() {
    let machine = Machine::new();
    let mut orphan = machine
        .command(&["ask", "q.json", "--session", "job"])
        .spawn()
        .unwrap();
    let (api, questions) = machine.questions(1).await;
    drop(orphan.stdout.take());
    assert_eq!(
        until("it exits", async || orphan.try_wait().unwrap())
            .await
            .code(),
        Some(3)
    );
    api.answer(&questions[0], "staging").await.ok();
    assert_eq!(
        machine
            .run(&["ask", "q.json", "--session", "job"])
            .await
            .json()["replayed"],
        true
    );
}

#[tokio::test]
async fn ask_keeps_waiting_while_the_server_restarts_on_another_port() {
    let machine = Machine::new();
    let (server, _) = machine.serve(&[]).await;
    let ask = machine.spawn(&["ask", "q.json"]);
    ask.stderr.until_has("Question:").await;
    drop(server);
    ask.stderr.until_has("The server has gone").await;
    let (_server, api) = machine.serve(&["--listen", "127.0.0.1:0"]).await;
    api.answer(&api.pending().await[0], "staging").await.ok();
    assert_eq!(
        ask.finish().await.json()["answer"]["values"]["env"],
        "staging"
    );
}

#[tokio::test]
async fn ask_restarts_a_background_server_that_crashed() {
    let machine = Machine::new();
    let ask = machine.spawn(&["ask", "q.json"]);
    ask.stderr.until_has("Question:").await;
    let pid = machine.status().await["pid"].as_i64().unwrap();
    kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL).unwrap();
    ask.stderr.until_has("The server is back").await;
    let (api, questions) = machine.questions(1).await;
    api.answer(&questions[0], "staging").await.ok();
    assert_eq!(ask.finish().await.code, 0);
}

#[tokio::test]
async fn the_url_option_uses_another_workspaces_server_with_an_agent_token() {
    let theirs = Machine::new();
    let mut ours = Machine::new();
    let (_server, api) = theirs.serve(&[]).await;
    let ask = ours.spawn(&["ask", "q.json", "--url", &api.url]);
    api.answer(&theirs.questions(1).await.1[0], "staging")
        .await
        .ok();
    assert_eq!(ask.finish().await.code, 0);
    assert!(!ours.data().exists());

    ours.env = vec![("ASK_USER_URL", api.url.clone())];
    ours.run(&["ask", "q.json"])
        .await
        .failed(3, "set ASK_USER_AGENT_TOKEN");
    ours.env.push(("ASK_USER_AGENT_TOKEN", PERSON.into()));
    ours.run(&["ask", "q.json"])
        .await
        .failed(3, "Tools are for agents");
}
