//! The pane's addresses.

use ask_user_shared::{QuestionId, SessionId};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// A page of the pane.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Route {
    /// What waits.
    Inbox,
    /// One question.
    Question(QuestionId),
    /// One session. The id is in the query, because a browser would resolve a session named `..` in a path.
    Session(SessionId),
    /// Signs in, then opens the question or the inbox.
    SignIn(Option<QuestionId>),
    /// Any other address.
    Unknown,
}

impl Route {
    /// The paths, as axum writes them.
    pub const PATTERNS: [&str; 4] = ["/", "/questions/{id}", "/session", "/sign-in"];

    /// `path` is below the base path, and `query` has no `?`.
    pub fn parse(path: &str, query: &str) -> Self {
        let parameter =
            |name| form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, v)| v);
        let route = match path {
            "" | "/" => Some(Self::Inbox),
            "/session" => parameter("id").and_then(|id| id.parse().ok()).map(Self::Session),
            "/sign-in" => Some(Self::SignIn(parameter("question").and_then(|id| id.parse().ok()))),
            _ => (path.strip_prefix("/questions/"))
                .and_then(|id| percent_decode_str(id).decode_utf8().ok()?.parse().ok())
                .map(Self::Question),
        };
        route.unwrap_or(Self::Unknown)
    }

    /// The path and query of the page.
    pub fn href(&self, base_path: &str) -> String {
        match self {
            Self::Inbox | Self::Unknown if base_path.is_empty() => "/".into(),
            Self::Inbox | Self::Unknown => base_path.into(),
            Self::Question(id) => format!("{base_path}/questions/{}", escape(id.as_str())),
            Self::Session(id) => format!("{base_path}/session?id={}", escape(id.as_str())),
            Self::SignIn(None) => format!("{base_path}/sign-in"),
            Self::SignIn(Some(id)) => format!("{base_path}/sign-in?question={}", escape(id.as_str())),
        }
    }
}

/// Makes any text safe as a path segment or a query value.
pub(crate) fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

#[cfg(test)]
mod tests {
    use super::Route;

    #[test]
    fn any_id_survives_its_address() {
        for id in ["plain-1", "..", "a/b?c=d&e#f", "100% + é 🦊"] {
            let (question, session) = (id.parse().unwrap(), id.parse().unwrap());
            let sign_in = Route::SignIn(id.parse().ok());
            for route in [Route::Question(question), Route::Session(session), sign_in, Route::Inbox] {
                let href = route.href("");
                let (path, query) = href.split_once('?').unwrap_or((&href, ""));
                assert_eq!(Route::parse(path, query), route);
            }
        }
    }
}
