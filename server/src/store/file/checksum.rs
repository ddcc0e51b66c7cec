//! Computes the CRC-32 of a file, or of bytes as they are written.

use std::io::{self, BufReader, Read, Write};

use super::disk::{DiskFile, Stream};
use super::folder::BUFFER_BYTES;

/// The checksum of some earlier bytes followed by `bytes`.
pub(super) fn extend(earlier: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(earlier);
    hasher.update(bytes);
    hasher.finalize()
}

/// The checksum of the file's first `length` bytes, if it has that many.
pub(super) fn of_start(file: &dyn DiskFile, length: u64) -> Option<u32> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, Stream::new(file, 0).take(length));
    let mut writer = ChecksumWriter::new(io::sink());
    let copied = io::copy(&mut reader, &mut writer).ok()?;
    (copied == length).then_some(writer.checksum)
}

/// Passes bytes on, and computes their checksum.
pub(super) struct ChecksumWriter<W> {
    pub out: W,
    pub checksum: u32,
}

impl<W> ChecksumWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, checksum: 0 }
    }
}

impl<W: Write> Write for ChecksumWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.out.write(bytes)?;
        self.checksum = extend(self.checksum, &bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
