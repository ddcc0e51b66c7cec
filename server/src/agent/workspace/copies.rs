//! Where the copy of rejected or conflicting content goes. No tool may take it for a live file, and git must not
//! offer it for a commit if it would not offer the file.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use ask_user_shared::Timestamp;
use tempfile::NamedTempFile;

use super::Workspace;
use super::path::MAX_NAME_BYTES;
use crate::util::secret;

/// A copy whose name is taken tries this many later seconds.
const MAX_ATTEMPTS: u64 = 1_000;

impl Workspace {
    /// The folder for a copy of the file at `path`: its own, or one that git ignores. Both start at the root.
    pub(super) fn folder_for_copy(&self, path: &str) -> io::Result<String> {
        let own_folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        if !may_be_ignored(&self.root.join(path)) {
            return Ok(own_folder.into());
        }
        // Files of one name in different folders stay apart.
        let name = format!("{:.12}", secret::hash(own_folder));
        self.create_own_folder("copies", &name)?;
        Ok(format!(".boring/copies/{name}"))
    }

    /// Gives `staged` a free name in `folder`, such as `002.sql.rejected20260131-093000`. Returns its path.
    pub(super) fn save_copy(
        &self,
        mut staged: NamedTempFile,
        folder: &str,
        path: &str,
        mark: &str,
        decided_at: Timestamp,
    ) -> io::Result<String> {
        let name = path.rsplit_once('/').map_or(path, |(_, name)| name);
        for later in 0..MAX_ATTEMPTS {
            let suffix = format!(
                ".{mark}{}",
                stamp(decided_at.plus(Duration::from_secs(later)))
            );
            let start = &name[..name.floor_char_boundary(MAX_NAME_BYTES - suffix.len())];
            let copy = if folder.is_empty() {
                format!("{start}{suffix}")
            } else {
                format!("{folder}/{start}{suffix}")
            };
            match staged.persist_noclobber(self.root.join(&copy)) {
                Ok(_) => return Ok(copy),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                    staged = taken.file
                }
                Err(failure) => return Err(failure.error),
            }
        }
        Err(io::Error::other("Every name for a copy is taken."))
    }
}

/// True for a file in a repository, unless git says that it does not ignore it.
fn may_be_ignored(file: &Path) -> bool {
    const NOT_IGNORED: i32 = 1;
    if !file.ancestors().any(|folder| folder.join(".git").exists()) {
        return false;
    }
    let Some(folder) = file.ancestors().skip(1).find(|folder| folder.is_dir()) else {
        return true;
    };
    let mut git = Command::new("git");
    // Without the index, git runs no program that the repository names.
    git.args([
        "-c",
        "core.fsmonitor=false",
        "check-ignore",
        "--quiet",
        "--no-index",
        "--",
    ])
    .arg(file);
    // Inside a git hook these would point at another repository.
    git.env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .current_dir(folder);
    let status = git
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status();
    !status.is_ok_and(|status| status.code() == Some(NOT_IGNORED))
}

/// `YYYYMMDD-HHMMSS`, in UTC.
pub(crate) fn stamp(at: Timestamp) -> String {
    at.to_string()
        .replace(['-', ':'], "")
        .replace('T', "-")
        .chars()
        .take(15)
        .collect()
}
