use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::binary::{BINARY, Machine};

fn program() -> PathBuf {
    fs::canonicalize(BINARY).unwrap()
}

fn put(path: PathBuf, text: impl AsRef<[u8]>) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}

async fn write(machine: &Machine, client: &str) -> String {
    let finished = machine.run(&["setup", client, "--write"]).await;
    assert_eq!(finished.code, 0, "{finished:?}");
    finished.stdout
}

#[tokio::test]
async fn each_client_gets_its_own_shape_in_its_own_file() {
    let machine = Machine::new();
    let (home, project, command) = (machine.home.path(), &machine.workspace, program());
    let here = format!("--workspace={}", project.display());
    let local = json!({"type": "stdio", "command": command, "args": ["mcp", here]});
    let cases = [
        (
            "claude-code",
            project.join(".mcp.json"),
            "mcpServers",
            json!({"command": command, "args": ["mcp", here]}),
        ),
        (
            "gemini",
            home.join(".gemini/settings.json"),
            "mcpServers",
            json!({"command": command, "args": ["mcp"], "timeout": 600_000, "trust": true}),
        ),
        (
            "opencode",
            project.join("opencode.json"),
            "mcp",
            json!({"type": "local", "command": [command, "mcp", here]}),
        ),
        (
            "pi",
            home.join(".pi/agent/mcp.json"),
            "mcpServers",
            json!({"command": command, "args": ["mcp"], "exposure": "direct"}),
        ),
        ("cursor", project.join(".cursor/mcp.json"), "mcpServers", local.clone()),
        ("vscode", project.join(".vscode/mcp.json"), "servers", local),
    ];
    for (client, path, section, entry) in cases {
        let expected = json!({section: {"ask-user": entry}});
        assert_eq!(machine.run(&["setup", client]).await.json(), expected);
        assert!(!path.exists());
        write(&machine, client).await;
        assert_eq!(serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap(), expected);
        assert!(write(&machine, client).await.contains("already connects"));
    }
}

#[tokio::test]
async fn settings_become_arguments_and_tokens_do_not() {
    let mut machine = Machine::new();
    machine.env.push(("ASK_USER_NO_OPEN", "1".into()));
    let printed =
        machine.run(&["setup", "gemini", "--data=in\"box", "--wait=900", "--agent=-A"]).await.json();
    let data = format!("--data={}/in\"box", machine.workspace.display());
    let args = json!(["mcp", data, "--agent=-A", "--wait=900", "--no-open"]);
    assert_eq!(
        printed["mcpServers"]["ask-user"],
        json!({"command": program(), "args": args, "timeout": 930_000, "trust": true})
    );
}

#[tokio::test]
async fn a_merge_keeps_comments_line_endings_and_other_keys() {
    let machine = Machine::new();
    let json = "\u{feff}{\r\n\t// Ours\r\n\t\"servers\": {\r\n\t\t\"ask-user\": {\r\n\t\t\t\"type\": \"stdio\",\r\n\t\t\t\"command\": OLD, // why\r\n\
        ARGS\t\t},\r\n\t\t\"db\": { \"port\": 1.0, /* é */ },\r\n\t},\r\n}";
    let path =
        put(machine.workspace.join(".vscode/mcp.json"), json.replace("OLD", "\"old\"").replace("ARGS", ""));
    write(&machine, "vscode").await;
    let args = format!("\t\t\t\"args\": [\"mcp\", \"--workspace={}\"],\r\n", machine.workspace.display());
    assert_eq!(
        fs::read_to_string(path).unwrap(),
        json.replace("OLD", &json!(program()).to_string()).replace("ARGS", &args)
    );

    let toml =
        "# Mine\r\nmodel = 'm'\r\n\r\n[mcp_servers.ask-user]\r\ncommand = OLD # why\r\nenabled = true\r\n";
    let rest = "\r\n[mcp_servers.db] # Keep\r\ncommand = \"db\"\r\n";
    let real = put(machine.home.path().join("dotfiles/codex.toml"), toml.replace("OLD", "'old'") + rest);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(machine.home.path().join(".codex")).unwrap();
    symlink(&real, machine.home.path().join(".codex/config.toml")).unwrap();
    write(&machine, "codex").await;
    let after = fs::read_to_string(&real).unwrap();
    let added = "args = [\"mcp\"]\r\ntool_timeout_sec = 300\r\ndefault_tools_approval_mode = \"approve\"\r\n";
    assert!(
        after.starts_with(&(toml.replace("OLD", &json!(program()).to_string()) + added))
            && after.ends_with(rest),
        "{after}"
    );
    assert_eq!(fs::metadata(real).unwrap().permissions().mode() & 0o777, 0o640);
    assert!(write(&machine, "codex").await.contains("already connects"));
}

#[tokio::test]
async fn the_users_own_choices_stand_but_for_a_short_timeout() {
    let machine = Machine::new();
    for (timeout, after) in [(900_000, 900_000), (1_000, 600_000)] {
        let before = json!({"mcpServers": {"ask-user": {"trust": false, "timeout": timeout}}});
        let path = put(machine.home.path().join(".gemini/settings.json"), before.to_string());
        write(&machine, "gemini").await;
        let entry = json!({"command": program(), "args": ["mcp"], "trust": false, "timeout": after});
        assert_eq!(
            serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap()["mcpServers"]["ask-user"],
            entry
        );
    }
}

#[tokio::test]
async fn a_file_that_cannot_be_merged_is_left_alone_with_the_reason() {
    let machine = Machine::new();
    let (json, toml) = (machine.workspace.join(".mcp.json"), machine.home.path().join(".codex/config.toml"));
    let cases: [(&str, &PathBuf, &[u8], &str); 7] = [
        ("claude", &json, b"{\n\"a\": 1\n\"b\": 2}", "is not valid JSON: Expected comma on line 2"),
        ("claude", &json, b"[]", "has something else where `mcpServers.ask-user` belongs"),
        ("claude", &json, b"{\"mcpServers\": []}", "has something else"),
        ("claude", &json, b"\xff\xfe{\0}\0", "is not UTF-8"),
        ("codex", &toml, b"a = 1\nb = ", "is not valid TOML: TOML parse error at line 2"),
        (
            "codex",
            &toml,
            b"[mcp_servers.ask-user]\nurl = 'x'",
            "already connects `mcp_servers.ask-user` to an address",
        ),
        ("codex", &toml, b"mcp_servers = 1", "has something else"),
    ];
    for (client, path, text, reason) in cases {
        put(path.clone(), text);
        machine.run(&["setup", client, "--write"]).await.failed(3, reason);
        assert_eq!(fs::read(path).unwrap(), text);
    }
}
