//! A copy of the index, so that a start need not parse all history. It is only a cache: if it does not fit the journal
//! to the byte, it is ignored.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::disk::{DiskFile, Stream};
use super::folder::{BUFFER_BYTES, Folder};
use super::index::{Index, LAYOUT};

/// This much of the journal is parsed in about a tenth of a second.
const SHORTEST_TAIL: u64 = 8 << 20;

pub(super) fn path(folder: &Folder) -> PathBuf {
    folder.root.join("journal.index")
}

/// Checkpoints grow with history, so they also get rarer, and cost each append the same.
pub(super) fn is_due(covered: u64, length: u64) -> bool {
    length - covered > SHORTEST_TAIL.max(covered / 8)
}

/// The file is a header, the index as MessagePack, and the CRC-32 of both.
pub(super) fn save(folder: &Folder, index: &Index) -> io::Result<()> {
    let staged = folder.stage(|out| {
        let mut summed = io::BufWriter::with_capacity(
            BUFFER_BYTES,
            Summed {
                out,
                checksum: crc32fast::Hasher::new(),
            },
        );
        summed.write_all(header().as_bytes())?;
        index
            .serialize(&mut rmp_serde::Serializer::new(&mut summed).with_struct_map())
            .map_err(io::Error::other)?;
        let Summed { out, checksum } = summed
            .into_inner()
            .map_err(io::IntoInnerError::into_error)?;
        out.write_all(&checksum.finalize().to_le_bytes())
    });
    staged?.put_at(&path(folder))
}

pub(super) fn load(folder: &Folder, journal: &dyn DiskFile) -> Option<Index> {
    let file = folder.disk.open(&path(folder)).ok()?;
    let (length, mut expected) = (file.length().ok()?.checked_sub(4)?, [0; 4]);
    Stream::new(&*file, length).read_exact(&mut expected).ok()?;
    let (mut bytes, mut first_line) = (
        BufReader::with_capacity(BUFFER_BYTES, Stream::new(&*file, 0)),
        Vec::new(),
    );
    bytes.read_until(b'\n', &mut first_line).ok()?;
    if first_line != header().as_bytes()
        || checksum(&*file, length)? != u32::from_le_bytes(expected)
    {
        return None;
    }
    let index: Index = rmp_serde::from_read(bytes).ok()?;
    // This also finds damage in the part that is not parsed.
    (checksum(journal, index.length())? == index.checksum).then_some(index)
}

fn header() -> String {
    format!("ask-user-index {} {LAYOUT}\n", env!("CARGO_PKG_VERSION"))
}

/// Of the file's first `length` bytes, if it has that many.
fn checksum(file: &dyn DiskFile, length: u64) -> Option<u32> {
    let mut summed = Summed {
        out: io::sink(),
        checksum: crc32fast::Hasher::new(),
    };
    let mut bytes = BufReader::with_capacity(BUFFER_BYTES, Stream::new(file, 0).take(length));
    (io::copy(&mut bytes, &mut summed).ok()? == length).then(|| summed.checksum.finalize())
}

struct Summed<W> {
    out: W,
    checksum: crc32fast::Hasher,
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out
            .write(bytes)
            .inspect(|count| self.checksum.update(&bytes[..*count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
