//! Reads history back from the journal.

use std::io::{self, Read};
use std::sync::Arc;

use super::disk::{DiskFile, Stream};
use super::index::{Found, Span};
use super::line::{self, Record};
use crate::store::{Event, Question};

/// Holds the file open, so that spans stay good even if a deletion replaces the journal meanwhile.
#[derive(Clone)]
pub(super) struct Reader(pub Arc<dyn DiskFile>);

impl Reader {
    pub fn questions(&self, found: Vec<Found>) -> io::Result<Vec<Question>> {
        // An import puts many neighbours in one line.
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
            let mut record = last_line
                .take()
                .filter(|(known, _)| *known == span)
                .map_or_else(|| self.record(span.clone()), |(_, record)| Ok(record))?;
            for event in record.events.extract_if(.., |event| {
                event
                    .body
                    .question_id()
                    .is_some_and(|own| own.as_str() == id)
            }) {
                question = Question::after(question, &record.session_id, event);
            }
            *last_line = Some((span, record));
        }
        question
            .ok_or_else(|| io::Error::other(format!("the journal no longer holds question {id}")))
    }

    pub fn events(&self, spans: Vec<Span>) -> io::Result<Vec<Event>> {
        let records = spans
            .into_iter()
            .map(|span| self.record(span))
            .collect::<io::Result<Vec<_>>>()?;
        Ok(records
            .into_iter()
            .flat_map(|record| record.events)
            .collect())
    }

    fn record(&self, span: Span) -> io::Result<Record> {
        let mut text = vec![0; (span.end - span.start) as usize];
        Stream::new(&*self.0, span.start).read_exact(&mut text)?;
        line::decode(&text)
            .map_err(|_| io::Error::other(format!("the journal is damaged at byte {}", span.start)))
    }
}
