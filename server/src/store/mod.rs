//! Where questions are kept.
//!
//! A *session* is one agent conversation, kept as an append-only log of events. A store keeps those
//! logs, the [`Question`]s that are computed from them, and keyed records. It has no rules of its
//! own: it locks the session, calls [`Session::admit`], and writes what that returns.
//!
//! [`AskUserStore`] and [`RecordStore`] state all that the server assumes, and [`conformance`]
//! checks it. This is a whole store, and its test:
//!
//! ```
#![doc = include_str!("../../examples/memory_store.rs")]
//! ```

pub mod conformance;
mod file;
#[cfg(feature = "postgres")]
mod postgres;
mod query;
pub(crate) mod search_text;
pub(crate) mod timed;

use std::error::Error;
use std::path::Path;
use std::pin::Pin;

pub use ask_user_shared::{
    Admitted, Change, Event, EventBody, Identity, Member, NewEvent, Party, Phase, Question,
    QuestionId, Refusal, Session, SessionId, Status, Timestamp,
};
/// Needed to implement [`AskUserStore`] and [`RecordStore`].
pub use async_trait::async_trait;
#[cfg(feature = "cli")]
pub(crate) use file::salvage::{inspect, is_from_newer_version, salvage};
pub use file::{FileAskUserStore, OpenError};
#[cfg(feature = "postgres")]
pub use postgres::{ConnectError, PostgresAskUserStore};
pub(crate) use query::has_files;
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
    /// The rules forbid the append. Nothing was written, and no hint was sent.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The disk or database failed. The write may or may not have happened, as when a connection
    /// breaks during a commit. The server may try it again, and the rules refuse a repeated ask or
    /// answer. The text is logged, so keep secrets out of it.
    #[error("{0}")]
    Unavailable(Box<dyn Error + Send + Sync>),
}

impl StoreError {
    /// Wraps a driver's error.
    pub fn unavailable(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Unavailable(cause.into())
    }
}

/// Tells a subscriber to read the store again. Losing one delays the server, and loses no data.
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

    /// The hints sent from now on. A subscriber that falls far behind gets [`Hint::Resync`]
    /// instead.
    pub fn subscribe(&self) -> Hints {
        Box::pin(BroadcastStream::new(self.0.subscribe()).map(|hint| hint.unwrap_or(Hint::Resync)))
    }
}

/// The logs of all sessions.
///
/// These rules hold for every method, those of [`RecordStore`] included:
///
/// - A write returns `Ok` only once it would survive a power cut. No read or hint shows an append
///   before that.
/// - Once a write has returned, every read shows it, in every process. So a store cannot read from
///   a replica that lags, or from a cache that another process can make stale.
/// - After [`StoreError::Unavailable`], or if the caller drops the future, an append or a record's
///   write has happened either whole or not at all. The store must stay usable.
/// - Ids are any text of 1 to 200 characters, NUL included. Compare and sort them by their bytes.
/// - A `limit` can be anything from 0 to `usize::MAX`. Return fewer only when there are no more,
///   since the server takes a short page for the last one.
///
/// [`conformance`] checks all of this, except what needs a power cut or a failing disk.
#[async_trait]
pub trait AskUserStore: RecordStore {
    /// Appends all of `events` or none, if [`Session::admit`] allows them.
    ///
    /// - Appends to one session run one after another, in every process: no other may come between
    ///   reading the session for `admit` and writing its result.
    /// - A question's id is unique across all sessions. If two sessions ask with one id at the same
    ///   time, one of them gets [`Refusal::DuplicateQuestion`].
    /// - An empty `events` succeeds, and creates no session.
    /// - An event can hold 8 MiB of text. Its time can be earlier than that of stored events.
    async fn append(&self, session_id: &SessionId, events: Vec<NewEvent>) -> StoreResult<()>;

    /// One question, built with [`Question::after`].
    async fn question(&self, question_id: &QuestionId) -> StoreResult<Option<Question>>;

    /// The first `query.limit` questions that pass [`QuestionQuery::matches`], in the order of
    /// [`QuestionQuery::compare`]. Narrow with indexes as you like, but let `matches` decide: later
    /// versions add filters.
    async fn questions(&self, query: &QuestionQuery) -> StoreResult<Vec<Question>>;

    /// How many questions match, whatever `query.limit` is. The default reads them all, so it is
    /// worth replacing.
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

    /// One session as [`Session::admit`] last returned it, or `None` if it has no events.
    async fn session(&self, session_id: &SessionId) -> StoreResult<Option<Session>>;

    /// The first `query.limit` sessions that pass [`SessionQuery::matches`], in the order of
    /// [`SessionQuery::compare`].
    async fn sessions(&self, query: &SessionQuery) -> StoreResult<Vec<Session>>;

    /// Up to `limit` of a session's events in order, starting with number `after + 1`. The result
    /// is empty if there is no such session or event. `after` can be as large as `u64::MAX`.
    async fn events(
        &self,
        session_id: &SessionId,
        after: u64,
        limit: usize,
    ) -> StoreResult<Vec<Event>>;

    /// Erases these sessions with their events and questions, and returns how many this call
    /// erased. Their ids can then be used again. The server removes their records itself.
    ///
    /// - A session is kept if it has a pending question, or if its stored `last_seq` or
    ///   `updated_at` differs from the one given. Compare nothing else, and never JSON text: a
    ///   session that an earlier version stored lacks the newer fields.
    /// - No append may come between that comparison and the erasure.
    /// - If any session was erased, every subscriber gets [`Hint::Resync`].
    /// - After an error, some of the sessions may be gone, each of them whole.
    async fn delete_sessions(&self, sessions: Vec<Session>) -> StoreResult<u64>;

    /// The hints for all writes from now on, by any process that shares the store. [`HintSender`]
    /// does the part within one process.
    ///
    /// - Each of an append's [`Admitted::changes`] arrives once, as [`Hint::Changed`], and only
    ///   when its event can be read. One session's changes arrive in order.
    /// - A write never waits for a subscriber. If hints were lost, as when a subscriber is slow or
    ///   a connection breaks, [`Hint::Resync`] takes their place.
    /// - The stream does not end while the store is open.
    fn subscribe(&self) -> Hints;

    /// Whether a write could succeed now. It changes nothing. The readiness route calls this.
    async fn check(&self) -> StoreResult<()> {
        // Any read shows that the store answers. The record need not exist.
        self.record("token", "none").await.map(drop)
    }

    /// Whether other processes may use the same store at the same time. `true` is always safe;
    /// `false` lets the server skip the reads and writes with which processes coordinate.
    ///
    /// [`conformance`] opens a shared store twice at once.
    fn is_shared(&self) -> bool {
        true
    }

    /// The folder that holds its files, if it has any. The server lets no review read or write
    /// there.
    fn folder(&self) -> Option<&Path> {
        None
    }
}

/// Data that is not a log, such as sign-ins and uploaded files: bytes under a kind and a key.
///
/// Kinds and keys are 1 to 128 characters of `a-z`, `0-9` and `-`. Later versions add kinds. A
/// value is any bytes, from none to 10 MiB. The rules of [`AskUserStore`] hold here too, and each
/// method is atomic across all processes. Records send no hints.
#[async_trait]
pub trait RecordStore: Send + Sync + 'static {
    /// The record's bytes. An empty record is `Some`.
    async fn record(&self, kind: &str, key: &str) -> StoreResult<Option<Vec<u8>>>;

    /// Creates or replaces the record. A read meanwhile gets the whole old value or the whole new
    /// one.
    async fn put_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<()>;

    /// Creates the record unless it exists, and never replaces one. Of any number of callers,
    /// exactly one gets true. The server uses this as a lock.
    async fn insert_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<bool>;

    /// Removes the record, and returns whether it existed. Of any number of callers, at most one
    /// gets true. The server relies on that to let a sign-in link work only once.
    async fn remove_record(&self, kind: &str, key: &str) -> StoreResult<bool>;

    /// All the keys of one kind, in any order. A kind that was never used has none.
    async fn record_keys(&self, kind: &str) -> StoreResult<Vec<String>>;
}

/// Whether [`AskUserStore::delete_sessions`] may erase the `stored` session when it is given
/// `seen`.
fn may_delete(stored: &Session, seen: &Session) -> bool {
    stored.pending.is_none()
        && stored.last_seq == seen.last_seq
        && stored.updated_at == seen.updated_at
}

/// Whether `name` can be a record's kind or key.
pub(crate) fn is_record_name(name: &str) -> bool {
    (1..=128).contains(&name.len())
        && name
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}
