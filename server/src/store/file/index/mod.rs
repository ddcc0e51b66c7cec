//! What the file store keeps in memory: where each session and question is in the journal, and
//! enough about them to apply the rules and filters.
//!
//! It grows with history, so it is compact: about 110 bytes for a question in a session of its own.
//! Entries refer to each other by number, and an ordinary entry allocates nothing.
//!
//! A clone shares nearly all its memory with the original. So slow work, such as saving a
//! checkpoint, uses a clone and holds no lock.

mod cache;
mod ids;
mod lines;
mod narrow;
mod questions;
mod renumbering;
mod sessions;
mod sorted_list;
mod table;

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::cache::Cache;
use self::lines::Lines;
use self::questions::Questions;
use self::renumbering::Renumbering;
use self::sessions::Sessions;
use super::checksum;
use crate::store::{
    Admitted, Event, EventBody, NewEvent, Question, QuestionId, QuestionQuery, Refusal, Session,
    SessionId, SessionQuery,
};

/// Raise this with any change to what a checkpoint or the search file holds, or to the rules behind
/// them. Both are then rebuilt.
pub(super) const LAYOUT: u32 = 5;

/// The position of a line, session or question in its table in the [`Index`].
pub(super) type Number = u32;

/// A byte range of the journal.
pub(super) type Span = Range<u64>;

/// What an event is about.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Question(Number),
    Session(Number),
}

/// A question, or its id and the lines to build it from.
pub(super) enum Found {
    InMemory(Arc<Question>),
    Stored(String, Vec<Span>),
}

/// An index without some sessions, and how it differs from the original.
pub(super) struct Reduced {
    /// Its checksum is not set.
    pub index: Index,
    pub deleted_spans: Vec<Span>,
    pub sessions: Renumbering,
    pub questions: Renumbering,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Index {
    lines: Lines,
    /// The CRC-32 of all those lines.
    pub checksum: u32,
    sessions: Sessions,
    questions: Questions,
    #[serde(skip)]
    cache: Cache,
}

impl Index {
    pub fn new(header: &[u8]) -> Self {
        let mut index = Self::default();
        index.add_line(header, None, 0);
        index
    }

    /// How many of the journal's bytes it covers.
    pub fn length(&self) -> u64 {
        self.lines.total_bytes()
    }

    pub fn line_count(&self) -> usize {
        self.lines.count() as usize
    }

    pub fn admit(
        &self,
        session_id: &SessionId,
        events: Vec<NewEvent>,
    ) -> Result<Admitted, Refusal> {
        let session = self
            .session(session_id)
            .unwrap_or_else(|| Session::new(session_id.clone()));
        session.admit(events, |id| {
            let number = self.questions.number(id)?;
            let session_id = self.sessions.id(self.questions.session(number))?;
            Some((session_id, self.questions.phase(number)?))
        })
    }

    /// Adds an append, and shows each of its events to `visit`. Its `line` must be durable, and the
    /// next line of the journal.
    pub fn apply(
        &mut self,
        admitted: Admitted,
        line: &[u8],
        mut visit: impl FnMut(Subject, &Event),
    ) {
        let session_id = admitted.session.session_id.clone();
        let known = self.sessions.number(&session_id);
        let previous = known.map(|number| self.sessions.last_line(number));
        let line_number = self.add_line(line, previous, admitted.events.len());
        let session = self.sessions.put(admitted.session, line_number);

        let mut phases = admitted.phases.into_iter();
        for event in admitted.events {
            let about = event.body.question_id().and_then(|_| phases.next());
            let Some((id, phase)) = about else {
                visit(Subject::Session(session), &event);
                continue;
            };
            let number = match &event.body {
                EventBody::Asked(asked) => {
                    Some(self.questions.add(session, line_number, event.at, asked))
                }
                _ => self.questions.number(&id),
            };
            // The rules admit no event about an unknown question.
            let Some(number) = number else { continue };
            if let EventBody::Handed { handover, .. } = &event.body {
                self.questions.set_audience(number, &handover.audience);
            }
            self.questions.set_phase(number, phase);
            self.questions.add_line(&self.lines, number, line_number);
            visit(Subject::Question(number), &event);
            self.cache.apply(number, &session_id, event, line.len());
        }
    }

    pub fn session(&self, id: &SessionId) -> Option<Session> {
        self.sessions.get(self.sessions.number(id)?)
    }

    /// The sessions that match, of those whose numbers pass `is_candidate`.
    pub fn sessions(
        &self,
        query: &SessionQuery,
        is_candidate: impl Fn(Number) -> bool,
    ) -> Vec<Session> {
        self.sessions.matching(query, is_candidate)
    }

    /// The lines that hold a session's next `limit` events after number `after`.
    pub fn spans(&self, id: &SessionId, after: u64, limit: usize) -> Vec<Span> {
        match self.sessions.number(id) {
            Some(number) => self.sessions.spans(&self.lines, number, after, limit),
            None => Vec::new(),
        }
    }

    pub fn question(&self, id: &QuestionId) -> Option<Found> {
        self.questions.number(id).map(|number| self.found(number))
    }

    /// The questions that match, of those whose numbers pass `is_candidate`. A question with
    /// another fingerprint than the query's may be among them.
    pub fn questions(
        &self,
        query: &QuestionQuery,
        is_candidate: impl Fn(Number) -> bool,
    ) -> Vec<Found> {
        let matching = self.questions.matching(&self.sessions, query);
        let matching = matching.filter(|number| is_candidate(*number));
        let found = |number| self.found(number);
        if query.newest_first {
            matching.rev().take(query.limit).map(found).collect()
        } else {
            matching.take(query.limit).map(found).collect()
        }
    }

    /// It is exact unless the query has a fingerprint.
    pub fn count(&self, query: &QuestionQuery) -> usize {
        self.questions.matching(&self.sessions, query).count()
    }

    /// The index of a journal from which these sessions' lines are left out.
    pub fn without<'a>(&self, deleted: impl Iterator<Item = &'a SessionId>) -> Reduced {
        let deleted: Vec<Number> = deleted.filter_map(|id| self.sessions.number(id)).collect();
        let sessions = Renumbering::new(self.sessions.count(), deleted.iter().copied());
        let last_lines = deleted.iter().map(|old| self.sessions.last_line(*old));
        let deleted_lines = last_lines.flat_map(|line| self.lines.back_from(line));
        let lines = Renumbering::new(self.lines.count(), deleted_lines);
        let is_deleted = |old: &Number| sessions.get(self.questions.session(*old)).is_none();
        let count = self.questions.count();
        let questions = Renumbering::new(count, (0..count).filter(is_deleted));
        Reduced {
            index: Self {
                lines: self.lines.renumbered(&lines),
                sessions: self.sessions.renumbered(&sessions, &lines),
                questions: self.questions.renumbered(&questions, &sessions, &lines),
                ..Self::default()
            },
            deleted_spans: self.lines.deleted_spans(&lines),
            sessions,
            questions,
        }
    }

    fn add_line(&mut self, line: &[u8], previous: Option<Number>, events: usize) -> Number {
        self.checksum = checksum::extend(self.checksum, line);
        self.lines.push(line.len() as u64, previous, events as u32)
    }

    fn found(&self, number: Number) -> Found {
        if let Some(question) = self.cache.get(number) {
            return Found::InMemory(question);
        }
        let spans = self.questions.spans(&self.lines, number);
        Found::Stored(self.questions.id(number), spans)
    }
}
