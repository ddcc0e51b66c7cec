//! Looks at one path of the working tree, without following a link or waiting for a pipe.

use std::io::{self, Read};
use std::path::Path;

use cap_std::fs::Metadata;

use super::git_path::GitPath;
use super::listing::{EXECUTABLE_MODE, FILE_MODE, LINK_MODE, SUBMODULE_MODE};
use crate::agent::workspace::folder::Folder;

/// A larger file is never read, not even to compare it.
pub(super) const MAX_READ_BYTES: u64 = 32 * 1024 * 1024;

pub(super) struct WorkingFile {
    path: GitPath,
    pub metadata: Metadata,
}

impl WorkingFile {
    pub fn find(root: &Folder, path: &GitPath) -> io::Result<Self> {
        Ok(Self {
            metadata: in_parent(root, path, Folder::metadata)?,
            path: path.clone(),
        })
    }

    /// The mode that git would give it.
    pub fn mode(&self) -> &'static str {
        #[cfg(unix)]
        let is_executable = cap_std::fs::MetadataExt::mode(&self.metadata) & 0o100 != 0;
        #[cfg(not(unix))]
        let is_executable = false;
        if self.metadata.is_symlink() {
            LINK_MODE
        } else if self.metadata.is_dir() {
            SUBMODULE_MODE
        } else if is_executable {
            EXECUTABLE_MODE
        } else {
            FILE_MODE
        }
    }

    /// When it was last written, in seconds and nanoseconds since 1970.
    pub fn modified_at(&self) -> (u64, u32) {
        let time = self.metadata.modified().ok();
        let age = time.and_then(|time| time.into_std().duration_since(std::time::UNIX_EPOCH).ok());
        let age = age.unwrap_or_default();
        (age.as_secs(), age.subsec_nanos())
    }

    /// Stands for the content of a file that is not read. It changes with every write.
    pub fn stamp(&self) -> String {
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut stamp = format!("{} {:?}", self.metadata.len(), self.modified_at());
        // A program can set the time of modification back, but not this one.
        #[cfg(unix)]
        {
            use cap_std::fs::MetadataExt;
            let metadata = &self.metadata;
            let changed_at = (metadata.ctime(), metadata.ctime_nsec());
            stamp.push_str(&format!(" {changed_at:?} {}", metadata.ino()));
        }
        stamp
    }

    /// A file's content, or a link's target.
    pub fn read(&self, root: &Folder) -> io::Result<Vec<u8>> {
        if self.metadata.is_symlink() {
            let target = in_parent(root, &self.path, Folder::link_target)?;
            return Ok(target.into_os_string().into_encoded_bytes());
        }
        // Merely opening a device can have an effect.
        if !self.metadata.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        if self.metadata.len() > MAX_READ_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let file = in_parent(root, &self.path, Folder::open_regular_file)?;
        let mut bytes = Vec::with_capacity(self.metadata.len() as usize);
        if file.take(MAX_READ_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_READ_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(bytes)
    }
}

/// Calls `action` with the folder that holds `path`, and the last part of `path`.
fn in_parent<T>(
    root: &Folder,
    path: &GitPath,
    action: impl FnOnce(&Folder, &std::ffi::OsStr) -> io::Result<T>,
) -> io::Result<T> {
    let path = path.to_path_buf();
    let name = path.file_name().ok_or(io::ErrorKind::InvalidInput)?;
    let mut parent = None;
    for part in path.parent().unwrap_or(Path::new("")) {
        parent = Some(parent.as_ref().unwrap_or(root).open_child(part)?);
    }
    action(parent.as_ref().unwrap_or(root), name)
}
