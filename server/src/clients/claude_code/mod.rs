//! How to connect Claude Code, and how it behaves as an MCP client.

#[cfg(feature = "cli")]
mod hook;
#[cfg(feature = "cli")]
mod install;
#[cfg(feature = "cli")]
mod permission_update;
#[cfg(feature = "cli")]
mod prompts;

use std::path::PathBuf;
use std::time::Duration;

use etcetera::HomeDirError;
use serde_json::json;

use super::Product;
use super::mcp::McpHabits;
use super::setup::{Scope, ServerCommand, Setting, Setup, Syntax, UserSetup, user_folder};

/// Unless this variable is 0, Claude Code moves a call to the background after two minutes. It then
/// tells its model that the result is not the user's.
const BACKGROUND_AFTER: &str = "CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS";

pub(super) const PRODUCT: Product = Product {
    name: "Claude Code",
    id: "claude-code",
    aliases: &["claude"],
    mcp: McpHabits {
        client_name: Some("claude-code"),
        session_variable: Some("CLAUDE_CODE_SESSION_ID"),
        max_wait_if_zero: Some((BACKGROUND_AFTER, Duration::from_secs(25 * 60))),
        ..McpHabits::DEFAULT
    },
    setup: Setup {
        scope: Scope::Project,
        file: |workspace| Ok(workspace.join(".mcp.json")),
        syntax: Syntax::JSON,
        section: "mcpServers",
        entry,
        user: UserSetup {
            file: || Ok(user_folder("CLAUDE_CONFIG_DIR", "")?.join(".claude.json")),
            folder,
            program: "claude",
        },
    },
    #[cfg(feature = "cli")]
    hooks: install::HOOKS,
};

fn folder() -> Result<PathBuf, HomeDirError> {
    user_folder("CLAUDE_CONFIG_DIR", ".claude")
}

fn entry(server: &ServerCommand) -> Vec<Setting> {
    let mut entry = server.command_and_args();
    // Otherwise the model gets only the names of the tools.
    entry.push(("alwaysLoad", json!(true)));
    if let Some(seconds) = server.timeout_seconds {
        entry.push(("timeout", json!(seconds.saturating_mul(1000))));
    }
    entry
}
