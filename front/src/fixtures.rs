//! Sample data for the unit tests.

use ask_user_shared::{Question, QuestionSummary, RenderedQuestion, Route};
use serde_json::{Value, json};

use crate::boot::Content;

pub(crate) const TIME: &str = "2026-01-31T09:30:00Z";

/// A pending question as the server sends it. A summary can be read from it too.
pub(crate) fn question_json(id: &str) -> Value {
    let field = json!({"type": "text", "name": "branch", "label": "Branch"});
    json!({
        "questionId": id,
        "sessionId": "session",
        "status": "ready",
        "title": "Name the branch",
        "schema": {"wireVersion": 1, "fields": [field]},
        "ownerPrincipalId": "anonymous",
        "fingerprint": "fingerprint",
        "createdAt": TIME,
        "updatedAt": TIME,
    })
}

pub(crate) fn pending(id: &str) -> Question {
    serde_json::from_value(question_json(id)).unwrap()
}

/// A question that a person cancelled without a comment.
pub(crate) fn cancelled(id: &str) -> Question {
    let mut json = question_json(id);
    json["status"] = "cancelled".into();
    json["reason"] = "user_cancelled".into();
    serde_json::from_value(json).unwrap()
}

pub(crate) fn rows(ids: &[&str]) -> Vec<QuestionSummary> {
    ids.iter().map(|id| (&pending(id)).into()).collect()
}

pub(crate) fn question_route(id: &str) -> Route {
    Route::Question(id.parse().unwrap())
}

pub(crate) fn question_content(question: Question) -> Content {
    Content::Question(Box::new(RenderedQuestion::new(question, str::to_owned)))
}

/// A timeline as the server sends it, with one message for each number.
pub(crate) fn timeline_json(seqs: &[u64]) -> Value {
    let message =
        |seq| json!({"seq": seq, "at": TIME, "kind": "message", "text": "Hello", "read": true});
    let entries: Vec<Value> = seqs.iter().map(message).collect();
    json!({"sessionId": "session", "updatedAt": TIME, "unread": 0, "entries": entries})
}
