//! The file operations that the store uses, as traits, so that tests can supply a fake disk.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::util::private_fs;

/// A file's bytes are durable once the file is synced, and its name once its folder is.
pub(super) trait Disk: Send + Sync {
    fn open(&self, path: &Path) -> io::Result<Arc<dyn DiskFile>>;
    /// Opens the file, and creates it if need be.
    fn create(&self, path: &Path) -> io::Result<Arc<dyn DiskFile>>;
    /// Either file may be open. On Windows, that needs NTFS.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    fn remove(&self, path: &Path) -> io::Result<()>;
    fn list(&self, folder: &Path) -> io::Result<Vec<String>>;
    /// Succeeds if it exists.
    fn create_folder(&self, folder: &Path) -> io::Result<()>;
    fn sync_folder(&self, folder: &Path) -> io::Result<()>;
}

pub(super) trait DiskFile: Send + Sync {
    fn length(&self) -> io::Result<u64>;
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;
    /// If this fails, some of `bytes` may have been written.
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()>;
    fn truncate(&self, length: u64) -> io::Result<()>;
    fn sync(&self) -> io::Result<()>;
    /// Frees most of a large file's space, if the file has lost its last name. Closing it would do
    /// that all at once, which keeps the disk busy and appends waiting.
    fn free_gradually(&self) {}
}

/// Reads a file from an offset on.
pub(super) struct Stream<'a> {
    file: &'a dyn DiskFile,
    offset: u64,
}

impl<'a> Stream<'a> {
    pub fn new(file: &'a dyn DiskFile, offset: u64) -> Self {
        Self { file, offset }
    }
}

impl io::Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(self.offset, buffer)?;
        self.offset += count as u64;
        Ok(count)
    }
}

pub(super) struct RealDisk;

impl Disk for RealDisk {
    fn open(&self, path: &Path) -> io::Result<Arc<dyn DiskFile>> {
        Ok(Arc::new(open_options().open(path)?))
    }

    fn create(&self, path: &Path) -> io::Result<Arc<dyn DiskFile>> {
        Ok(Arc::new(open_options().create(true).open(path)?))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        fs::read_dir(folder)?
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into()))
            .collect()
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        private_fs::create_dir(folder)
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        private_fs::sync_dir(folder)
    }
}

/// Files are not opened for appending, because Windows would then refuse to truncate them. So every
/// read and write names its offset.
fn open_options() -> OpenOptions {
    let mut options = File::options();
    options.read(true).write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

impl DiskFile for File {
    fn length(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        return std::os::unix::fs::FileExt::read_at(self, buffer, offset);
        #[cfg(windows)]
        return std::os::windows::fs::FileExt::seek_read(self, buffer, offset);
    }

    #[cfg(unix)]
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::write_all_at(self, bytes, offset)
    }

    #[cfg(windows)]
    fn write_at(&self, mut offset: u64, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let count = std::os::windows::fs::FileExt::seek_write(self, bytes, offset)?;
            if count == 0 {
                return Err(io::ErrorKind::WriteZero.into());
            }
            bytes = &bytes[count..];
            offset += count as u64;
        }
        Ok(())
    }

    fn truncate(&self, length: u64) -> io::Result<()> {
        self.set_len(length)
    }

    fn sync(&self) -> io::Result<()> {
        self.sync_data()?;
        // `git clean` can remove the folder under a running server, and writes to the open file
        // still succeed.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::nlink(&self.metadata()?) == 0 {
            return Err(io::Error::other(
                "the journal was deleted or replaced while in use",
            ));
        }
        Ok(())
    }

    #[cfg(unix)]
    fn free_gradually(&self) {
        /// Closing a file of this size takes a few milliseconds.
        const QUICK_TO_CLOSE_BYTES: u64 = 64 << 20;
        const STEP_BYTES: u64 = 4 << 20;

        // A file that still has a name may be somebody's backup, made with a hard link.
        let mut length = match self.metadata() {
            Ok(metadata) if std::os::unix::fs::MetadataExt::nlink(&metadata) == 0 => metadata.len(),
            _ => return,
        };
        while length > QUICK_TO_CLOSE_BYTES {
            length -= STEP_BYTES;
            if self
                .set_len(length)
                .and_then(|()| self.sync_data())
                .is_err()
            {
                return;
            }
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_large_file_is_freed_only_once_it_has_no_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let file = RealDisk.create(&path).unwrap();
        file.truncate(100 << 20).unwrap();
        file.free_gradually();
        assert_eq!(file.length().unwrap(), 100 << 20);

        RealDisk.remove(&path).unwrap();
        file.free_gradually();
        assert_eq!(file.length().unwrap(), 64 << 20);
    }
}
