//! What the file store keeps in memory: pending questions, and where everything else is in the journal.

use std::collections::{BTreeSet, HashMap};
use std::ops::Bound;

use crate::store::query::allows;
use crate::store::{
    Admitted, NewEvent, Party, Phase, Question, QuestionId, QuestionQuery, Refusal, Session, SessionId,
    SessionQuery, Status, Timestamp,
};

/// One line of the journal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Span {
    pub offset: u64,
    pub length: usize,
}

/// A question, or the lines to build it from.
pub(super) enum Found {
    Pending(Box<Question>),
    Stored(QuestionId, Vec<Span>),
}

type Position = (Timestamp, QuestionId);

/// Questions in the order of a query. They mostly arrive in that order, so a sorted list is cheap.
#[derive(Default)]
struct Shelf(Vec<Position>);

impl Shelf {
    fn set(&mut self, position: &Position, is_present: bool) {
        match (self.0.binary_search(position), is_present) {
            (Err(place), true) => self.0.insert(place, position.clone()),
            (Ok(place), false) => drop(self.0.remove(place)),
            _ => {}
        }
    }

    /// Those that pass the query's `created_from` and `after`.
    fn within(&self, query: &QuestionQuery) -> &[Position] {
        let recent = &self.0[self.0.partition_point(|(at, _)| Some(*at) < query.created_from)..];
        let edge = recent.partition_point(|(at, id)| query.matches_position(*at, id) == query.newest_first);
        if query.newest_first { &recent[..edge] } else { &recent[edge..] }
    }
}

#[derive(Default)]
struct Shelves {
    all: Shelf,
    undelivered: Shelf,
}

impl Shelves {
    fn file(&mut self, position: &Position, phase: Phase) {
        self.all.set(position, true);
        self.undelivered.set(position, !phase.is_delivered());
    }

    fn narrowest(&self, query: &QuestionQuery) -> &Shelf {
        if query.undelivered || query.status == Some(Status::Ready) { &self.undelivered } else { &self.all }
    }
}

struct SessionEntry {
    session: Session,
    /// Each line, with the number of its last event.
    lines: Vec<(u64, Span)>,
    shelves: Shelves,
}

struct QuestionEntry {
    session_id: SessionId,
    created_at: Timestamp,
    fingerprint: Box<str>,
    party: Party,
    phase: Phase,
    lines: Vec<Span>,
    /// Kept only while it is pending.
    question: Option<Box<Question>>,
}

#[derive(Default)]
pub(super) struct Index {
    sessions: HashMap<SessionId, SessionEntry>,
    sessions_by_time: BTreeSet<(Timestamp, SessionId)>,
    questions: HashMap<QuestionId, QuestionEntry>,
    shelves: Shelves,
    pending: Shelf,
}

impl Index {
    pub fn admit(&self, session_id: &SessionId, events: Vec<NewEvent>) -> Result<Admitted, Refusal> {
        let session = self.session(session_id).cloned().unwrap_or_else(|| Session::new(session_id.clone()));
        session
            .admit(events, |id| self.questions.get(id).map(|entry| (entry.session_id.clone(), entry.phase)))
    }

    /// Takes in an append that is durable at `span`.
    pub fn apply(&mut self, admitted: Admitted, span: Span) {
        let Admitted { session, events, phases, .. } = admitted;
        let session_id = session.session_id.clone();
        let log = self.sessions.entry(session_id.clone()).or_insert_with(|| SessionEntry {
            session: session.clone(),
            lines: Vec::new(),
            shelves: Shelves::default(),
        });
        self.sessions_by_time.remove(&(log.session.updated_at, session_id.clone()));
        self.sessions_by_time.insert((session.updated_at, session_id.clone()));
        log.lines.push((session.last_seq, span));
        log.session = session;

        for question in events.into_iter().filter_map(|event| Question::after(None, &session_id, event)) {
            let entry = QuestionEntry {
                session_id: session_id.clone(),
                created_at: question.created_at,
                fingerprint: question.asked.fingerprint.as_str().into(),
                phase: question.phase(),
                party: question.asked.party(),
                lines: Vec::with_capacity(3),
                question: None,
            };
            let id = question.id().clone();
            self.questions.insert(id, QuestionEntry { question: Some(Box::new(question)), ..entry });
        }
        for (id, phase) in phases {
            let Some(entry) = self.questions.get_mut(&id) else { continue };
            let is_pending = phase.status() == Status::Ready;
            entry.phase = phase;
            entry.question.take_if(|_| !is_pending);
            if entry.lines.last() != Some(&span) {
                entry.lines.push(span);
            }
            let position = (entry.created_at, id);
            log.shelves.file(&position, phase);
            self.shelves.file(&position, phase);
            self.pending.set(&position, is_pending);
        }
    }

    pub fn question(&self, id: &QuestionId) -> Option<Found> {
        let entry = self.questions.get(id)?;
        Some(
            entry
                .question
                .clone()
                .map_or_else(|| Found::Stored(id.clone(), entry.lines.clone()), Found::Pending),
        )
    }

    pub fn questions(&self, query: &QuestionQuery) -> Vec<Found> {
        let mut matching = self.matching(query);
        let in_order =
            std::iter::from_fn(|| if query.newest_first { matching.next_back() } else { matching.next() });
        in_order.take(query.limit).filter_map(|id| self.question(id)).collect()
    }

    pub fn count(&self, query: &QuestionQuery) -> usize {
        // Every page of the pane asks for this one.
        if *query == QuestionQuery::pending() { self.pending.0.len() } else { self.matching(query).count() }
    }

    fn matching<'a>(&'a self, query: &'a QuestionQuery) -> impl DoubleEndedIterator<Item = &'a QuestionId> {
        let shelf = match &query.session_id {
            Some(id) => self.sessions.get(id).map(|entry| entry.shelves.narrowest(query)),
            None if query.status == Some(Status::Ready) => Some(&self.pending),
            None => Some(self.shelves.narrowest(query)),
        };
        shelf.into_iter().flat_map(|shelf| shelf.within(query)).map(|(_, id)| id).filter(|id| {
            let entry = self.questions.get(*id);
            entry.is_some_and(|entry| {
                query.matches_state(&entry.session_id, entry.phase, &entry.fingerprint)
                    && allows(&query.viewer, &entry.party)
            })
        })
    }

    pub fn session(&self, id: &SessionId) -> Option<&Session> {
        self.sessions.get(id).map(|entry| &entry.session)
    }

    pub fn sessions(&self, query: &SessionQuery) -> Vec<Session> {
        let end = query.after.as_ref().map_or(Bound::Unbounded, Bound::Excluded);
        let latest_first = self.sessions_by_time.range((Bound::Unbounded, end)).rev();
        latest_first
            .filter_map(|(_, id)| self.session(id))
            .filter(|session| query.matches(session))
            .take(query.limit)
            .cloned()
            .collect()
    }

    /// The lines that hold a session's next `limit` events after number `after`.
    pub fn lines(&self, id: &SessionId, after: u64, limit: usize) -> Vec<Span> {
        let lines = self.sessions.get(id).map_or(&[][..], |entry| &entry.lines);
        let later = &lines[lines.partition_point(|(last_seq, _)| *last_seq <= after)..];
        later.iter().take(limit).map(|(_, span)| *span).collect()
    }
}
