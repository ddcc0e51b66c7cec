//! Answers queries from the index.

use super::{Fingerprint, Found, Index, Number, Shelves, Span};
use crate::store::query::allows;
use crate::store::{Identity, QuestionId, QuestionQuery, Session, SessionId, SessionQuery, Status};

impl Index {
    pub fn question(&self, id: &QuestionId) -> Option<Found> {
        self.question_ids
            .number(id.as_str())
            .map(|number| self.found(number))
    }

    pub fn questions(&self, query: &QuestionQuery) -> Vec<Found> {
        let mut matching = self.matching(query);
        let in_order = std::iter::from_fn(|| {
            if query.newest_first {
                matching.next_back()
            } else {
                matching.next()
            }
        });
        in_order
            .take(query.limit)
            .map(|number| self.found(number))
            .collect()
    }

    pub fn count(&self, query: &QuestionQuery) -> usize {
        self.matching(query).count()
    }

    pub fn sessions(&self, query: &SessionQuery) -> Vec<Session> {
        let place = |number: Number| {
            (
                self.sessions[number as usize].updated_at,
                self.session_ids.id(number),
            )
        };
        let end = query
            .after
            .as_ref()
            .map(|(at, id)| (at.millis(), id.as_str()));
        let all = &self.sessions_by_time.0;
        let earlier =
            &all[..all.partition_point(|number| end.is_none_or(|end| place(*number) < end))];
        let (visible, needs_whole) = (
            self.visible_to(&query.viewer),
            query.waiting == Some(true) || query.with_feedback,
        );
        let may_match = |number: &&Number| {
            let entry = &self.sessions[**number as usize];
            visible[entry.party as usize] && (entry.whole.is_some() || !needs_whole)
        };
        let sessions = earlier
            .iter()
            .rev()
            .filter(may_match)
            .filter_map(|number| self.session_at(*number));
        sessions
            .filter(|session| query.matches(session))
            .take(query.limit)
            .collect()
    }

    /// The lines that hold a session's next `limit` events after number `after`.
    pub fn lines(&self, id: &SessionId, after: u64, limit: usize) -> Vec<Span> {
        let Some(number) = self.session_ids.number(id.as_str()) else {
            return Vec::new();
        };
        let lines = &self.sessions[number as usize].lines;
        let later = &lines[lines.partition_point(|line| self.lines[*line as usize].1 <= after)..];
        later
            .iter()
            .take(limit)
            .map(|line| self.span(*line))
            .collect()
    }

    fn matching<'a>(&'a self, query: &'a QuestionQuery) -> impl DoubleEndedIterator<Item = Number> {
        // Taken apart, so that a new filter cannot be forgotten here.
        let QuestionQuery {
            session_id,
            status,
            undelivered,
            fingerprint,
            viewer,
            created_from: _,
            newest_first: _,
            after: _,
            limit: _,
        } = query;
        let is_pending = *status == Some(Status::Ready);
        let narrowest = |shelves: &'a Shelves| {
            if *undelivered || is_pending {
                &shelves.undelivered
            } else {
                &shelves.all
            }
        };
        let shelf = match session_id {
            Some(id) => self
                .session_ids
                .number(id.as_str())
                .map(|number| narrowest(&self.sessions[number as usize].shelves)),
            None if is_pending => Some(&self.pending),
            None => Some(narrowest(&self.shelves)),
        };
        let (visible, fingerprint) = (
            self.visible_to(viewer),
            fingerprint.as_deref().map(Fingerprint::of),
        );
        self.within(shelf.map_or(&[], |shelf| &shelf.0), query)
            .iter()
            .copied()
            .filter(move |number| {
                let entry = &self.questions[*number as usize];
                visible[entry.party as usize]
                    && query.matches_phase(entry.phase)
                    && fingerprint
                        .as_ref()
                        .is_none_or(|wanted| *wanted == entry.fingerprint)
            })
    }

    /// Those that pass the query's `created_from` and `after`.
    fn within<'a>(&self, shelf: &'a [Number], query: &QuestionQuery) -> &'a [Number] {
        let place = |number: &Number| {
            (
                self.questions[*number as usize].created_at,
                self.question_ids.id(*number),
            )
        };
        let from = query.created_from.map_or(0, |from| from.millis());
        let recent = &shelf[shelf.partition_point(|number| place(number).0 < from)..];
        match query
            .after
            .as_ref()
            .map(|(at, id)| (at.millis(), id.as_str()))
        {
            None => recent,
            Some(after) if query.newest_first => {
                &recent[..recent.partition_point(|number| place(number) < after)]
            }
            Some(after) => &recent[recent.partition_point(|number| place(number) <= after)..],
        }
    }

    /// By the number of each party.
    fn visible_to(&self, viewer: &Option<Identity>) -> Vec<bool> {
        self.parties
            .iter()
            .map(|party| allows(viewer, party))
            .collect()
    }

    fn found(&self, number: Number) -> Found {
        self.cache
            .get(number)
            .map(Found::InMemory)
            .unwrap_or_else(|| {
                let spans = self.questions[number as usize]
                    .lines
                    .iter()
                    .map(|line| self.span(*line));
                Found::Stored(self.question_ids.id(number).into(), spans.collect())
            })
    }

    fn span(&self, line: Number) -> Span {
        self.lines[line as usize - 1].0..self.lines[line as usize].0
    }
}
