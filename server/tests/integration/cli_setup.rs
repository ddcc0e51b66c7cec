//! `ask-user setup`: the configuration that it prints or writes for each agent.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::binary::{BINARY, Machine};
use crate::support::stdio_agent::StdioAgent;
use crate::support::{AGENT, PERSON, form, until};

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
async fn settings_become_arguments_and_tokens_do_not() {
    let mut machine = Machine::new();
    machine.env.push(("ASK_USER_NO_OPEN", "1".into()));
    let printed = machine
        .run(&[
            "setup",
            "gemini",
            "--data=in\"box",
            "--wait=900",
            "--agent=-A",
        ])
        .await
        .json();
    let data = format!("--data={}/in\"box", machine.workspace.display());
    let args = json!(["mcp", data, "--agent=-A", "--wait=900", "--no-open"]);
    let env = gemini_variables(&machine).await;
    assert_eq!(
        printed["mcpServers"]["ask-user"],
        json!({"command": program(), "args": args, "timeout": 930_000, "trust": true, "env": env})
    );
}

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

#[tokio::test]
async fn a_store_url_is_written_only_if_it_has_no_password() {
    let machine = Machine::new();
    let cases = [
        ("postgres://ask@one:5432,two:5433/ask", true),
        ("postgres://ask:secret@one:5432,two:5433/ask", false),
        ("postgres://ask@one/ask?sslpassword=secret", false),
        ("postgres://ask:1/secret@one/ask", false),
    ];
    for (url, is_written) in cases {
        let option = format!("--store={url}");
        let expected = if is_written {
            json!(["mcp", option])
        } else {
            json!(["mcp"])
        };
        assert_eq!(
            printed_entry(&machine, &["claude", &option]).await["args"],
            expected
        );
    }
}

#[tokio::test]
async fn gemini_gets_references_to_secrets_beside_the_users_own_variables() {
    let machine = Machine::new();
    let before = json!({"mcpServers": {"ask-user": {"env": {"MINE": "1", "PGPASSWORD": "$DB"}}}});
    let path = write_file(
        machine.home.path().join(".gemini/settings.json"),
        format!("// Mine\n{before}"),
    );
    write(&machine, "gemini").await;
    let text = fs::read_to_string(path).unwrap();
    let after: Value = serde_json::from_str(text.strip_prefix("// Mine").unwrap()).unwrap();
    let env = &after["mcpServers"]["ask-user"]["env"];
    assert_eq!(env["ASK_USER_AGENT_TOKEN"], "$ASK_USER_AGENT_TOKEN");
    assert_eq!(env["MINE"], "1");
    assert_eq!(env["PGPASSWORD"], "$DB");
    assert!(!text.contains(AGENT) && !text.contains(PERSON));
}

#[tokio::test]
async fn the_variables_that_gemini_leaves_empty_count_as_unset() {
    let mut machine = Machine::new();
    let browser = write_file(
        machine.home.path().join("browser.sh"),
        "export -p > \"$HOME/variables\"",
    );
    machine
        .env
        .push(("BROWSER", format!("/bin/sh {}", browser.display())));
    let mut mcp = machine.command(&["mcp"]);
    for name in gemini_variables(&machine).await.as_object().unwrap().keys() {
        mcp.env(name, "");
    }
    mcp.envs(machine.env.clone());
    let mut agent = StdioAgent::start(mcp).await;
    agent.call("ask_user", form("Where?"));
    let read = async || fs::read_to_string(machine.home.path().join("variables")).ok();
    let seen = until("the browser runs", async || {
        read().await.filter(|seen| seen.contains("HOME"))
    })
    .await;
    assert!(
        !seen.contains("XAUTHORITY") && !seen.contains("PGPASSWORD"),
        "{seen}"
    );
}

#[tokio::test]
async fn codex_gains_the_variables_that_it_lacks_and_keeps_the_users_own() {
    let machine = Machine::new();
    let own = "[mcp_servers.ask-user]\n\
        env_vars = [\n  'MINE', # why\n  'DISPLAY',\n  { name = 'PGUSER' }";
    let path = write_file(
        machine.home.path().join(".codex/config.toml"),
        format!("{own},\n]\n"),
    );
    write(&machine, "codex").await;
    let after = fs::read_to_string(path).unwrap();
    assert!(after.starts_with(own), "{after}");
    let wanted = [
        "DISPLAY",
        "PGUSER",
        "PGHOST",
        "OTEL_SERVICE_NAME",
        "HTTPS_PROXY",
        "ASK_USER_STORE",
    ];
    for name in wanted {
        assert_eq!(
            after
                .split(['\'', '"'])
                .filter(|word| *word == name)
                .count(),
            1,
            "{name} in {after}"
        );
    }
    assert!(write(&machine, "codex").await.contains("already connects"));
}

#[tokio::test]
async fn a_password_in_the_servers_address_is_not_written() {
    let run = Machine::new()
        .run(&[
            "setup",
            "claude-code",
            "--url=https://ada:secret@ask.example/",
        ])
        .await;
    assert!(run.stdout.contains("--url=https://ask.example/"), "{run:?}");
}
