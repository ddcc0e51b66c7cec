//! A complete store that keeps everything in memory, checked by the conformance suite.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use ask_user::store::*;
use tokio::sync::Mutex;

#[derive(Default)]
struct Tables {
    sessions: HashMap<SessionId, Session>,
    logs: HashMap<SessionId, Vec<Event>>,
    questions: HashMap<QuestionId, Question>,
    /// By kind and key.
    records: HashMap<(String, String), Vec<u8>>,
}

/// Clones share their tables and hints, as two connections to one database would.
#[derive(Clone, Default)]
pub struct MemoryStore {
    tables: Arc<Mutex<Tables>>,
    hints: HintSender,
}

#[async_trait]
impl AskUserStore for MemoryStore {
    async fn append(&self, id: &SessionId, events: Vec<NewEvent>) -> StoreResult<()> {
        if events.is_empty() {
            return Ok(());
        }
        let mut tables = self.tables.lock().await;
        let stored = tables.sessions.get(id).cloned();
        let session = stored.unwrap_or_else(|| Session::new(id.clone()));
        let admitted = session.admit(events, |question_id| {
            let question = tables.questions.get(question_id)?;
            Some((question.session_id.clone(), question.phase()))
        })?;

        tables.sessions.insert(id.clone(), admitted.session);
        let log = tables.logs.entry(id.clone()).or_default();
        log.extend(admitted.events.clone());
        for event in admitted.events {
            let question_id = event.body.question_id();
            let before = question_id.and_then(|id| tables.questions.remove(id));
            if let Some(question) = Question::after(before, id, event) {
                tables.questions.insert(question.id().clone(), question);
            }
        }
        // Sent while the lock is held, which keeps them in order.
        for change in admitted.changes {
            self.hints.send(Hint::Changed(change));
        }
        Ok(())
    }

    async fn question(&self, id: &QuestionId) -> StoreResult<Option<Question>> {
        let tables = self.tables.lock().await;
        Ok(tables.questions.get(id).cloned())
    }

    async fn questions(&self, query: &QuestionQuery) -> StoreResult<Vec<Question>> {
        let tables = self.tables.lock().await;
        let mut found: Vec<_> = tables.questions.values().collect();
        found.retain(|question| query.matches(question));
        found.sort_by(|left, right| query.compare(left, right));
        Ok(found.into_iter().take(query.limit).cloned().collect())
    }

    async fn session(&self, id: &SessionId) -> StoreResult<Option<Session>> {
        let tables = self.tables.lock().await;
        Ok(tables.sessions.get(id).cloned())
    }

    async fn sessions(&self, query: &SessionQuery) -> StoreResult<Vec<Session>> {
        let tables = self.tables.lock().await;
        let mut found: Vec<_> = tables.sessions.values().collect();
        found.retain(|session| query.matches(session));
        found.sort_by(|left, right| query.compare(left, right));
        Ok(found.into_iter().take(query.limit).cloned().collect())
    }

    async fn events(&self, id: &SessionId, after: u64, limit: usize) -> StoreResult<Vec<Event>> {
        let tables = self.tables.lock().await;
        let Some(log) = tables.logs.get(id) else {
            return Ok(Vec::new());
        };
        let later = log.iter().filter(|event| event.seq > after);
        Ok(later.take(limit).cloned().collect())
    }

    async fn delete_sessions(&self, sessions: Vec<Session>) -> StoreResult<u64> {
        let mut tables = self.tables.lock().await;
        let mut deleted = 0;
        for seen in sessions {
            let id = &seen.session_id;
            if let Some(stored) = tables.sessions.get(id)
                && stored.pending.is_none()
                && stored.last_seq == seen.last_seq
                && stored.updated_at == seen.updated_at
            {
                tables.sessions.remove(id);
                tables.logs.remove(id);
                tables.questions.retain(|_, asked| asked.session_id != *id);
                deleted += 1;
            }
        }
        if deleted > 0 {
            self.hints.send(Hint::Resync);
        }
        Ok(deleted)
    }

    fn subscribe(&self) -> Hints {
        self.hints.subscribe()
    }
}

#[async_trait]
impl RecordStore for MemoryStore {
    async fn record(&self, kind: &str, key: &str) -> StoreResult<Option<Vec<u8>>> {
        let tables = self.tables.lock().await;
        Ok(tables.records.get(&(kind.into(), key.into())).cloned())
    }

    async fn put_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<()> {
        let mut tables = self.tables.lock().await;
        tables.records.insert((kind.into(), key.into()), value);
        Ok(())
    }

    async fn insert_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<bool> {
        let mut tables = self.tables.lock().await;
        let Entry::Vacant(entry) = tables.records.entry((kind.into(), key.into())) else {
            return Ok(false);
        };
        entry.insert(value);
        Ok(true)
    }

    async fn remove_record(&self, kind: &str, key: &str) -> StoreResult<bool> {
        let mut tables = self.tables.lock().await;
        Ok(tables.records.remove(&(kind.into(), key.into())).is_some())
    }

    async fn record_keys(&self, kind: &str) -> StoreResult<Vec<String>> {
        let tables = self.tables.lock().await;
        let of_kind = tables.records.keys().filter(|(own, _)| own == kind);
        Ok(of_kind.map(|(_, key)| key.clone()).collect())
    }
}

#[tokio::main]
async fn main() {
    for name in conformance::CHECKS {
        let store = MemoryStore::default();
        conformance::run_check(name, async || store.clone()).await;
    }
}
