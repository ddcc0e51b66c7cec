//! Reads history back from the journal.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Mutex;

use super::index::{Found, Span};
use super::line::{self, Record};
use crate::store::{Event, Question};
use crate::sync::lock;

/// Holds the file open, so that spans stay good even if a deletion replaces the journal meanwhile.
pub(super) struct Reader(Mutex<File>);

impl Reader {
    pub fn open(path: &Path) -> io::Result<Self> {
        File::open(path).map(Mutex::new).map(Self)
    }

    pub fn question(&self, found: Found) -> io::Result<Question> {
        let (id, spans) = match found {
            Found::Pending(question) => return Ok(*question),
            Found::Stored(id, spans) => (id, spans),
        };
        let mut question = None;
        for span in spans {
            let Record { session_id, events } = self.record(span)?;
            for event in events.into_iter().filter(|event| event.body.question_id() == Some(&id)) {
                question = Question::after(question, &session_id, event);
            }
        }
        question.ok_or_else(|| io::Error::other(format!("the journal no longer holds question {id}")))
    }

    pub fn events(&self, spans: Vec<Span>) -> io::Result<Vec<Event>> {
        let records = spans.into_iter().map(|span| self.record(span)).collect::<io::Result<Vec<_>>>()?;
        Ok(records.into_iter().flat_map(|record| record.events).collect())
    }

    fn record(&self, span: Span) -> io::Result<Record> {
        let mut text = vec![0; span.length];
        {
            let mut file = lock(&self.0);
            file.seek(SeekFrom::Start(span.offset))?;
            file.read_exact(&mut text)?;
        }
        line::decode(&text)
            .map_err(|_| io::Error::other(format!("the journal is damaged at byte {}", span.offset)))
    }
}
