//! Wraps a store, and measures how long each of its methods takes.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use prometheus_client::metrics::histogram::Histogram;

use super::{
    AskUserStore, Event, Hints, NewEvent, Question, QuestionId, QuestionQuery, RecordStore,
    Session, SessionId, SessionQuery, StoreResult, async_trait,
};

pub(crate) struct Timed {
    pub store: Arc<dyn AskUserStore>,
    pub reads: Histogram,
    pub writes: Histogram,
}

/// Implements a trait by passing each method on, timed in the histogram that is named before it.
macro_rules! delegate {
    (
        $trait:ident {
            $($histogram:ident: $method:ident($($name:ident: $type:ty),*) -> $result:ty;)*
        }
        $($rest:item)*
    ) => {
        #[async_trait]
        impl $trait for Timed {
            $(async fn $method(&self, $($name: $type),*) -> StoreResult<$result> {
                let started_at = Instant::now();
                let result = self.store.$method($($name),*).await;
                self.$histogram.observe(started_at.elapsed().as_secs_f64());
                result
            })*
            $($rest)*
        }
    };
}

delegate! {
    AskUserStore {
        writes: append(id: &SessionId, events: Vec<NewEvent>) -> ();
        writes: delete_sessions(sessions: Vec<Session>) -> u64;
        reads: question(id: &QuestionId) -> Option<Question>;
        reads: questions(query: &QuestionQuery) -> Vec<Question>;
        reads: count_questions(query: &QuestionQuery) -> u64;
        reads: session(id: &SessionId) -> Option<Session>;
        reads: sessions(query: &SessionQuery) -> Vec<Session>;
        reads: events(id: &SessionId, after: u64, limit: usize) -> Vec<Event>;
        reads: check() -> ();
    }

    fn subscribe(&self) -> Hints {
        self.store.subscribe()
    }

    fn is_shared(&self) -> bool {
        self.store.is_shared()
    }

    fn folder(&self) -> Option<&Path> {
        self.store.folder()
    }
}

delegate! {
    RecordStore {
        writes: put_record(kind: &str, key: &str, value: Vec<u8>) -> ();
        writes: insert_record(kind: &str, key: &str, value: Vec<u8>) -> bool;
        writes: remove_record(kind: &str, key: &str) -> bool;
        reads: record(kind: &str, key: &str) -> Option<Vec<u8>>;
        reads: record_keys(kind: &str) -> Vec<String>;
    }
}
