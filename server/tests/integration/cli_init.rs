//! `ask-user init`, with `--dry-run` and `--remove`.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::binary::{BINARY, Machine};
use crate::support::form;
use crate::support::inbox::snapshot;
use crate::support::stdio_agent::StdioAgent;

#[cfg(target_os = "macos")]
const VS_CODE: &str = "Library/Application Support/Code/User/mcp.json";
#[cfg(not(target_os = "macos"))]
const VS_CODE: &str = ".config/Code/User/mcp.json";

/// Each product's file, as its user might have it.
const FILES: [(&str, &str); 7] = [
    (
        ".claude.json",
        "{\n  \"numStartups\": 1e3,\n  \"projects\": {\"/a\": {\"mcpServers\": {}}}\n}",
    ),
    (
        ".codex/config.toml",
        "# Mine\nmodel   = 'm'\n\n[mcp_servers.other]\ncommand = \"x\"\n",
    ),
    (
        ".gemini/settings.json",
        "{\r\n\t// Mine\r\n\t\"theme\": \"dark\"\r\n}\r\n",
    ),
    (
        ".config/opencode/opencode.jsonc",
        "{\n  \"mcp\": {\n    \"other\": {\"type\": \"local\"},\n  },\n}\n",
    ),
    (".pi/agent/mcp.json", "{\n    \"mcpServers\": {}\n}\n"),
    (
        ".cursor/mcp.json",
        "{\n  \"mcpServers\": {\n    \"other\": {\"command\": \"x\"}\n  }\n}\n",
    ),
    (VS_CODE, "{\n  \"inputs\": []\n}\n"),
];

fn machine_with_every_agent() -> Machine {
    let machine = Machine::new();
    for (path, text) in FILES {
        machine.write(path, text);
    }
    machine
}

fn claude_entry(machine: &Machine, path: &str) -> Value {
    let file: Value = serde_json::from_str(&machine.read(path)).unwrap();
    file["mcpServers"]["ask-user"].clone()
}

/// Whether `after` is `before` with one piece of text put in.
fn only_adds(before: &str, after: &str) -> bool {
    let mut splits = (0..=before.len()).filter_map(|at| before.split_at_checked(at));
    splits.any(|(start, end)| after.starts_with(start) && after.ends_with(end))
}

#[tokio::test]
async fn it_connects_every_installed_agent_and_keeps_the_rest_of_each_file() {
    let machine = machine_with_every_agent();
    let project = snapshot(&machine.workspace);
    let run = machine.succeed(&["init", "--no-open"]).await;
    for (path, before) in FILES {
        let after = machine.read(path);
        assert!(
            after.contains("ask-user") && only_adds(before, &after),
            "{after}"
        );
        assert!(run.stdout.contains(path), "{run:?}");
    }
    let entry = json!({"command": BINARY, "args": ["mcp"], "alwaysLoad": true});
    assert_eq!(claude_entry(&machine, ".claude.json"), entry);
    assert_eq!(machine.read_config(), "inbox = \"user\"\n");
    let link = run.stdout.lines().last().unwrap();
    assert!(link.starts_with(&machine.api().await.url), "{run:?}");
    assert_eq!(snapshot(&machine.workspace), project);
}

#[tokio::test]
async fn a_file_on_one_line_keeps_its_layout() {
    let machine = Machine::new();
    for before in [
        r#"{"é":1,"b":[1,2]}"#,
        r#"{ "mcpServers":{"x":{}}, "b":2 }"#,
    ] {
        machine.write(".claude.json", before);
        machine.succeed(&["init", "--no-open"]).await;
        let after = machine.read(".claude.json");
        assert!(only_adds(before, &after), "{after}");
        assert_eq!(claude_entry(&machine, ".claude.json")["command"], BINARY);
    }
}

#[tokio::test]
async fn it_leaves_out_an_agent_that_is_not_installed() {
    let machine = Machine::new();
    fs::create_dir(machine.path(".claude")).unwrap();
    let run = machine.succeed(&["init", "--no-open"]).await;
    assert_eq!(run.stdout.matches("Connected").count(), 1, "{run:?}");
    assert!(machine.path(".claude.json").exists() && !machine.path(".codex").exists());
}

#[tokio::test]
async fn a_second_run_changes_nothing() {
    let machine = machine_with_every_agent();
    machine.succeed(&["init", "--no-open"]).await;
    let first = FILES.map(|(path, _)| machine.read(path));
    let run = machine.succeed(&["init", "--no-open"]).await;
    assert_eq!(run.stdout.matches("already").count(), 8, "{run:?}");
    assert_eq!(FILES.map(|(path, _)| machine.read(path)), first);
}

#[tokio::test]
async fn a_dry_run_writes_nothing() {
    let machine = machine_with_every_agent();
    let before = snapshot(machine.home.path());
    let run = machine.succeed(&["init", "--dry-run"]).await;
    assert_eq!(run.stdout.matches("Would ").count(), 8, "{run:?}");
    assert_eq!(snapshot(machine.home.path()), before);
}

#[tokio::test]
async fn remove_puts_every_file_back_and_keeps_the_data() {
    let machine = machine_with_every_agent();
    fs::remove_file(machine.path(".cursor/mcp.json")).unwrap();
    machine.succeed(&["init", "--no-open"]).await;
    machine.api().await.ask("one", "Kept").await;
    machine.succeed(&["stop"]).await;
    machine.succeed(&["init", "--remove"]).await;

    for (path, before) in FILES {
        let expected = (path != ".cursor/mcp.json").then(|| before.to_owned());
        assert_eq!(fs::read_to_string(machine.path(path)).ok(), expected);
    }
    assert!(!machine.path(".config/ask-user/config.toml").exists());
    assert!(
        machine
            .succeed(&["list", "--inbox=user"])
            .await
            .stdout
            .contains("Kept")
    );
    machine.succeed(&["init", "--remove"]).await;
}

#[tokio::test]
async fn remove_keeps_what_was_edited_after_init() {
    let machine = machine_with_every_agent();
    machine.succeed(&["init", "--no-open"]).await;
    for (path, _) in FILES {
        machine.write(path, &format!(" {}", machine.read(path)));
    }
    machine.succeed(&["init", "--remove"]).await;
    let without_spaces = |text: &str| text.replace(char::is_whitespace, "");
    for (path, before) in FILES {
        let after = machine.read(path);
        assert!(after.starts_with(' '), "{after}");
        assert_eq!(without_spaces(&after), without_spaces(before));
    }
}

#[tokio::test]
async fn remove_with_a_client_leaves_the_inbox_and_the_other_agents() {
    let machine = Machine::new();
    machine
        .succeed(&["init", "codex", "claude-code", "--no-open"])
        .await;
    machine.succeed(&["init", "codex", "--remove"]).await;
    assert!(!machine.path(".codex/config.toml").exists());
    assert_eq!(
        claude_entry(&machine, ".claude.json")["args"],
        json!(["mcp"])
    );
    assert_eq!(machine.read_config(), "inbox = \"user\"\n");
}

#[tokio::test]
async fn an_entry_from_setup_keeps_its_options_and_survives_remove() {
    let machine = Machine::new();
    let options = ["mcp", "--data=/data", "--agent=Mine"];
    let entry = json!({"command": "/old/ask-user", "args": options});
    let before = json!({"mcpServers": {"ask-user": entry}}).to_string();
    machine.write(".claude.json", &before);
    let run = machine.succeed(&["init", "--no-open"]).await;
    assert!(
        run.stderr.contains("Claude Code keeps its --data"),
        "{run:?}"
    );
    assert_eq!(
        claude_entry(&machine, ".claude.json"),
        json!({"command": BINARY, "args": options, "alwaysLoad": true})
    );
    machine.succeed(&["init", "--remove"]).await;
    assert_eq!(machine.read(".claude.json"), before);
}

#[tokio::test]
async fn one_broken_file_leaves_every_file_as_it_was() {
    let machine = machine_with_every_agent();
    machine.write(VS_CODE, "{\n  \"servers\": oops\n}");
    let before = snapshot(machine.home.path());
    let run = machine.run(&["init"]).await;
    run.failed(3, "line 2");
    run.failed(3, "No file was changed");
    assert_eq!(snapshot(machine.home.path()), before);
}

#[tokio::test]
async fn a_write_that_fails_takes_the_earlier_ones_back() {
    let machine = Machine::new();
    machine.write(".claude.json", "{}");
    // No folder can be created in place of a link that leads nowhere.
    std::os::unix::fs::symlink("gone", machine.path(".cursor")).unwrap();
    let before = snapshot(machine.home.path());
    let run = machine
        .run(&["init", "claude-code", "codex", "cursor"])
        .await;
    run.failed(3, "Every file is as it was");
    assert_eq!(snapshot(machine.home.path()), before);
}

#[tokio::test]
async fn a_server_that_cannot_start_takes_every_change_back() {
    let machine = machine_with_every_agent();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let config = format!("listen = \"{}\"\n", taken.local_addr().unwrap());
    machine.write_config(&config);
    machine.run(&["init"]).await.failed(3, "already in use");
    assert_eq!(
        FILES.map(|(path, _)| (path, machine.read(path))),
        FILES.map(|(path, text)| (path, text.into()))
    );
    assert_eq!(machine.read_config(), config);
}

#[tokio::test]
async fn an_option_that_wins_over_the_inbox_is_refused() {
    let machine = Machine::new();
    let before = snapshot(machine.home.path());
    for option in ["--data=elsewhere", "--inbox=workspace"] {
        machine
            .run(&["init", option])
            .await
            .failed(2, "chooses another inbox");
    }
    assert_eq!(snapshot(machine.home.path()), before);
}

#[tokio::test]
async fn a_linked_file_stays_a_link_and_keeps_its_mode() {
    let machine = Machine::new();
    let target = machine.write("dotfiles/claude.json", "{}\n");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink(&target, machine.path(".claude.json")).unwrap();
    machine.succeed(&["init", "--no-open"]).await;
    assert!(machine.path(".claude.json").is_symlink());
    assert_eq!(
        claude_entry(&machine, "dotfiles/claude.json")["command"],
        BINARY
    );
    assert_eq!(
        target.metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[tokio::test]
async fn an_agent_with_no_variables_finds_an_inbox_in_other_folders() {
    let mut machine = Machine::new();
    for (variable, folder) in [
        ("XDG_CONFIG_HOME", "settings"),
        ("XDG_STATE_HOME", "state"),
        ("CLAUDE_CONFIG_DIR", "claude"),
    ] {
        let folder = machine.path(folder).to_str().unwrap().into();
        machine.env.push((variable, folder));
    }
    machine.succeed(&["init", "claude-code", "--no-open"]).await;
    let entry = claude_entry(&machine, "claude/.claude.json");
    let args: Vec<String> = serde_json::from_value(entry["args"].clone()).unwrap();
    let mut command = machine.program(entry["command"].as_str().unwrap(), &[]);
    command
        .args(args)
        .env_clear()
        .env("HOME", machine.home.path());

    let mut agent = StdioAgent::start(command).await;
    agent.call("ask_user", form("Found?"));
    let (api, questions) = machine.questions(1).await;
    api.answer(&questions[0], "eu").await.ok();
    assert_eq!(
        agent.result().await["structuredContent"]["status"],
        "answered"
    );
    assert!(!machine.path(".local").exists() && !machine.workspace.join(".boring").exists());
}
