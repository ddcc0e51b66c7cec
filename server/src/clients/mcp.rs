//! Describes how a product behaves as an MCP client, and looks that up by the client's name.

use std::env;
use std::time::Duration;

use ask_user_shared::SessionId;
use rmcp::RoleServer;
use rmcp::model::RequestMetaObject;
use rmcp::service::RequestContext;

use super::{PRODUCTS, Product};

/// The longest `agent` that the tool routes accept.
const MAX_NAME_CHARS: usize = 200;

/// What the MCP server must allow for in one product.
pub(crate) struct McpHabits {
    /// The name that it gives in `initialize`.
    pub client_name: Option<&'static str>,
    /// How long one call may wait for an answer. It is a little less than the product's timeout.
    pub max_wait: Duration,
    /// A longer limit, if progress notifications reset the product's timeout.
    pub max_wait_with_progress: Option<Duration>,
    /// A longer limit, if the product has set this variable to 0 for the process that it starts.
    pub max_wait_if_zero: Option<(&'static str, Duration)>,
    /// It refuses input that does not fit a tool's schema, so the server cannot repair that input.
    pub validates_first: bool,
    /// If a result has structured content, its model sees nothing else, not even images.
    pub hides_images_behind_data: bool,
    /// The key in a request's `_meta` that identifies the conversation.
    pub session_meta_key: Option<&'static str>,
    /// The environment variable that identifies the conversation.
    pub session_variable: Option<&'static str>,
}

impl McpHabits {
    /// What is assumed of an unknown client.
    pub(super) const DEFAULT: Self = Self {
        client_name: None,
        // Most clients give up after 60 seconds.
        max_wait: Duration::from_secs(45),
        max_wait_with_progress: None,
        max_wait_if_zero: None,
        validates_first: false,
        hides_images_behind_data: false,
        session_meta_key: None,
        session_variable: None,
    };
}

fn product(client: &str) -> Option<&'static Product> {
    PRODUCTS
        .iter()
        .copied()
        .find(|product| product.mcp.client_name == Some(client))
}

fn habits(client: &str) -> &'static McpHabits {
    product(client).map_or(&McpHabits::DEFAULT, |product| &product.mcp)
}

/// The name that the client of this request gave, if it gave one.
pub(crate) fn name(context: &RequestContext<RoleServer>) -> Option<String> {
    // rmcp fills in its own name for a stateless client that gave none.
    context
        .client_info()
        .map(|client| client.name)
        .filter(|name| name != "rmcp")
}

/// How long one call may wait before its client would give up on it. `is_own_child` is whether
/// the client started this process.
pub(crate) fn max_wait(client: &str, takes_progress: bool, is_own_child: bool) -> Duration {
    let habits = habits(client);
    if let Some((variable, max_wait)) = habits.max_wait_if_zero
        && is_own_child
        && env::var_os(variable).is_some_and(|value| value == "0")
    {
        return max_wait;
    }
    match habits.max_wait_with_progress {
        Some(max_wait) if takes_progress => max_wait,
        _ => habits.max_wait,
    }
}

/// See [`McpHabits::validates_first`].
pub(crate) fn validates_first(client: &str) -> bool {
    habits(client).validates_first
}

/// See [`McpHabits::hides_images_behind_data`].
pub(crate) fn hides_images_behind_data(client: &str) -> bool {
    habits(client).hides_images_behind_data
}

/// The client's name as the pane shows it.
pub(crate) fn shown_name(client: &str) -> Option<String> {
    let client = client.trim();
    if client.is_empty() {
        return None;
    }
    let name = product(client).map_or(client, |product| product.name);
    Some(name.chars().take(MAX_NAME_CHARS).collect())
}

/// The conversation that a request names. Any client may use any product's key.
pub(crate) fn session_hint(meta: &RequestMetaObject) -> Option<SessionId> {
    PRODUCTS
        .iter()
        .filter_map(|product| product.mcp.session_meta_key)
        .find_map(|key| meta.get(key)?.as_str()?.parse().ok())
}

/// The conversation of the product that started this process.
pub(crate) fn session_from_environment() -> Option<SessionId> {
    PRODUCTS
        .iter()
        .filter_map(|product| product.mcp.session_variable)
        .find_map(|variable| env::var(variable).ok()?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::max_wait;

    #[test]
    fn calls_wait_longer_only_for_clients_that_allow_it() {
        let cases = [
            ("codex-mcp-client", false, 270),
            ("gemini-cli-mcp-client", false, 540),
            ("opencode", true, 1500),
            ("pi", true, 1500),
            ("pi", false, 45),
            ("anything else", true, 45),
        ];
        for (client, takes_progress, seconds) in cases {
            assert_eq!(
                max_wait(client, takes_progress, false).as_secs(),
                seconds,
                "{client}"
            );
        }
    }
}
