//! How to connect VS Code, and how it behaves as an MCP client.

#[cfg(feature = "cli")]
mod hook;

use std::path::PathBuf;

use etcetera::base_strategy::choose_native_strategy;
use etcetera::{BaseStrategy, HomeDirError};

use super::Product;
use super::mcp::McpHabits;
use super::setup::{Scope, ServerCommand, Setup, Syntax, UserSetup};

pub(super) const PRODUCT: Product = Product {
    name: "VS Code",
    id: "vscode",
    aliases: &["vs-code", "code"],
    mcp: McpHabits {
        session_meta_key: Some("vscode.conversationId"),
        ..McpHabits::DEFAULT
    },
    setup: Setup {
        scope: Scope::EditorProject,
        file: |workspace| Ok(workspace.join(".vscode/mcp.json")),
        syntax: Syntax::JSONC,
        section: "servers",
        entry: ServerCommand::editor_entry,
        user: UserSetup {
            file: || Ok(folder()?.join("mcp.json")),
            folder,
            program: "code",
        },
    },
    #[cfg(feature = "cli")]
    hooks: hook::HOOKS,
};

/// The default profile's folder.
fn folder() -> Result<PathBuf, HomeDirError> {
    let folders = choose_native_strategy()?;
    // On macOS that is Application Support, and not Preferences.
    let root = if cfg!(target_os = "macos") {
        folders.data_dir()
    } else {
        folders.config_dir()
    };
    Ok(root.join("Code").join("User"))
}
