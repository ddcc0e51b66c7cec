//! Writes what a verdict calls for: the file itself, or a copy.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use ask_user_shared::{Timestamp, Written};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::Workspace;
use crate::util::private_fs::{if_present, sync_dir};
use crate::util::secret;

/// A write takes milliseconds. A lock that is held for longer than this is another program's.
const MAX_LOCK_WAIT: Duration = Duration::from_secs(5);

/// Permission to write a reviewed file, with its path, base hash and content.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Grant {
    pub file_path: String,
    pub base_hash: Option<String>,
    /// Whether the person was told that the file is too large to compare, or is not text.
    #[serde(default)]
    pub is_base_hidden: bool,
    pub is_accepted: bool,
    pub decided_at: Timestamp,
    pub content: String,
}

impl Workspace {
    pub fn write(&self, grant: &Grant) -> Written {
        self.try_write(grant)
            .unwrap_or_else(|cause| Written::Failed {
                error: cause.to_string(),
            })
    }

    fn try_write(&self, grant: &Grant) -> io::Result<Written> {
        self.check_root()?;
        let path = grant.file_path.clone();
        let resolved = self
            .resolve(&path)
            .map_err(|fault| io::Error::other(format!("The path has changed. {fault}")))?;
        if resolved != path {
            return Err(io::Error::other(
                "The path now leads somewhere else, through a link.",
            ));
        }
        if !grant.is_accepted {
            Ok(Written::Saved {
                path: self.write_copy(grant, "rejected")?,
            })
        } else if self.replace_if_unchanged(grant)? {
            Ok(Written::Saved { path })
        } else {
            Ok(Written::Conflict {
                path: self.write_copy(grant, "accepted")?,
            })
        }
    }

    /// Returns whether the file now holds the accepted content.
    fn replace_if_unchanged(&self, grant: &Grant) -> io::Result<bool> {
        // Between the comparison and the rename, no other review may write: not in this process, nor in another.
        static WRITING: Mutex<()> = Mutex::new(());
        let _in_this_process = WRITING.lock();
        let _in_any_process = FolderLock::take(&self.root);

        let existing = self.existing(&grant.file_path)?;
        let hash = existing.as_ref().map(|file| &file.hash);
        if hash == Some(&secret::hash(&grant.content)) {
            return Ok(true);
        }
        // Whoever opened the review kept back a file that could have been shown.
        let could_be_shown = existing
            .as_ref()
            .is_some_and(|file| file.is_utf8 && file.text.is_some());
        let was_kept_back = grant.is_base_hidden && could_be_shown;
        if hash != grant.base_hash.as_ref() || was_kept_back {
            return Ok(false);
        }
        let target = self.root.join(&grant.file_path);
        let folder = target.parent().unwrap_or(&self.root);
        fs::create_dir_all(folder)?;
        let staged = stage(&target, folder, &grant.content)?;
        if existing.is_some() {
            staged.persist(&target)?;
        } else {
            staged.persist_noclobber(&target)?;
        }
        self.sync_folders(folder);
        Ok(true)
    }

    fn write_copy(&self, grant: &Grant, mark: &str) -> io::Result<String> {
        let below_root = self.folder_for_copy(&grant.file_path)?;
        let folder = self.root.join(&below_root);
        fs::create_dir_all(&folder)?;
        let staged = stage(&self.root.join(&grant.file_path), &folder, &grant.content)?;
        let copy = self.save_copy(
            staged,
            &below_root,
            &grant.file_path,
            mark,
            grant.decided_at,
        )?;
        self.sync_folders(&folder);
        Ok(copy)
    }

    /// The file is in place by now, so a failure must not be reported as a write that changed nothing.
    fn sync_folders(&self, innermost: &Path) {
        let mut folders = innermost
            .ancestors()
            .take_while(|folder| folder.starts_with(&self.root));
        if let Err(error) = folders.try_for_each(sync_dir) {
            tracing::warn!("cannot sync {}: {error}", innermost.display());
        }
    }
}

/// An advisory lock on a folder itself, which leaves no file in the workspace.
struct FolderLock(File);

impl FolderLock {
    /// `None` where a folder cannot be locked, as on Windows, or if another program keeps it locked.
    fn take(folder: &Path) -> Option<Self> {
        let folder = File::open(folder).ok()?;
        let started_at = Instant::now();
        loop {
            match folder.try_lock() {
                Ok(()) => return Some(Self(folder)),
                Err(fs::TryLockError::WouldBlock) if started_at.elapsed() < MAX_LOCK_WAIT => {
                    std::thread::sleep(Duration::from_millis(2));
                }
                Err(_) => return None,
            }
        }
    }
}

impl Drop for FolderLock {
    /// Closing is not enough: a child that another thread is just starting shares the open folder, and its lock.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// A durable file in `folder` with the permissions of `target`, or with those of any new file.
fn stage(target: &Path, folder: &Path, content: &str) -> io::Result<NamedTempFile> {
    let old = if_present(fs::metadata(target))?;
    let mut builder = tempfile::Builder::new();
    if let Some(usual) = usual_permissions().filter(|_| old.is_none()) {
        builder.permissions(usual);
    }
    let mut staged = builder.tempfile_in(folder)?;
    staged.write_all(content.as_bytes())?;
    if let Some(old) = old {
        keep_owner(staged.as_file(), &old);
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.as_file().sync_all()?;
    Ok(staged)
}

/// The umask narrows these.
fn usual_permissions() -> Option<Permissions> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    #[cfg(not(unix))]
    None
}

/// Only root may give a file away. For anyone else it is theirs already, or becomes so.
#[cfg_attr(not(unix), allow(unused_variables))]
fn keep_owner(file: &File, old: &fs::Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, Some(old.uid()), Some(old.gid()));
    }
}
