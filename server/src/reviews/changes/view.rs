//! Decides which files a tab of a change set shows, and on which of its pages.
//!
//! Page 0 is the outline: the list of files, and a heading for each. The later pages hold the files'
//! diffs, so that the first ones appear without waiting for the last.

use std::ops::Range;

use super::{ChangeSet, Contents, FileChange, Stored, Version};
use crate::core::{ApiResult, Caller};
use crate::store::Question;

/// A page is full once it has this many changed lines, or its texts this many bytes.
const PAGE_LINES: u64 = 2_000;
const PAGE_BYTES: u64 = 1024 * 1024;

/// One file of a tab.
pub(crate) struct Entry {
    pub file: FileChange,
    /// Whether the old version is stored with the round before, and likewise the new one.
    pub is_old_earlier: bool,
    pub is_new_earlier: bool,
    /// What the person should know of it.
    pub note: Option<&'static str>,
    /// The draft's control that marks it as viewed. `None` if it has left the change set.
    pub viewed_control: Option<String>,
}

/// The files against their base. `earlier` is the round before, if there was one.
pub(crate) fn against_base(changes: &ChangeSet, earlier: Option<&ChangeSet>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for file in &changes.files {
        let before = earlier.and_then(|earlier| seen_before(earlier, file));
        let note = match before {
            _ if earlier.is_none() => None,
            Some(before) if has_same_result(before, file) => None,
            Some(_) => Some("Changed since last review"),
            None => Some("New since last review"),
        };
        entries.push(Entry {
            file: file.clone(),
            is_old_earlier: false,
            is_new_earlier: false,
            note,
            viewed_control: Some(file.viewed_control()),
        });
    }
    entries
}

/// The files that differ from the round before, against how they were then.
pub(crate) fn since(changes: &ChangeSet, earlier: &ChangeSet) -> Vec<Entry> {
    let mut entries = Vec::new();
    for file in &changes.files {
        let viewed_control = Some(file.viewed_control());
        let mut file = file.clone();
        let before = seen_before(earlier, &file);
        if let Some(before) = before {
            if has_same_result(before, &file) {
                continue;
            }
            file.old = before.new.clone();
            file.old_path = Some(before.path.clone()).filter(|path| *path != file.path);
        }
        entries.push(Entry {
            file,
            is_old_earlier: before.is_some(),
            is_new_earlier: false,
            note: None,
            viewed_control,
        });
    }
    // On another commit, a file that has left the set may have been committed as it was.
    if changes.base_commit == earlier.base_commit {
        for before in &earlier.files {
            let is_here = changes
                .file(&before.path)
                .or(changes.counterpart_of(before))
                .is_some();
            if !is_here && !changes.unlisted.contains(&before.path) {
                entries.push(undone(before));
            }
        }
    }
    entries.sort_by(|one, other| one.file.path.cmp(&other.file.path));
    entries
}

/// The same file in the round before, if the person saw it then as a change from the same start.
/// Otherwise all of its change is new to them.
fn seen_before<'a>(earlier: &'a ChangeSet, file: &FileChange) -> Option<&'a FileChange> {
    let before = earlier.counterpart_of(file)?;
    let has_same_start = is_same(&before.old, &file.old);
    (has_same_start && before.left_out().is_none()).then_some(before)
}

fn has_same_result(one: &FileChange, other: &FileChange) -> bool {
    one.path == other.path && is_same(&one.new, &other.new)
}

fn is_same(one: &Option<Version>, other: &Option<Version>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.hash == other.hash && one.mode == other.mode,
        (None, None) => true,
        _ => false,
    }
}

/// A change of the round before that this one no longer makes.
fn undone(before: &FileChange) -> Entry {
    let mut file = before.clone();
    std::mem::swap(&mut file.old, &mut file.new);
    if file.old_path.take().is_some() {
        file.new = None;
    }
    Entry {
        file,
        is_old_earlier: true,
        is_new_earlier: true,
        note: Some("No longer part of the changes"),
        viewed_control: None,
    }
}

/// The positions of the entries on each page after the outline.
pub(crate) fn pages(entries: &[Entry]) -> Vec<Range<usize>> {
    let mut pages = Vec::new();
    let mut start = 0;
    let mut lines = 0;
    let mut bytes: u64 = 0;
    for (index, entry) in entries.iter().enumerate() {
        lines += entry.file.added + entry.file.removed;
        for version in entry.file.versions() {
            if matches!(version.content, Stored::Text { .. }) {
                bytes = bytes.saturating_add(version.size);
            }
        }
        if lines >= PAGE_LINES || bytes >= PAGE_BYTES || index + 1 == entries.len() {
            pages.push(start..index + 1);
            start = index + 1;
            lines = 0;
            bytes = 0;
        }
    }
    pages
}

/// Reads the texts of these entries. `earlier` is the round before `question`.
pub(crate) async fn load(
    caller: &Caller,
    entries: &[Entry],
    question: &Question,
    earlier: Option<&Question>,
) -> ApiResult<Contents> {
    let mut contents = Contents::default();
    for entry in entries {
        let file = &entry.file;
        for (version, is_earlier) in [
            (&file.old, entry.is_old_earlier),
            (&file.new, entry.is_new_earlier),
        ] {
            let owner = earlier.filter(|_| is_earlier).unwrap_or(question);
            if let Some(version) = version
                && matches!(version.content, Stored::Text { .. })
            {
                contents.load(caller, owner, version).await?;
            }
        }
    }
    Ok(contents)
}
