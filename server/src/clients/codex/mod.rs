//! How to connect Codex, and how it behaves as an MCP client.

#[cfg(feature = "cli")]
mod daemon;
#[cfg(feature = "cli")]
mod hook;
#[cfg(feature = "cli")]
mod prompts;
#[cfg(feature = "cli")]
mod thread;

use std::path::PathBuf;
use std::time::Duration;

use etcetera::HomeDirError;
use serde_json::json;

use super::Product;
use super::mcp::McpHabits;
use super::setup::{Scope, ServerCommand, Setting, Setup, Syntax, UserSetup, user_folder};

pub(super) const PRODUCT: Product = Product {
    name: "Codex",
    id: "codex",
    aliases: &[],
    mcp: McpHabits {
        client_name: Some("codex-mcp-client"),
        max_wait: Duration::from_secs(270),
        hides_images_behind_data: true,
        session_meta_key: Some("threadId"),
        ..McpHabits::DEFAULT
    },
    setup: Setup {
        scope: Scope::User,
        file: |_| user_file(),
        syntax: Syntax::Toml,
        section: "mcp_servers",
        entry,
        user: UserSetup {
            file: user_file,
            folder,
            program: "codex",
        },
    },
    #[cfg(feature = "cli")]
    hooks: hook::HOOKS,
};

fn folder() -> Result<PathBuf, HomeDirError> {
    user_folder("CODEX_HOME", ".codex")
}

fn user_file() -> Result<PathBuf, HomeDirError> {
    Ok(folder()?.join("config.toml"))
}

fn entry(server: &ServerCommand) -> Vec<Setting> {
    let mut entry = server.command_and_args();
    entry.push(("tool_timeout_sec", json!(server.timeout_at_least(300))));
    entry.push(("default_tools_approval_mode", json!("approve")));
    // Codex passes on only the variables that the entry names.
    let mut variables = server.variables.clone();
    variables.push("CODEX_HOME".into());
    entry.push(("env_vars", json!(variables)));
    entry
}
