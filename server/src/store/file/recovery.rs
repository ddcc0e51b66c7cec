//! Reads the journal at start.
//!
//! A crash can leave a *torn tail*: an unfinished last record, which was never acknowledged and is
//! safe to cut. Any other bad line is damage, and the store refuses to open.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use super::disk::{DiskFile, Stream};
use super::folder::{BUFFER_BYTES, Folder};
use super::index::Index;
use super::line::{self, BadLine, Record};
use super::{OpenError, checkpoint};
use crate::store::NewEvent;
use crate::util::clock;
use crate::util::private_fs::if_present;

pub(super) struct Recovered {
    pub file: Arc<dyn DiskFile>,
    pub index: Index,
    /// How many of the journal's bytes the checkpoint covers.
    pub checkpointed: u64,
}

/// Opens the journal, creating it if need be. A refusal leaves it untouched.
pub(super) fn open(folder: &Folder) -> Result<Recovered, OpenError> {
    let io_error = |source| OpenError::Io {
        path: folder.journal(),
        source,
    };
    let file = open_or_create(folder).map_err(io_error)?;
    let recovered = read(folder, file)?;
    repair(folder, &*recovered.file, recovered.index.length()).map_err(io_error)?;
    Ok(recovered)
}

/// Builds the index, and changes nothing on the disk.
pub(super) fn read(folder: &Folder, file: Arc<dyn DiskFile>) -> Result<Recovered, OpenError> {
    let mut index = match checkpoint::load(folder, &*file) {
        Some(index) => index,
        None => read_header(folder, &*file)?,
    };
    let checkpointed = index.length();
    replay(folder, &*file, &mut index)?;
    Ok(Recovered {
        file,
        index,
        checkpointed,
    })
}

fn open_or_create(folder: &Folder) -> io::Result<Arc<dyn DiskFile>> {
    let path = folder.journal();
    if let Some(file) = if_present(folder.disk.open(&path))?
        && file.length()? > 0
    {
        return Ok(file);
    }
    folder.write(&path, line::header().as_bytes())?;
    folder.disk.open(&path)
}

/// The lines from `offset` on, each with its line break if it has one.
pub(super) fn lines(file: &dyn DiskFile, offset: u64) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, Stream::new(file, offset));
    std::iter::from_fn(move || {
        let mut text = Vec::new();
        match reader.read_until(b'\n', &mut text) {
            Ok(0) => None,
            Ok(_) => Some(Ok(text)),
            Err(error) => Some(Err(error)),
        }
    })
}

/// Adds a missing line break, as `repair` does in the file.
fn with_line_break(mut text: Vec<u8>) -> Vec<u8> {
    if !text.ends_with(b"\n") {
        text.push(b'\n');
    }
    text
}

fn read_header(folder: &Folder, file: &dyn DiskFile) -> Result<Index, OpenError> {
    let path = folder.journal();
    let text = match lines(file, 0).next().transpose() {
        Ok(text) => text.unwrap_or_default(),
        Err(source) => return Err(OpenError::Io { path, source }),
    };
    match line::read_header(&text) {
        Some(line::VERSION) => Ok(Index::new(&with_line_break(text))),
        Some(version) => Err(OpenError::NewerFormat { path, version }),
        None => Err(OpenError::Damaged {
            path,
            line: 1,
            cause: "it is not the header of an ask-user journal".into(),
        }),
    }
}

/// Adds to the index all the whole records that follow what it covers.
fn replay(folder: &Folder, file: &dyn DiskFile, index: &mut Index) -> Result<(), OpenError> {
    let damaged = |line, cause| OpenError::Damaged {
        path: folder.journal(),
        line,
        cause,
    };
    let mut first_bad_line = None;
    let mut altered_records = 0;
    for (number, text) in (index.line_count() + 1..).zip(lines(file, index.length())) {
        let text = text.map_err(|source| OpenError::Io {
            path: folder.journal(),
            source,
        })?;
        match (line::decode(&text), first_bad_line) {
            (Err(BadLine::Damaged), _) => {
                let first = *first_bad_line.get_or_insert(number);
                // A crash leaves part of a line, or runs of zeros. Several complete lines with
                // wrong checksums mean that the file was edited.
                if text.starts_with(b"{") && text.ends_with(b"\n") && !text.contains(&0) {
                    altered_records += 1;
                }
                if altered_records > 1 {
                    return Err(damaged(
                        first,
                        "its checksum is wrong, and so are later ones".into(),
                    ));
                }
            }
            (_, Some(bad)) => {
                return Err(damaged(
                    bad,
                    "its checksum is wrong, and good records follow it".into(),
                ));
            }
            (Err(BadLine::Unknown(error)), None) => {
                return Err(unreadable_line_error(folder, number, &error));
            }
            (Ok(record), None) => replay_record(index, record, &with_line_break(text))
                .map_err(|cause| damaged(number, cause))?,
        }
    }
    Ok(())
}

pub(super) fn unreadable_line_error(
    folder: &Folder,
    line: usize,
    error: &serde_json::Error,
) -> OpenError {
    OpenError::Damaged {
        path: folder.journal(),
        line,
        cause: format!("it may come from a newer ask-user ({error})"),
    }
}

/// Checks a record against the rules again, and adds it to the index.
fn replay_record(index: &mut Index, record: Record, text: &[u8]) -> Result<(), String> {
    let session = index.session(&record.session_id);
    let expected = session.map_or(0, |session| session.last_seq) + 1;
    let mut numbered = record.events.iter().zip(expected..);
    if record.events.is_empty() || numbered.any(|(event, seq)| event.seq != seq) {
        return Err(format!("event {expected} of its session should come next"));
    }
    let events = record.events.into_iter().map(NewEvent::from).collect();
    let admitted = index
        .admit(&record.session_id, events)
        .map_err(|refusal| refusal.to_string())?;
    index.apply(admitted, text);
    Ok(())
}

/// Leaves the file durable, and exactly `good_bytes` long.
fn repair(folder: &Folder, file: &dyn DiskFile, good_bytes: u64) -> io::Result<()> {
    let mut torn = Vec::new();
    if file.length()? < good_bytes {
        file.append(b"\n")?;
    } else if Stream::new(file, good_bytes).read_to_end(&mut torn)? > 0 {
        let copy = folder
            .journal()
            .with_extension(format!("torn-{}", clock::now().millis()));
        folder.write(&copy, &torn)?;
        file.truncate(good_bytes)?;
        tracing::warn!(
            "cut an unfinished record off the end of the journal; a copy is in {}",
            copy.display()
        );
    }
    // The last process may have died between its write and its sync.
    file.sync()
}
