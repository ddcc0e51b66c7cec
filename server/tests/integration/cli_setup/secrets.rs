//! Secrets reach the agent's server through variables, and are never written.

use std::fs;

use serde_json::{Value, json};

use super::{gemini_variables, printed_entry, program, write, write_file};
use crate::support::binary::Machine;
use crate::support::stdio_agent::StdioAgent;
use crate::support::{AGENT, PERSON, form, until};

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
