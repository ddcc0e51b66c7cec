//! Replaces the journal with a copy that lacks some sessions, while appends go on.
//!
//! 1. The journal, the search file and the index are copied as they were at one moment.
//! 2. The lines that were appended meanwhile are added to the copies, until few are left.
//! 3. Appends wait while the last few lines are added, and the copies take the originals' place.
//!
//! Until the rename in step 3, the original journal holds everything and the copy does not count.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Write};
use std::sync::Arc;
use std::time::Duration;
use std::{mem, thread};

use super::checksum::{self, ChecksumWriter};
use super::contents::{Contents, Shared};
use super::disk::{DiskFile, Stream};
use super::folder::{BUFFER_BYTES, Staged};
use super::index::Span;
use super::journal::Journal;
use super::line::{self, Record};
use super::reader::{Reader, damage_at};
use super::recovery;
use crate::store::{Hint, SessionId};

/// Appends wait while at most this much is added to the copy. That takes about 2 ms.
const MAX_LAST_BYTES: u64 = 128 << 10;
/// If appends keep ahead of the copy for this many rounds, they wait however much is left.
const MAX_ROUNDS: usize = 50;
/// How often to look whether the reads of the replaced files have ended.
const READER_POLL_INTERVAL: Duration = Duration::from_millis(1);

pub(super) struct Rewrite<'a> {
    shared: &'a Shared,
    /// The sessions that the copy lacks.
    deleted: HashSet<SessionId>,
    /// The contents at the moment of step 1.
    original: Contents,
    /// How many of the original journal's bytes the copy accounts for.
    copied_bytes: u64,
    copy: Contents,
    journal_file: Staged<'a>,
    search_file: Staged<'a>,
}

impl<'a> Rewrite<'a> {
    /// Step 1.
    pub fn begin(
        shared: &'a Shared,
        original: Contents,
        deleted: HashSet<SessionId>,
    ) -> io::Result<Self> {
        let mut reduced = original.index.without(deleted.iter());
        let mut journal_file = shared.folder.create_staged()?;
        reduced.index.checksum =
            copy_journal(&original, &reduced.deleted_spans, &mut journal_file)?;
        let mut search_file = shared.folder.create_staged()?;
        let search = original.search.copy(&reduced, &mut search_file)?;
        search_file.sync()?;
        Ok(Self {
            shared,
            deleted,
            copied_bytes: original.index.length(),
            original,
            copy: Contents::new(reduced.index, Reader(journal_file.file()), search),
            journal_file,
            search_file,
        })
    }

    /// Steps 2 and 3. Returns the sessions that were erased.
    pub fn finish(mut self) -> io::Result<HashSet<SessionId>> {
        let shared = self.shared;
        let mut round = 0;
        let mut journal = loop {
            self.catch_up()?;
            round += 1;
            let journal = shared.journal.lock();
            if round == MAX_ROUNDS || self.is_nearly_done()? {
                break journal;
            }
        };
        let swapped = self.swap(&mut journal);
        drop(journal);
        swapped?;
        shared.hints.send(Hint::Resync);

        drop(self.original);
        // The swap has left the old contents in `copy`.
        let old = self.copy;
        drop(old.index);
        free(old.reader.0);
        if let Some(file) = old.search.into_file() {
            free(file);
        }
        Ok(self.deleted)
    }

    /// Adds the original's lines that the copy does not account for yet.
    fn catch_up(&mut self) -> io::Result<()> {
        let end = self.shared.contents.read().index.length();
        let original = self.original.reader.clone();
        let mut lines = recovery::lines(&*original.0, self.copied_bytes);
        while self.copied_bytes < end {
            let text = lines.next().ok_or(ErrorKind::UnexpectedEof)??;
            let record = line::decode(&text).map_err(|_| damage_at(self.copied_bytes))?;
            if self.deleted.remove(&record.session_id) {
                self.restore(&record.session_id)?;
            }
            self.add(record, &text)?;
            self.copied_bytes += text.len() as u64;
        }
        self.journal_file.sync()
    }

    /// A session that has been appended to is no longer the one that was to be deleted. Its earlier
    /// lines go to the end of the copy, since only the order within a session matters.
    fn restore(&mut self, id: &SessionId) -> io::Result<()> {
        for span in self.original.index.spans(id, 0, usize::MAX) {
            let text = self.original.reader.bytes(&span)?;
            let record = line::decode(&text).map_err(|_| damage_at(span.start))?;
            self.add(record, &text)?;
        }
        Ok(())
    }

    fn add(&mut self, record: Record, text: &[u8]) -> io::Result<()> {
        self.journal_file.write_all(text)?;
        self.copy.replay(record, text).map_err(io::Error::other)
    }

    /// Whether the next [`catch_up`](Self::catch_up) will be quick. The journal must be locked.
    fn is_nearly_done(&self) -> io::Result<bool> {
        let end = self.shared.contents.read().index.length();
        if end - self.copied_bytes > MAX_LAST_BYTES {
            return Ok(false);
        }
        let text = self.original.reader.bytes(&(self.copied_bytes..end))?;
        let needs_restore = line::session_ids(&text).any(|id| self.deleted.contains(&id));
        Ok(!needs_restore)
    }

    fn swap(&mut self, journal: &mut Journal) -> io::Result<()> {
        journal.check_usable()?;
        self.catch_up()?;
        let folder = &self.shared.folder;
        // With no checkpoint, a start discards the search file. So a crash may leave either.
        self.search_file.rename(&folder.search_file())?;
        let renamed = self.journal_file.rename(&folder.journal());
        // Windows refuses while another program, such as a virus scanner, has the journal open.
        if matches!(&renamed, Err(error) if error.kind() == ErrorKind::PermissionDenied) {
            return renamed;
        }
        if let Err(error) = renamed.and_then(|()| folder.disk.sync_folder(&folder.root)) {
            // The open file may no longer be the one that a restart would read.
            journal.disable_writes(&error);
            return Err(error);
        }
        *journal = self.copy.journal();
        mem::swap(&mut *self.shared.contents.write(), &mut self.copy);
        Ok(())
    }
}

/// Copies the journal except for the `skipped` spans, and returns the copy's checksum.
fn copy_journal(original: &Contents, skipped: &[Span], copy: &mut Staged<'_>) -> io::Result<u32> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, Stream::new(&*original.reader.0, 0));
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, ChecksumWriter::new(copy));
    let mut position = 0;
    let mut original_checksum = 0;
    let mut copy_up_to = |end: u64, out: &mut dyn Write| -> io::Result<()> {
        while position < end {
            let buffer = reader.fill_buf()?;
            let count = (end - position).min(buffer.len() as u64) as usize;
            if count == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            original_checksum = checksum::extend(original_checksum, &buffer[..count]);
            out.write_all(&buffer[..count])?;
            reader.consume(count);
            position += count as u64;
        }
        Ok(())
    };
    for span in skipped {
        copy_up_to(span.start, &mut out)?;
        copy_up_to(span.end, &mut io::sink())?;
    }
    copy_up_to(original.index.length(), &mut out)?;
    // Otherwise the next checkpoint would vouch for damaged lines.
    if original_checksum != original.index.checksum {
        return Err(io::Error::other(
            "the journal is damaged; a restart names the line",
        ));
    }
    Ok(out.into_inner()?.checksum)
}

/// Frees the space of a file that has been replaced, once the reads that still use it have ended.
fn free(file: Arc<dyn DiskFile>) {
    while Arc::strong_count(&file) > 1 {
        thread::sleep(READER_POLL_INTERVAL);
    }
    file.free_gradually();
}
