//! Reads the server's replies, which may come from a newer version than this page.
//!
//! Unknown fields are ignored, and a list leaves out the items that it cannot read. Nothing is
//! guessed: a question with an unknown status is unreadable, and is never given a known one.

use ask_user_shared::wire::Inbox;
use ask_user_shared::{
    ApiError, Entry, ErrorCode, QuestionPage, QuestionSummary, SessionSummary, Timeline,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::json;

/// Why a request gave no result.
#[derive(Debug, PartialEq)]
pub(crate) enum Failure {
    /// No reply came from the server.
    Unreachable,
    /// A reply came that this page cannot read. The request may have taken effect.
    Unreadable,
    /// The browser must sign in, perhaps again.
    SignedOut(ApiError),
    /// The server refused the request.
    Refused(ApiError),
}

impl Failure {
    /// The failure for a reply whose HTTP status is not 200.
    pub fn from_reply(status: u16, body: &str) -> Self {
        let Ok(error) = parse::<ApiError>(body) else {
            // A proxy whose server is away sends a 5xx, or an error page that is not JSON.
            let is_from_proxy = status >= 500 || (status >= 300 && parse::<Value>(body).is_err());
            return if is_from_proxy {
                Self::Unreachable
            } else {
                Self::Unreadable
            };
        };
        if status == 401 || error.code == ErrorCode::Forbidden {
            Self::SignedOut(error)
        } else {
            Self::Refused(error)
        }
    }

    /// Whether the server said something that this page does not know.
    pub fn means_page_is_out_of_date(&self) -> bool {
        match self {
            Self::Unreadable => true,
            Self::Refused(error) => error.code == ErrorCode::Unknown,
            Self::Unreachable | Self::SignedOut(_) => false,
        }
    }

    /// Whether the same request may succeed later.
    pub fn may_be_temporary(&self) -> bool {
        match self {
            Self::Refused(error) => matches!(
                error.code,
                ErrorCode::RateLimited | ErrorCode::RuntimeUnavailable | ErrorCode::Unknown
            ),
            Self::Unreachable | Self::Unreadable | Self::SignedOut(_) => true,
        }
    }
}

pub(crate) fn parse<T: DeserializeOwned>(body: &str) -> Result<T, Failure> {
    json::parse(body).ok_or(Failure::Unreadable)
}

/// A reply that is still of use without some of its items.
pub(crate) trait List: DeserializeOwned {
    fn remove_unreadable_items(json: &mut Value);
}

impl List for QuestionPage<QuestionSummary> {
    fn remove_unreadable_items(json: &mut Value) {
        retain_items(json, "questions", is_readable::<QuestionSummary>);
    }
}

impl List for Inbox {
    fn remove_unreadable_items(json: &mut Value) {
        retain_items(json, "sessions", is_readable::<SessionSummary>);
    }
}

/// The pending question is never left out, or a blocked session would look free.
impl List for Timeline {
    fn remove_unreadable_items(json: &mut Value) {
        retain_items(json, "entries", is_readable::<Entry>);
        // This is the summary of the latest question, which a session's page does not show.
        if let Some(timeline) = json.as_object_mut() {
            timeline.remove("question");
        }
    }
}

/// Reads what it can of a list that [`parse`] could not read whole.
pub(crate) fn parse_readable_items<T: List>(body: &str) -> Result<T, Failure> {
    let mut json = parse(body)?;
    T::remove_unreadable_items(&mut json);
    json::read(&json).ok_or(Failure::Unreadable)
}

fn retain_items(json: &mut Value, key: &str, keep: fn(&Value) -> bool) {
    if let Some(Value::Array(items)) = json.get_mut(key) {
        items.retain(keep);
    }
}

fn is_readable<T: DeserializeOwned>(item: &Value) -> bool {
    json::read::<T>(item).is_some()
}

#[cfg(test)]
mod tests {
    use ask_user_shared::{CommandReply, Question, RenderedQuestion};
    use serde_json::json;

    use super::*;
    use crate::fixtures::{TIME, pending, question_json, rows, timeline_json};

    fn with_unknown_status(id: &str) -> Value {
        let mut question = question_json(id);
        question["status"] = "escalated".into();
        question
    }

    #[test]
    fn unknown_fields_are_ignored() {
        let mut question = question_json("a");
        question["priority"] = "high".into();
        question["schema"]["fields"][0]["colour"] = "red".into();
        assert_eq!(parse::<Question>(&question.to_string()), Ok(pending("a")));
    }

    #[test]
    fn a_question_with_an_unknown_status_is_unreadable() {
        let body = with_unknown_status("a").to_string();
        assert_eq!(parse::<RenderedQuestion>(&body), Err(Failure::Unreadable));
    }

    #[test]
    fn a_command_reply_with_an_unknown_status_is_not_a_success() {
        let body = r#"{"ok": true, "status": "escalated"}"#;
        assert_eq!(parse::<CommandReply>(body), Err(Failure::Unreadable));
    }

    #[test]
    fn a_question_list_keeps_its_readable_rows_and_its_count() {
        let questions = [
            question_json("a"),
            with_unknown_status("b"),
            question_json("c"),
        ];
        let body = json!({"questions": questions, "pending": 3}).to_string();
        let expected = QuestionPage::new(rows(&["a", "c"]), 3, None);
        assert_eq!(parse_readable_items(&body), Ok(expected));
    }

    #[test]
    fn a_session_list_keeps_its_readable_rows() {
        let session = |id, question| {
            json!({
                "sessionId": id,
                "updatedAt": TIME,
                "unread": 0,
                "question": question,
            })
        };
        let sessions = [
            session("new", with_unknown_status("a")),
            session("old", question_json("b")),
        ];
        let body = json!({"pending": 0, "sessions": sessions}).to_string();
        let page: Inbox = parse_readable_items(&body).unwrap();
        assert_eq!(page.sessions.len(), 1);
        assert_eq!(page.sessions[0].session_id.as_str(), "old");
    }

    #[test]
    fn a_timeline_keeps_its_readable_entries() {
        let mut json = timeline_json(&[1, 2]);
        json["entries"][0]["kind"] = "handover".into();
        json["question"] = with_unknown_status("a");
        let timeline: Timeline = parse_readable_items(&json.to_string()).unwrap();
        assert_eq!(timeline.entries.len(), 1);
        assert_eq!(timeline.entries[0].seq, 2);
    }

    #[test]
    fn a_timeline_is_unreadable_if_its_pending_question_is() {
        let mut json = timeline_json(&[1]);
        json["pending"] = with_unknown_status("a");
        let timeline = parse_readable_items::<Timeline>(&json.to_string());
        assert_eq!(timeline, Err(Failure::Unreadable));
    }

    #[test]
    fn an_unknown_error_code_is_a_refusal_with_its_message() {
        let failure = Failure::from_reply(503, r#"{"error": "on_hold", "message": "Wait."}"#);
        assert!(failure.means_page_is_out_of_date());
        assert_eq!(
            failure,
            Failure::Refused(ApiError::new(ErrorCode::Unknown, "Wait."))
        );
    }

    #[test]
    fn an_error_page_from_a_proxy_is_an_outage() {
        for (status, body) in [
            (502, "<h1>Bad Gateway</h1>"),
            (503, r#"{"message": "No healthy upstream"}"#),
            (404, "404 page not found"),
        ] {
            assert_eq!(Failure::from_reply(status, body), Failure::Unreachable);
        }
    }

    #[test]
    fn an_unknown_kind_of_reply_is_not_an_outage() {
        for (status, body) in [(204, ""), (409, r#"{"problem": "on_hold"}"#)] {
            assert_eq!(Failure::from_reply(status, body), Failure::Unreadable);
        }
    }
}
