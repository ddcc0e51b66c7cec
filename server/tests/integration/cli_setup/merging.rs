//! Writing into a configuration that already exists.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{gemini_variables, program, write, write_file};
use crate::support::binary::Machine;

#[tokio::test]
async fn a_json_merge_keeps_comments_line_endings_and_other_keys() {
    let machine = Machine::new();
    let json = "\u{feff}{\r\n\t// Ours\r\n\t\"servers\": {\r\n\t\t\"ask-user\": {\r\n\
        \t\t\t\"type\": \"stdio\",\r\n\t\t\t\"command\": OLD, // why\r\nARGS\t\t},\r\n\
        \t\t\"db\": { \"port\": 1.0, /* é */ },\r\n\t},\r\n}";
    let path = write_file(
        machine.workspace.join(".vscode/mcp.json"),
        json.replace("OLD", "\"old\"").replace("ARGS", ""),
    );
    write(&machine, "vscode").await;
    let args = "\t\t\t\"args\": [\"mcp\"],\r\n\
        \t\t\t\"env\": {\r\n\t\t\t\t\"ASK_USER_WORKSPACE\": \"${workspaceFolder}\"\r\n\t\t\t},\r\n";
    assert_eq!(
        fs::read_to_string(path).unwrap(),
        json.replace("OLD", &json!(program()).to_string())
            .replace("ARGS", args)
    );
}

#[tokio::test]
async fn a_toml_merge_keeps_comments_line_endings_other_keys_and_a_symlink() {
    let machine = Machine::new();
    let toml = "# Mine\r\nmodel = 'm'\r\n\r\n[mcp_servers.ask-user]\r\ncommand = OLD # why\r\n\
        enabled = true\r\n";
    let rest = "\r\n[mcp_servers.db] # Keep\r\ncommand = \"db\"\r\n";
    let real = write_file(
        machine.home.path().join("dotfiles/codex.toml"),
        toml.replace("OLD", "'old'") + rest,
    );
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(machine.home.path().join(".codex")).unwrap();
    symlink(&real, machine.home.path().join(".codex/config.toml")).unwrap();
    write(&machine, "codex").await;
    let after = fs::read_to_string(&real).unwrap();
    let added = "args = [\"mcp\"]\r\ntool_timeout_sec = 300\r\n\
        default_tools_approval_mode = \"approve\"\r\n";
    assert!(
        after.starts_with(&(toml.replace("OLD", &json!(program()).to_string()) + added))
            && after.ends_with(rest),
        "{after}"
    );
    assert_eq!(
        fs::metadata(real).unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert!(write(&machine, "codex").await.contains("already connects"));
}

#[tokio::test]
async fn the_users_settings_are_kept_except_a_timeout_that_is_too_short() {
    let machine = Machine::new();
    for (timeout, after) in [(900_000, 900_000), (1_000, 600_000)] {
        let before = json!({"mcpServers": {"ask-user": {"trust": false, "timeout": timeout}}});
        let path = write_file(
            machine.home.path().join(".gemini/settings.json"),
            before.to_string(),
        );
        write(&machine, "gemini").await;
        let env = gemini_variables(&machine).await;
        let entry = json!({
            "command": program(),
            "args": ["mcp"],
            "trust": false,
            "timeout": after,
            "env": env,
        });
        assert_eq!(
            serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap()["mcpServers"]["ask-user"],
            entry
        );
    }
}

#[tokio::test]
async fn a_file_that_cannot_be_merged_is_left_alone_with_the_reason() {
    let machine = Machine::new();
    let json = machine.workspace.join(".mcp.json");
    let toml = machine.home.path().join(".codex/config.toml");
    let cases: [(&str, &PathBuf, &[u8], &str); 7] = [
        (
            "claude",
            &json,
            b"{\n\"a\": 1\n\"b\": 2}",
            "can read: Expected comma on line 2",
        ),
        (
            "claude",
            &json,
            b"[]",
            "has something else where `mcpServers.ask-user` belongs",
        ),
        (
            "claude",
            &json,
            b"{\"mcpServers\": []}",
            "has something else",
        ),
        ("claude", &json, b"\xff\xfe{\0}\0", "is not UTF-8"),
        (
            "codex",
            &toml,
            b"a = 1\nb = ",
            "is not valid TOML: TOML parse error at line 2",
        ),
        (
            "codex",
            &toml,
            b"[mcp_servers.ask-user]\nurl = 'x'",
            "already connects `mcp_servers.ask-user` to an address",
        ),
        ("codex", &toml, b"mcp_servers = 1", "has something else"),
    ];
    for (client, path, text, reason) in cases {
        write_file(path.clone(), text);
        machine
            .run(&["setup", client, "--write"])
            .await
            .failed(3, reason);
        assert_eq!(fs::read(path).unwrap(), text);
    }
}

#[tokio::test]
async fn a_file_that_its_agent_cannot_read_is_refused() {
    let machine = Machine::new();
    let pi = machine.home.path().join(".pi/agent/mcp.json");
    let gemini = machine.home.path().join(".gemini/settings.json");
    let claude = machine.workspace.join(".mcp.json");
    let comment = "{\n// Mine\n}";
    let comma = "{\"a\": 1,}";
    let cases = [
        ("pi", &pi, comment, "Comments are not allowed on line 2"),
        ("pi", &pi, comma, "Trailing commas are not allowed"),
        ("claude", &claude, comment, "Comments are not allowed"),
        ("claude", &claude, comma, "Trailing commas are not allowed"),
        ("gemini", &gemini, comma, "Trailing commas are not allowed"),
        (
            "gemini",
            &gemini,
            "\u{feff}{}",
            "starts with a byte-order mark",
        ),
    ];
    for (client, path, text, reason) in cases {
        write_file(path.clone(), text);
        machine
            .run(&["setup", client, "--write"])
            .await
            .failed(3, reason);
        assert_eq!(fs::read_to_string(path).unwrap(), text);
    }
}
