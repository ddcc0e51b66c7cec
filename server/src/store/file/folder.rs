//! Writes whole files into the store's folder, so that a crash leaves the old bytes or the new.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use uuid::Uuid;

use super::disk::{Disk, Stream};
use crate::util::private_fs::if_present;

pub(super) const BUFFER_BYTES: usize = 1 << 16;
/// Where a file is written before it takes its place.
const STAGING: &str = "journal.staging";

pub(super) struct Folder {
    pub disk: Arc<dyn Disk>,
    pub root: PathBuf,
    /// The subfolders that are known to be durable.
    durable_folders: Mutex<HashSet<PathBuf>>,
}

/// A synced file that is removed unless it is put in place.
pub(super) struct Staged<'a> {
    folder: &'a Folder,
    path: PathBuf,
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

    /// Writes and syncs a new file in the staging folder.
    pub fn stage(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Staged<'_>> {
        let staged = Staged {
            folder: self,
            path: self.root.join(STAGING).join(Uuid::new_v4().to_string()),
        };
        let file = self.disk.create(&staged.path)?;
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, Stream::new(&*file, 0));
        fill(&mut out)?;
        out.flush()?;
        file.sync()?;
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
    /// If this fails, either file may be the one at `path` after a crash.
    pub fn put_at(self, path: &Path) -> io::Result<()> {
        let disk = &self.folder.disk;
        let parent = self.folder.parent(path);
        self.folder.create_durably(parent)?;
        disk.rename(&self.path, path)?;
        disk.sync_folder(parent)
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        // It is gone if it was put in place, and the next start removes it otherwise.
        let _ = self.folder.disk.remove(&self.path);
    }
}
