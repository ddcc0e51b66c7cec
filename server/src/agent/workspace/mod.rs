//! The agent's files. All code that reads or writes them is here, and runs on the agent's machine.

mod attachments;
pub(crate) mod bundler;
pub(crate) mod changes;
mod copies;
mod folder;
mod path;
mod shown_files;
mod write;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use ask_user_shared::MAX_REVIEW_BYTES;
use sha2::{Digest, Sha256};

pub(crate) use self::copies::compact_time;
use self::folder::{Access, Folder};
pub(crate) use self::path::check_spelling;
use self::path::split_path;
use crate::util::private_fs::if_present;
use crate::util::{secret, user_folders};

#[derive(Debug, Clone)]
pub(crate) struct Workspace {
    /// The canonical path.
    pub root: PathBuf,
    /// The folders that hold questions and tokens, which no review may touch.
    pub private: Vec<PathBuf>,
    /// Where an answer's files are saved, if not in the workspace.
    pub attachments: Option<PathBuf>,
}

/// The file that a review would replace.
pub(crate) struct Existing {
    pub hash: String,
    /// Absent if it is too large to compare. Bytes that are not UTF-8 are replaced.
    pub text: Option<String>,
    pub is_utf8: bool,
}

impl Workspace {
    /// `data` names any data folders other than the default one.
    pub fn new(root: &Path, data: impl IntoIterator<Item = PathBuf>) -> Self {
        let root = dunce::canonicalize(root).unwrap_or_else(|_| root.into());
        let mut private = Vec::new();
        for name in ["ask-user", "ask-user.json", "attachments", "copies"] {
            private.push(root.join(".boring").join(name));
        }
        private.extend(data);
        private.extend(crate::telemetry::user_id::state_dir());
        private.extend(user_folders::config_dir());
        Self {
            root,
            private,
            attachments: None,
        }
    }

    /// The root's path, as questions record it.
    pub fn name(&self) -> String {
        self.root.to_string_lossy().into()
    }

    /// Identifies the folder even after it is renamed. A copy, or a new folder at the same path,
    /// has another id. `None` where the file system does not record when a folder was created.
    pub fn id(&self) -> Option<String> {
        folder_id(&self.root)
    }

    fn open_root(&self) -> io::Result<Folder> {
        Folder::open_root(&self.root)
    }

    /// Creates the folder `.boring/AREA/NAME`, which git ignores.
    fn create_private_folder(&self, area: &str, name: &str) -> io::Result<Folder> {
        let area = format!(".boring/{area}");
        let area = self.open_root()?.create(&area, Access::OwnerOnly)?;
        area.make_private_if_empty()?;
        area.create(name, Access::OwnerOnly)
    }

    /// The private folders and their canonical paths, looked up anew since links can change.
    fn private_folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for folder in &self.private {
            folders.push(folder.clone());
            folders.extend(dunce::canonicalize(folder).ok());
        }
        folders
    }

    fn open_file(&self, path: &str) -> io::Result<File> {
        let (folder, name) = split_path(path);
        self.open_root()?.open(folder)?.open_file(name)
    }

    /// Reads the file at `path`, which must have been [resolved](Self::resolve).
    pub fn existing(&self, path: &str) -> io::Result<Option<Existing>> {
        let Some(mut file) = if_present(self.open_file(path))? else {
            return Ok(None);
        };
        let mut start = Vec::new();
        file.by_ref()
            .take(MAX_REVIEW_BYTES as u64)
            .read_to_end(&mut start)?;
        let mut hash = Sha256::new_with_prefix(&start);
        let is_whole = io::copy(&mut file, &mut hash)? == 0;
        // The limit may have cut the last character in two.
        let is_utf8 = match str::from_utf8(&start) {
            Ok(_) => true,
            Err(error) => !is_whole && error.error_len().is_none(),
        };
        Ok(Some(Existing {
            is_utf8,
            hash: hex::encode(hash.finalize()),
            text: is_whole.then(|| String::from_utf8_lossy(&start).into_owned()),
        }))
    }
}

/// See [`Workspace::id`].
pub(crate) fn folder_id(path: &Path) -> Option<String> {
    let folder = path.metadata().ok()?;
    let created_at = folder
        .created()
        .ok()?
        .duration_since(UNIX_EPOCH)
        .ok()
        .filter(|at| !at.is_zero())?;
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&folder);
    #[cfg(not(unix))]
    let inode = 0;
    Some(secret::hash(format!("{inode} {}", created_at.as_nanos())))
}
