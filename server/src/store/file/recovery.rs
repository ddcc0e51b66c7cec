//! Reads the journal at start, and tells a torn tail, which is safe to cut, from damage, which is not.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::OpenError;
use super::index::{Index, Span};
use super::journal::Journal;
use super::line::{self, BadLine, Record};
use crate::store::NewEvent;
use crate::{clock, private_fs};

/// Opens the journal at `path`, creating it if need be. A refusal leaves it untouched.
pub(super) fn open(path: &Path) -> Result<(Journal, Index), OpenError> {
    let io_error = |source| OpenError::Io { path: path.into(), source };
    if private_fs::if_present(fs::metadata(path)).map_err(io_error)?.is_none_or(|file| file.len() == 0) {
        private_fs::write(path, line::header().as_bytes()).map_err(io_error)?;
    }
    let mut file = private_fs::open_or_create(path).map_err(io_error)?;
    let (index, good_bytes) = replay(path, &file)?;
    let length = repair(path, &mut file, good_bytes).map_err(io_error)?;
    Ok((Journal::new(file, length), index))
}

/// Returns the index and the length of the part of the file that it covers.
fn replay(path: &Path, file: &File) -> Result<(Index, u64), OpenError> {
    let damaged = |line, cause| OpenError::Damaged { path: path.into(), line, cause };
    let mut reader = BufReader::with_capacity(1 << 16, file);
    let mut next_line = |text: &mut Vec<u8>| {
        text.clear();
        reader.read_until(b'\n', text).map_err(|source| OpenError::Io { path: path.into(), source })
    };
    let mut text = Vec::new();
    let mut good_bytes = next_line(&mut text)? as u64;
    match line::read_header(&text) {
        Some(line::VERSION) => {}
        Some(version) => return Err(OpenError::NewerFormat { path: path.into(), version }),
        None => return Err(damaged(1, "it is not the header of an ask-user journal".into())),
    }

    let mut index = Index::default();
    let mut first_bad_line = None;
    let mut altered_records = 0;
    for number in 2.. {
        if next_line(&mut text)? == 0 {
            break;
        }
        match (line::decode(&text), first_bad_line) {
            (Err(BadLine::Damaged), _) => {
                let first = *first_bad_line.get_or_insert(number);
                // A crash leaves a stump or runs of zeros. Several whole records that are wrong have been edited.
                altered_records +=
                    usize::from(text.starts_with(b"{") && text.ends_with(b"\n") && !text.contains(&0));
                if altered_records > 1 {
                    return Err(damaged(first, "its checksum is wrong, and so are later ones".into()));
                }
            }
            (_, Some(bad)) => {
                return Err(damaged(bad, "its checksum is wrong, and good records follow it".into()));
            }
            (Err(BadLine::Unknown(error)), None) => {
                return Err(damaged(number, format!("it may come from a newer ask-user ({error})")));
            }
            (Ok(record), None) => {
                let span = Span { offset: good_bytes, length: text.len() };
                restore(&mut index, record, span).map_err(|cause| damaged(number, cause))?;
                good_bytes += text.len() as u64;
            }
        }
    }
    Ok((index, good_bytes))
}

fn restore(index: &mut Index, record: Record, span: Span) -> Result<(), String> {
    let expected = index.session(&record.session_id).map_or(0, |session| session.last_seq) + 1;
    if record.events.first().is_none_or(|event| event.seq != expected) {
        return Err(format!("event {expected} of its session should come next"));
    }
    let events = record.events.into_iter().map(NewEvent::from).collect();
    index.apply(index.admit(&record.session_id, events).map_err(|refusal| refusal.to_string())?, span);
    Ok(())
}

/// Leaves the file durable and ending in a whole line, and returns its length.
fn repair(path: &Path, file: &mut File, good_bytes: u64) -> io::Result<u64> {
    let mut ending = Vec::new();
    file.seek(SeekFrom::Start(good_bytes - 1))?;
    file.read_to_end(&mut ending)?;
    if let [_, torn @ ..] = &ending[..]
        && !torn.is_empty()
    {
        let copy = path.with_extension(format!("torn-{}", clock::now().millis()));
        private_fs::write(&copy, torn)?;
        file.set_len(good_bytes)?;
        tracing::warn!(
            "cut an unfinished record off the end of the journal; a copy is in {}",
            copy.display()
        );
    }
    if ending.first() != Some(&b'\n') {
        file.write_all(b"\n")?;
    }
    // The last process may have died between its write and its sync.
    file.sync_data()?;
    Ok(file.metadata()?.len())
}
