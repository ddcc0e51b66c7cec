//! An agent's text cannot control the terminal, reorder a line, or imitate a line of the program's
//! own output.

use serde_json::{Value, json};

use crate::support::api::each;
use crate::support::binary::{BINARY, Machine, Process};
use crate::support::form;
use crate::support::receiver::Receiver;

/// Two kinds of escape sequence, a delete, a line separator and several changes of direction.
const STEERING: &str = "\u{1b}[2J\u{9b}31m\u{7f}\u{2028}\u{202e}\u{2066}\u{200f}\u{61c}";
const TWO_LINES: &str = "a\nforged";

#[track_caller]
fn assert_inert(text: &str) {
    assert!(
        !text.contains(|found: char| !found.is_ascii_graphic() && STEERING.contains(found)),
        "{text:?}"
    );
}

#[track_caller]
fn assert_on_one_line(text: &str) {
    assert!(text.contains("a\\nforged"), "{text:?}");
    assert!(
        !text
            .lines()
            .any(|line| line.trim_start().starts_with("forged")),
        "{text:?}"
    );
}

#[tokio::test]
async fn json_is_escaped_and_keeps_its_value() {
    let machine = Machine::new();
    let (_server, api) = machine.serve(&[]).await;
    api.ask("s", STEERING).await;
    let run = machine.run(&["log", "s", "--json"]).await;
    assert_inert(&run.stdout);
    assert!(each(run.json()["events"].as_array().unwrap(), "title").contains(&&json!(STEERING)));
}

#[tokio::test]
async fn a_result_is_escaped_and_keeps_its_value() {
    let machine = Machine::new();
    let ask = machine.spawn(&["ask", "q.json"]);
    let (api, questions) = machine.questions(1).await;
    api.answer(&questions[0], STEERING).await.ok();
    let run = ask.finish().await;
    assert_inert(&run.stdout);
    assert_eq!(run.json()["answer"]["values"]["env"], STEERING);
}

#[tokio::test]
async fn human_readable_output_has_no_control_characters() {
    let machine = Machine::new();
    let (_server, api) = machine.serve(&[]).await;
    api.ask("s", &format!("Shown{STEERING}")).await;
    api.say("s", &format!("/feedback Shown{STEERING}"))
        .await
        .ok();
    for command in [&["log", "s"][..], &["feedback", "list"], &["status"]] {
        let shown = machine.run(command).await.stdout;
        assert!(shown.contains("Shown"), "{shown}");
        assert_inert(&shown);
    }
}

#[tokio::test]
async fn an_export_to_a_terminal_is_escaped() {
    let machine = Machine::new();
    let (_server, api) = machine.serve(&[]).await;
    api.ask("s", STEERING).await;
    let script = r#"exec "$0" export >&2"#;
    let shell = machine.program("/bin/sh", &["-c", script, BINARY]);
    let shown = Process::start_on_terminal(shell).finish().await.stderr;
    assert!(shown.contains("\\u009b31m"), "{shown}");
    assert_inert(&shown);
}

#[tokio::test]
async fn a_sessions_name_stays_on_its_line() {
    let machine = Machine::new();
    assert_on_one_line(&machine.run(&["log", TWO_LINES]).await.stderr);
    assert_on_one_line(
        &machine
            .run(&["feedback", "add", "--session", TWO_LINES, "Fine"])
            .await
            .stdout,
    );
    assert_on_one_line(&machine.run(&["feedback", "list"]).await.stdout);
}

#[tokio::test]
async fn an_agents_name_stays_on_its_line() {
    let machine = Machine::new();
    let (_server, api) = machine.serve(&[]).await;
    api.tool("ask_user?session=s&wait=0&agent=a%0Aforged", form("Where?"))
        .await
        .ok();
    assert_on_one_line(&machine.run(&["log", "s"]).await.stdout);
}

#[tokio::test]
async fn a_path_stays_on_its_line() {
    let machine = Machine::new();
    assert_on_one_line(&machine.run(&["status", "--data", TWO_LINES]).await.stdout);
}

#[tokio::test]
async fn continuation_lines_of_a_message_are_indented() {
    let machine = Machine::new();
    let told = machine.run(&["import", TWO_LINES]).await.stderr;
    assert!(
        told.starts_with("error: cannot read a\n  forged"),
        "{told:?}"
    );
}

/// The log of a server that names a file of its own, in a state folder whose name holds a line
/// break and control characters.
async fn server_log(format: &str) -> String {
    let mut machine = Machine::new();
    let state = machine.home.path().join(format!("{TWO_LINES}{STEERING}"));
    machine
        .env
        .push(("XDG_STATE_HOME", state.to_str().unwrap().into()));
    let receiver = Receiver::start(&[]).await;
    let (server, _) = machine
        .serve(&["--webhook", &receiver.url, "--log-format", format])
        .await;
    server.stderr.until_has("webhook-secrets").await
}

#[tokio::test]
async fn an_event_is_one_line_of_the_servers_log() {
    let log = server_log("text").await;
    assert_on_one_line(&log);
    assert_inert(&log);
}

#[tokio::test]
async fn the_servers_json_log_is_escaped_and_keeps_its_value() {
    let log = server_log("json").await;
    assert_inert(&log);
    let line = log
        .lines()
        .find(|line| line.contains("webhook-secrets"))
        .unwrap();
    let event: Value = serde_json::from_str(line).unwrap();
    assert!(event["message"].as_str().unwrap().contains(STEERING));
}
