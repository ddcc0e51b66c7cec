//! The agent's files. Everything that reads or writes them is here, and runs in the process beside them.

mod attachments;
pub(crate) mod bundler;
mod copies;
mod path;
mod write;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use ask_user_shared::MAX_REVIEW_BYTES;
use sha2::{Digest, Sha256};

pub(crate) use self::copies::stamp;
pub(crate) use self::path::{check_resolved, check_spelling};
pub(crate) use self::write::Grant;
use crate::util::private_fs::{self, if_present};
use crate::util::secret;

#[derive(Debug, Clone)]
pub(crate) struct Workspace {
    /// With no link in it.
    pub root: PathBuf,
    /// The folders that hold questions and tokens, which no review may touch.
    pub private: Vec<PathBuf>,
}

/// The file that a review would replace.
pub(crate) struct Existing {
    pub hash: String,
    /// Absent if it is too large to compare. Bytes that are not UTF-8 are replaced.
    pub text: Option<String>,
    pub is_utf8: bool,
}

impl Workspace {
    /// `data` names the folders that questions are kept in, beside the usual one.
    pub fn new(root: &Path, data: impl IntoIterator<Item = PathBuf>) -> Self {
        let root = root.canonicalize().unwrap_or_else(|_| root.into());
        let usual = ["ask-user", "ask-user.json", "attachments", "copies"]
            .map(|name| root.join(".boring").join(name));
        Self {
            private: usual
                .into_iter()
                .chain(data)
                .chain(crate::user_id::state_dir())
                .collect(),
            root,
        }
    }

    /// As questions record it.
    pub fn name(&self) -> String {
        self.root.to_string_lossy().into()
    }

    /// Stands for the folder itself, and stays the same if that is renamed. A copy, or a new folder at the same path,
    /// has another. `None` where the file system does not record when a folder was made.
    pub fn id(&self) -> Option<String> {
        let folder = self.root.metadata().ok()?;
        let made_at = folder
            .created()
            .ok()?
            .duration_since(UNIX_EPOCH)
            .ok()
            .filter(|at| !at.is_zero())?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&folder);
        #[cfg(not(unix))]
        let inode = 0;
        Some(secret::hash(format!("{inode} {}", made_at.as_nanos())))
    }

    /// Writing would make the folder again, and put files where nobody looks for them.
    fn check_root(&self) -> io::Result<()> {
        if self.root.is_dir() {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "The workspace {} has been moved or deleted.",
            self.root.display()
        )))
    }

    /// Makes the folder `.boring/AREA/NAME`, which git ignores.
    fn create_own_folder(&self, area: &str, name: &str) -> io::Result<PathBuf> {
        self.check_root()?;
        let mut path = self.root.clone();
        for (folder, create) in [
            (".boring", private_fs::create_dir as fn(&Path) -> _),
            (area, private_fs::create_data_dir),
            (name, private_fs::create_dir),
        ] {
            path.push(folder);
            if path.is_symlink() {
                return Err(io::Error::other(format!("{} is a link", path.display())));
            }
            create(&path)?;
        }
        Ok(path)
    }

    /// Where the private folders really are. One that did not exist a moment ago may now be a link.
    fn private_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.private
            .iter()
            .flat_map(|folder| [Some(folder.clone()), folder.canonicalize().ok()])
            .flatten()
    }

    /// `path` must have been [resolved](Self::resolve).
    pub fn existing(&self, path: &str) -> io::Result<Option<Existing>> {
        let Some(mut file) = if_present(File::open(self.root.join(path)))? else {
            return Ok(None);
        };
        let mut start = Vec::new();
        file.by_ref()
            .take(MAX_REVIEW_BYTES as u64)
            .read_to_end(&mut start)?;
        let mut hash = Sha256::new_with_prefix(&start);
        let is_whole = io::copy(&mut file, &mut hash)? == 0;
        // A character that the limit has cut in two is no fault.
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
