//! Reads the changes in a git working tree. It writes nothing, and runs only `git` itself.
//!
//! Git lists the paths that may differ from the base (`listing`). Those that do differ get a
//! fingerprint (`compare`). A snapshot then reads both versions of each (`versions`), pairs the
//! renamed ones (`renames`), and cuts the result to size (`limits`).

mod base;
mod blobs;
mod compare;
mod conversion;
mod filters;
mod git;
mod git_path;
mod limits;
mod listing;
mod process;
mod renames;
mod settings;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod versions;
mod working_file;

use self::compare::{Change, Comparison};
use self::git::{Environment, Git};
use super::Workspace;
use crate::reviews::changes::snapshot::{Fingerprints, Snapshot};

/// Each holds whole sentences for a model, which name the cause and what to do.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ChangesError {
    /// The `base` cannot be compared with.
    #[error("{0}")]
    Base(String),
    /// The repository is missing, or has nothing that can be shown.
    #[error("{0}")]
    Repository(String),
    /// Git is missing, too old, failing or too slow.
    #[error("{0}")]
    Tooling(String),
}

impl Workspace {
    /// Compares the working tree, or the index if `is_staged`, with `HEAD` or with the commit
    /// where `HEAD` left `base`. Blocks.
    pub fn snapshot_changes(
        &self,
        base: Option<&str>,
        is_staged: bool,
    ) -> Result<Snapshot, ChangesError> {
        snapshot(self, Environment::current(), base, is_staged)
    }

    /// Makes a snapshot's comparison again. A path whose fingerprint differs, appears or vanishes
    /// has changed since. Blocks.
    pub fn fingerprint_changes(
        &self,
        base_commit: &str,
        is_staged: bool,
    ) -> Result<Fingerprints, ChangesError> {
        fingerprint(self, Environment::current(), base_commit, is_staged)
    }
}

fn snapshot(
    workspace: &Workspace,
    environment: Environment,
    base: Option<&str>,
    is_staged: bool,
) -> Result<Snapshot, ChangesError> {
    let git = Git::open(&workspace.root, environment)?;
    let base_commit = base::resolve(&git, base)?;
    let mut comparison = Comparison::new(workspace, &git)?;
    let changes = comparison.changes(&base_commit, is_staged)?;
    if changes.is_empty() {
        let has_unstaged = is_staged && !comparison.changes(&base_commit, false)?.is_empty();
        return Err(no_changes(base, is_staged, has_unstaged));
    }
    refuse_conflicts(&changes)?;
    let fingerprints = fingerprints_of(&changes);
    let files = versions::read_all(&mut comparison, &changes)?;
    let files = renames::pair(files);
    let (files, unlisted) = limits::apply(files, &changes);
    Ok(Snapshot {
        base: base.unwrap_or("HEAD").into(),
        base_commit,
        is_staged,
        files,
        unlisted,
        fingerprints,
    })
}

fn fingerprint(
    workspace: &Workspace,
    environment: Environment,
    base_commit: &str,
    is_staged: bool,
) -> Result<Fingerprints, ChangesError> {
    if !git::is_object_id(base_commit) {
        return Err(ChangesError::Base(format!(
            "{base_commit:?} is not the full hash of a commit. Ask for a new review."
        )));
    }
    let git = Git::open(&workspace.root, environment)?;
    let changes = Comparison::new(workspace, &git)?.changes(base_commit, is_staged)?;
    Ok(fingerprints_of(&changes))
}

fn fingerprints_of(changes: &[Change]) -> Fingerprints {
    changes
        .iter()
        .map(|change| (change.entry.path.to_string(), change.fingerprint.clone()))
        .collect()
}

/// The index holds several versions of a file in conflict. The working tree holds only one, so it
/// can be shown.
fn refuse_conflicts(changes: &[Change]) -> Result<(), ChangesError> {
    match changes.iter().find(|change| change.entry.is_unmerged) {
        None => Ok(()),
        Some(change) => Err(ChangesError::Repository(format!(
            "The staged changes cannot be shown, because {} has an unresolved merge conflict. \
             Resolve and stage it, or leave out `staged` to show the working tree.",
            change.entry.path
        ))),
    }
}

fn no_changes(base: Option<&str>, is_staged: bool, has_unstaged: bool) -> ChangesError {
    let subject = if is_staged {
        "staged changes"
    } else {
        "changes"
    };
    let advice = if has_unstaged {
        "There are unstaged ones: stage them, or leave out `staged`."
    } else if base.is_none_or(|base| base == "HEAD") {
        "To show work that is already committed, set `base` to the branch or commit that it \
         started from, such as main or HEAD~1."
    } else {
        "Set `base` to a branch or commit from before the work."
    };
    let base = base.unwrap_or("HEAD");
    ChangesError::Repository(format!(
        "The workspace has no {subject} against {base}. {advice}"
    ))
}
