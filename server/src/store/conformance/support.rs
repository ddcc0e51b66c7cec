//! What the checks share: handles, ids, events, and ways to race tasks and to read a store.

use std::sync::Arc;

use ask_user_shared::{Asked, CancelReason, FormInput, Outcome, Reply};
use serde_json::json;

use crate::store::{
    AskUserStore, Event, EventBody, NewEvent, Question, QuestionId, QuestionQuery, Refusal,
    Session, SessionId, SessionQuery, StoreError, Timestamp,
};

pub type Store = Arc<dyn AskUserStore>;

/// Two handles on the same data, or the same handle twice.
pub struct Handles {
    pub first: Store,
    pub second: Store,
}

/// How many tasks take part in a race.
pub const RACERS: usize = 16;

impl Handles {
    pub fn both(&self) -> [&Store; 2] {
        [&self.first, &self.second]
    }

    /// Runs [`RACERS`] tasks at once, half on each handle. Returns their results in order.
    pub async fn race<T, F>(&self, racer: impl Fn(Store, usize) -> F) -> Vec<T>
    where
        T: Send + 'static,
        F: Future<Output = T> + Send + 'static,
    {
        let mut tasks = Vec::new();
        for number in 0..RACERS {
            let store = self.both()[number % 2].clone();
            tasks.push(tokio::spawn(racer(store, number)));
        }
        let mut results = Vec::new();
        for task in tasks {
            results.push(task.await.unwrap());
        }
        results
    }
}

/// Text that databases and line-based files tend to mangle.
pub const AWKWARD: &str = "nul\0 'quote\" \\ \r\n\u{2028} % _ é 🦊";

pub fn session_id(name: &str) -> SessionId {
    name.parse().unwrap()
}

pub fn id(name: &str) -> QuestionId {
    name.parse().unwrap()
}

pub fn at(millis: i64) -> Timestamp {
    Timestamp::from_millis(1_800_000_000_000 + millis)
}

/// A question whose fingerprint is `print-` and the length of `name`.
pub fn asked(name: &str) -> Asked {
    let fields = json!([
        {"type": "text", "name": "why", "label": AWKWARD},
        {"type": "number", "name": "n", "label": ""},
    ]);
    let input = json!({"title": AWKWARD, "schema": {"wireVersion": 1, "fields": fields}});
    let form = FormInput::read(&input).unwrap().form;
    let fingerprint = format!("print-{}", name.len());
    let mut asked = Asked::new(id(name), form, format!("token-{name}"), fingerprint);
    asked.expires_at = Some(at(1_000_000));
    asked
}

pub fn answered() -> Outcome {
    let reply = json!({
        "values": {"why": AWKWARD, "n": 0.1 + 0.2},
        "notes": {"n": AWKWARD},
        "comment": AWKWARD,
    });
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

/// An event that the rules always allow.
pub fn feedback(text: &str, millis: i64) -> NewEvent {
    NewEvent::new(at(millis), EventBody::feedback(text.into()))
}

/// Returns a refusal. Any other error fails the check.
pub async fn try_append(store: &Store, name: &str, events: &[NewEvent]) -> Result<(), Refusal> {
    match store.append(&session_id(name), events.to_vec()).await {
        Ok(()) => Ok(()),
        Err(StoreError::Refused(refusal)) => Err(refusal),
        Err(StoreError::Unavailable(cause)) => panic!("an append failed: {cause}"),
    }
}

pub async fn append(store: &Store, name: &str, events: &[NewEvent]) {
    try_append(store, name, events).await.unwrap();
}

pub async fn question(store: &Store, name: &str) -> Option<Question> {
    store.question(&id(name)).await.unwrap()
}

pub async fn session(store: &Store, name: &str) -> Option<Session> {
    store.session(&session_id(name)).await.unwrap()
}

/// A session's first hundred events.
pub async fn log(store: &Store, name: &str) -> Vec<Event> {
    store.events(&session_id(name), 0, 100).await.unwrap()
}

/// All the questions and logs of a small store.
#[derive(Debug, PartialEq)]
pub struct Snapshot {
    pub questions: Vec<Question>,
    pub logs: Vec<(Session, Vec<Event>)>,
}

pub async fn snapshot(store: &Store) -> Snapshot {
    let mut logs = Vec::new();
    for session in store.sessions(&SessionQuery::default()).await.unwrap() {
        let events = log(store, session.session_id.as_str()).await;
        logs.push((session, events));
    }
    let questions = store.questions(&QuestionQuery::default()).await.unwrap();
    Snapshot { questions, logs }
}
