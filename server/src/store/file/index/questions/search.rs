//! Finds the questions that a query selects.

use super::{PENDING, Profile, Questions, fingerprint_hash};
use crate::store::file::index::Number;
use crate::store::file::index::ids::Id;
use crate::store::file::index::sessions::Sessions;
use crate::store::query::allows;
use crate::store::{QuestionQuery, Status};

impl Questions {
    /// Oldest first. It ignores the prefilter's terms, and compares fingerprints only by a hash.
    pub fn matching<'a>(
        &'a self,
        sessions: &'a Sessions,
        query: &'a QuestionQuery,
    ) -> impl DoubleEndedIterator<Item = Number> {
        // Destructured, so that a new filter cannot be forgotten here.
        let QuestionQuery {
            session_id,
            status,
            undelivered: _,
            fingerprint,
            viewer,
            person,
            prefilter,
            created_from: _,
            newest_first: _,
            after: _,
            limit: _,
        } = query;
        // A session that does not exist gets a number that no question has.
        let session = session_id.as_ref();
        let session = session.map(|id| sessions.number(id).unwrap_or(Number::MAX));
        let is_wanted_profile = self.profiles.test_each(|profile| {
            let Profile {
                party,
                audience,
                has_files,
            } = profile;
            allows(viewer, party)
                && person.iter().all(|person| audience.allows(person, party))
                && (*has_files || !prefilter.with_files)
        });
        let is_wanted_end = self
            .ended_phases
            .test_each(|phase| query.matches_phase(*phase));
        let wants_pending = status.is_none_or(|status| status == Status::Ready);
        let fingerprint = fingerprint.as_deref().map(fingerprint_hash);
        self.candidates(session, query).filter(move |number| {
            let entry = &self.rows.entries[*number];
            let is_wanted_phase = match entry.phase {
                PENDING => wants_pending,
                ended => is_wanted_end[usize::from(ended)],
            };
            is_wanted_phase
                && is_wanted_profile[entry.profile.get() as usize]
                && fingerprint.is_none_or(|hash| hash == entry.fingerprint_hash)
                && prefilter
                    .active_from
                    .is_none_or(|from| sessions.updated_at(entry.session) >= from)
        })
    }

    /// The part of the shortest suitable list that is in `session`, and that passes the query's
    /// `created_from` and `after`.
    fn candidates<'a>(
        &'a self,
        session: Option<Number>,
        query: &QuestionQuery,
    ) -> impl DoubleEndedIterator<Item = Number> + use<'a> {
        let is_pending = query.status == Some(Status::Ready);
        let lists = if query.undelivered || is_pending {
            &self.undelivered
        } else {
            &self.all
        };
        let list = match session {
            Some(_) => &lists.by_session,
            None if is_pending => &self.pending,
            None => &lists.by_time,
        };
        let from = query.created_from.map_or(0, |from| from.millis());
        let after = query.after.as_ref();
        let after = after.map(|(at, id)| (at.millis(), Id::of(id.as_str())));

        let is_too_old = |number: Number| {
            let key = self.rows.time_key(number);
            key.0 < from || (!query.newest_first && after.is_some_and(|after| key <= after))
        };
        let is_too_new = |number: Number| {
            query.newest_first && after.is_some_and(|after| self.rows.time_key(number) >= after)
        };
        let is_before_start = |number: &Number| match session {
            Some(wanted) if self.session(*number) != wanted => self.session(*number) < wanted,
            _ => is_too_old(*number),
        };
        let is_before_end = |number: &Number| match session {
            Some(wanted) if self.session(*number) != wanted => self.session(*number) < wanted,
            _ => !is_too_new(*number),
        };
        list.range(&is_before_start, &is_before_end).copied()
    }
}
