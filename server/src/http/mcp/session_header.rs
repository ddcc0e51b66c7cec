//! The `Mcp-Session-Id` header, which holds a connection's session and its client's name.
//!
//! The server keeps no MCP session, so a restart loses none. It gives this header to the client,
//! which sends it back with each request.

use ask_user_shared::SessionId;
use axum::http::{HeaderMap, HeaderName, HeaderValue};

use crate::tools::new_session_id;

const NAME: HeaderName = HeaderName::from_static("mcp-session-id");

/// Keeps the header within what proxies pass on.
const MAX_CLIENT_NAME_CHARS: usize = 100;

/// Adds the header for a new connection, with a new session.
pub(super) fn insert_new(headers: &mut HeaderMap, client_name: &str) {
    let name: String = client_name.chars().take(MAX_CLIENT_NAME_CHARS).collect();
    let text = format!("{}.{}", new_session_id(), hex::encode(name));
    if let Ok(value) = HeaderValue::try_from(text) {
        headers.append(NAME, value);
    }
}

/// Returns the session and the client's name.
pub(super) fn read(headers: &HeaderMap) -> Option<(SessionId, String)> {
    let text = headers.get(NAME)?.to_str().ok()?;
    let (session, encoded_name) = text.split_once('.')?;
    let session_id = session.parse().ok()?;
    let client_name = String::from_utf8(hex::decode(encoded_name).ok()?).ok()?;
    Some((session_id, client_name))
}
