//! What is known of particular MCP clients: their names, their patience, and how they name a conversation.

use std::time::Duration;

use ask_user_shared::SessionId;
use rmcp::RoleServer;
use rmcp::model::RequestMetaObject;
use rmcp::service::RequestContext;

/// Most clients give up after 60 seconds.
const USUAL_SLICE: Duration = Duration::from_secs(45);

const SESSION_HINTS: [&str; 2] = ["threadId", "vscode.conversationId"];

/// The longest `agent` that the tool routes take.
const LONGEST_NAME: usize = 200;

pub(crate) fn name(context: &RequestContext<RoleServer>) -> Option<String> {
    // rmcp stands in for a stateless client that has not said who it is.
    context
        .client_info()
        .map(|client| client.name)
        .filter(|name| name != "rmcp")
}

/// How long one call may wait before its client would give up on it.
pub(crate) fn slice(client: &str, takes_progress: bool) -> Duration {
    match client {
        "codex-mcp-client" => Duration::from_secs(270),
        "gemini-cli-mcp-client" => Duration::from_secs(540),
        "opencode" | "pi" if takes_progress => Duration::from_secs(25 * 60),
        _ => USUAL_SLICE,
    }
}

/// Whether it refuses input that does not fit a tool's schema, before any repair could be made.
pub(crate) fn validates_first(client: &str) -> bool {
    client == "gemini-cli-mcp-client"
}

/// Whether its model sees nothing but the structured content, where there is any.
pub(crate) fn hides_images_behind_data(client: &str) -> bool {
    client == "codex-mcp-client"
}

/// The name for the pane.
pub(crate) fn shown_name(client: &str) -> Option<String> {
    let name = match client.trim() {
        "" => return None,
        "claude-code" => "Claude Code",
        "codex-mcp-client" => "Codex",
        "cursor-vscode" => "Cursor",
        "gemini-cli-mcp-client" => "Gemini CLI",
        other => other,
    };
    Some(name.chars().take(LONGEST_NAME).collect())
}

pub(crate) fn session_hint(meta: &RequestMetaObject) -> Option<SessionId> {
    SESSION_HINTS
        .into_iter()
        .find_map(|key| meta.get(key)?.as_str()?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::slice;

    #[test]
    fn a_slice_is_longer_only_where_the_client_bears_it() {
        let cases = [
            ("codex-mcp-client", false, 270),
            ("gemini-cli-mcp-client", false, 540),
            ("opencode", true, 1500),
            ("pi", true, 1500),
            ("pi", false, 45),
            ("anything else", true, 45),
        ];
        for (client, takes_progress, seconds) in cases {
            assert_eq!(slice(client, takes_progress).as_secs(), seconds, "{client}");
        }
    }
}
