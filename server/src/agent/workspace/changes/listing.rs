//! Asks git which paths may differ from the base. It judges most files by their size and times.

use std::collections::BTreeMap;

use super::ChangesError;
use super::git::{Git, fields};
use super::git_path::GitPath;

pub(super) const FILE_MODE: &str = "100644";
pub(super) const EXECUTABLE_MODE: &str = "100755";
pub(super) const LINK_MODE: &str = "120000";
pub(super) const SUBMODULE_MODE: &str = "160000";
const ABSENT_MODE: &str = "000000";

/// A version that the repository holds.
#[derive(Clone, PartialEq)]
pub(super) struct Stored {
    pub mode: String,
    pub id: String,
}

/// What git knows of a path's new version.
pub(super) enum Listed {
    Absent,
    /// The index holds it.
    Stored(Stored),
    /// The working file's size or times are not those in the index, so it has to be read.
    Touched {
        mode: String,
    },
    Untracked,
}

pub(super) struct Entry {
    pub path: GitPath,
    pub old: Option<Stored>,
    pub new: Listed,
    pub is_unmerged: bool,
}

/// Sorted by path.
pub(super) fn list(
    git: &Git,
    base_commit: &str,
    is_staged: bool,
) -> Result<Vec<Entry>, ChangesError> {
    let mut entries = BTreeMap::new();
    for entry in list_tracked(git, base_commit, is_staged)? {
        entries.insert(entry.path.clone(), entry);
    }
    if !is_staged {
        let arguments = ["ls-files", "-z", "--others", "--exclude-standard"];
        for name in fields(&git.run(&arguments, Vec::new())?) {
            // A nested repository is listed as a folder.
            let path = GitPath(name.strip_suffix(b"/").unwrap_or(name).into());
            // After `git rm --cached`, a file is both in the base and untracked.
            let old = entries.remove(&path).and_then(|entry| entry.old);
            let entry = Entry {
                path: path.clone(),
                old,
                new: Listed::Untracked,
                is_unmerged: false,
            };
            entries.insert(path, entry);
        }
    }
    Ok(entries.into_values().collect())
}

fn list_tracked(git: &Git, base_commit: &str, is_staged: bool) -> Result<Vec<Entry>, ChangesError> {
    let mut arguments = vec![
        "diff-index",
        "--raw",
        // A sparse index holds whole folders.
        "-r",
        "-z",
        "--no-abbrev",
        "--no-renames",
        "--no-ext-diff",
        "--no-textconv",
        "--relative",
        // To look for edits in a submodule, git would run that submodule's filters.
        "--ignore-submodules=dirty",
    ];
    if is_staged {
        arguments.extend(["--cached", "--ita-invisible-in-index"]);
    }
    arguments.extend([base_commit, "--", "."]);
    let output = git.run(&arguments, Vec::new())?;
    let mut fields = fields(&output);
    let mut entries = Vec::new();
    while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
        let entry = parse(header, path);
        let malformed = || git.explain(&std::io::ErrorKind::InvalidData.into());
        entries.push(entry.ok_or_else(malformed)?);
    }
    Ok(entries)
}

/// The header is `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`. An unknown id is all zeros.
fn parse(header: &[u8], path: &[u8]) -> Option<Entry> {
    let header = str::from_utf8(header).ok()?.strip_prefix(':')?;
    let words: Vec<&str> = header.split(' ').collect();
    let [old_mode, new_mode, old_id, new_id, status] = words[..] else {
        return None;
    };
    let stored = |mode: &str, id: &str| Stored {
        mode: mode.into(),
        id: id.into(),
    };
    let new = if new_mode == ABSENT_MODE {
        Listed::Absent
    } else if new_id.bytes().all(|digit| digit == b'0') {
        Listed::Touched {
            mode: new_mode.into(),
        }
    } else {
        Listed::Stored(stored(new_mode, new_id))
    };
    Some(Entry {
        path: GitPath(path.into()),
        old: (old_mode != ABSENT_MODE).then(|| stored(old_mode, old_id)),
        new,
        is_unmerged: status == "U",
    })
}

/// Whether it is neither a link nor a submodule.
pub(super) fn is_file_mode(mode: &str) -> bool {
    mode != LINK_MODE && mode != SUBMODULE_MODE
}
