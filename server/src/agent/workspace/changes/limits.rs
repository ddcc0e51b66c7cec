//! Keeps a snapshot within the limits on its number of files and its size.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::ChangesError;
use super::compare::Change;
use super::git_path::GitPath;
use super::listing::{Entry, Listed};
use crate::reviews::changes::snapshot::{
    FileContent, FileSnapshot, FileVersion, MAX_FILES, MAX_FINGERPRINTS, MAX_TOTAL_BYTES,
};

pub(super) const TOO_LARGE_IN_TOTAL: &str = "the changes are too large to show them all";

/// Refuses too many changed paths, and names the folder that has the most.
pub(super) fn check_count<'a>(
    entries: impl Iterator<Item = &'a Entry> + Clone,
) -> Result<(), ChangesError> {
    if entries.clone().count() <= MAX_FINGERPRINTS {
        return Ok(());
    }
    let mut counts: BTreeMap<&[u8], usize> = BTreeMap::new();
    for entry in entries {
        let path = &entry.path.0;
        let folder = match path.iter().position(|byte| *byte == b'/') {
            Some(slash) => &path[..=slash],
            None => b"the workspace's top folder",
        };
        *counts.entry(folder).or_default() += 1;
    }
    let largest = counts.into_iter().max_by_key(|(_, count)| *count);
    let (folder, count) = largest.unwrap_or_default();
    let folder = GitPath(folder.into());
    Err(ChangesError::Repository(format!(
        "Over {MAX_FINGERPRINTS} files have changed, which is too many to review, and {count} of \
         them are in {folder}. Add generated files to .gitignore, choose a nearer `base`, or \
         stage a part and set `staged`."
    )))
}

/// Returns the files to list and the paths of the others, both sorted.
pub(super) fn apply(
    mut files: Vec<FileSnapshot>,
    changes: &[Change],
) -> (Vec<FileSnapshot>, Vec<String>) {
    // New untracked files come last, so that a generated folder does not crowd out the edits.
    let untracked: HashSet<String> = changes
        .iter()
        .filter(|change| matches!(change.entry.new, Listed::Untracked))
        .map(|change| change.entry.path.to_string())
        .collect();
    files.sort_by_cached_key(|file| {
        let is_last = file.old.is_none() && untracked.contains(&file.path);
        (is_last, file.path.clone())
    });
    let rest = files.split_off(files.len().min(MAX_FILES));
    let mut unlisted: Vec<String> = rest.into_iter().map(|file| file.path).collect();
    unlisted.sort();
    leave_out_largest(&mut files);
    files.sort_by(|a, b| a.path.cmp(&b.path));
    (files, unlisted)
}

fn leave_out_largest(files: &mut [FileSnapshot]) {
    let mut total: usize = files.iter().map(shown_bytes).sum();
    files.sort_by_key(|file| Reverse(shown_bytes(file)));
    for file in files {
        if total <= MAX_TOTAL_BYTES {
            break;
        }
        total -= shown_bytes(file);
        for version in file.old.iter_mut().chain(&mut file.new) {
            version.content = FileContent::LeftOut {
                reason: TOO_LARGE_IN_TOTAL.into(),
            };
        }
    }
}

fn shown_bytes(file: &FileSnapshot) -> usize {
    let bytes = |version: &FileVersion| match &version.content {
        FileContent::Text { text } => text.len(),
        FileContent::Picture { base64 } => base64.len(),
        FileContent::Binary | FileContent::LeftOut { .. } => 0,
    };
    file.old.iter().chain(&file.new).map(bytes).sum()
}
