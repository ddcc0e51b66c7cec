//! Reads history back from the journal.

use std::io::{self, Read};
use std::sync::Arc;

use super::disk::{DiskFile, Stream};
use super::index::{Found, Span};
use super::line::{self, Record};
use crate::store::{Event, Question};

/// Holds the file open, so that spans stay valid even if a deletion replaces the journal.
#[derive(Clone)]
pub(super) struct Reader(pub Arc<dyn DiskFile>);

impl Reader {
    pub fn questions(&self, found: Vec<Found>) -> io::Result<Vec<Question>> {
        // An import puts many questions in one line, so the last line read is kept.
        let mut last_line = None;
        found
            .into_iter()
            .map(|found| self.question(found, &mut last_line))
            .collect()
    }

    fn question(
        &self,
        found: Found,
        last_line: &mut Option<(Span, Record)>,
    ) -> io::Result<Question> {
        let (id, spans) = match found {
            Found::InMemory(question) => return Ok(Arc::unwrap_or_clone(question)),
            Found::Stored(id, spans) => (id, spans),
        };
        let mut question = None;
        for span in spans {
            let mut record = match last_line.take() {
                Some((last_span, record)) if last_span == span => record,
                _ => self.record(span.clone())?,
            };
            let is_about_it = |event: &mut Event| {
                let about = event.body.question_id();
                about.is_some_and(|about| about.as_str() == id)
            };
            for event in record.events.extract_if(.., is_about_it) {
                question = Question::after(question, &record.session_id, event);
            }
            *last_line = Some((span, record));
        }
        question
            .ok_or_else(|| io::Error::other(format!("the journal no longer holds question {id}")))
    }

    pub fn events(&self, spans: Vec<Span>) -> io::Result<Vec<Event>> {
        let mut events = Vec::new();
        for span in spans {
            events.extend(self.record(span)?.events);
        }
        Ok(events)
    }

    pub fn bytes(&self, span: &Span) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; (span.end - span.start) as usize];
        Stream::new(&*self.0, span.start).read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn record(&self, span: Span) -> io::Result<Record> {
        line::decode(&self.bytes(&span)?).map_err(|_| damage_at(span.start))
    }
}

pub(super) fn damage_at(offset: u64) -> io::Error {
    io::Error::other(format!("the journal is damaged at byte {offset}"))
}
