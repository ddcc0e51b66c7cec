//! Appends to the journal, and keeps it whole when the disk fails.

use std::io;
use std::sync::Arc;

use super::disk::DiskFile;

/// The size of a trial write. It is more than a disk block, so it needs new space.
const PROBE_BYTES: usize = 8 * 1024;

pub(super) struct Journal {
    file: Arc<dyn DiskFile>,
    /// The bytes that are known to be durable.
    length: u64,
    /// Why writes are disabled. It is set once the file's state is unknown, since a later sync
    /// could report success for lost pages.
    failure: Option<String>,
    /// Whether the last write succeeded.
    has_room: bool,
}

impl Journal {
    pub fn new(file: Arc<dyn DiskFile>, length: u64) -> Self {
        Self {
            file,
            length,
            failure: None,
            has_room: true,
        }
    }

    /// Makes `lines` durable.
    pub fn append(&mut self, lines: &[u8]) -> io::Result<()> {
        self.check_usable()?;
        if let Err(error) = self.write(lines) {
            self.remove_partial_write();
            return Err(error);
        }
        if let Err(error) = self.file.sync() {
            self.disable_writes(&error);
            // Best effort: these lines were not acknowledged, so a restart should not find them.
            let _ = self.file.truncate(self.length);
            return Err(error);
        }

        self.length += lines.len() as u64;
        Ok(())
    }

    /// Whether an append could succeed. After a failed write it finds out by trying.
    pub fn check_writable(&mut self) -> io::Result<()> {
        self.check_usable()?;
        if self.has_room {
            return Ok(());
        }
        let result = self.write(&[0; PROBE_BYTES]);
        self.remove_partial_write();
        result
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let written = self.file.write_at(self.length, bytes);
        self.has_room = written.is_ok();
        written
    }

    /// If this succeeds, writes can resume once a full disk has room again.
    fn remove_partial_write(&mut self) {
        if let Err(error) = self.file.truncate(self.length) {
            self.disable_writes(&error);
        }
    }

    pub fn check_usable(&self) -> io::Result<()> {
        match &self.failure {
            Some(cause) => Err(io::Error::other(format!(
                "writes stay off until a restart, because of: {cause}"
            ))),
            None => Ok(()),
        }
    }

    pub fn disable_writes(&mut self, cause: &dyn std::error::Error) {
        self.failure = Some(cause.to_string());
    }
}
