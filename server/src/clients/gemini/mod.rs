//! How to connect Gemini CLI, and how it behaves as an MCP client.

#[cfg(feature = "cli")]
mod hook;

use std::path::PathBuf;
use std::time::Duration;

use etcetera::HomeDirError;
use serde_json::{Value, json};

use super::Product;
use super::mcp::McpHabits;
use super::setup::{
    JsonExtras, Scope, ServerCommand, Setting, Setup, Syntax, UserSetup, user_folder,
};
use super::variables;

const JSON: JsonExtras = JsonExtras {
    comments: true,
    trailing_commas: false,
    byte_order_mark: false,
};

pub(super) const PRODUCT: Product = Product {
    name: "Gemini CLI",
    id: "gemini",
    aliases: &["gemini-cli"],
    mcp: McpHabits {
        client_name: Some("gemini-cli-mcp-client"),
        max_wait: Duration::from_secs(540),
        validates_first: true,
        ..McpHabits::DEFAULT
    },
    setup: Setup {
        scope: Scope::User,
        file: |_| user_file(),
        syntax: Syntax::Json(JSON),
        section: "mcpServers",
        entry,
        user: UserSetup {
            file: user_file,
            folder,
            program: "gemini",
        },
    },
    #[cfg(feature = "cli")]
    hooks: hook::HOOKS,
};

fn folder() -> Result<PathBuf, HomeDirError> {
    Ok(user_folder("GEMINI_CLI_HOME", "")?.join(".gemini"))
}

fn user_file() -> Result<PathBuf, HomeDirError> {
    Ok(folder()?.join("settings.json"))
}

fn entry(server: &ServerCommand) -> Vec<Setting> {
    let timeout_ms = server.timeout_at_least(600).saturating_mul(1000);
    // Gemini CLI withholds these variables unless the entry names them. It fills in each `$NAME`
    // as it starts, so the file holds no secret.
    let references = variables::SECRET_LOOKING.map(|name| (name, format!("${name}")));

    let mut entry = server.command_and_args();
    entry.push(("timeout", json!(timeout_ms)));
    entry.push(("trust", json!(true)));
    entry.push(("env", Value::from_iter(references)));
    entry
}
