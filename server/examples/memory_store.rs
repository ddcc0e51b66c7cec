//! A complete store that keeps everything in memory, checked by the conformance suite.

use std::collections::HashMap;
use std::sync::Arc;

use ask_user::store::*;
use tokio::sync::Mutex;

#[derive(Default)]
struct Tables {
    logs: HashMap<SessionId, (Session, Vec<Event>)>,
    questions: HashMap<QuestionId, Question>,
    records: HashMap<(String, String), Vec<u8>>,
}

#[derive(Clone, Default)]
struct MemoryStore {
    tables: Arc<Mutex<Tables>>,
    hints: HintSender,
}

#[async_trait]
impl AskUserStore for MemoryStore {
    async fn append(&self, id: &SessionId, events: Vec<NewEvent>) -> StoreResult<()> {
        let Tables {
            logs, questions, ..
        } = &mut *self.tables.lock().await;
        let session = logs
            .get(id)
            .map_or_else(|| Session::new(id.clone()), |(session, _)| session.clone());
        let admitted = session.admit(events, |id| {
            questions.get(id).map(|q| (q.session_id.clone(), q.phase()))
        })?;
        for event in admitted.events {
            let log = logs
                .entry(id.clone())
                .or_insert_with(|| (session.clone(), Vec::new()));
            log.0 = admitted.session.clone();
            log.1.push(event.clone());
            let before = event.body.question_id().and_then(|id| questions.remove(id));
            questions.extend(
                Question::after(before, id, event)
                    .map(|question| (question.id().clone(), question)),
            );
        }
        admitted
            .changes
            .into_iter()
            .for_each(|change| self.hints.send(Hint::Changed(change)));
        Ok(())
    }

    async fn question(&self, id: &QuestionId) -> StoreResult<Option<Question>> {
        Ok(self.tables.lock().await.questions.get(id).cloned())
    }

    async fn questions(&self, query: &QuestionQuery) -> StoreResult<Vec<Question>> {
        let tables = self.tables.lock().await;
        let mut found: Vec<_> = tables
            .questions
            .values()
            .filter(|question| query.matches(question))
            .collect();
        found.sort_by(|a, b| query.compare(a, b));
        Ok(found.into_iter().take(query.limit).cloned().collect())
    }

    async fn session(&self, id: &SessionId) -> StoreResult<Option<Session>> {
        Ok(self
            .tables
            .lock()
            .await
            .logs
            .get(id)
            .map(|(session, _)| session.clone()))
    }

    async fn sessions(&self, query: &SessionQuery) -> StoreResult<Vec<Session>> {
        let tables = self.tables.lock().await;
        let mut found: Vec<_> = tables
            .logs
            .values()
            .map(|log| &log.0)
            .filter(|s| query.matches(s))
            .collect();
        found.sort_by(|a, b| query.compare(a, b));
        Ok(found.into_iter().take(query.limit).cloned().collect())
    }

    async fn events(&self, id: &SessionId, after: u64, limit: usize) -> StoreResult<Vec<Event>> {
        let tables = self.tables.lock().await;
        let log = tables
            .logs
            .get(id)
            .into_iter()
            .flat_map(|(_, events)| events);
        Ok(log
            .filter(|event| event.seq > after)
            .take(limit)
            .cloned()
            .collect())
    }

    async fn delete_sessions(&self, sessions: Vec<Session>) -> StoreResult<u64> {
        let Tables {
            logs, questions, ..
        } = &mut *self.tables.lock().await;
        let before = logs.len();
        logs.retain(|_, (session, _)| session.pending.is_some() || !sessions.contains(session));
        questions.retain(|_, question| logs.contains_key(&question.session_id));
        self.hints.send(Hint::Resync);
        Ok((before - logs.len()) as u64)
    }

    fn subscribe(&self) -> Hints {
        self.hints.subscribe()
    }
}

#[async_trait]
impl RecordStore for MemoryStore {
    async fn record(&self, kind: &str, key: &str) -> StoreResult<Option<Vec<u8>>> {
        Ok(self
            .tables
            .lock()
            .await
            .records
            .get(&(kind.into(), key.into()))
            .cloned())
    }

    async fn put_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<()> {
        self.tables
            .lock()
            .await
            .records
            .insert((kind.into(), key.into()), value);
        Ok(())
    }

    async fn insert_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<bool> {
        let records = &mut self.tables.lock().await.records;
        let key = (kind.into(), key.into());
        Ok(!records.contains_key(&key) && records.insert(key, value).is_none())
    }

    async fn remove_record(&self, kind: &str, key: &str) -> StoreResult<bool> {
        Ok(self
            .tables
            .lock()
            .await
            .records
            .remove(&(kind.into(), key.into()))
            .is_some())
    }

    async fn record_keys(&self, kind: &str) -> StoreResult<Vec<String>> {
        let tables = self.tables.lock().await;
        Ok(tables
            .records
            .keys()
            .filter(|(of, _)| of == kind)
            .map(|(_, key)| key.clone())
            .collect())
    }
}

#[tokio::main]
async fn main() {
    // Clones share their tables, which stands in for opening the same database again.
    conformance::run(async || {
        let store = MemoryStore::default();
        async move || store.clone()
    })
    .await;
}
