//! The latest questions that no agent has the result of, so that a question's usual life reads no file.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Number;
use crate::store::{Event, Question, SessionId};

/// Counted as in the journal. It holds some thousands of ordinary questions.
const MOST_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Cache {
    questions: BTreeMap<Number, (Arc<Question>, usize)>,
    bytes: usize,
}

impl Cache {
    pub fn get(&self, number: Number) -> Option<Arc<Question>> {
        self.questions
            .get(&number)
            .map(|(question, _)| question.clone())
    }

    /// Takes in one of the question's events, from a line of `bytes`.
    pub fn follow(&mut self, number: Number, session_id: &SessionId, event: Event, bytes: usize) {
        let (before, earlier_bytes) = self.questions.remove(&number).unzip();
        self.bytes -= earlier_bytes.unwrap_or(0);
        let after = Question::after(before.map(Arc::unwrap_or_clone), session_id, event);
        if let Some(question) = after.filter(|question| !question.phase().is_delivered()) {
            let bytes = bytes + earlier_bytes.unwrap_or(0);
            self.questions.insert(number, (Arc::new(question), bytes));
            self.bytes += bytes;
        }
        while self.bytes > MOST_BYTES
            && let Some((_, (_, bytes))) = self.questions.pop_first()
        {
            self.bytes -= bytes;
        }
    }
}
