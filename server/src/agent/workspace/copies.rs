//! Saves a copy of rejected or conflicting content.
//!
//! No tool may take the copy for a live file, and git must ignore it if it ignores the file.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use ask_user_shared::Timestamp;

use super::Workspace;
use super::folder::{Access, Folder};
use super::path::{MAX_NAME_BYTES, split_path};
use crate::util::secret;

/// If a copy's name is taken, the time in it is moved on by a second, up to this many times.
const MAX_ATTEMPTS: u64 = 1_000;

impl Workspace {
    /// Saves `content` for the file at `path` under a free name, such as
    /// `002.sql.rejected20260131-093000`. Returns the copy's path from the root.
    pub(super) fn save_copy(
        &self,
        path: &str,
        content: &str,
        label: &str,
        decided_at: Timestamp,
    ) -> io::Result<String> {
        let (folder, folder_path) = self.create_folder_for_copy(path)?;
        let staged = self.stage_version_of(path, &folder, content)?;
        let (_, name) = split_path(path);
        for seconds in 0..MAX_ATTEMPTS {
            let time = compact_time(decided_at.plus(Duration::from_secs(seconds)));
            let suffix = format!(".{label}{time}");
            let start = &name[..name.floor_char_boundary(MAX_NAME_BYTES - suffix.len())];
            let copy = format!("{start}{suffix}");
            match staged.save_as_new(&copy) {
                Ok(()) if folder_path.is_empty() => return Ok(copy),
                Ok(()) => return Ok(format!("{folder_path}/{copy}")),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
        }
        Err(io::Error::other("Every name for a copy is taken."))
    }

    /// The file's own folder, or one that git ignores. Also returns its path from the root.
    fn create_folder_for_copy(&self, path: &str) -> io::Result<(Folder, String)> {
        let (own_folder, _) = split_path(path);
        if !may_be_ignored(&self.root.join(path)) {
            let folder = self.open_root()?.create(own_folder, Access::Default)?;
            return Ok((folder, own_folder.into()));
        }
        // Keeps apart the copies of files that have the same name in different folders.
        let name = format!("{:.12}", secret::hash(own_folder));
        let folder = self.create_private_folder("copies", &name)?;
        Ok((folder, format!(".boring/copies/{name}")))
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
pub(crate) fn compact_time(at: Timestamp) -> String {
    at.to_string()
        .replace(['-', ':'], "")
        .replace('T', "-")
        .chars()
        .take(15)
        .collect()
}
