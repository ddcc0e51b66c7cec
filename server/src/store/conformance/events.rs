//! Short ways for the checks to make events and ids.

use ask_user_shared::{Asked, CancelReason, FormInput, Outcome, Reply};
use serde_json::json;

use super::Store;
use crate::store::{
    EventBody, NewEvent, Question, QuestionId, Refusal, SessionId, StoreError, Timestamp,
};

/// Text that databases and line-based files tend to mangle.
pub const AWKWARD: &str = "nul\0 'quote\" \\ \r\n\u{2028} % _ é 🦊";

pub fn session(name: &str) -> SessionId {
    name.parse().unwrap()
}

pub fn id(name: &str) -> QuestionId {
    name.parse().unwrap()
}

pub fn at(millis: i64) -> Timestamp {
    Timestamp::from_millis(1_800_000_000_000 + millis)
}

pub fn asked(name: &str) -> Asked {
    let fields = json!([{"type": "text", "name": "why", "label": AWKWARD}, {"type": "number", "name": "n", "label": ""}]);
    let input =
        FormInput::read(&json!({"title": AWKWARD, "schema": {"wireVersion": 1, "fields": fields}}))
            .unwrap();
    let mut asked = Asked::new(
        id(name),
        input.form,
        format!("token-{name}"),
        format!("print-{}", name.len()),
    );
    asked.expires_at = Some(at(1_000_000));
    asked
}

pub fn answered() -> Outcome {
    let reply = json!({"values": {"why": AWKWARD, "n": 0.1 + 0.2}, "notes": {"n": AWKWARD}, "comment": AWKWARD});
    Outcome::Answered(serde_json::from_value::<Reply>(reply).unwrap())
}

pub fn ask(name: &str, millis: i64) -> NewEvent {
    NewEvent::new(at(millis), EventBody::Asked(Box::new(asked(name))))
}

pub fn answer(name: &str, millis: i64) -> NewEvent {
    NewEvent::new(at(millis), EventBody::settled(id(name), answered()))
}

pub fn cancel(name: &str, millis: i64, comment: &str) -> NewEvent {
    let outcome = Outcome::cancelled(CancelReason::UserCancelled, Some(comment.into()));
    NewEvent::new(at(millis), EventBody::settled(id(name), outcome))
}

pub fn deliver(name: &str, millis: i64) -> NewEvent {
    NewEvent::new(at(millis), EventBody::delivered(id(name)))
}

/// A refusal is returned; a failure of the store fails the check.
pub async fn append(store: &Store, name: &str, events: Vec<NewEvent>) -> Result<(), Refusal> {
    store
        .append(&session(name), events)
        .await
        .map_err(|error| match error {
            StoreError::Refused(refusal) => refusal,
            StoreError::Unavailable(cause) => panic!("the store failed: {cause}"),
        })
}

pub async fn question(store: &Store, name: &str) -> Option<Question> {
    store.question(&id(name)).await.unwrap()
}
