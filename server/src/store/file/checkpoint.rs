//! Saves and loads a checkpoint: a copy of the index, so that a start need not parse all history.
//!
//! It is only a cache. If it does not match the journal byte for byte, it is ignored.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::disk::{DiskFile, Stream};
use super::folder::{BUFFER_BYTES, Folder};
use super::index::{Index, LAYOUT};

/// The journal grows by at least this much between checkpoints. Parsing that takes about a tenth of
/// a second.
const MIN_GROWTH_BYTES: u64 = 8 << 20;

const CHECKSUM_BYTES: usize = 4;

pub(super) fn path(folder: &Folder) -> PathBuf {
    folder.root.join("journal.index")
}

/// Checkpoints grow with history, so they also get rarer. Their cost for each append stays level.
pub(super) fn is_due(covered: u64, length: u64) -> bool {
    length - covered > MIN_GROWTH_BYTES.max(covered / 8)
}

/// The file is a header, the index as MessagePack, and the CRC-32 of both.
pub(super) fn save(folder: &Folder, index: &Index) -> io::Result<()> {
    let staged = folder.stage(|out| {
        let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, ChecksumWriter::new(out));
        buffered.write_all(header().as_bytes())?;
        let mut serializer = rmp_serde::Serializer::new(&mut buffered).with_struct_map();
        index.serialize(&mut serializer).map_err(io::Error::other)?;
        let ChecksumWriter { out, checksum } = buffered.into_inner()?;
        out.write_all(&checksum.finalize().to_le_bytes())
    })?;
    staged.put_at(&path(folder))
}

pub(super) fn load(folder: &Folder, journal: &dyn DiskFile) -> Option<Index> {
    let file = folder.disk.open(&path(folder)).ok()?;
    let length = file.length().ok()?.checked_sub(CHECKSUM_BYTES as u64)?;
    let mut expected = [0; CHECKSUM_BYTES];
    Stream::new(&*file, length).read_exact(&mut expected).ok()?;

    let mut reader = BufReader::with_capacity(BUFFER_BYTES, Stream::new(&*file, 0));
    let mut first_line = Vec::new();
    reader.read_until(b'\n', &mut first_line).ok()?;
    if first_line != header().as_bytes()
        || checksum(&*file, length)? != u32::from_le_bytes(expected)
    {
        return None;
    }
    let index: Index = rmp_serde::from_read(reader).ok()?;
    // This also finds damage in the part of the journal that will not be parsed.
    let matches_journal = checksum(journal, index.length())? == index.checksum;
    matches_journal.then_some(index)
}

fn header() -> String {
    format!("ask-user-index {} {LAYOUT}\n", env!("CARGO_PKG_VERSION"))
}

/// The CRC-32 of the file's first `length` bytes, if it has that many.
fn checksum(file: &dyn DiskFile, length: u64) -> Option<u32> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, Stream::new(file, 0).take(length));
    let mut writer = ChecksumWriter::new(io::sink());
    let copied = io::copy(&mut reader, &mut writer).ok()?;
    (copied == length).then(|| writer.checksum.finalize())
}

/// Passes bytes on, and computes their CRC-32.
struct ChecksumWriter<W> {
    out: W,
    checksum: crc32fast::Hasher,
}

impl<W> ChecksumWriter<W> {
    fn new(out: W) -> Self {
        let checksum = crc32fast::Hasher::new();
        Self { out, checksum }
    }
}

impl<W: Write> Write for ChecksumWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.out.write(bytes)?;
        self.checksum.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
