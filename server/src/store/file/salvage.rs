//! Finds damage, and builds a valid journal from the intact lines of a damaged one.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ask_user_shared::{CancelReason, Outcome};

use super::disk::{Disk, RealDisk, Stream};
use super::folder::Folder;
use super::index::Index;
use super::line::{self, BadLine, Record};
use super::{OpenError, lock_folder, recovery};
use crate::store::{Admitted, Event, EventBody, NewEvent, Phase, QuestionId, SessionId};
use crate::util::clock;
use crate::util::private_fs::if_present;

pub(crate) struct Salvaged {
    /// How many lines were kept.
    pub kept: usize,
    /// The numbers of the lines that were left out.
    pub lost: Vec<usize>,
    /// Where the damaged journal is kept.
    pub original: PathBuf,
}

/// Whether the journal would open. It takes no lock and changes nothing.
pub(crate) fn inspect(root: &Path) -> Result<(), OpenError> {
    let folder = Folder::without_cleanup(Arc::new(RealDisk), root);
    match if_present(folder.disk.open(&folder.journal())) {
        Ok(Some(file)) if file.length().is_ok_and(|length| length > 0) => {
            recovery::check(&folder, file)
        }
        Ok(_) => Ok(()),
        Err(source) => Err(OpenError::Io {
            path: folder.journal(),
            source,
        }),
    }
}

/// Whether the line that [`OpenError::Damaged`] names has a good checksum and an unknown content,
/// as a newer version would write it. The error is public, and has no field that could say so.
pub(crate) fn is_from_newer_version(journal: &Path, line_number: usize) -> bool {
    let Ok(file) = RealDisk.open(journal) else {
        return false;
    };
    match recovery::lines(&*file, 0).nth(line_number - 1) {
        Some(Ok(text)) => matches!(line::decode(&text), Err(BadLine::Unknown(_))),
        _ => false,
    }
}

/// Returns `None` if the journal opens as it is. A journal from a newer version is refused, since
/// it is not damaged.
pub(crate) fn salvage(root: &Path) -> Result<Option<Salvaged>, OpenError> {
    let (folder, _lock) = lock_folder(root)?;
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
    let mut salvaged = Salvaged {
        kept: 0,
        lost: Vec::new(),
        original,
    };
    let mut newer_version_error = None;
    let staged = folder.stage(|out| {
        out.write_all(line::header().as_bytes())?;
        let mut rebuilt = Rebuilt {
            out,
            index: Index::new(&[]),
            new_seqs: HashMap::new(),
            undelivered: BTreeMap::new(),
            maybe_delivered: BTreeMap::new(),
        };
        for (number, text) in (1..).zip(recovery::lines(&*file, 0)) {
            match line::decode(&text?) {
                Ok(record) if rebuilt.add(&record)? => salvaged.kept += 1,
                Err(BadLine::Unknown(error)) => {
                    newer_version_error =
                        Some(recovery::unreadable_line_error(&folder, number, &error))
                }
                // The header has no checksum, and has been written again above.
                Err(BadLine::Damaged) if number == 1 => {}
                _ => {
                    salvaged.lost.push(number);
                    rebuilt.maybe_delivered.append(&mut rebuilt.undelivered);
                }
            }
        }
        rebuilt.mark_maybe_delivered()
    });
    if let Some(error) = newer_version_error {
        return Err(error);
    }
    let staged = staged.map_err(io_error)?;
    let backup = folder
        .stage(|out| io::copy(&mut Stream::new(&*file, 0), out).map(drop))
        .map_err(io_error)?;
    backup.put_at(&salvaged.original).map_err(io_error)?;
    staged.put_at(&folder.journal()).map_err(io_error)?;
    Ok(Some(salvaged))
}

/// The new journal, while it is being written.
struct Rebuilt<'a> {
    out: &'a mut dyn Write,
    index: Index,
    /// The new number of each event that was kept, by its session and old number.
    new_seqs: HashMap<(SessionId, u64), u64>,
    /// The questions that have ended and have not been delivered so far.
    undelivered: BTreeMap<QuestionId, SessionId>,
    /// Those that were undelivered when a line was lost. That line may have delivered them.
    maybe_delivered: BTreeMap<QuestionId, SessionId>,
}

impl Rebuilt<'_> {
    /// Adds the record if the rules allow it without the lost ones. Returns whether they do.
    fn add(&mut self, record: &Record) -> io::Result<bool> {
        let Record { session_id, events } = record;
        let Some(first) = events.first() else {
            return Ok(false);
        };
        let key = |seq| (session_id.clone(), seq);
        let session = self.index.session(session_id);
        let is_ask = matches!(first.body, EventBody::Asked(_));
        // Only a session's first event or a question says who owns the session.
        let is_ownerless = session.is_none() && first.seq > 1 && !is_ask;
        let is_duplicate = self.new_seqs.contains_key(&key(first.seq));
        if is_ownerless || is_duplicate {
            return Ok(false);
        }

        let mut offered = Vec::new();
        if let Some(pending) = session.and_then(|session| session.pending)
            && implies_settled(&first.body, &pending)
        {
            offered.push(self.replacement_settlement(session_id, pending, first));
        }
        let inserted = offered.len();
        for event in events {
            let mut event = NewEvent::from(event.clone());
            if let EventBody::MessagesRead { seqs, .. } = &event.body {
                let renumbered = seqs.iter().filter_map(|seq| self.new_seqs.get(&key(*seq)));
                event.body = EventBody::messages_read(renumbered.copied().collect());
            }
            offered.push(event);
        }
        let Ok(admitted) = self.index.admit(session_id, offered) else {
            return Ok(false);
        };
        for (old, new) in events.iter().zip(&admitted.events[inserted..]) {
            self.new_seqs.insert(key(old.seq), new.seq);
        }
        self.write(admitted)?;
        Ok(true)
    }

    /// Marks these results as delivered, so that no approval is acted on twice. They can still be
    /// read by their ids.
    fn mark_maybe_delivered(&mut self) -> io::Result<()> {
        for (id, session_id) in std::mem::take(&mut self.maybe_delivered) {
            let mark = NewEvent::new(clock::now(), EventBody::delivered(id));
            // The rules refuse it if a later line delivered the result.
            if let Ok(admitted) = self.index.admit(&session_id, vec![mark]) {
                self.write(admitted)?;
            }
        }
        Ok(())
    }

    fn write(&mut self, admitted: Admitted) -> io::Result<()> {
        let session_id = &admitted.session.session_id;
        for (id, phase) in &admitted.phases {
            if matches!(phase, Phase::Settled(_)) {
                self.undelivered.insert(id.clone(), session_id.clone());
            } else {
                self.undelivered.remove(id);
            }
        }
        let text = line::encode(session_id, &admitted.events)?;
        self.index.apply(admitted, &text, |_, _| {});
        self.out.write_all(&text)
    }

    /// Stands in for a settlement that was lost. Nobody knows the outcome, so it is never an
    /// answer.
    fn replacement_settlement(
        &self,
        session: &SessionId,
        id: QuestionId,
        next: &Event,
    ) -> NewEvent {
        let settle = |outcome| NewEvent::new(next.at, EventBody::settled(id.clone(), outcome));
        let abandoned = settle(Outcome::Abandoned);
        if self.index.admit(session, vec![abandoned.clone()]).is_ok() {
            return abandoned;
        }
        // From a question's deadline on, the rules allow only a timeout.
        settle(Outcome::cancelled(CancelReason::Timeout, None))
    }
}

/// Whether `next` could only have been written after the question `pending` had ended.
fn implies_settled(next: &EventBody, pending: &QuestionId) -> bool {
    match next {
        EventBody::Delivered { question_id, .. } => question_id == pending,
        EventBody::Asked(_) | EventBody::Message { .. } => true,
        _ => false,
    }
}
