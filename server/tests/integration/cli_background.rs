//! How the background server copes when its agent, binary, disk or folder changes.

use std::fs;
use std::path::{Path, PathBuf};

use rustix::process::Signal;

use crate::support::binary::{BINARY, Machine, Process};
use crate::support::receiver::Receiver;
use crate::support::stdio_agent::StdioAgent;
use crate::support::{form, until};

/// The secrets of one kind in the user's state folder.
fn secrets(machine: &Machine, kind: &str) -> Vec<String> {
    let folder =
        fs::read_dir(machine.home.path().join(".local/state/ask-user").join(kind)).unwrap();
    folder
        .map(|file| {
            fs::read_to_string(file.unwrap().path())
                .unwrap()
                .trim()
                .to_owned()
        })
        .collect()
}

/// Returns the old path.
fn rename_workspace(machine: &mut Machine) -> PathBuf {
    let renamed = machine.workspace.with_file_name("renamed");
    fs::rename(&machine.workspace, &renamed).unwrap();
    std::mem::replace(&mut machine.workspace, renamed)
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_server_is_not_a_descendant_of_the_process_that_started_it() {
    let machine = Machine::new();
    let mut agent = StdioAgent::start(machine.command(&["mcp"])).await;
    agent.call("ask_user", form("Where?"));
    let server = machine.status().await["pid"].as_i64().unwrap();
    until("it is an orphan", async || {
        (!agent.process.is_ancestor_of(server)).then_some(())
    })
    .await;
}

/// Starts `mcp` from a link to the binary, lets `change` act on that link, and then asks.
async fn ask_after_the_binary_changed(change: impl FnOnce(&Path)) {
    let machine = Machine::new();
    // The folder is on the binary's file system, so the binary can be hard-linked, not copied.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let installed = folder.path().join("ask-user");
    fs::hard_link(BINARY, &installed).unwrap();
    let mcp = machine.program(installed.to_str().unwrap(), &["mcp", "--wait=0"]);
    let mut agent = StdioAgent::start(mcp).await;
    change(&installed);
    agent.call("ask_user", form("Where?"));
    assert_eq!(
        agent.result().await["structuredContent"]["status"],
        "pending"
    );
}

#[tokio::test]
async fn a_server_starts_after_an_upgrade_has_replaced_the_binary() {
    ask_after_the_binary_changed(|installed| {
        fs::remove_file(installed).unwrap();
        fs::hard_link(BINARY, installed).unwrap();
    })
    .await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_server_starts_after_the_binary_was_deleted() {
    ask_after_the_binary_changed(|installed| fs::remove_file(installed).unwrap()).await;
}

#[tokio::test]
async fn a_failed_start_reports_its_cause_even_if_no_log_can_be_written() {
    let machine = Machine::new();
    machine.run(&["open", "--print"]).await;
    machine.run(&["stop"]).await;
    // No file can grow, as on a full disk.
    let script = r#"trap '' XFSZ; ulimit -f 0; exec "$0" open --print"#;
    let run = Process::start(machine.program("/bin/sh", &["-c", script, BINARY]))
        .finish()
        .await;
    run.failed(3, "the server could not start");
    run.failed(3, "File too large");
}

#[tokio::test]
async fn the_server_exits_when_git_stashes_and_restores_its_folder() {
    let machine = Machine::new();
    machine.git(&["init"]);
    machine.commit();
    let (server, api) = machine.serve(&[]).await;
    let question = api.ask("one", "Where?").await;
    // Pause the server, so that it never sees the folder missing.
    server.signal(Signal::STOP);
    machine.git(&["stash", "--all"]);
    machine.git(&["stash", "pop"]);
    server.signal(Signal::CONT);
    assert!(
        server
            .finish()
            .await
            .stderr
            .contains("deleted, moved or replaced")
    );

    machine.run(&["open", "--print"]).await;
    machine.api().await.answer(&question, "staging").await.ok();
}

#[tokio::test]
async fn a_renamed_workspace_keeps_its_questions_and_the_persons_token() {
    let mut machine = Machine::new();
    machine
        .env
        .retain(|(name, _)| *name != "ASK_USER_PERSON_TOKEN");
    let (server, mut api) = machine.serve(&[]).await;
    api.person = secrets(&machine, "person-tokens").remove(0);
    let question = api.ask("one", "Where?").await;
    let old_path = rename_workspace(&mut machine);
    assert_eq!(server.finish().await.code, 0);

    machine.run(&["open", "--print"]).await;
    api.at(&machine.api().await)
        .answer(&question, "staging")
        .await
        .ok();
    assert_eq!(secrets(&machine, "person-tokens"), [api.person]);
    assert!(!old_path.exists());
}

#[tokio::test]
async fn a_renamed_workspace_keeps_its_webhook_secret() {
    let receiver = Receiver::start(&[]).await;
    let mut machine = Machine::new();
    drop(machine.serve(&["--webhook", &receiver.url]).await);
    let before = secrets(&machine, "webhook-secrets");
    rename_workspace(&mut machine);
    let (_server, api) = machine.serve(&["--webhook", &receiver.url]).await;
    api.ask("one", "Where?").await;
    let received = receiver.at_least(1).await.remove(0);
    standardwebhooks::Webhook::new(&before[0])
        .unwrap()
        .verify(&received.body, &received.headers)
        .unwrap();
}

#[tokio::test]
async fn a_copied_workspace_gets_a_token_of_its_own() {
    let mut machine = Machine::new();
    machine.env.clear();
    drop(machine.serve(&[]).await);
    assert!(
        machine
            .program("/bin/cp", &["-R", ".", "../copy"])
            .status()
            .unwrap()
            .success()
    );
    drop(machine.serve(&["--workspace=../copy"]).await);
    let tokens = secrets(&machine, "person-tokens");
    assert!(tokens.len() == 2 && tokens[0] != tokens[1]);
}

#[tokio::test]
async fn an_agent_does_not_recreate_the_old_folder_of_a_renamed_workspace() {
    let mut machine = Machine::new();
    let mut agent = StdioAgent::start(machine.command(&["mcp", "--wait=0"])).await;
    let old_path = rename_workspace(&mut machine);
    agent.call("ask_user", form("Where?"));
    let result = agent.result().await;
    assert!(
        result["isError"] == true && result.to_string().contains("was moved or deleted"),
        "{result}"
    );
    assert!(!old_path.exists());
}

#[tokio::test]
async fn an_interrupted_export_leaves_only_the_earlier_backup() {
    let machine = Machine::new();
    let (server, _) = machine.serve(&[]).await;
    // Pause the server, so that no export can finish.
    server.signal(Signal::STOP);
    let folder = machine.workspace.join("backups");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("all.jsonl"), "earlier").unwrap();
    let file_count = || fs::read_dir(&folder).unwrap().count();
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let export = machine.spawn_on_terminal(&["export", "backups/all.jsonl"]);
        until("the export begins", async || {
            (file_count() == 2).then_some(())
        })
        .await;
        export.signal(signal);
        export
            .finish()
            .await
            .failed(3, "the export was interrupted");
        assert_eq!(file_count(), 1);
        assert_eq!(
            fs::read_to_string(folder.join("all.jsonl")).unwrap(),
            "earlier"
        );
    }
}
