//! Appends to the journal, and keeps it whole when the disk fails.

use std::fs::File;
use std::io::{self, Write};

/// More than is left in a block that is already allocated.
const PROBE_BYTES: usize = 8 * 1024;

/// What the journal needs of a file opened for appending. Tests stand in a disk that fails.
pub(super) trait Disk: Write + Send {
    fn sync(&mut self) -> io::Result<()>;
    fn truncate(&mut self, length: u64) -> io::Result<()>;
}

impl Disk for File {
    fn sync(&mut self) -> io::Result<()> {
        self.sync_data()?;
        // `git clean` can remove the folder under a running server, and writes to the open file still succeed.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::nlink(&self.metadata()?) == 0 {
            return Err(io::Error::other("the journal was deleted or replaced while in use"));
        }
        Ok(())
    }

    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.set_len(length)
    }
}

pub(super) struct Journal<D = File> {
    disk: D,
    /// The bytes that are known to be durable.
    length: u64,
    /// Set once the file's state is unknown. A later sync could report success for lost pages.
    failure: Option<String>,
    has_room: bool,
}

impl<D: Disk> Journal<D> {
    pub fn new(disk: D, length: u64) -> Self {
        Self { disk, length, failure: None, has_room: true }
    }

    /// Makes `lines` durable and returns their offset.
    pub fn append(&mut self, lines: &[u8]) -> io::Result<u64> {
        self.check_usable()?;
        if let Err(error) = self.write(lines) {
            self.take_back();
            return Err(error);
        }
        if let Err(error) = self.disk.sync() {
            self.give_up(&error);
            // Best effort: these lines were not acknowledged, so they should not turn up after a restart.
            let _ = self.disk.truncate(self.length);
            return Err(error);
        }
        let offset = self.length;
        self.length += lines.len() as u64;
        Ok(offset)
    }

    /// Whether an append could succeed. After a failed write it finds out by trying.
    pub fn check_writable(&mut self) -> io::Result<()> {
        self.check_usable()?;
        if self.has_room {
            return Ok(());
        }
        let tried = self.write(&[0; PROBE_BYTES]);
        self.take_back();
        tried
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let written = self.disk.write_all(bytes);
        self.has_room = written.is_ok();
        written
    }

    /// A full disk is no reason to stop for good, provided that what was half written can be removed.
    fn take_back(&mut self) {
        if let Err(error) = self.disk.truncate(self.length) {
            self.give_up(&error);
        }
    }

    pub fn check_usable(&self) -> io::Result<()> {
        match &self.failure {
            Some(cause) => {
                Err(io::Error::other(format!("writes stay off until a restart, because of: {cause}")))
            }
            None => Ok(()),
        }
    }

    pub fn give_up(&mut self, cause: &dyn std::error::Error) {
        self.failure = Some(cause.to_string());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Knows written from synced.
    #[derive(Default)]
    struct FakeDisk {
        written: Vec<u8>,
        synced: Vec<u8>,
        capacity: Option<usize>,
        sync_fails: bool,
    }

    impl Write for FakeDisk {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            match self.capacity.map_or(bytes.len(), |capacity| bytes.len().min(capacity - self.written.len()))
            {
                0 => Err(io::ErrorKind::StorageFull.into()),
                room => self.written.write(&bytes[..room]),
            }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    impl Disk for FakeDisk {
        fn sync(&mut self) -> io::Result<()> {
            if self.sync_fails {
                return Err(io::Error::other("bad sector"));
            }
            self.synced = self.written.clone();
            Ok(())
        }

        fn truncate(&mut self, length: u64) -> io::Result<()> {
            self.written.truncate(length as usize);
            Ok(())
        }
    }

    #[test]
    fn a_full_disk_leaves_no_half_line_and_recovers() {
        let mut journal = Journal::new(FakeDisk { capacity: Some(6), ..FakeDisk::default() }, 0);
        assert_eq!(journal.append(b"one\n").unwrap(), 0);
        assert_eq!(journal.disk.synced, b"one\n");
        assert_eq!(journal.append(b"two\n").unwrap_err().kind(), io::ErrorKind::StorageFull);
        journal.check_writable().unwrap_err();
        journal.disk.capacity = None;
        journal.check_writable().unwrap();
        assert_eq!(journal.append(b"three\n").unwrap(), 4);
        assert_eq!(journal.disk.synced, b"one\nthree\n");
    }

    #[test]
    fn a_failed_sync_ends_all_writing() {
        let mut journal = Journal::new(FakeDisk { sync_fails: true, ..FakeDisk::default() }, 0);
        journal.append(b"one\n").unwrap_err();
        journal.disk.sync_fails = false;
        let refusal = journal.append(b"two\n").unwrap_err().to_string();
        assert_eq!(refusal, "writes stay off until a restart, because of: bad sector");
        assert_eq!(journal.disk.written, b"");
    }
}
