//! How to connect pi, and how it behaves as an MCP client.

use std::time::Duration;

use serde_json::json;

use super::Product;
use super::mcp::McpHabits;
use super::setup::{Scope, ServerCommand, Setting, Setup, Syntax, user_folder};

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
        file: |_| Ok(user_folder("PI_CODING_AGENT_DIR", ".pi/agent")?.join("mcp.json")),
        syntax: Syntax::JSON,
        section: "mcpServers",
        entry,
    },
};

fn entry(server: &ServerCommand) -> Vec<Setting> {
    let mut entry = server.command_and_args();
    entry.push(("exposure", json!("direct")));
    entry
}
