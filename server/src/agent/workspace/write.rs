//! Writes what a verdict calls for: the file itself, or a copy.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use ask_user_shared::Written;
use parking_lot::Mutex;

use super::Workspace;
use super::folder::{Access, Folder, StagedFile};
use super::path::split_path;
use crate::reviews::claims::Grant;
use crate::util::private_fs::if_present;
use crate::util::secret;

/// A write takes milliseconds. A lock that is held for longer than this is another program's.
const MAX_LOCK_WAIT: Duration = Duration::from_secs(5);
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(2);

impl Workspace {
    pub fn write(&self, grant: &Grant) -> Written {
        self.try_write(grant)
            .unwrap_or_else(|cause| Written::Failed {
                error: cause.to_string(),
            })
    }

    fn try_write(&self, grant: &Grant) -> io::Result<Written> {
        // Comes first, so that a missing workspace is not reported as a changed path.
        self.open_root()?;
        let path = grant.file_path.clone();
        let resolved = self
            .resolve(&path)
            .map_err(|fault| io::Error::other(format!("The path has changed. {fault}")))?;
        if resolved != path {
            return Err(io::Error::other(
                "The path now leads somewhere else, through a link.",
            ));
        }
        let save_copy = |label| self.save_copy(&path, &grant.content, label, grant.decided_at);
        if !grant.is_accepted {
            let path = save_copy("rejected")?;
            return Ok(Written::Saved { path });
        }
        if self.replace_if_unchanged(grant)? {
            return Ok(Written::Saved { path });
        }
        let path = save_copy("accepted")?;
        Ok(Written::Conflict { path })
    }

    /// Returns whether the file now holds the accepted content.
    fn replace_if_unchanged(&self, grant: &Grant) -> io::Result<bool> {
        // No other review, in any process, may write between the comparison and the rename.
        static WRITING: Mutex<()> = Mutex::new(());
        let _in_this_process = WRITING.lock();
        let _in_any_process = FolderLock::take(&self.root);

        let existing = self.existing(&grant.file_path)?;
        let hash = existing.as_ref().map(|file| &file.hash);
        if hash == Some(&secret::hash(&grant.content)) {
            return Ok(true);
        }
        // The person must not replace a file unseen if the review could have shown it.
        let could_be_shown = existing
            .as_ref()
            .is_some_and(|file| file.is_utf8 && file.text.is_some());
        let was_withheld = grant.is_base_hidden && could_be_shown;
        if hash != grant.base_hash.as_ref() || was_withheld {
            return Ok(false);
        }
        let (folder, name) = split_path(&grant.file_path);
        let folder = self.open_root()?.create(folder, Access::Default)?;
        let staged = self.stage_version_of(&grant.file_path, &folder, &grant.content)?;
        if existing.is_some() {
            staged.replace(name)?;
        } else {
            staged.save_as_new(name)?;
        }
        Ok(true)
    }

    /// Stages `content` in `folder`, with the permissions of the file at `path` if there is one.
    pub(super) fn stage_version_of<'a>(
        &self,
        path: &str,
        folder: &'a Folder,
        content: &str,
    ) -> io::Result<StagedFile<'a>> {
        let Some(original) = if_present(fs::symlink_metadata(self.root.join(path)))? else {
            return folder.stage(content.as_bytes(), Access::Default);
        };
        let staged = folder.stage(content.as_bytes(), Access::OwnerOnly)?;
        if original.is_file() {
            staged.copy_permissions(&original)?;
        }
        Ok(staged)
    }
}

/// An advisory lock on a folder itself, which leaves no file in the workspace.
struct FolderLock(File);

impl FolderLock {
    /// `None` where a folder cannot be locked, as on Windows, or if another program holds it.
    fn take(folder: &Path) -> Option<Self> {
        let folder = File::open(folder).ok()?;
        let started_at = Instant::now();
        loop {
            match folder.try_lock() {
                Ok(()) => return Some(Self(folder)),
                Err(fs::TryLockError::WouldBlock) if started_at.elapsed() < MAX_LOCK_WAIT => {
                    std::thread::sleep(LOCK_RETRY_INTERVAL);
                }
                Err(_) => return None,
            }
        }
    }
}

impl Drop for FolderLock {
    /// Closing is not enough: a child process that is just being started shares the lock.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::symlink;

    use tempfile::TempDir;

    use super::*;

    fn workspace_with_docs() -> (TempDir, Workspace) {
        let root = TempDir::new().unwrap();
        fs::create_dir(root.path().join("docs")).unwrap();
        let workspace = Workspace::new(root.path(), []);
        (root, workspace)
    }

    fn accepted(file_path: String) -> Grant {
        Grant {
            file_path,
            base_hash: None,
            is_base_hidden: false,
            is_accepted: true,
            decided_at: crate::util::clock::now(),
            content: "new".into(),
        }
    }

    #[test]
    fn a_folder_swapped_for_a_link_after_the_check_is_not_followed() {
        let outside = TempDir::new().unwrap();
        for target in [outside.path(), Path::new(".git")] {
            let (root, workspace) = workspace_with_docs();
            fs::create_dir(root.path().join(".git")).unwrap();
            let grant = accepted(workspace.resolve("docs/a.md").unwrap());

            let docs = root.path().join("docs");
            fs::remove_dir(&docs).unwrap();
            symlink(target, &docs).unwrap();

            let error = workspace.replace_if_unchanged(&grant).unwrap_err();
            assert!(error.to_string().ends_with("docs is a link"), "{error}");
            // The copy is refused, or goes under `.boring` if git cannot say what it ignores.
            let _ = workspace.save_copy("docs/a.md", "new", "rejected", grant.decided_at);
            assert_eq!(fs::read_dir(&docs).unwrap().count(), 0);
        }
    }

    #[test]
    fn a_folder_swapped_for_a_link_during_the_write_is_not_followed() {
        let outside = TempDir::new().unwrap();
        let (root, workspace) = workspace_with_docs();
        let folder = workspace.open_root().unwrap().open("docs").unwrap();

        fs::rename(root.path().join("docs"), root.path().join("moved")).unwrap();
        symlink(&outside, root.path().join("docs")).unwrap();
        let staged = folder.stage(b"new", Access::Default).unwrap();
        staged.save_as_new("a.md").unwrap();

        assert_eq!(fs::read_dir(&outside).unwrap().count(), 0);
        assert_eq!(fs::read(root.path().join("moved/a.md")).unwrap(), b"new");
    }

    #[test]
    fn a_link_that_stays_in_the_workspace_is_followed() {
        let (root, workspace) = workspace_with_docs();
        symlink("docs", root.path().join("relative")).unwrap();
        symlink(root.path().join("docs"), root.path().join("absolute")).unwrap();
        for link in ["relative", "absolute"] {
            let path = workspace.resolve(&format!("{link}/{link}.md")).unwrap();
            assert_eq!(path, format!("docs/{link}.md"));
            let written = workspace.write(&accepted(path.clone()));
            assert_eq!(fs::read(root.path().join(&path)).unwrap(), b"new");
            assert_eq!(written, Written::Saved { path });
        }
    }
}
