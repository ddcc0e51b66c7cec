//! How to connect VS Code, and how it behaves as an MCP client.

use super::Product;
use super::mcp::McpHabits;
use super::setup::{Scope, ServerCommand, Setup, Syntax};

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
    },
};
