//! What `init` and `setup` add beside an MCP entry, and what `status` says of it.

use std::fs;

use serde_json::{Value, json};

use crate::support::binary::{BINARY, Machine};
use crate::support::inbox::snapshot;

const SETTINGS: &str = ".claude/settings.json";
const HOOKS: &str = ".claude/skills/ask-user/hooks/hooks.json";
const ALL: [&str; 7] = [
    "claude-code",
    "codex",
    "gemini",
    "opencode",
    "pi",
    "cursor",
    "vscode",
];

fn json_in(machine: &Machine, path: &str) -> Value {
    serde_json::from_str(&machine.read(path)).unwrap()
}

async fn init(machine: &Machine, args: &[&str]) {
    machine
        .succeed(&[&["init", "--no-open"], args].concat())
        .await;
}

async fn states(machine: &Machine) -> Vec<String> {
    let status = machine.succeed(&["status", "--json"]).await.json();
    let agents = status["agents"].as_array().unwrap().iter();
    agents
        .map(|agent| agent["state"].as_str().unwrap().into())
        .collect()
}

#[tokio::test]
async fn claude_code_gets_only_our_own_tools_allowed() {
    let machine = Machine::new();
    init(&machine, &["claude-code"]).await;
    let settings = json!({"permissions": {"allow": ["mcp__ask-user"]}, "env": {"CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS": "0"}});
    assert_eq!(json_in(&machine, SETTINGS), settings);
    let hook = &json_in(&machine, HOOKS)["hooks"]["PermissionRequest"][0]["hooks"][0];
    assert_eq!(
        (&hook["command"], &hook["args"]),
        (&json!(BINARY), &json!(["hook", "claude-code"]))
    );
}

#[tokio::test]
async fn each_script_names_the_program_and_imports_nothing_of_ours() {
    let machine = Machine::new();
    init(&machine, &ALL).await;
    for (client, path) in [
        ("claude-code", ".claude/skills/ask-user/hooks/register.js"),
        ("opencode", ".config/opencode/plugins/ask-user.js"),
        ("pi", ".pi/agent/extensions/ask-user.js"),
    ] {
        let script = machine.read(path);
        assert!(
            script.contains(&format!(
                "const COMMAND = {};",
                json!([BINARY, "hook", client])
            )),
            "{script}"
        );
        assert_eq!(
            (
                script.matches("\nexport ").count(),
                script.contains("from \"../")
            ),
            (1, false)
        );
    }
}

#[tokio::test]
async fn a_hook_gets_the_entrys_options_and_a_shell_gets_them_as_text() {
    let machine = Machine::new();
    let entry = json!({"command": "old", "args": ["mcp", "--wait", "5", "--task=$(it's)"]});
    machine.write(
        ".cursor/mcp.json",
        &json!({"mcpServers": {"ask-user": entry}}).to_string(),
    );
    init(&machine, &["cursor"]).await;
    let line = json_in(&machine, ".cursor/hooks.json")["hooks"]["stop"][0]["command"].take();
    let script = format!("printf '%s\\n' {}", line.as_str().unwrap());
    let words = machine
        .program("/bin/sh", &["-c", &script])
        .output()
        .unwrap()
        .stdout;
    assert_eq!(
        String::from_utf8(words).unwrap(),
        format!("{BINARY}\nhook\ncursor\n--task=$(it's)\n")
    );
}

#[tokio::test]
async fn status_says_what_each_choice_connects() {
    let machine = Machine::new();
    let expect = |prompts: &str| {
        let prompts = format!("tools, questions, plans, {prompts}turn ends and waking");
        let notices = "tools, notices, with no waking";
        [
            &prompts,
            &prompts,
            notices,
            &prompts,
            "tools, turn ends and waking",
            notices,
            notices,
        ]
        .map(String::from)
    };
    init(&machine, &ALL).await;
    assert_eq!(states(&machine).await, expect("permissions, "));
    init(&machine, &["--no-permissions"]).await;
    assert_eq!(states(&machine).await, expect(""));
    assert_eq!(json_in(&machine, SETTINGS).get("permissions"), None);
    assert!(
        machine
            .read(".codex/config.toml")
            .contains(r#""--hook=codex", "--no-permissions""#)
    );
    init(&machine, &["--no-hooks"]).await;
    assert_eq!(states(&machine).await, ["tools, no hooks"; 7]);
    assert!(!machine.path(".claude/skills/ask-user").exists());
}

#[tokio::test]
async fn status_says_what_is_broken() {
    let machine = Machine::new();
    let gone = json!({"mcpServers": {"ask-user": {"command": "/gone/ask-user", "args": ["mcp"]}}});
    for (path, text, problem) in [
        (
            HOOKS,
            "{}".to_owned(),
            "Claude Code: its hooks are incomplete or from another version",
        ),
        (
            ".claude.json",
            gone.to_string(),
            "Claude Code: it is to run /gone/ask-user, which does not exist",
        ),
        (
            SETTINGS,
            json!({"disableAllHooks": true}).to_string(),
            "turns its hooks off",
        ),
    ] {
        init(&machine, &["claude-code"]).await;
        machine.succeed(&["status"]).await;
        machine.write(path, &text);
        let run = machine.run(&["status"]).await;
        assert!(run.code == 3 && run.stdout.contains(problem), "{run:?}");
    }
}

#[tokio::test]
async fn status_does_not_judge_a_bare_command_by_its_own_path() {
    let machine = Machine::new();
    let server = json!({"command": "only-on-the-agents-path", "args": ["mcp"]});
    let file = json!({"mcpServers": {"ask-user": server}});
    init(&machine, &["pi", "--no-hooks"]).await;
    machine.write(".pi/agent/mcp.json", &file.to_string());
    assert_eq!(states(&machine).await, ["tools, no hooks"]);
}

#[tokio::test]
async fn remove_leaves_no_file_behind() {
    let machine = Machine::new();
    init(&machine, &ALL).await;
    machine.succeed(&["stop"]).await;
    machine.succeed(&["init", "--remove"]).await;
    let mut left = snapshot(machine.home.path());
    left.retain(|path, bytes| {
        let is_data = [".local", "project"]
            .iter()
            .any(|folder| path.starts_with(machine.home.path().join(folder)));
        !is_data && (bytes.is_some() || path.ends_with("ask-user"))
    });
    assert_eq!(Vec::from_iter(left.keys()), [""; 0]);
}

#[tokio::test]
async fn the_users_own_rules_and_hooks_survive_init_and_remove() {
    let machine = Machine::new();
    let own_hook = json!({"hooks": [{"type": "command", "command": "say done"}]});
    let files = [
        (
            SETTINGS,
            json!({"permissions": {"allow": ["mcp__ask-user", "Read"]}, "env": {"CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS": "5"}}),
        ),
        (
            ".gemini/settings.json",
            json!({"hooks": {"AfterAgent": [own_hook]}}),
        ),
    ];
    for (path, settings) in &files {
        machine.write(path, &format!("{settings:#}"));
    }
    init(&machine, &["--no-permissions"]).await;
    init(&machine, &[]).await;
    assert_eq!(json_in(&machine, SETTINGS), files[0].1);
    assert_eq!(
        json_in(&machine, files[1].0)["hooks"]["AfterAgent"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    for (path, _) in &files {
        let mut edited = json_in(&machine, path);
        edited["theme"] = "dark".into();
        machine.write(path, &format!("{edited:#}"));
    }
    machine.succeed(&["init", "--remove"]).await;
    for (path, mut settings) in files {
        settings["theme"] = "dark".into();
        assert_eq!(json_in(&machine, path), settings);
    }
}

#[tokio::test]
async fn setup_lets_claude_code_use_the_tools_and_relays_no_prompt() {
    let mut machine = Machine::new();
    machine.put_program_on_path();
    for _ in 0..2 {
        machine.succeed(&["setup", "claude-code", "--write"]).await;
    }
    let hook = json!({"type": "command", "command": "ask-user hook claude-code", "timeout": 5});
    assert_eq!(
        json_in(&machine, "project/.claude/settings.local.json"),
        json!({
            "enabledMcpjsonServers": ["ask-user"],
            "permissions": {"allow": ["mcp__ask-user"]},
            "env": {"CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS": "0"},
            "hooks": {"PreToolUse": [{"matcher": "^mcp__ask-user__", "hooks": [hook]}]},
        })
    );
}

#[tokio::test]
async fn setup_writes_neither_file_if_the_settings_are_broken() {
    let machine = Machine::new();
    machine.write(
        "project/.claude/settings.local.json",
        r#"{"permissions": {"allow": "all"}}"#,
    );
    machine
        .run(&["setup", "claude-code", "--write"])
        .await
        .failed(3, "`permissions.allow`");
    assert!(!fs::exists(machine.workspace.join(".mcp.json")).unwrap());
}
