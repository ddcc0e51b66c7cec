//! Turns a snapshot into what is stored: counts its lines, applies their limit, and fills the packs.

use std::collections::HashSet;
use std::time::Instant;

use serde_json::json;
use similar::DiffTag;

use super::contents::Pack;
use super::snapshot::{
    FileContent, FileSnapshot, FileVersion, MAX_FILE_BYTES, MAX_FILES, MAX_FINGERPRINTS,
    MAX_TOTAL_BYTES, Snapshot,
};
use super::{ChangeSet, FileChange, Stored, Version};
use crate::reviews::diff;
use crate::reviews::parts::Part;

/// The most added and removed lines that are shown. A browser holds this many with ease.
const MAX_CHANGED_LINES: u64 = 50_000;

const TOO_MANY_LINES: &str = "a review can show 50,000 changed lines, and this file has too many";

/// A pack is full once it has this many bytes.
const PACK_BYTES: usize = 1024 * 1024;

/// The longest path, hash or reason.
const MAX_LABEL_BYTES: usize = 4_096;

/// Checks a snapshot that another process has taken. The error says what is wrong.
pub(crate) fn check(snapshot: &Snapshot) -> Result<(), String> {
    if !(1..=MAX_FILES).contains(&snapshot.files.len()) {
        return Err(format!("Must have 1 to {MAX_FILES} files."));
    }
    if snapshot.fingerprints.len().max(snapshot.unlisted.len()) > MAX_FINGERPRINTS {
        return Err(format!("Must name at most {MAX_FINGERPRINTS} paths."));
    }
    let mut paths = HashSet::new();
    let mut labels = vec![&snapshot.base_commit];
    labels.extend(&snapshot.unlisted);
    labels.extend(
        snapshot
            .fingerprints
            .iter()
            .flat_map(|(path, hash)| [path, hash]),
    );
    let mut total_bytes = 0;
    for file in &snapshot.files {
        if !paths.insert(&file.path) || (file.old.is_none() && file.new.is_none()) {
            return Err("Must have each path once, with an old or a new version.".into());
        }
        labels.push(&file.path);
        labels.extend(&file.old_path);
        for version in file.old.iter().chain(&file.new) {
            labels.extend([&version.mode, &version.hash]);
            match &version.content {
                FileContent::Text { text } if text.len() > MAX_FILE_BYTES => {
                    return Err(format!("Has a text of over {} MB.", MAX_FILE_BYTES >> 20));
                }
                FileContent::Text { text } => total_bytes += text.len(),
                FileContent::Picture { base64 } => total_bytes += base64.len(),
                FileContent::LeftOut { reason } => labels.push(reason),
                FileContent::Binary => {}
            }
        }
    }
    if labels.iter().any(|label| label.len() > MAX_LABEL_BYTES) {
        return Err(format!(
            "Has a path, hash or reason of over {MAX_LABEL_BYTES} bytes."
        ));
    }
    if total_bytes > MAX_TOTAL_BYTES {
        return Err(format!("Has over {} MB of content.", MAX_TOTAL_BYTES >> 20));
    }
    Ok(())
}

/// Returns the change set, and the parts to store for it.
pub(crate) fn pack(snapshot: Snapshot) -> (ChangeSet, Vec<(Part<'static>, String)>) {
    let deadline = diff::shared_deadline();
    let counts: Vec<_> = snapshot
        .files
        .iter()
        .map(|file| count_lines(file, deadline))
        .collect();
    let too_long = past_line_limit(&counts);
    let mut packs = Packs::default();
    let mut files = Vec::new();
    for (index, mut file) in snapshot.files.into_iter().enumerate() {
        let mut count = counts[index];
        if too_long.contains(&index) {
            count = LineCount::default();
            for version in file.old.iter_mut().chain(&mut file.new) {
                let reason = TOO_MANY_LINES.into();
                version.content = FileContent::LeftOut { reason };
            }
        }
        packs.start_file();
        files.push(FileChange {
            path: file.path,
            old_path: file.old_path,
            old: file.old.map(|version| packs.add(version)),
            new: file.new.map(|version| packs.add(version)),
            added: count.added,
            removed: count.removed,
        });
    }
    let changes = ChangeSet {
        base: snapshot.base,
        base_commit: snapshot.base_commit,
        is_staged: snapshot.is_staged,
        files,
        unlisted: snapshot.unlisted,
        fingerprints: snapshot.fingerprints,
    };
    let mut parts = vec![(Part::ChangeSet, json!(changes).to_string())];
    for (number, pack) in packs.packs.iter().enumerate() {
        parts.push((Part::Pack(number), json!(pack).to_string()));
    }
    (changes, parts)
}

#[derive(Clone, Copy, Default)]
struct LineCount {
    added: u64,
    removed: u64,
}

fn count_lines(file: &FileSnapshot, deadline: Instant) -> LineCount {
    let mut count = LineCount::default();
    let (Some(old), Some(new)) = (text_of(&file.old), text_of(&file.new)) else {
        return count;
    };
    for step in diff::steps_until(&diff::lines(old), &diff::lines(new), deadline) {
        if step.tag() != DiffTag::Equal {
            count.added += step.new_range().len() as u64;
            count.removed += step.old_range().len() as u64;
        }
    }
    count
}

/// A missing version is empty.
fn text_of(version: &Option<FileVersion>) -> Option<&str> {
    match version.as_ref().map(|version| &version.content) {
        Some(FileContent::Text { text }) => Some(text),
        Some(_) => None,
        None => Some(""),
    }
}

/// The positions of the files to leave out. The longest go first, since they are most often
/// generated.
fn past_line_limit(counts: &[LineCount]) -> HashSet<usize> {
    let mut by_length: Vec<(u64, usize)> = Vec::new();
    for (index, count) in counts.iter().enumerate() {
        by_length.push((count.added + count.removed, index));
    }
    by_length.sort_unstable();
    let mut total = 0;
    let mut past = HashSet::new();
    for (lines, index) in by_length {
        total += lines;
        if total > MAX_CHANGED_LINES {
            past.insert(index);
        }
    }
    past
}

#[derive(Default)]
struct Packs {
    packs: Vec<Pack>,
    bytes_in_last: usize,
}

impl Packs {
    /// Both versions of a file go in the same pack.
    fn start_file(&mut self) {
        if self.packs.is_empty() || self.bytes_in_last >= PACK_BYTES {
            self.packs.push(Pack::new());
            self.bytes_in_last = 0;
        }
    }

    fn add(&mut self, version: FileVersion) -> Version {
        let pack = self.packs.len() - 1;
        let (content, payload) = match version.content {
            FileContent::Text { text } => (Stored::Text { pack }, Some(text)),
            FileContent::Picture { base64 } => (Stored::Picture { pack }, Some(base64)),
            FileContent::Binary => (Stored::Binary, None),
            FileContent::LeftOut { reason } => (Stored::LeftOut { reason }, None),
        };
        if let Some(payload) = payload {
            self.bytes_in_last += payload.len();
            self.packs[pack].insert(version.hash.clone(), payload);
        }
        Version {
            mode: version.mode,
            size: version.size,
            hash: version.hash,
            content,
        }
    }
}
