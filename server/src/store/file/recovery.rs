//! Reads the journal at start.
//!
//! A crash can leave a *torn tail*: an unfinished last record, which was never acknowledged and is
//! safe to cut. Any other bad line is damage, and the store refuses to open.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use super::contents::Contents;
use super::disk::{DiskFile, Stream};
use super::folder::{BUFFER_BYTES, Folder};
use super::index::Index;
use super::line::{self, BadLine};
use super::reader::Reader;
use super::search_file::SearchFile;
use super::{OpenError, checkpoint};
use crate::util::private_fs::if_present;
use crate::util::{clock, memory};

/// Opens the journal, creating it if need be. A refusal leaves it untouched.
pub(super) fn open(folder: &Folder) -> Result<Contents, OpenError> {
    let io_error = |source| OpenError::Io {
        path: folder.journal(),
        source,
    };
    let file = open_or_create(folder).map_err(io_error)?;
    let mut contents = load(folder, file)?;
    if contents.checkpointed == 0 {
        // After a crash it may hold the text of a deleted session.
        folder.remove(&folder.search_file()).map_err(io_error)?;
    }
    replay(folder, &mut contents, |search| search.write_if_due(folder))?;
    repair(folder, &*contents.reader.0, contents.index.length()).map_err(io_error)?;
    // Left for later, a long sync would delay appends. If it fails, a later start rebuilds the file.
    let _ = contents.search.sync();
    memory::release_freed();
    Ok(contents)
}

/// Whether the journal would open. This changes nothing on the disk.
#[cfg(feature = "cli")]
pub(super) fn check(folder: &Folder, file: Arc<dyn DiskFile>) -> Result<(), OpenError> {
    let discard = |search: &mut SearchFile| *search = SearchFile::default();
    replay(folder, &mut load(folder, file)?, discard)
}

/// The contents up to the checkpoint, or else those of an empty journal.
fn load(folder: &Folder, file: Arc<dyn DiskFile>) -> Result<Contents, OpenError> {
    let Some((index, search)) = checkpoint::load(folder, &*file) else {
        let index = read_header(folder, &*file)?;
        return Ok(Contents::new(index, Reader(file), SearchFile::default()));
    };
    let mut contents = Contents::new(index, Reader(file), search);
    contents.checkpointed = contents.index.length();
    Ok(contents)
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

/// Adds all the whole records that follow what `contents` covers. After each, `store_text` decides
/// what becomes of its searchable text.
fn replay(
    folder: &Folder,
    contents: &mut Contents,
    store_text: impl Fn(&mut SearchFile),
) -> Result<(), OpenError> {
    let damaged = |line, cause| OpenError::Damaged {
        path: folder.journal(),
        line,
        cause,
    };
    let mut first_bad_line = None;
    let mut altered_records = 0;
    let Reader(file) = contents.reader.clone();
    let numbers = contents.index.line_count() + 1..;
    for (number, text) in numbers.zip(lines(&*file, contents.index.length())) {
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
            (Ok(record), None) => {
                let replayed = contents.replay(record, &with_line_break(text));
                replayed.map_err(|cause| damaged(number, cause))?;
                store_text(&mut contents.search);
            }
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

/// Leaves the file durable, and exactly `good_bytes` long.
fn repair(folder: &Folder, file: &dyn DiskFile, good_bytes: u64) -> io::Result<()> {
    let mut torn = Vec::new();
    if file.length()? < good_bytes {
        file.write_at(good_bytes - 1, b"\n")?;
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
