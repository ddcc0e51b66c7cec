//! Where questions are kept.
//!
//! A session is an append-only log of events. A store keeps those logs, the [`Question`]s that they add up
//! to, and a few keyed records. It holds no rules of its own: under whatever lock it has, it calls
//! [`Session::admit`] and writes what comes back. This is a whole store, and its test:
//!
//! ```
#![doc = include_str!("../../examples/memory_store.rs")]
//! ```

pub mod conformance;
mod file;
pub(crate) mod kinds;
#[cfg(feature = "postgres")]
mod postgres;
mod query;
pub(crate) mod timed;

use std::error::Error;
use std::path::Path;
use std::pin::Pin;

pub use ask_user_shared::{
    Admitted, Change, Event, EventBody, Identity, NewEvent, Party, Phase, Question, QuestionId,
    Refusal, Session, SessionId, Status, Timestamp,
};
/// Needed to implement [`AskUserStore`] and [`RecordStore`].
pub use async_trait::async_trait;
#[cfg(feature = "cli")]
pub(crate) use file::salvage::{Salvaged, inspect, salvage};
pub use file::{FileAskUserStore, OpenError};
#[cfg(feature = "postgres")]
pub use postgres::{ConnectError, PostgresAskUserStore};
pub use query::{QuestionQuery, SessionQuery};
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast;
use tokio_stream::wrappers::BroadcastStream;
use tokio_stream::{Stream, StreamExt};

/// The result of a store's method.
pub type StoreResult<T> = Result<T, StoreError>;

/// Why a store did not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The rules forbid the append. Nothing was written.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The disk or database failed. Nothing is acknowledged. The text is logged, so keep secrets out of it.
    #[error("{0}")]
    Unavailable(Box<dyn Error + Send + Sync>),
}

impl StoreError {
    /// Wraps a driver's error.
    pub fn unavailable(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Unavailable(cause.into())
    }
}

/// A reason to read the store again. It is never the only copy of anything.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "hint", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Hint {
    /// A session's log grew.
    Changed(Change),
    /// Anything may have changed, because hints were lost or sessions deleted.
    Resync,
}

/// A stream of hints.
pub type Hints = Pin<Box<dyn Stream<Item = Hint> + Send>>;

/// Sends hints to any number of subscribers in this process, and never waits for one.
#[derive(Debug, Clone)]
pub struct HintSender(broadcast::Sender<Hint>);

impl Default for HintSender {
    fn default() -> Self {
        Self(broadcast::Sender::new(1024))
    }
}

impl HintSender {
    /// Tells every subscriber.
    pub fn send(&self, hint: Hint) {
        // Fails only when nobody listens.
        let _ = self.0.send(hint);
    }

    /// The hints sent from now on. A subscriber that falls far behind gets [`Hint::Resync`] instead.
    pub fn subscribe(&self) -> Hints {
        Box::pin(BroadcastStream::new(self.0.subscribe()).map(|hint| hint.unwrap_or(Hint::Resync)))
    }
}

/// The logs of all sessions. A write returns `Ok` only once it would survive a power cut, and no read or
/// hint shows it before that. Check an implementation with [`conformance`].
#[async_trait]
pub trait AskUserStore: RecordStore {
    /// Appends all of `events` or none, if [`Session::admit`] allows them. Appends to one session take turns.
    async fn append(&self, session_id: &SessionId, events: Vec<NewEvent>) -> StoreResult<()>;

    /// One question, built with [`Question::after`].
    async fn question(&self, question_id: &QuestionId) -> StoreResult<Option<Question>>;

    /// The first `query.limit` questions that pass [`QuestionQuery::matches`], in [`QuestionQuery::compare`]'s
    /// order. Narrow with indexes as you like, but let `matches` decide: later versions add filters.
    async fn questions(&self, query: &QuestionQuery) -> StoreResult<Vec<Question>>;

    /// How many questions match, whatever `query.limit` is. Worth replacing with something quicker.
    async fn count_questions(&self, query: &QuestionQuery) -> StoreResult<u64> {
        let mut query = QuestionQuery {
            limit: QuestionQuery::default().limit,
            ..query.clone()
        };
        let mut count = 0;
        loop {
            let page = self.questions(&query).await?;
            count += page.len() as u64;
            if !query.advance_past(&page) {
                return Ok(count);
            }
        }
    }

    /// One session, if it has any events.
    async fn session(&self, session_id: &SessionId) -> StoreResult<Option<Session>>;

    /// The first `query.limit` sessions that pass [`SessionQuery::matches`], in [`SessionQuery::compare`]'s order.
    async fn sessions(&self, query: &SessionQuery) -> StoreResult<Vec<Session>>;

    /// Up to `limit` of a session's events, starting with number `after + 1`.
    async fn events(
        &self,
        session_id: &SessionId,
        after: u64,
        limit: usize,
    ) -> StoreResult<Vec<Event>>;

    /// Erases these sessions with their events and questions, and returns how many. One that has changed since
    /// it was read, or that has a pending question, is kept.
    async fn delete_sessions(&self, sessions: Vec<Session>) -> StoreResult<u64>;

    /// A hint for every append from now on, by any process that shares the store.
    fn subscribe(&self) -> Hints;

    /// Whether a write could succeed now. The readiness route asks this.
    async fn check(&self) -> StoreResult<()> {
        // Any read shows that the store answers. The record need not exist.
        self.record("token", "none").await.map(drop)
    }

    /// Whether other processes may use the same store at the same time. `true` is always safe;
    /// `false` lets the server skip the reads and writes with which processes coordinate.
    fn is_shared(&self) -> bool {
        true
    }

    /// The folder that holds its files, if it has any. No review may touch it.
    fn folder(&self) -> Option<&Path> {
        None
    }
}

/// What lasts but is not a log, such as sign-ins: bytes under a kind and a key.
///
/// Kinds and keys are 1 to 128 characters of `a-z`, `0-9` and `-`.
#[async_trait]
pub trait RecordStore: Send + Sync + 'static {
    /// The record's bytes.
    async fn record(&self, kind: &str, key: &str) -> StoreResult<Option<Vec<u8>>>;

    /// Creates or replaces the record.
    async fn put_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<()>;

    /// Creates the record unless it exists. Of any number of callers, exactly one gets true.
    async fn insert_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<bool>;

    /// Removes the record. Of any number of callers, at most one gets true.
    async fn remove_record(&self, kind: &str, key: &str) -> StoreResult<bool>;

    /// The keys of one kind, in any order.
    async fn record_keys(&self, kind: &str) -> StoreResult<Vec<String>>;
}

/// Whether `name` can be a record's kind or key.
pub(crate) fn is_record_name(name: &str) -> bool {
    (1..=128).contains(&name.len())
        && name
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}
