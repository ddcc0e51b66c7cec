//! Which workspace `mcp` uses when a committed agent configuration ends up in another worktree or
//! clone.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::binary::{BINARY, Machine, Process};
use crate::support::stdio_agent::StdioAgent;

const BEFORE: &str = "as committed\n";
const ACCEPTED: &str = "as accepted\n";

/// A machine whose workspace is a git repository that holds `plan.md`.
fn machine_with_repository() -> Machine {
    let mut machine = Machine::new();
    machine.put_program_on_path();
    machine.git(&["init"]);
    fs::write(machine.workspace.join("plan.md"), BEFORE).unwrap();
    machine.commit();
    machine
}

/// Writes `.mcp.json` into `folder` as version 0.1.0 did, with an absolute `--workspace`.
fn write_entry_with_full_path(folder: &Path) {
    let entry =
        json!({"command": BINARY, "args": ["mcp", format!("--workspace={}", folder.display())]});
    fs::write(
        folder.join(".mcp.json"),
        json!({"mcpServers": {"ask-user": entry}}).to_string(),
    )
    .unwrap();
}

/// Makes `folder` the machine's workspace, and returns the one that it had.
fn move_into(machine: &mut Machine, folder: &str) -> PathBuf {
    let folder = dunce::canonicalize(machine.workspace.join(folder)).unwrap();
    std::mem::replace(&mut machine.workspace, folder)
}

/// The command that Claude Code runs for the `.mcp.json` in `folder`.
fn entry_in(machine: &Machine, folder: &Path) -> Command {
    let file: Value = serde_json::from_slice(&fs::read(folder.join(".mcp.json")).unwrap()).unwrap();
    let entry = &file["mcpServers"]["ask-user"];
    let args: Vec<&str> = entry["args"]
        .as_array()
        .unwrap()
        .iter()
        .map(|arg| arg.as_str().unwrap())
        .collect();
    machine.program(entry["command"].as_str().unwrap(), &args)
}

/// Has `mcp` propose a new `plan.md`, accepts it, and checks that it lands in the machine's
/// workspace.
async fn accept_review(machine: &Machine, mcp: Command) {
    let mut agent = StdioAgent::start(mcp).await;
    agent.call(
        "feedback_getFileFeedback",
        json!({"filePath": "plan.md", "content": ACCEPTED}),
    );
    let (api, questions) = machine.questions(1).await;
    api.command(
        "submit",
        &questions[0],
        json!({"values": {"verdict": "accept"}}),
    )
    .await
    .ok();
    assert_eq!(
        agent.result().await["structuredContent"]["status"],
        "accepted"
    );
    assert_eq!(
        fs::read_to_string(machine.workspace.join("plan.md")).unwrap(),
        ACCEPTED
    );
}

#[track_caller]
fn assert_untouched(checkout: &Path) {
    assert_eq!(
        fs::read_to_string(checkout.join("plan.md")).unwrap(),
        BEFORE
    );
    assert!(!checkout.join(".boring").exists());
}

#[tokio::test]
async fn the_entry_that_setup_wrote_works_in_a_worktree() {
    let mut machine = machine_with_repository();
    assert_eq!(
        machine.run(&["setup", "claude-code", "--write"]).await.code,
        0
    );
    machine.commit();
    machine.git(&["worktree", "add", "../feature"]);
    let main = move_into(&mut machine, "../feature");
    accept_review(&machine, entry_in(&machine, &machine.workspace)).await;
    assert_untouched(&main);
}

#[tokio::test]
async fn an_entry_with_a_full_path_works_in_a_worktree() {
    let mut machine = machine_with_repository();
    write_entry_with_full_path(&machine.workspace);
    machine.commit();
    machine.git(&["worktree", "add", "../feature"]);
    let main = move_into(&mut machine, "../feature");
    accept_review(&machine, entry_in(&machine, &machine.workspace)).await;
    assert_untouched(&main);
}

#[tokio::test]
async fn an_uncommitted_entry_works_in_a_worktree_inside_the_main_checkout() {
    let mut machine = machine_with_repository();
    write_entry_with_full_path(&machine.workspace);
    machine.git(&["worktree", "add", "worktrees/feature"]);
    let main = move_into(&mut machine, "worktrees/feature");
    fs::create_dir(machine.workspace.join("src")).unwrap();
    let mut mcp = entry_in(&machine, &main);
    mcp.current_dir(machine.workspace.join("src"));
    accept_review(&machine, mcp).await;
    assert_untouched(&main);
}

#[tokio::test]
async fn an_entry_with_a_full_path_works_in_a_second_clone() {
    let mut machine = machine_with_repository();
    write_entry_with_full_path(&machine.workspace);
    machine.commit();
    machine.git(&["clone", ".", "../clone"]);
    let first = move_into(&mut machine, "../clone");
    accept_review(&machine, entry_in(&machine, &machine.workspace)).await;
    assert_untouched(&first);
}

#[tokio::test]
async fn an_entry_for_a_missing_folder_works_in_a_teammates_clone() {
    let mut machine = machine_with_repository();
    write_entry_with_full_path(&machine.workspace);
    machine.commit();
    machine.git(&["clone", ".", "../teammate"]);
    let authors = move_into(&mut machine, "../teammate");
    fs::remove_dir_all(&authors).unwrap();
    accept_review(&machine, entry_in(&machine, &machine.workspace)).await;
    assert!(!authors.exists());
}

#[tokio::test]
async fn the_home_folder_is_never_used_in_place_of_a_missing_workspace() {
    let machine = Machine::new();
    fs::create_dir(machine.home.path().join(".git")).unwrap();
    let mut mcp = machine.command(&[
        "mcp",
        &format!("--workspace={}/gone", machine.workspace.display()),
    ]);
    mcp.current_dir(machine.home.path());
    Process::start(mcp)
        .finish()
        .await
        .failed(2, "gone is not a folder");
}

#[tokio::test]
async fn an_entry_may_name_an_unrelated_folder() {
    let mut machine = machine_with_repository();
    let notes = machine.workspace.with_file_name("notes");
    fs::create_dir(&notes).unwrap();
    write_entry_with_full_path(&notes);
    fs::rename(notes.join(".mcp.json"), machine.workspace.join(".mcp.json")).unwrap();
    let mcp = entry_in(&machine, &machine.workspace);
    let project = move_into(&mut machine, "../notes");
    accept_review(&machine, mcp).await;
    assert_untouched(&project);
}

#[tokio::test]
async fn an_editors_open_folder_overrides_the_current_folder() {
    let mut machine = machine_with_repository();
    machine.git(&["worktree", "add", "../feature"]);
    let mut mcp = machine.command(&["mcp"]);
    let main = move_into(&mut machine, "../feature");
    mcp.env("ASK_USER_WORKSPACE", &machine.workspace);
    accept_review(&machine, mcp).await;
    assert_untouched(&main);
}

#[tokio::test]
async fn an_unexpanded_editor_variable_means_the_current_project() {
    let machine = machine_with_repository();
    let mut mcp = machine.command(&["mcp"]);
    mcp.env("ASK_USER_WORKSPACE", "${workspaceFolder}");
    accept_review(&machine, mcp).await;
}

#[tokio::test]
async fn other_commands_use_the_workspace_that_they_are_given() {
    let mut machine = machine_with_repository();
    machine.git(&["worktree", "add", "../feature"]);
    let main = move_into(&mut machine, "../feature");
    let status = machine
        .run(&["status", &format!("--workspace={}", main.display())])
        .await;
    assert!(
        status
            .stdout
            .contains(main.join(".boring").to_str().unwrap()),
        "{status:?}"
    );
}
