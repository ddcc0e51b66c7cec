//! When a browser is launched, and who is shown a sign-in link.

use std::fs;

use serde_json::json;

use crate::support::api::send;
use crate::support::binary::Machine;
use crate::support::hooks::Desk;
use crate::support::until;

const LAUNCHED: &str = "Opened it in your browser";
const NOT_LAUNCHED: &str = "To sign in, run `ask-user open`";

/// A machine whose browser is a script that records each URL it is given.
fn machine_with_browser() -> Machine {
    let mut machine = Machine::new();
    let script = machine.home.path().join("browser.sh");
    fs::write(&script, "echo \"$1\" >> \"$HOME/launches\"").unwrap();
    machine
        .env
        .push(("BROWSER", format!("/bin/sh {} %s", script.display())));
    machine
}

fn launches(machine: &Machine) -> Vec<String> {
    fs::read_to_string(machine.home.path().join("launches"))
        .unwrap_or_default()
        .lines()
        .map(String::from)
        .collect()
}

async fn ask_until(machine: &Machine, args: &[&str], advice: &str) {
    let ask = machine.spawn(&[&["ask", "q.json"], args].concat());
    assert!(!ask.stderr.until_has(advice).await.contains("sign-in"));
}

#[tokio::test]
async fn a_browser_is_launched_only_when_no_pane_is_open_or_opening() {
    let machine = machine_with_browser();
    ask_until(&machine, &["--no-open"], NOT_LAUNCHED).await;
    ask_until(&machine, &[], LAUNCHED).await;
    ask_until(&machine, &[], NOT_LAUNCHED).await;

    let (api, questions) = machine.questions(3).await;
    let link = until("the browser runs", async || launches(&machine).pop()).await;
    let (page, code) = link.split_once('#').unwrap();
    assert_eq!(
        page,
        format!(
            "{}/sign-in?question={}",
            api.url,
            questions[1]["questionId"].as_str().unwrap()
        )
    );
    send(api.post("sign-in").json(&json!({"code": code})))
        .await
        .ok();
    let pane = api.events().await;
    ask_until(&machine, &[], NOT_LAUNCHED).await;
    assert_eq!(launches(&machine).len(), 1);

    drop(pane);
    until("the pane has gone", async || {
        (machine.status().await["panes"] == 0).then_some(())
    })
    .await;
    ask_until(&machine, &[], LAUNCHED).await;
}

#[tokio::test]
async fn a_foreground_server_launches_the_browser_unless_it_has_no_open() {
    let machine = machine_with_browser();
    let (quiet, _) = machine.serve(&["--no-open"]).await;
    ask_until(&machine, &[], NOT_LAUNCHED).await;
    drop(quiet);

    let (_server, api) = machine.serve(&[]).await;
    let question = api.ask("one", "Where?").await;
    let links = until("the browser runs", async || {
        Some(launches(&machine)).filter(|links| !links.is_empty())
    })
    .await;
    assert!(
        links.len() == 1 && links[0].contains(question["questionId"].as_str().unwrap()),
        "{links:?}"
    );
}

#[tokio::test]
async fn a_terminal_without_a_display_gets_a_link_and_a_spinner() {
    let machine = Machine::new();
    let server = machine.spawn_on_terminal(&["serve"]);
    server.stderr.until_has("/sign-in#").await;
    let ask = machine.spawn_on_terminal(&["ask", "q.json"]);
    for text in [
        "Sign in with this one-time link",
        "/sign-in?question=",
        "00:00:0",
        "Waiting for an answer",
    ] {
        ask.stderr.until_has(text).await;
    }
}

#[tokio::test]
async fn open_prints_the_link_when_the_browser_fails() {
    let mut machine = Machine::new();
    machine.env.push(("BROWSER", "/nonexistent/browser".into()));
    let run = machine.run(&["open"]).await;
    assert!(
        run.stdout.contains("/sign-in#") && run.stderr.contains("No browser can be launched"),
        "{run:?}"
    );
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_browser_is_not_a_descendant_of_the_asker() {
    let machine = machine_with_browser();
    // This browser records its process id, and runs until the test's folder is deleted.
    let script = "echo $$ >> \"$HOME/launches\"; while [ -d \"$HOME\" ]; do /bin/sleep 0.1; done";
    fs::write(machine.home.path().join("browser.sh"), script).unwrap();
    let ask = machine.spawn(&["ask", "q.json"]);
    ask.stderr.until_has(LAUNCHED).await;
    let browser = until("the browser runs", async || launches(&machine).pop()).await;
    assert!(!ask.is_ancestor_of(browser.parse().unwrap()));
}

#[tokio::test]
async fn the_next_browser_is_tried_when_one_fails() {
    let mut machine = machine_with_browser();
    let (_, working) = machine.env.pop().unwrap();
    machine
        .env
        .push(("BROWSER", format!("/bin/sh -c false:{working}")));
    assert!(
        machine
            .run(&["open"])
            .await
            .stderr
            .contains("Opened the Questions pane")
    );
    until("the second browser runs", async || launches(&machine).pop()).await;
}

#[tokio::test]
async fn a_hook_launches_a_browser_only_for_a_prompt_that_the_terminal_hides() {
    let desk = Desk::on(machine_with_browser()).await;
    let _shown = desk.claude("PermissionRequest-Bash");
    desk.until_session("one", "/presence", "waiting").await;
    let _hidden = desk.claude("PermissionRequest-Bash-subagent");
    let hidden = desk.prompts(2).await.remove(1);
    let link = until("the browser runs", async || launches(&desk.machine).pop()).await;
    assert!(
        link.contains(hidden["questionId"].as_str().unwrap()),
        "{link}"
    );
    assert_eq!(launches(&desk.machine).len(), 1);
}
