//! How to connect opencode, and how it behaves as an MCP client.

#[cfg(feature = "cli")]
mod api;
#[cfg(feature = "cli")]
mod hook;
#[cfg(feature = "cli")]
mod prompts;

use std::path::{Path, PathBuf};
use std::time::Duration;

use etcetera::HomeDirError;
use serde_json::json;

use super::Product;
use super::mcp::McpHabits;
use super::setup::{Scope, ServerCommand, Setting, Setup, Syntax, UserSetup, user_folder};

pub(super) const PRODUCT: Product = Product {
    name: "opencode",
    id: "opencode",
    aliases: &[],
    mcp: McpHabits {
        client_name: Some("opencode"),
        max_wait_with_progress: Some(Duration::from_secs(25 * 60)),
        ..McpHabits::DEFAULT
    },
    setup: Setup {
        scope: Scope::Project,
        file: |workspace| Ok(file(workspace)),
        syntax: Syntax::JSONC,
        section: "mcp",
        entry,
        user: UserSetup {
            file: || Ok(file(&folder()?)),
            folder,
            program: "opencode",
        },
    },
    #[cfg(feature = "cli")]
    hooks: hook::HOOKS,
};

/// opencode follows XDG on every system.
fn folder() -> Result<PathBuf, HomeDirError> {
    Ok(user_folder("XDG_CONFIG_HOME", ".config")?.join("opencode"))
}

fn file(folder: &Path) -> PathBuf {
    let with_comments = folder.join("opencode.jsonc");
    if with_comments.exists() {
        with_comments
    } else {
        folder.join("opencode.json")
    }
}

fn entry(server: &ServerCommand) -> Vec<Setting> {
    let mut command = vec![&server.program];
    command.extend(&server.args);
    vec![("type", json!("local")), ("command", json!(command))]
}
