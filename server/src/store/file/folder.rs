//! Writes whole files into the store's folder, so that a crash leaves the old bytes or the new.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use uuid::Uuid;

use super::disk::{Disk, DiskFile};
use crate::util::private_fs::if_present;

pub(super) const BUFFER_BYTES: usize = 1 << 16;
/// A large file is synced each time that it has grown by this much. One sync of all of it would keep
/// the disk busy, and appends to the journal waiting, for far longer.
const SYNC_BYTES: u64 = 2 << 20;
/// Where a file is written before it takes its place.
const STAGING: &str = "journal.staging";

pub(super) struct Folder {
    pub disk: Arc<dyn Disk>,
    pub root: PathBuf,
    /// The subfolders that are known to be durable.
    durable_folders: Mutex<HashSet<PathBuf>>,
}

/// A new file that is removed unless it is put in place.
pub(super) struct Staged<'a> {
    folder: &'a Folder,
    path: PathBuf,
    file: Arc<dyn DiskFile>,
    length: u64,
    synced_length: Option<u64>,
}

impl Folder {
    /// Removes what a crash left half written, which may hold copies of sessions.
    pub fn open(disk: Arc<dyn Disk>, root: &Path) -> io::Result<Self> {
        let staging = root.join(STAGING);
        disk.create_folder(&staging)?;
        for name in disk.list(&staging)? {
            disk.remove(&staging.join(name))?;
        }
        // The last process may have died between a rename and its sync.
        disk.sync_folder(root)?;
        Ok(Self::without_cleanup(disk, root))
    }

    /// Changes nothing on the disk.
    pub fn without_cleanup(disk: Arc<dyn Disk>, root: &Path) -> Self {
        Self {
            disk,
            root: root.into(),
            durable_folders: Mutex::new([root.into()].into()),
        }
    }

    pub fn journal(&self) -> PathBuf {
        self.root.join("journal.jsonl")
    }

    pub fn search_file(&self) -> PathBuf {
        self.root.join("journal.search")
    }

    /// Creates an empty file in the staging folder.
    pub fn create_staged(&self) -> io::Result<Staged<'_>> {
        let path = self.root.join(STAGING).join(Uuid::new_v4().to_string());
        Ok(Staged {
            folder: self,
            file: self.disk.create(&path)?,
            path,
            length: 0,
            synced_length: None,
        })
    }

    /// Writes and syncs a new file in the staging folder.
    pub fn stage(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Staged<'_>> {
        let mut staged = self.create_staged()?;
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, &mut staged);
        fill(&mut out)?;
        out.into_inner()?.sync()?;
        Ok(staged)
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.stage(|out| out.write_all(bytes))?.put_at(path)
    }

    /// Returns false if there was no such file.
    pub fn remove(&self, path: &Path) -> io::Result<bool> {
        if if_present(self.disk.remove(path))?.is_none() {
            return Ok(false);
        }
        self.disk.sync_folder(self.parent(path))?;
        Ok(true)
    }

    fn create_durably(&self, folder: &Path) -> io::Result<()> {
        if !self.durable_folders.lock().contains(folder) {
            self.create_durably(self.parent(folder))?;
            self.disk.create_folder(folder)?;
            self.disk.sync_folder(self.parent(folder))?;
            self.durable_folders.lock().insert(folder.into());
        }
        Ok(())
    }

    fn parent<'a>(&'a self, path: &'a Path) -> &'a Path {
        path.parent().unwrap_or(&self.root)
    }
}

impl Staged<'_> {
    /// It stays open whatever becomes of its name.
    pub fn file(&self) -> Arc<dyn DiskFile> {
        self.file.clone()
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn sync(&mut self) -> io::Result<()> {
        if self.synced_length != Some(self.length) {
            self.file.sync()?;
            self.synced_length = Some(self.length);
        }
        Ok(())
    }

    /// The file must be synced. If this fails, either file may be the one at `path` after a crash.
    pub fn put_at(self, path: &Path) -> io::Result<()> {
        let parent = self.folder.parent(path);
        self.folder.create_durably(parent)?;
        self.rename(path)?;
        self.folder.disk.sync_folder(parent)
    }

    /// The new name is durable only once its folder is synced.
    pub fn rename(&self, path: &Path) -> io::Result<()> {
        self.folder.disk.rename(&self.path, path)
    }
}

impl Write for Staged<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write_at(self.length, bytes)?;
        self.length += bytes.len() as u64;
        if self.length - self.synced_length.unwrap_or(0) >= SYNC_BYTES {
            self.sync()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        // It is gone if it was put in place, and the next start removes it otherwise.
        if self.folder.disk.remove(&self.path).is_ok() {
            self.file.free_gradually();
        }
    }
}
