//! Finds damage, and makes a whole journal of what a damaged one still holds.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ask_user_shared::{CancelReason, Outcome};

use super::disk::{RealDisk, Stream};
use super::folder::Folder;
use super::index::Index;
use super::line::{self, BadLine, Record};
use super::{OpenError, claim, recovery};
use crate::store::{Admitted, Event, EventBody, NewEvent, Phase, QuestionId, SessionId};
use crate::util::clock;
use crate::util::private_fs::if_present;

pub(crate) struct Salvaged {
    pub kept: usize,
    /// The numbers of the lines that were left out.
    pub lost: Vec<usize>,
    /// The journal as it was.
    pub original: PathBuf,
}

/// Whether the journal would open. It takes no lock and changes nothing.
pub(crate) fn inspect(root: &Path) -> Result<(), OpenError> {
    let folder = Folder::as_it_is(Arc::new(RealDisk), root);
    match if_present(folder.disk.open(&folder.journal())) {
        Ok(Some(file)) if file.length().is_ok_and(|length| length > 0) => {
            recovery::read(&folder, file).map(drop)
        }
        found => found.map(drop).map_err(|source| OpenError::Io {
            path: folder.journal(),
            source,
        }),
    }
}

/// `None` if the journal opens as it is. One from a newer version is refused, since it is not damaged.
pub(crate) fn salvage(root: &Path) -> Result<Option<Salvaged>, OpenError> {
    let (folder, _held) = claim(root)?;
    match recovery::open(&folder) {
        Err(OpenError::Damaged { .. }) => {}
        opened => return opened.map(|_| None),
    }
    let io_error = |source| OpenError::Io {
        path: folder.journal(),
        source,
    };
    let file = folder.disk.open(&folder.journal()).map_err(io_error)?;
    let original = folder
        .journal()
        .with_extension(format!("damaged-{}", clock::now().millis()));
    let (mut salvaged, mut newer) = (
        Salvaged {
            kept: 0,
            lost: Vec::new(),
            original,
        },
        None,
    );
    let staged = folder.stage(|out| {
        out.write_all(line::header().as_bytes())?;
        let mut rebuilt = Rebuilt {
            out,
            index: Index::new(&[]),
            numbers: HashMap::new(),
            undelivered: BTreeMap::new(),
            maybe_delivered: BTreeMap::new(),
        };
        for (number, text) in (1..).zip(recovery::lines(&*file, 0)) {
            match line::decode(&text?) {
                Ok(record) if rebuilt.take(&record)? => salvaged.kept += 1,
                Err(BadLine::Unknown(error)) => {
                    newer = Some(recovery::from_the_future(&folder, number, &error))
                }
                Err(BadLine::Damaged) if number == 1 => {}
                _ => {
                    salvaged.lost.push(number);
                    rebuilt.maybe_delivered.append(&mut rebuilt.undelivered);
                }
            }
        }
        rebuilt.mark_maybe_delivered()
    });
    newer.map_or(Ok(()), Err)?;
    let staged = staged.map_err(io_error)?;
    let copy = folder.stage(|out| io::copy(&mut Stream::new(&*file, 0), out).map(drop));
    (copy.and_then(|copy| copy.put_at(&salvaged.original)))
        .and_then(|()| staged.put_at(&folder.journal()))
        .map_err(io_error)?;
    Ok(Some(salvaged))
}

struct Rebuilt<'a> {
    out: &'a mut dyn Write,
    index: Index,
    /// The new number of each event that was kept, by its old one.
    numbers: HashMap<(SessionId, u64), u64>,
    undelivered: BTreeMap<QuestionId, SessionId>,
    /// Those that were undelivered when a line was lost.
    maybe_delivered: BTreeMap<QuestionId, SessionId>,
}

impl Rebuilt<'_> {
    /// Returns whether the rules allow the record without those that were lost.
    fn take(&mut self, Record { session_id, events }: &Record) -> io::Result<bool> {
        let Some(first) = events.first() else {
            return Ok(false);
        };
        let key = |seq| (session_id.clone(), seq);
        let (session, is_ask) = (
            self.index.session(session_id),
            matches!(first.body, EventBody::Asked(_)),
        );
        // Only a session's first event or a question says whose it is.
        let is_ownerless = session.is_none() && first.seq > 1 && !is_ask;
        if is_ownerless || self.numbers.contains_key(&key(first.seq)) {
            return Ok(false);
        }
        let mut offered = Vec::new();
        // The session went on, so its question had ended. Nobody knows how, and that is never an answer.
        let went_on = |id: &QuestionId| match &first.body {
            EventBody::Delivered { question_id, .. } => question_id == id,
            body => is_ask || matches!(body, EventBody::Message { .. }),
        };
        if let Some(id) = session.and_then(|session| session.pending).filter(went_on) {
            offered.push(self.ending(session_id, id, first));
        }
        let added = offered.len();
        offered.extend(events.iter().map(|event| match &event.body {
            EventBody::MessagesRead { seqs, .. } => {
                let seqs = seqs
                    .iter()
                    .filter_map(|seq| self.numbers.get(&key(*seq)).copied());
                NewEvent::new(event.at, EventBody::messages_read(seqs.collect()))
            }
            _ => event.clone().into(),
        }));
        let Ok(admitted) = self.index.admit(session_id, offered) else {
            return Ok(false);
        };
        self.numbers.extend(
            events
                .iter()
                .zip(&admitted.events[added..])
                .map(|(old, new)| (key(old.seq), new.seq)),
        );
        self.write(admitted).map(|()| true)
    }

    /// One approval never serves twice. These results can still be read by their ids.
    fn mark_maybe_delivered(&mut self) -> io::Result<()> {
        for (id, session_id) in std::mem::take(&mut self.maybe_delivered) {
            let mark = NewEvent::new(clock::now(), EventBody::delivered(id));
            self.index
                .admit(&session_id, vec![mark])
                .map_or(Ok(()), |admitted| self.write(admitted))?;
        }
        Ok(())
    }

    fn write(&mut self, admitted: Admitted) -> io::Result<()> {
        for (id, phase) in &admitted.phases {
            match phase {
                Phase::Settled(_) => self
                    .undelivered
                    .insert(id.clone(), admitted.session.session_id.clone()),
                _ => self.undelivered.remove(id),
            };
        }
        let text = line::encode(&admitted.session.session_id, &admitted.events)?;
        self.index.apply(admitted, &text);
        self.out.write_all(&text)
    }

    fn ending(&self, session_id: &SessionId, id: QuestionId, next: &Event) -> NewEvent {
        let abandoned = NewEvent::new(next.at, EventBody::settled(id.clone(), Outcome::Abandoned));
        if self
            .index
            .admit(session_id, vec![abandoned.clone()])
            .is_ok()
        {
            return abandoned;
        }
        // From its deadline on, the rules allow nothing else.
        NewEvent::new(
            next.at,
            EventBody::settled(id, Outcome::cancelled(CancelReason::Timeout, None)),
        )
    }
}
