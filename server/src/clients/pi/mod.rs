//! How to connect pi, and how it behaves as an MCP client.

#[cfg(feature = "cli")]
mod hook;

use std::path::PathBuf;
use std::time::Duration;

use etcetera::HomeDirError;
use serde_json::json;

use super::Product;
use super::mcp::McpHabits;
use super::setup::{Scope, ServerCommand, Setting, Setup, Syntax, UserSetup, user_folder};

pub(super) const PRODUCT: Product = Product {
    name: "pi",
    id: "pi",
    aliases: &[],
    mcp: McpHabits {
        client_name: Some("pi"),
        max_wait_with_progress: Some(Duration::from_secs(25 * 60)),
        ..McpHabits::DEFAULT
    },
    setup: Setup {
        scope: Scope::User,
        file: |_| user_file(),
        syntax: Syntax::JSON,
        section: "mcpServers",
        entry,
        user: UserSetup {
            file: user_file,
            folder,
            program: "pi",
        },
    },
    #[cfg(feature = "cli")]
    hooks: hook::HOOKS,
};

fn folder() -> Result<PathBuf, HomeDirError> {
    user_folder("PI_CODING_AGENT_DIR", ".pi/agent")
}

fn user_file() -> Result<PathBuf, HomeDirError> {
    Ok(folder()?.join("mcp.json"))
}

fn entry(server: &ServerCommand) -> Vec<Setting> {
    let mut entry = server.command_and_args();
    entry.push(("exposure", json!("direct")));
    entry
}
