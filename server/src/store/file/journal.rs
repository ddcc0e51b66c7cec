//! Appends to the journal, and keeps it whole when the disk fails.

use std::io;
use std::sync::Arc;

use super::disk::DiskFile;

/// More than is left in a block that is already allocated.
const PROBE_BYTES: usize = 8 * 1024;

pub(super) struct Journal {
    file: Arc<dyn DiskFile>,
    /// The bytes that are known to be durable.
    length: u64,
    /// Set once the file's state is unknown. A later sync could report success for lost pages.
    failure: Option<String>,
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
            self.take_back();
            return Err(error);
        }
        if let Err(error) = self.file.sync() {
            self.give_up(&error);
            // Best effort: these lines were not acknowledged, so they should not turn up after a restart.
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
        let tried = self.write(&[0; PROBE_BYTES]);
        self.take_back();
        tried
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let written = self.file.append(bytes);
        self.has_room = written.is_ok();
        written
    }

    /// A full disk is no reason to stop for good, provided that what was half written can be removed.
    fn take_back(&mut self) {
        if let Err(error) = self.file.truncate(self.length) {
            self.give_up(&error);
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

    pub fn give_up(&mut self, cause: &dyn std::error::Error) {
        self.failure = Some(cause.to_string());
    }
}
