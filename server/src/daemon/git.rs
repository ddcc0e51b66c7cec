//! Finds the top of a git checkout, its repository and its branch, without running git.

use std::fs;
use std::path::{Path, PathBuf};

const SHORT_HASH_LENGTH: usize = 7;

/// The top of the checkout that `folder` is in.
pub(crate) fn root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| is_root(folder))
}

pub(super) fn is_root(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The folder that holds the `HEAD` of the checkout at `root`.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let folder = root.join(".git");
    if !folder.is_file() {
        return Some(folder);
    }
    // In a linked worktree or a submodule, `.git` is a file that points to the real folder.
    let pointer = fs::read_to_string(&folder).ok()?;
    Some(root.join(pointer.strip_prefix("gitdir:")?.trim()))
}

/// The folder that all worktrees of one repository share. Returns `None` unless `root` is the top
/// of a checkout.
pub(super) fn repository(root: &Path) -> Option<PathBuf> {
    let mut folder = git_folder(root)?;
    if let Ok(shared) = fs::read_to_string(folder.join("commondir")) {
        folder = folder.join(shared.trim());
    }
    dunce::canonicalize(folder).ok()
}

/// The checkout that holds the repository of `root`. A bare repository or a submodule has none,
/// and then this is the repository's own folder.
pub(crate) fn main_checkout(root: &Path) -> Option<PathBuf> {
    let repository = repository(root)?;
    if repository.ends_with(".git") {
        return repository.parent().map(PathBuf::from);
    }
    Some(repository)
}

pub(crate) fn is_linked_worktree(root: &Path) -> bool {
    git_folder(root).is_some_and(|folder| folder.join("commondir").exists())
}

/// The branch that is checked out at `root`, or the start of the commit's hash if there is none.
pub(crate) fn branch(root: &Path) -> Option<String> {
    let head = fs::read_to_string(git_folder(root)?.join("HEAD")).ok()?;
    let head = head.trim();
    match head.strip_prefix("ref: refs/heads/") {
        // A repository that keeps its references in a reftable has only this placeholder here.
        Some(".invalid") => None,
        Some(name) => Some(name.into()),
        None if head.chars().all(|c| c.is_ascii_hexdigit()) => {
            head.get(..SHORT_HASH_LENGTH).map(String::from)
        }
        None => None,
    }
}
