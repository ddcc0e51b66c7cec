//! The agent's files. Everything that reads or writes them is here, and runs in the process beside them.

mod attachments;
pub(crate) mod bundler;
mod path;
mod write;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ask_user_shared::MAX_REVIEW_BYTES;
use sha2::{Digest, Sha256};

pub(crate) use self::write::{Grant, stamp};
use crate::private_fs::if_present;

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
    /// Absent if it is too large to compare, or is not text.
    pub text: Option<String>,
}

impl Workspace {
    /// `data` names the folders that questions are kept in, beside the usual one.
    pub fn new(root: &Path, data: impl IntoIterator<Item = PathBuf>) -> Self {
        let root = root.canonicalize().unwrap_or_else(|_| root.into());
        let usual = ["ask-user", "ask-user.json", "attachments"].map(|name| root.join(".boring").join(name));
        Self { private: usual.into_iter().chain(data).chain(crate::user_id::state_dir()).collect(), root }
    }

    /// As questions record it.
    pub fn name(&self) -> String {
        self.root.to_string_lossy().into()
    }

    /// Where the private folders really are. One that did not exist a moment ago may now be a link.
    fn private_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.private.iter().flat_map(|folder| [Some(folder.clone()), folder.canonicalize().ok()]).flatten()
    }

    /// `path` must have been [resolved](Self::resolve).
    pub fn existing(&self, path: &str) -> io::Result<Option<Existing>> {
        let Some(mut file) = if_present(File::open(self.root.join(path)))? else { return Ok(None) };
        let mut start = Vec::new();
        file.by_ref().take(MAX_REVIEW_BYTES as u64).read_to_end(&mut start)?;
        let mut hash = Sha256::new_with_prefix(&start);
        let is_whole = io::copy(&mut file, &mut hash)? == 0;
        Ok(Some(Existing {
            hash: hex::encode(hash.finalize()),
            text: String::from_utf8(start).ok().filter(|_| is_whole),
        }))
    }
}
