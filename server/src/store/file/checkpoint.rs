//! Saves and loads a checkpoint: a copy of the index, so that a start need not parse all history.
//!
//! It is only a cache. Unless it matches the journal and the search file byte for byte, it is
//! ignored.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::checksum::{self, ChecksumWriter};
use super::contents::Contents;
use super::disk::{DiskFile, Stream};
use super::folder::{BUFFER_BYTES, Folder};
use super::index::{Index, LAYOUT};
use super::search_file::SearchFile;

/// The journal grows by at least this much between checkpoints. Parsing that takes about a tenth of
/// a second.
const MIN_GROWTH_BYTES: u64 = 8 << 20;
/// A long journal grows by this fraction of itself instead. A start takes about as long to parse
/// that part as to verify the rest.
const GROWTH_DIVISOR: u64 = 64;

const CHECKSUM_BYTES: usize = 4;

pub(super) fn path(folder: &Folder) -> PathBuf {
    folder.root.join("journal.index")
}

/// Checkpoints grow with history, so they also get rarer. Their cost for each append stays level.
pub(super) fn is_due(contents: &Contents) -> bool {
    let growth = contents.index.length() - contents.checkpointed;
    growth > MIN_GROWTH_BYTES.max(contents.checkpointed / GROWTH_DIVISOR)
}

/// The file is a header, the index and the search file's state as MessagePack, and the CRC-32 of
/// all that.
pub(super) fn save(folder: &Folder, contents: &Contents) -> io::Result<()> {
    contents.search.sync()?;
    let staged = folder.stage(|out| {
        let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, ChecksumWriter::new(out));
        buffered.write_all(header().as_bytes())?;
        let mut serializer = rmp_serde::Serializer::new(&mut buffered).with_struct_map();
        let saved = (&contents.index, &contents.search);
        saved.serialize(&mut serializer).map_err(io::Error::other)?;
        let ChecksumWriter { out, checksum } = buffered.into_inner()?;
        out.write_all(&checksum.to_le_bytes())
    })?;
    freeing_old(folder, || staged.put_at(&path(folder)))
}

pub(super) fn remove(folder: &Folder) -> io::Result<()> {
    freeing_old(folder, || folder.remove(&path(folder)).map(drop))
}

/// Runs `unlink`, which takes the name of the current checkpoint, and then frees that file.
fn freeing_old(folder: &Folder, unlink: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    let old = folder.disk.open(&path(folder));
    unlink()?;
    if let Ok(old) = old {
        old.free_gradually();
    }
    Ok(())
}

pub(super) fn load(folder: &Folder, journal: &dyn DiskFile) -> Option<(Index, SearchFile)> {
    let file = folder.disk.open(&path(folder)).ok()?;
    let length = file.length().ok()?.checked_sub(CHECKSUM_BYTES as u64)?;
    let mut expected = [0; CHECKSUM_BYTES];
    Stream::new(&*file, length).read_exact(&mut expected).ok()?;

    let mut reader = BufReader::with_capacity(BUFFER_BYTES, Stream::new(&*file, 0));
    let mut first_line = Vec::new();
    reader.read_until(b'\n', &mut first_line).ok()?;
    if first_line != header().as_bytes()
        || checksum::of_start(&*file, length)? != u32::from_le_bytes(expected)
    {
        return None;
    }
    let (index, search): (Index, SearchFile) = rmp_serde::from_read(reader).ok()?;
    // This also finds damage in the part of the journal that will not be parsed.
    if checksum::of_start(journal, index.length())? != index.checksum {
        return None;
    }
    Some((index, search.reopen(folder)?))
}

fn header() -> String {
    format!("ask-user-index {} {LAYOUT}\n", env!("CARGO_PKG_VERSION"))
}
