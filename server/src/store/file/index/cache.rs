//! Caches the latest undelivered questions, so that asking, answering and delivering read no file.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Number;
use crate::store::{Event, Question, SessionId};

/// Counted in bytes of the journal. It holds some thousands of ordinary questions.
const MAX_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Cache {
    entries: BTreeMap<Number, Entry>,
    total_bytes: usize,
}

struct Entry {
    question: Arc<Question>,
    bytes: usize,
}

impl Cache {
    pub fn get(&self, number: Number) -> Option<Arc<Question>> {
        Some(self.entries.get(&number)?.question.clone())
    }

    /// Applies one of a question's events, which came from a line of `line_bytes`.
    pub fn apply(&mut self, number: Number, session: &SessionId, event: Event, line_bytes: usize) {
        let mut before = None;
        let mut bytes = line_bytes;
        if let Some(entry) = self.entries.remove(&number) {
            self.total_bytes -= entry.bytes;
            bytes += entry.bytes;
            before = Some(Arc::unwrap_or_clone(entry.question));
        }
        if let Some(question) = Question::after(before, session, event)
            && !question.phase().is_delivered()
        {
            let question = Arc::new(question);
            self.entries.insert(number, Entry { question, bytes });
            self.total_bytes += bytes;
        }
        while self.total_bytes > MAX_BYTES
            && let Some((_, oldest)) = self.entries.pop_first()
        {
            self.total_bytes -= oldest.bytes;
        }
    }
}
