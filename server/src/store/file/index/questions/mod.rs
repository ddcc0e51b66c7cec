//! The index's questions.

mod search;

use std::collections::HashMap;

use ask_user_shared::{Asked, Audience};
use serde::{Deserialize, Serialize};

use super::ids::{Id, Ids};
use super::lines::Lines;
use super::narrow::{Millis, ProfileNumber};
use super::renumbering::Renumbering;
use super::sorted_list::{SortedList, SparseMap};
use super::table::{SharedValues, Table};
use super::{Number, Span};
use crate::store::query::has_files;
use crate::store::{Party, Phase, QuestionId, Status, Timestamp};

/// Stands for a phase that is in [`Questions::pending_phases`].
const PENDING: u8 = u8::MAX;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "SavedEntry", from = "SavedEntry")]
#[repr(C, packed)]
struct Entry {
    created_at: Millis,
    session: Number,
    profile: ProfileNumber,
    last_line: Number,
    /// How many of its session's lines in a row, ending with `last_line`, are about it.
    run_length: u8,
    /// Its phase's number in [`Questions::ended_phases`], or `PENDING`.
    phase: u8,
    /// Different fingerprints can have the same hash, so a match must be checked.
    fingerprint_hash: u16,
}

/// An entry without the names of its fields, which would triple a checkpoint's size.
type SavedEntry = (i64, Number, Number, Number, u8, u8, u16);

impl From<Entry> for SavedEntry {
    fn from(entry: Entry) -> Self {
        (
            entry.created_at.get(),
            entry.session,
            entry.profile.get(),
            entry.last_line,
            entry.run_length,
            entry.phase,
            entry.fingerprint_hash,
        )
    }
}

impl From<SavedEntry> for Entry {
    fn from(saved: SavedEntry) -> Self {
        let (created_at, session, profile, last_line, run_length, phase, fingerprint_hash) = saved;
        Self {
            created_at: Millis::new(created_at),
            session,
            profile: ProfileNumber::new(profile),
            last_line,
            run_length,
            phase,
            fingerprint_hash,
        }
    }
}

/// What many questions have in common.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Profile {
    party: Party,
    audience: Audience,
    has_files: bool,
}

/// The same questions in two orders.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Lists {
    by_time: SortedList,
    /// Each session's questions are together, and in order of time.
    by_session: SortedList,
}

/// All that the sort keys are made of.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Rows {
    ids: Ids,
    entries: Table<Entry>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Questions {
    rows: Rows,
    profiles: SharedValues<Profile>,
    ended_phases: SharedValues<Phase>,
    /// Each of these can have a deadline of its own.
    pending_phases: SparseMap<Phase>,
    /// Pairs of a question and one of its lines from before its latest run.
    earlier_lines: SortedList<(Number, Number)>,
    all: Lists,
    undelivered: Lists,
    pending: SortedList,
}

impl Questions {
    pub fn count(&self) -> Number {
        self.rows.entries.count()
    }

    pub fn number(&self, id: &QuestionId) -> Option<Number> {
        self.rows.ids.number(Id::of(id.as_str()))
    }

    pub fn id(&self, number: Number) -> String {
        self.rows.ids.get(number).with_text(str::to_owned)
    }

    pub fn session(&self, number: Number) -> Number {
        self.rows.entries[number].session
    }

    pub fn phase(&self, number: Number) -> Option<Phase> {
        match self.rows.entries[number].phase {
            PENDING => self.pending_phases.get(number).copied(),
            ended => Some(*self.ended_phases.get(ended.into())),
        }
    }

    /// Adds a pending question, and returns its number.
    pub fn add(&mut self, session: Number, line: Number, at: Timestamp, asked: &Asked) -> Number {
        let number = self.rows.ids.add(Id::of(asked.question_id.as_str()));
        self.rows.entries.push(Entry {
            created_at: Millis::new(at.millis()),
            session,
            profile: ProfileNumber::new(self.profiles.add(&Profile {
                party: asked.party(),
                audience: asked.audience.clone(),
                has_files: has_files(asked),
            })),
            last_line: line,
            run_length: 1,
            phase: PENDING,
            fingerprint_hash: fingerprint_hash(&asked.fingerprint),
        });
        self.all.insert(&self.rows, number);
        self.undelivered.insert(&self.rows, number);
        self.pending
            .insert(number, |number| self.rows.time_key(*number));
        number
    }

    pub fn set_audience(&mut self, number: Number, audience: &Audience) {
        let entry = &mut self.rows.entries[number];
        let mut profile = self.profiles.get(entry.profile.get()).clone();
        profile.audience = audience.clone();
        entry.profile = ProfileNumber::new(self.profiles.add(&profile));
    }

    /// Phases only move forward, so this never adds the question to a list.
    pub fn set_phase(&mut self, number: Number, phase: Phase) {
        if phase.status() == Status::Ready {
            self.pending_phases.set(number, Some(phase));
            return;
        }
        self.pending_phases.set(number, None);
        self.rows.entries[number].phase = self.ended_phases.add(&phase) as u8;
        let time_key = |number: &Number| self.rows.time_key(*number);
        self.pending.remove(&time_key(&number), time_key);
        if phase.is_delivered() {
            self.undelivered.remove(&self.rows, number);
        }
    }

    /// Notes that `line`, the journal's last, is about the question.
    pub fn add_line(&mut self, lines: &Lines, number: Number, line: Number) {
        let entry = &mut self.rows.entries[number];
        if entry.last_line == line {
            return;
        }
        if lines.previous(line) != Some(entry.last_line) || entry.run_length == u8::MAX {
            for earlier in entry.run(lines) {
                self.earlier_lines.insert((number, earlier), |pair| *pair);
            }
            entry.run_length = 0;
        }
        entry.last_line = line;
        entry.run_length += 1;
    }

    /// The lines that are about the question, in order.
    pub fn spans(&self, lines: &Lines, number: Number) -> Vec<Span> {
        let mut numbers: Vec<Number> = self.rows.entries[number].run(lines).collect();
        let earlier = self
            .earlier_lines
            .range(&|pair| pair.0 < number, &|pair| pair.0 <= number);
        numbers.extend(earlier.map(|pair| pair.1));
        numbers.sort_unstable();
        numbers.into_iter().map(|line| lines.span(line)).collect()
    }

    /// No profile stays that only a deleted question had.
    pub fn renumbered(
        &self,
        questions: &Renumbering,
        sessions: &Renumbering,
        lines: &Renumbering,
    ) -> Self {
        let mut kept = Self {
            ended_phases: self.ended_phases.clone(),
            pending_phases: self.pending_phases.renumbered(|old| questions.get(old)),
            earlier_lines: self
                .earlier_lines
                .filter_map(|(old, line)| Some((questions.get(*old)?, lines.of_kept(*line)))),
            all: self.all.renumbered(questions),
            undelivered: self.undelivered.renumbered(questions),
            pending: self.pending.filter_map(|old| questions.get(*old)),
            ..Self::default()
        };
        kept.rows.ids = self.rows.ids.renumbered(questions);
        let mut new_profiles = HashMap::new();
        for number in questions.kept() {
            let mut entry = self.rows.entries[number];
            entry.session = sessions.of_kept(entry.session);
            entry.last_line = lines.of_kept(entry.last_line);
            let old = entry.profile.get();
            let add = || ProfileNumber::new(kept.profiles.add(self.profiles.get(old)));
            entry.profile = *new_profiles.entry(old).or_insert_with(add);
            kept.rows.entries.push(entry);
        }
        kept
    }
}

impl Entry {
    /// Its latest lines, newest first.
    fn run(self, lines: &Lines) -> impl Iterator<Item = Number> {
        lines.back_from(self.last_line).take(self.run_length.into())
    }
}

impl Rows {
    fn time_key(&self, number: Number) -> (i64, Id<'_>) {
        (self.entries[number].created_at.get(), self.ids.get(number))
    }

    fn session_key(&self, number: Number) -> (Number, (i64, Id<'_>)) {
        (self.entries[number].session, self.time_key(number))
    }
}

impl Lists {
    fn insert(&mut self, rows: &Rows, number: Number) {
        self.by_time.insert(number, |number| rows.time_key(*number));
        self.by_session
            .insert(number, |number| rows.session_key(*number));
    }

    fn remove(&mut self, rows: &Rows, number: Number) {
        let time_key = |number: &Number| rows.time_key(*number);
        self.by_time.remove(&time_key(&number), time_key);
        let session_key = |number: &Number| rows.session_key(*number);
        self.by_session.remove(&session_key(&number), session_key);
    }

    fn renumbered(&self, numbers: &Renumbering) -> Self {
        Self {
            by_time: self.by_time.filter_map(|old| numbers.get(*old)),
            by_session: self.by_session.filter_map(|old| numbers.get(*old)),
        }
    }
}

fn fingerprint_hash(fingerprint: &str) -> u16 {
    crc32fast::hash(fingerprint.as_bytes()) as u16
}
