//! What the file store keeps in memory: where everything is in the journal, and enough to apply the rules and filters.
//!
//! It grows with history, so it is packed. Entries refer to each other by number, and an ordinary one allocates nothing.

mod cache;
mod search;
mod sorted_list;

use std::ops::Range;
use std::sync::Arc;

use ask_user_shared::Asked;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use smallvec::SmallVec;
use string_interner::DefaultStringInterner;
use string_interner::symbol::{Symbol, SymbolU32};

use self::cache::Cache;
use self::sorted_list::Shelf;
use crate::store::{
    Admitted, EventBody, NewEvent, Party, Phase, Question, Refusal, Session, SessionId, Status,
    Timestamp,
};

/// Raise this with any change to what is serialised here, or to the rules behind it. Checkpoints are then rebuilt.
pub(super) const LAYOUT: u32 = 2;

/// A place in one of the index's lists.
type Number = u32;

/// The bytes of one line of the journal.
pub(super) type Span = Range<u64>;

/// A question, or its id and the lines to build it from.
pub(super) enum Found {
    InMemory(Arc<Question>),
    Stored(String, Vec<Span>),
}

/// Ids, numbered in the order of their arrival.
#[derive(Default, Serialize, Deserialize)]
struct Ids(DefaultStringInterner);

impl Ids {
    fn add(&mut self, id: &str) -> Number {
        self.0.get_or_intern(id).to_usize() as Number
    }

    fn number(&self, id: &str) -> Option<Number> {
        self.0.get(id).map(|symbol| symbol.to_usize() as Number)
    }

    fn id(&self, number: Number) -> &str {
        SymbolU32::try_from_usize(number as usize)
            .and_then(|symbol| self.0.resolve(symbol))
            .unwrap_or_default()
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Shelves {
    all: Shelf,
    undelivered: Shelf,
}

#[derive(Default, Serialize, Deserialize)]
struct SessionEntry {
    updated_at: i64,
    party: Number,
    /// Only if there is more to the session than the other fields say.
    whole: Option<Box<Session>>,
    lines: SmallVec<[Number; 4]>,
    shelves: Shelves,
}

#[derive(Serialize, Deserialize)]
struct QuestionEntry {
    session: Number,
    party: Number,
    created_at: i64,
    phase: Phase,
    fingerprint: Fingerprint,
    lines: SmallVec<[Number; 4]>,
}

/// A hash, since a fingerprint can be any text.
#[derive(PartialEq, Serialize, Deserialize)]
struct Fingerprint([u128; 2]);

impl Fingerprint {
    fn of(text: &str) -> Self {
        let hash = Sha256::digest(text);
        let (halves, _) = hash.as_chunks();
        Self([
            u128::from_le_bytes(halves[0]),
            u128::from_le_bytes(halves[1]),
        ])
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Index {
    /// Where each line ends, from the header on, and the number of its last event.
    lines: Vec<(u64, u64)>,
    /// Of all those lines.
    pub checksum: u32,
    parties: Vec<Party>,
    session_ids: Ids,
    sessions: Vec<SessionEntry>,
    sessions_by_time: Shelf,
    question_ids: Ids,
    questions: Vec<QuestionEntry>,
    shelves: Shelves,
    pending: Shelf,
    #[serde(skip)]
    cache: Cache,
}

impl Index {
    pub fn new(header: &[u8]) -> Self {
        let mut index = Self::default();
        index.add_line(header, 0);
        index
    }

    /// How many of the journal's bytes it covers.
    pub fn length(&self) -> u64 {
        self.lines.last().map_or(0, |(end, _)| *end)
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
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
            let entry = &self.questions[self.question_ids.number(id.as_str())? as usize];
            Some((
                self.session_ids.id(entry.session).parse().ok()?,
                entry.phase,
            ))
        })
    }

    /// Takes in an append, whose `line` is durable and the journal's next.
    pub fn apply(
        &mut self,
        Admitted {
            session,
            events,
            phases,
            ..
        }: Admitted,
        line: &[u8],
    ) {
        let (line_number, session_id) = (
            self.add_line(line, session.last_seq),
            session.session_id.clone(),
        );
        let session = self.put_session(session, line_number);
        let about_questions = events
            .into_iter()
            .filter(|event| event.body.question_id().is_some());
        for (event, (id, phase)) in about_questions.zip(phases) {
            let number = self.question_ids.add(id.as_str());
            if let EventBody::Asked(asked) = &event.body {
                self.add_question(session, event.at, asked, phase);
            }
            self.move_question(number, phase, line_number);
            self.cache.follow(number, &session_id, event, line.len());
        }
    }

    pub fn session(&self, id: &SessionId) -> Option<Session> {
        self.session_at(self.session_ids.number(id.as_str())?)
    }

    fn add_line(&mut self, line: &[u8], last_seq: u64) -> Number {
        let mut checksum = crc32fast::Hasher::new_with_initial(self.checksum);
        checksum.update(line);
        self.checksum = checksum.finalize();
        self.lines
            .push((self.length() + line.len() as u64, last_seq));
        self.lines.len() as Number - 1
    }

    fn put_session(&mut self, session: Session, line: Number) -> Number {
        let (number, party) = (
            self.session_ids.add(session.session_id.as_str()),
            self.add_party(&session.party),
        );
        if number as usize == self.sessions.len() {
            self.sessions.push(SessionEntry::default());
        }
        self.shelve_session(number, false);
        let entry = &mut self.sessions[number as usize];
        (entry.updated_at, entry.party, entry.whole) = (session.updated_at.millis(), party, None);
        entry.lines.push(line);
        self.shelve_session(number, true);
        if self.session_at(number).as_ref() != Some(&session) {
            self.sessions[number as usize].whole = Some(Box::new(session));
        }
        number
    }

    fn shelve_session(&mut self, number: Number, is_present: bool) {
        let place = |number| {
            (
                self.sessions[number as usize].updated_at,
                self.session_ids.id(number),
            )
        };
        self.sessions_by_time.set(number, is_present, place);
    }

    fn session_at(&self, number: Number) -> Option<Session> {
        let entry = &self.sessions[number as usize];
        if let Some(whole) = &entry.whole {
            return Some((**whole).clone());
        }
        let mut session = Session::new(self.session_ids.id(number).parse().ok()?);
        session.last_seq = self.lines[*entry.lines.last()? as usize].1;
        session.updated_at = Timestamp::from_millis(entry.updated_at);
        session.party = self.parties[entry.party as usize].clone();
        Some(session)
    }

    /// There are only as many as there have been agents' tokens.
    fn add_party(&mut self, party: &Party) -> Number {
        let known = self.parties.iter().rposition(|known| known == party);
        known.unwrap_or_else(|| {
            self.parties.push(party.clone());
            self.parties.len() - 1
        }) as Number
    }

    fn add_question(&mut self, session: Number, at: Timestamp, asked: &Asked, phase: Phase) {
        let (party, fingerprint) = (
            self.add_party(&asked.party()),
            Fingerprint::of(&asked.fingerprint),
        );
        let lines = SmallVec::new();
        self.questions.push(QuestionEntry {
            session,
            party,
            created_at: at.millis(),
            phase,
            fingerprint,
            lines,
        });
    }

    fn move_question(&mut self, number: Number, phase: Phase, line: Number) {
        let entry = &mut self.questions[number as usize];
        entry.phase = phase;
        if entry.lines.last() != Some(&line) {
            entry.lines.push(line);
        }
        let of_session = &mut self.sessions[entry.session as usize].shelves;
        let place = |number| {
            (
                self.questions[number as usize].created_at,
                self.question_ids.id(number),
            )
        };
        for shelves in [of_session, &mut self.shelves] {
            shelves.all.set(number, true, place);
            shelves
                .undelivered
                .set(number, !phase.is_delivered(), place);
        }
        self.pending
            .set(number, phase.status() == Status::Ready, place);
    }
}
