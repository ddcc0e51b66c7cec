//! How to connect Cursor, and how it behaves as an MCP client.

#[cfg(feature = "cli")]
mod hook;

use super::Product;
use super::mcp::McpHabits;
use super::setup::{Scope, ServerCommand, Setup, Syntax, UserSetup};

pub(super) const PRODUCT: Product = Product {
    name: "Cursor",
    id: "cursor",
    aliases: &[],
    mcp: McpHabits {
        client_name: Some("cursor-vscode"),
        ..McpHabits::DEFAULT
    },
    setup: Setup {
        scope: Scope::EditorProject,
        file: |workspace| Ok(workspace.join(".cursor/mcp.json")),
        syntax: Syntax::JSON,
        section: "mcpServers",
        entry: ServerCommand::editor_entry,
        user: UserSetup {
            file: || Ok(etcetera::home_dir()?.join(".cursor/mcp.json")),
            folder: || Ok(etcetera::home_dir()?.join(".cursor")),
            program: "cursor",
        },
    },
    #[cfg(feature = "cli")]
    hooks: hook::HOOKS,
};
