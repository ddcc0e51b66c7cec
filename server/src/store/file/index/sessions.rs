//! The index's sessions.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ids::{Id, Ids};
use super::lines::Lines;
use super::narrow::{Millis, ProfileNumber};
use super::renumbering::Renumbering;
use super::sorted_list::{SortedList, SparseMap};
use super::table::{SharedValues, Table};
use super::{Number, Span};
use crate::store::query::allows;
use crate::store::{Party, Session, SessionId, SessionQuery, Timestamp};

/// A long session has a [`Bookmark`] about this many events apart.
const EVENTS_PER_BOOKMARK: u32 = 64;
const NO_PARENT: Number = Number::MAX;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "SavedEntry", from = "SavedEntry")]
#[repr(C, packed)]
struct Entry {
    updated_at: Millis,
    last_seq: u32,
    last_line: Number,
    profile: ProfileNumber,
    /// Its parent's number in [`Sessions::parent_ids`], or `NO_PARENT`.
    parent: Number,
}

/// An entry without the names of its fields, which would triple a checkpoint's size.
type SavedEntry = (i64, u32, Number, Number, Number);

impl From<Entry> for SavedEntry {
    fn from(entry: Entry) -> Self {
        (
            entry.updated_at.get(),
            entry.last_seq,
            entry.last_line,
            entry.profile.get(),
            entry.parent,
        )
    }
}

impl From<SavedEntry> for Entry {
    fn from((updated_at, last_seq, last_line, profile, parent): SavedEntry) -> Self {
        Self {
            updated_at: Millis::new(updated_at),
            last_seq,
            last_line,
            profile: ProfileNumber::new(profile),
            parent,
        }
    }
}

/// What many sessions have in common.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Profile {
    party: Party,
    has_audience: bool,
    began_with_audience: bool,
}

/// A place from which to walk back through a session's lines, without starting at its end.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Bookmark {
    session: Number,
    /// The number of the line's last event.
    seq: u32,
    line: Number,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Sessions {
    ids: Ids,
    entries: Table<Entry>,
    profiles: SharedValues<Profile>,
    parent_ids: Ids,
    /// The sessions that cannot be rebuilt from their entries, such as those with a pending
    /// question, a notice or feedback.
    whole: SparseMap<Arc<Session>>,
    by_time: SortedList,
    bookmarks: SortedList<Bookmark>,
}

impl Sessions {
    pub fn count(&self) -> Number {
        self.entries.count()
    }

    pub fn number(&self, id: &SessionId) -> Option<Number> {
        self.ids.number(Id::of(id.as_str()))
    }

    pub fn id(&self, number: Number) -> Option<SessionId> {
        self.ids.get(number).with_text(str::parse).ok()
    }

    pub fn last_line(&self, number: Number) -> Number {
        self.entries[number].last_line
    }

    pub fn updated_at(&self, number: Number) -> Timestamp {
        Timestamp::from_millis(self.entries[number].updated_at.get())
    }

    pub fn get(&self, number: Number) -> Option<Session> {
        match self.whole.get(number) {
            Some(session) => Some(Session::clone(session)),
            None => self.rebuild(number),
        }
    }

    /// Stores a session as it is after `line`, and returns its number.
    pub fn put(&mut self, session: Session, line: Number) -> Number {
        let number = self.ids.add(Id::of(session.session_id.as_str()));
        let parent = session.parent.as_ref();
        let entry = Entry {
            updated_at: Millis::new(session.updated_at.millis()),
            last_seq: session.last_seq as u32,
            last_line: line,
            profile: ProfileNumber::new(self.profiles.add(&Profile {
                party: session.party.clone(),
                has_audience: session.has_audience,
                began_with_audience: session.began_with_audience,
            })),
            parent: parent.map_or(NO_PARENT, |id| self.parent_ids.add(Id::of(id.as_str()))),
        };
        if number == self.count() {
            self.entries.push(entry);
        } else {
            self.replace(number, entry);
        }
        let sort_key = |number: &Number| sort_key(&self.entries, &self.ids, *number);
        self.by_time.insert(number, sort_key);

        let needs_whole = self.rebuild(number).as_ref() != Some(&session);
        let whole = needs_whole.then(|| Arc::new(session));
        self.whole.set(number, whole);
        number
    }

    /// Its time is its sort key, so this takes it out of `by_time`.
    fn replace(&mut self, number: Number, entry: Entry) {
        let sort_key = |number: &Number| sort_key(&self.entries, &self.ids, *number);
        self.by_time.remove(&sort_key(&number), sort_key);
        let before = std::mem::replace(&mut self.entries[number], entry);
        if before.last_seq / EVENTS_PER_BOOKMARK != entry.last_seq / EVENTS_PER_BOOKMARK {
            let bookmark = Bookmark {
                session: number,
                seq: entry.last_seq,
                line: entry.last_line,
            };
            self.bookmarks
                .insert(bookmark, |bookmark| (bookmark.session, bookmark.seq));
        }
    }

    fn rebuild(&self, number: Number) -> Option<Session> {
        let entry = self.entries[number];
        let profile = self.profiles.get(entry.profile.get());
        let mut session = Session::new(self.id(number)?);
        session.last_seq = entry.last_seq.into();
        session.updated_at = Timestamp::from_millis(entry.updated_at.get());
        session.party = profile.party.clone();
        session.has_audience = profile.has_audience;
        session.began_with_audience = profile.began_with_audience;
        if entry.parent != NO_PARENT {
            session.parent = self.parent_ids.get(entry.parent).with_text(str::parse).ok();
        }
        Some(session)
    }

    /// The lines that hold a session's next `limit` events after number `after`, in order.
    pub fn spans(&self, lines: &Lines, number: Number, after: u64, limit: usize) -> Vec<Span> {
        let last_wanted = after.saturating_add(limit as u64);
        let mut later_bookmarks = self.bookmarks.range(
            &|bookmark| (bookmark.session, u64::from(bookmark.seq)) < (number, last_wanted),
            &|bookmark| bookmark.session <= number,
        );
        let (start, mut last_seq) = match later_bookmarks.next() {
            Some(bookmark) => (bookmark.line, bookmark.seq),
            None => (self.last_line(number), self.entries[number].last_seq),
        };
        let mut spans = Vec::new();
        for line in lines.back_from(start) {
            if u64::from(last_seq) <= after {
                break;
            }
            last_seq -= lines.event_count(line);
            if u64::from(last_seq) < last_wanted {
                spans.push(lines.span(line));
            }
        }
        spans.reverse();
        spans
    }

    /// The sessions that match, of those whose numbers pass `is_candidate`.
    pub fn matching(
        &self,
        query: &SessionQuery,
        is_candidate: impl Fn(Number) -> bool,
    ) -> Vec<Session> {
        let sort_key = |number: &Number| sort_key(&self.entries, &self.ids, *number);
        let after = query.after.as_ref();
        let after = after.map(|(at, id)| (at.millis(), Id::of(id.as_str())));
        let is_visible = self
            .profiles
            .test_each(|profile| allows(&query.viewer, &profile.party));
        let read = |number: &Number| {
            if !is_visible[self.entries[*number].profile.get() as usize] || !is_candidate(*number) {
                return None;
            }
            self.get(*number).filter(|session| query.matches(session))
        };
        if query.waiting == Some(true) || query.with_feedback {
            // Such sessions are always stored whole, and those are few.
            let matching = self.whole.iter().filter(|entry| query.matches(&entry.1));
            let mut numbers: Vec<Number> = matching.map(|entry| entry.0).collect();
            numbers.sort_unstable_by_key(|number| Reverse(sort_key(number)));
            return numbers.iter().filter_map(read).take(query.limit).collect();
        }
        let is_after = |number: &Number| after.is_none_or(|after| sort_key(number) < after);
        let candidates = self.by_time.range(&|_| false, &is_after).rev();
        candidates.filter_map(read).take(query.limit).collect()
    }

    /// No profile or parent stays that only a deleted session had.
    pub fn renumbered(&self, sessions: &Renumbering, lines: &Renumbering) -> Self {
        let mut kept = Self {
            ids: self.ids.renumbered(sessions),
            whole: self.whole.renumbered(|number| sessions.get(number)),
            by_time: self.by_time.filter_map(|number| sessions.get(*number)),
            bookmarks: self.bookmarks.filter_map(|bookmark| {
                Some(Bookmark {
                    session: sessions.get(bookmark.session)?,
                    seq: bookmark.seq,
                    line: lines.of_kept(bookmark.line),
                })
            }),
            ..Self::default()
        };
        let mut new_profiles = HashMap::new();
        for number in sessions.kept() {
            let mut entry = self.entries[number];
            entry.last_line = lines.of_kept(entry.last_line);
            let old = entry.profile.get();
            let add = || ProfileNumber::new(kept.profiles.add(self.profiles.get(old)));
            entry.profile = *new_profiles.entry(old).or_insert_with(add);
            if entry.parent != NO_PARENT {
                entry.parent = kept.parent_ids.add(self.parent_ids.get(entry.parent));
            }
            kept.entries.push(entry);
        }
        kept
    }
}

fn sort_key<'a>(entries: &Table<Entry>, ids: &'a Ids, number: Number) -> (i64, Id<'a>) {
    (entries[number].updated_at.get(), ids.get(number))
}
