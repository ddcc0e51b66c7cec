//! The conformance suite fails a store with a defect, and names the check that found it.
//!
//! The clock is paused, so each `pause` lets every other task run, and no timeout takes real time.

use std::collections::HashMap;
use std::time::Duration;

use ask_user::store::*;
use tokio::sync::Mutex;
use tokio_stream::StreamExt;

use crate::store_conformance::memory_store::MemoryStore;

#[derive(Clone, Copy, PartialEq)]
enum Defect {
    /// The lock that makes a write atomic belongs to one handle, as a mutex in one process does.
    LockPerHandle,
    HintsStayInTheirHandle,
    HintsBeforeCommit,
    HintsInReverse,
    NoResync,
    AppendsOneByOne,
    EmptyAppendCreatesSession,
    CachesQuestions,
    CapsLimits,
    IgnoresCaseOfIds,
    TruncatesEvents,
    NeverReady,
    DeletionComparesJson,
    DeletionComparesTooEarly,
    DeletionCountsItsInput,
    PutRemovesFirst,
}

/// One handle on a correct store, with one defect added.
struct Defective {
    defect: Defect,
    inner: MemoryStore,
    /// For the defects that send hints themselves.
    hints: HintSender,
    lock: Mutex<()>,
    cache: Mutex<HashMap<QuestionId, Option<Question>>>,
    empty_sessions: Mutex<Vec<SessionId>>,
}

/// Returns a function that opens a new handle on one empty store.
fn opener(defect: Defect) -> impl AsyncFn() -> Defective {
    let inner = MemoryStore::default();
    let shared_hints = HintSender::default();
    async move || Defective {
        defect,
        inner: inner.clone(),
        hints: match defect {
            Defect::HintsStayInTheirHandle => HintSender::default(),
            _ => shared_hints.clone(),
        },
        lock: Mutex::default(),
        cache: Mutex::default(),
        empty_sessions: Mutex::default(),
    }
}

async fn pause() {
    tokio::time::sleep(Duration::from_millis(1)).await;
}

impl Defective {
    /// Applies the rules, and writes nothing.
    async fn admit(&self, id: &SessionId, events: &[NewEvent]) -> StoreResult<Admitted> {
        let stored = self.inner.session(id).await?;
        let session = stored.unwrap_or_else(|| Session::new(id.clone()));
        let questions = self.inner.questions(&QuestionQuery::default()).await?;
        Ok(session.admit(events.to_vec(), |id| {
            let question = questions.iter().find(|question| question.id() == id)?;
            Some((question.session_id.clone(), question.phase()))
        })?)
    }

    fn send(&self, changes: impl IntoIterator<Item = Change>) {
        for change in changes {
            self.hints.send(Hint::Changed(change));
        }
    }
}

#[async_trait]
impl AskUserStore for Defective {
    async fn append(&self, id: &SessionId, events: Vec<NewEvent>) -> StoreResult<()> {
        match self.defect {
            Defect::LockPerHandle => {
                let _guard = self.lock.lock().await;
                self.admit(id, &events).await?;
                pause().await;
                // It trusts its own lock, so it reports success whatever has happened since.
                let _ = self.inner.append(id, events).await;
            }
            Defect::HintsStayInTheirHandle => {
                let admitted = self.admit(id, &events).await?;
                self.inner.append(id, events).await?;
                self.send(admitted.changes);
            }
            Defect::HintsBeforeCommit => {
                self.send(self.admit(id, &events).await?.changes);
                pause().await;
                self.inner.append(id, events).await?;
            }
            Defect::HintsInReverse => {
                let admitted = self.admit(id, &events).await?;
                self.inner.append(id, events).await?;
                self.send(admitted.changes.into_iter().rev());
            }
            Defect::AppendsOneByOne => {
                for event in events {
                    self.inner.append(id, vec![event]).await?;
                    pause().await;
                }
            }
            Defect::EmptyAppendCreatesSession if events.is_empty() => {
                self.empty_sessions.lock().await.push(id.clone());
            }
            Defect::IgnoresCaseOfIds => {
                let id = id.as_str().to_lowercase().parse().unwrap();
                self.inner.append(&id, events).await?;
            }
            _ => self.inner.append(id, events).await?,
        }
        Ok(())
    }

    async fn question(&self, id: &QuestionId) -> StoreResult<Option<Question>> {
        let current = self.inner.question(id).await?;
        if self.defect == Defect::CachesQuestions {
            let mut cache = self.cache.lock().await;
            return Ok(cache.entry(id.clone()).or_insert(current).clone());
        }
        Ok(current)
    }

    async fn questions(&self, query: &QuestionQuery) -> StoreResult<Vec<Question>> {
        self.inner.questions(query).await
    }

    async fn session(&self, id: &SessionId) -> StoreResult<Option<Session>> {
        if self.empty_sessions.lock().await.contains(id) {
            return Ok(Some(Session::new(id.clone())));
        }
        self.inner.session(id).await
    }

    async fn sessions(&self, query: &SessionQuery) -> StoreResult<Vec<Session>> {
        let mut sessions = self.inner.sessions(query).await?;
        if self.defect == Defect::CapsLimits {
            sessions.truncate(100);
        }
        Ok(sessions)
    }

    async fn events(&self, id: &SessionId, after: u64, limit: usize) -> StoreResult<Vec<Event>> {
        let mut events = self.inner.events(id, after, limit).await?;
        if self.defect == Defect::TruncatesEvents {
            for event in &mut events {
                if let EventBody::Settled { outcome, .. } = &mut event.body
                    && let ask_user::shared::Outcome::Cancelled { comment, .. } = outcome
                {
                    comment.get_or_insert_default().truncate(65_535);
                }
            }
        }
        Ok(events)
    }

    async fn delete_sessions(&self, mut sessions: Vec<Session>) -> StoreResult<u64> {
        let all = SessionQuery::default();
        let stored = self.inner.sessions(&all).await?;
        match self.defect {
            Defect::DeletionComparesJson => {
                let json = |session: &Session| serde_json::to_string(session).unwrap();
                sessions.retain(|seen| stored.iter().any(|stored| json(stored) == json(seen)));
                self.inner.delete_sessions(sessions).await
            }
            Defect::DeletionComparesTooEarly => {
                sessions.retain(|seen| stored.contains(seen));
                pause().await;
                let mut current = self.inner.sessions(&all).await?;
                current.retain(|now| sessions.iter().any(|old| old.session_id == now.session_id));
                self.inner.delete_sessions(current).await
            }
            Defect::DeletionCountsItsInput => {
                let count = sessions.len() as u64;
                self.inner.delete_sessions(sessions).await?;
                Ok(count)
            }
            _ => self.inner.delete_sessions(sessions).await,
        }
    }

    fn subscribe(&self) -> Hints {
        match self.defect {
            Defect::HintsStayInTheirHandle | Defect::HintsBeforeCommit | Defect::HintsInReverse => {
                self.hints.subscribe()
            }
            Defect::NoResync => {
                Box::pin(self.inner.subscribe().filter(|hint| *hint != Hint::Resync))
            }
            _ => self.inner.subscribe(),
        }
    }

    async fn check(&self) -> StoreResult<()> {
        match self.defect {
            Defect::NeverReady => Err(StoreError::unavailable("not ready")),
            _ => Ok(()),
        }
    }
}

#[async_trait]
impl RecordStore for Defective {
    async fn record(&self, kind: &str, key: &str) -> StoreResult<Option<Vec<u8>>> {
        self.inner.record(kind, key).await
    }

    async fn put_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<()> {
        if self.defect == Defect::PutRemovesFirst {
            self.inner.remove_record(kind, key).await?;
            pause().await;
        }
        self.inner.put_record(kind, key, value).await
    }

    async fn insert_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<bool> {
        if self.defect != Defect::LockPerHandle {
            return self.inner.insert_record(kind, key, value).await;
        }
        let _guard = self.lock.lock().await;
        if self.inner.record(kind, key).await?.is_some() {
            return Ok(false);
        }
        pause().await;
        self.inner.put_record(kind, key, value).await?;
        Ok(true)
    }

    async fn remove_record(&self, kind: &str, key: &str) -> StoreResult<bool> {
        self.inner.remove_record(kind, key).await
    }

    async fn record_keys(&self, kind: &str) -> StoreResult<Vec<String>> {
        self.inner.record_keys(kind).await
    }
}

/// Defines a test for each line: the check must fail with a message that holds the given text.
macro_rules! failing_checks {
    ($($check:ident: $defect:ident, $message:literal;)*) => {$(
        #[tokio::test(start_paused = true)]
        #[should_panic(expected = $message)]
        async fn $check() {
            conformance::run_check(stringify!($check), opener(Defect::$defect)).await;
        }
    )*};
}

failing_checks! {
    one_ask_wins: LockPerHandle, "one_ask_wins: assertion";
    one_settlement_and_one_delivery_win: LockPerHandle, "delivery_win: assertion";
    one_session_gets_a_contested_question_id: LockPerHandle, "question_id: assertion";
    one_insert_and_one_removal_win: LockPerHandle, "removal_win: assertion";
    an_insert_never_replaces_a_racing_put: LockPerHandle, "racing_put: assertion";
    a_hinted_event_is_readable: HintsStayInTheirHandle, "a hint never came";
    every_subscriber_gets_each_change_in_order: HintsInReverse, "in_order: assertion";
    a_slow_subscriber_gets_every_hint_or_resync: NoResync, "hints were lost silently";
    deletion_sends_resync: NoResync, "a hint never came";
    racing_appends_are_all_kept_whole: AppendsOneByOne, "two appends were interleaved";
    a_dropped_append_is_all_or_nothing: AppendsOneByOne, "2 events, 1 polls";
    an_empty_append_creates_no_session: EmptyAppendCreatesSession, "no_session: assertion";
    a_write_is_readable_at_once_through_every_handle: CachesQuestions, "handle: assertion";
    any_limit_is_honoured: CapsLimits, "is_honoured: assertion";
    ids_are_compared_by_their_bytes: IgnoresCaseOfIds, "PendingExists";
    a_large_event_is_kept: TruncatesEvents, "an 8 MiB event changed";
    a_new_store_is_ready: NeverReady, "not ready";
    deletion_compares_the_last_number_and_time: DeletionComparesJson, "no event was added";
    deletion_never_loses_a_racing_append: DeletionComparesTooEarly, "1 deleted";
    a_deleted_session_is_counted_once: DeletionCountsItsInput, "counted_once: assertion";
    a_put_is_atomic: PutRemovesFirst, "missing while it was being replaced";
}

#[tokio::test(start_paused = true)]
#[should_panic(expected = "the store failed the check a_hinted_event_is_readable: ")]
async fn run_names_the_check_that_failed() {
    conformance::run(async || opener(Defect::HintsBeforeCommit)).await;
}

/// `run` opens one handle at a time, and asks nothing that it did not always ask.
#[tokio::test(start_paused = true)]
async fn run_passes_a_store_that_is_correct_in_one_process() {
    let defects = [
        Defect::LockPerHandle,
        Defect::HintsStayInTheirHandle,
        Defect::NoResync,
        Defect::DeletionComparesJson,
    ];
    for defect in defects {
        conformance::run(async || opener(defect)).await;
    }
}
