//! The state that readers, the writer and the background thread share.

use std::io;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use super::folder::Folder;
use super::index::Index;
use super::journal::Journal;
use super::line::Record;
use super::reader::Reader;
use super::search_file::SearchFile;
use crate::store::{
    Admitted, HintSender, NewEvent, Question, QuestionQuery, Session, SessionQuery,
};

pub(super) struct Shared {
    pub folder: Arc<Folder>,
    /// Whoever holds this may add to the journal or replace it. It is locked before `contents`.
    pub journal: Mutex<Journal>,
    pub contents: RwLock<Contents>,
    pub hints: HintSender,
}

/// An index, and the files that it describes. A clone is cheap, and stays readable whatever is
/// appended or deleted afterwards.
#[derive(Clone)]
pub(super) struct Contents {
    pub index: Index,
    pub reader: Reader,
    pub search: SearchFile,
    /// How many of the journal's bytes there were when a checkpoint was last begun.
    pub checkpointed: u64,
    /// Set once a failed append may have left lines that the index lacks, but a restart would find.
    pub may_be_incomplete: bool,
}

impl Shared {
    pub fn new(folder: Arc<Folder>, contents: Contents) -> Self {
        Self {
            folder,
            journal: Mutex::new(contents.journal()),
            contents: RwLock::new(contents),
            hints: HintSender::default(),
        }
    }

    /// The contents as they are now, for work that is too slow to hold the lock.
    pub fn snapshot(&self) -> Contents {
        self.contents.read().clone()
    }
}

impl Contents {
    pub fn new(index: Index, reader: Reader, search: SearchFile) -> Self {
        Self {
            index,
            reader,
            search,
            checkpointed: 0,
            may_be_incomplete: false,
        }
    }

    /// What appends to the journal that these contents describe.
    pub fn journal(&self) -> Journal {
        Journal::new(self.reader.0.clone(), self.index.length())
    }

    /// Adds an append. Its `line` must be the next line of the journal.
    pub fn apply(&mut self, admitted: Admitted, line: &[u8]) {
        let session_id = admitted.session.session_id.clone();
        self.index.apply(admitted, line, |subject, event| {
            self.search.add(subject, &session_id, event);
        });
    }

    /// Checks a stored line's record against the rules again, and adds it.
    pub fn replay(&mut self, record: Record, line: &[u8]) -> Result<(), String> {
        let session = self.index.session(&record.session_id);
        let expected = session.map_or(0, |session| session.last_seq) + 1;
        let mut numbered = record.events.iter().zip(expected..);
        if record.events.is_empty() || numbered.any(|(event, seq)| event.seq != seq) {
            return Err(format!("event {expected} of its session should come next"));
        }
        let events = record.events.into_iter().map(NewEvent::from).collect();
        let admitted = self
            .index
            .admit(&record.session_id, events)
            .map_err(|refusal| refusal.to_string())?;
        self.apply(admitted, line);
        Ok(())
    }

    /// This may read the whole search file.
    pub fn search_questions(&self, query: &QuestionQuery) -> io::Result<Vec<Question>> {
        let matches = self.search.questions_with(&query.prefilter.terms)?;
        let found = self
            .index
            .questions(query, |number| matches.contains(number));
        self.reader.questions(found)
    }

    /// This may read the whole search file.
    pub fn search_sessions(&self, query: &SessionQuery) -> io::Result<Vec<Session>> {
        let matches = self.search.sessions_with(&query.message_terms)?;
        Ok(self
            .index
            .sessions(query, |number| matches.contains(number)))
    }
}
