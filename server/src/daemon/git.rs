//! Finds the top of a git checkout and the repository that it belongs to, without running git.

use std::fs;
use std::path::{Path, PathBuf};

/// The top of the checkout that `folder` is in.
pub(crate) fn root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| is_root(folder))
}

pub(super) fn is_root(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The folder that all worktrees of one repository share. Returns `None` unless `root` is the top
/// of a checkout.
pub(super) fn repository(root: &Path) -> Option<PathBuf> {
    let mut folder = root.join(".git");
    // In a linked worktree or a submodule, `.git` is a file that points to the real folder.
    if folder.is_file() {
        let pointer = fs::read_to_string(&folder).ok()?;
        folder = root.join(pointer.strip_prefix("gitdir:")?.trim());
    }
    if let Ok(shared) = fs::read_to_string(folder.join("commondir")) {
        folder = folder.join(shared.trim());
    }
    folder.canonicalize().ok()
}
