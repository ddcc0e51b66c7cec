//! Caches the latest questions, so that asking, answering and delivering read no file.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Number;
use crate::store::{Event, Question, SessionId};

/// Counted in bytes of the journal. It holds some thousands of ordinary questions.
const MAX_UNDELIVERED_BYTES: usize = 4 << 20;
/// A session's next ask reads its last question, which has usually just been delivered.
const MAX_DELIVERED_BYTES: usize = 512 << 10;

#[derive(Clone, Default)]
pub(super) struct Cache {
    undelivered: Pool,
    delivered: Pool,
}

#[derive(Clone, Default)]
struct Pool {
    entries: BTreeMap<Number, Entry>,
    total_bytes: usize,
}

#[derive(Clone)]
struct Entry {
    question: Arc<Question>,
    bytes: usize,
}

impl Cache {
    pub fn get(&self, number: Number) -> Option<Arc<Question>> {
        let undelivered = self.undelivered.entries.get(&number);
        let entry = undelivered.or_else(|| self.delivered.entries.get(&number))?;
        Some(entry.question.clone())
    }

    /// Applies one of a question's events, which came from a line of `line_bytes`.
    pub fn apply(&mut self, number: Number, session: &SessionId, event: Event, line_bytes: usize) {
        let undelivered = self.undelivered.remove(number);
        let before = undelivered.or_else(|| self.delivered.remove(number));
        let bytes = line_bytes + before.as_ref().map_or(0, |entry| entry.bytes);
        let before = before.map(|entry| Arc::unwrap_or_clone(entry.question));
        let Some(question) = Question::after(before, session, event) else {
            return;
        };
        let is_delivered = question.phase().is_delivered();
        let question = Arc::new(question);
        let entry = Entry { question, bytes };
        if is_delivered {
            self.delivered.insert(number, entry, MAX_DELIVERED_BYTES);
        } else {
            self.undelivered
                .insert(number, entry, MAX_UNDELIVERED_BYTES);
        }
    }
}

impl Pool {
    /// Makes room by dropping the oldest questions.
    fn insert(&mut self, number: Number, entry: Entry, max_bytes: usize) {
        self.total_bytes += entry.bytes;
        self.entries.insert(number, entry);
        while self.total_bytes > max_bytes
            && let Some((_, oldest)) = self.entries.pop_first()
        {
            self.total_bytes -= oldest.bytes;
        }
    }

    fn remove(&mut self, number: Number) -> Option<Entry> {
        let entry = self.entries.remove(&number)?;
        self.total_bytes -= entry.bytes;
        Some(entry)
    }
}
