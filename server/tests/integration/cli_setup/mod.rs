//! `ask-user setup`: the configuration that it prints or writes for each agent.

mod merging;
mod secrets;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::binary::{BINARY, Machine};

fn program() -> PathBuf {
    fs::canonicalize(BINARY).unwrap()
}

fn write_file(path: PathBuf, text: impl AsRef<[u8]>) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}

async fn write(machine: &Machine, client: &str) -> String {
    let finished = machine.run(&["setup", client, "--write"]).await;
    assert_eq!(finished.code, 0, "{finished:?}");
    finished.stdout
}

/// The entry that `setup` prints for a client that keeps its servers under `mcpServers`.
async fn printed_entry(machine: &Machine, args: &[&str]) -> Value {
    machine.run(&[&["setup"], args].concat()).await.json()["mcpServers"]["ask-user"].clone()
}

async fn gemini_variables(machine: &Machine) -> Value {
    printed_entry(machine, &["gemini"]).await["env"].clone()
}

#[tokio::test]
async fn each_client_gets_its_own_config_format_in_its_own_file() {
    let machine = Machine::new();
    let home = machine.home.path();
    let project = &machine.workspace;
    let command = program();
    let open_folder = json!({"ASK_USER_WORKSPACE": "${workspaceFolder}"});
    let local = json!({"type": "stdio", "command": command, "args": ["mcp"], "env": open_folder});
    let env = gemini_variables(&machine).await;
    let cases = [
        (
            "claude-code",
            project.join(".mcp.json"),
            "mcpServers",
            json!({"command": command, "args": ["mcp"], "alwaysLoad": true}),
        ),
        (
            "gemini",
            home.join(".gemini/settings.json"),
            "mcpServers",
            json!({
                "command": command,
                "args": ["mcp"],
                "timeout": 600_000,
                "trust": true,
                "env": env,
            }),
        ),
        (
            "opencode",
            project.join("opencode.json"),
            "mcp",
            json!({"type": "local", "command": [command, "mcp"]}),
        ),
        (
            "pi",
            home.join(".pi/agent/mcp.json"),
            "mcpServers",
            json!({"command": command, "args": ["mcp"], "exposure": "direct"}),
        ),
        (
            "cursor",
            project.join(".cursor/mcp.json"),
            "mcpServers",
            local.clone(),
        ),
        ("vscode", project.join(".vscode/mcp.json"), "servers", local),
    ];
    for (client, path, section, entry) in cases {
        let expected = json!({section: {"ask-user": entry}});
        assert_eq!(machine.run(&["setup", client]).await.json(), expected);
        assert!(!path.exists());
        write(&machine, client).await;
        assert_eq!(
            serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap(),
            expected
        );
        assert!(write(&machine, client).await.contains("already connects"));
    }
}

#[tokio::test]
async fn the_bare_command_is_written_when_the_path_finds_this_program() {
    let mut machine = Machine::new();
    machine.put_program_on_path();
    assert_eq!(
        printed_entry(&machine, &["claude"]).await,
        json!({"command": "ask-user", "args": ["mcp"], "alwaysLoad": true})
    );
}

#[tokio::test]
async fn the_full_path_is_written_with_a_warning_when_the_path_finds_another_program() {
    let mut machine = Machine::new();
    machine.put_program_on_path();
    let other = write_file(machine.home.path().join("first/ask-user"), "#!/bin/sh\n");
    fs::set_permissions(other, fs::Permissions::from_mode(0o755)).unwrap();
    machine.env.push((
        "PATH",
        format!("{0}/first:{0}/bin", machine.home.path().display()),
    ));
    let run = machine.run(&["setup", "claude"]).await;
    assert_eq!(
        run.json()["mcpServers"]["ask-user"]["command"],
        json!(program())
    );
    assert!(run.stderr.contains("Before you commit the file"), "{run:?}");
}

#[tokio::test]
async fn a_workspace_inside_a_repository_is_named_without_its_path() {
    let machine = Machine::new();
    fs::create_dir(machine.workspace.join("web")).unwrap();
    let entry = printed_entry(&machine, &["claude", "--workspace=web"]).await;
    assert_eq!(entry["args"], json!(["mcp", "--workspace=."]));
}
