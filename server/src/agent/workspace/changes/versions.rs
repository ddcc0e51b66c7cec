//! Reads the old and the new version of each changed path.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::ChangesError;
use super::compare::{Change, Comparison, Source};
use super::limits::TOO_LARGE_IN_TOTAL;
use super::listing::{SUBMODULE_MODE, Stored};
use super::working_file::{MAX_READ_BYTES, WorkingFile};
use crate::reviews::changes::snapshot::{FileContent, FileSnapshot, FileVersion, MAX_FILE_BYTES};
use crate::util::media_type;

/// The most that one snapshot reads. It is more than can be shown, because binary files take no
/// room, and renames are found by content.
const MAX_TOTAL_READ_BYTES: u64 = 128 * 1024 * 1024;

/// Reads the smallest first, so that only the largest can be left out.
pub(super) fn read_all(
    comparison: &mut Comparison,
    changes: &[Change],
) -> Result<Vec<FileSnapshot>, ChangesError> {
    comparison
        .blobs
        .measure(changes.iter().flat_map(stored_versions))?;
    let mut by_cost: Vec<(u64, &Change)> = changes
        .iter()
        .map(|change| (bytes_to_read(comparison, change), change))
        .collect();
    by_cost.sort_by_key(|(cost, _)| *cost);
    let mut total = 0;
    let mut files = Vec::new();
    for (cost, change) in by_cost {
        comparison.git.check_deadline()?;
        total += cost;
        let file = if change.is_private {
            leave_out(comparison, change, "it is among ask-user's own files")
        } else if total > MAX_TOTAL_READ_BYTES {
            leave_out(comparison, change, TOO_LARGE_IN_TOTAL)
        } else if let Some(filter) = &change.conversion.filter {
            leave_out(comparison, change, &filter_reason(change, filter))
        } else {
            read(comparison, change)?
        };
        files.push(file);
    }
    Ok(files)
}

fn stored_versions(change: &Change) -> impl Iterator<Item = &Stored> {
    let new = match &change.new {
        Source::Stored(stored) => Some(stored),
        _ => None,
    };
    change.entry.old.iter().chain(new)
}

fn bytes_to_read(comparison: &Comparison, change: &Change) -> u64 {
    if change.is_private || change.conversion.filter.is_some() {
        return 0;
    }
    let mut sizes: Vec<u64> = stored_versions(change)
        .filter_map(|stored| comparison.blobs.size(&stored.id))
        .collect();
    if let Source::Working { file, .. } = &change.new {
        sizes.push(file.metadata.len());
    }
    sizes.iter().filter(|size| **size <= MAX_READ_BYTES).sum()
}

/// The stored version may be a pointer or encrypted, and the working one a secret.
fn filter_reason(change: &Change, filter: &str) -> String {
    let mut reason = format!("git stores it through the filter \"{filter}\", which is not run");
    if change.entry.old.is_some() && matches!(change.new, Source::Working { .. }) {
        reason.push_str(", so it may be unchanged");
    }
    reason
}

fn read(comparison: &mut Comparison, change: &Change) -> Result<FileSnapshot, ChangesError> {
    let mut old = None;
    let mut old_bytes = None;
    if let Some(stored) = &change.entry.old {
        old_bytes = stored_bytes(comparison, stored)?;
        old = Some(stored_version(comparison, stored, old_bytes.as_deref()));
    }
    let new = match &change.new {
        Source::Absent => None,
        Source::Stored(stored) => {
            let bytes = stored_bytes(comparison, stored)?;
            Some(stored_version(comparison, stored, bytes.as_deref()))
        }
        Source::Working { mode, file } => Some(match file.read(&comparison.root) {
            Ok(bytes) => version(mode, &change.conversion.apply(bytes, old_bytes.as_deref())),
            Err(error) => unread_working(mode, file, &error_reason(&error)),
        }),
        Source::Unreadable { mode, error } => Some(unknown(mode, &error_reason(error))),
    };
    Ok(file_snapshot(change, old, new))
}

fn leave_out(comparison: &Comparison, change: &Change, reason: &str) -> FileSnapshot {
    let old = change.entry.old.as_ref();
    let old = old.map(|stored| unread_stored(comparison, stored, reason));
    let new = match &change.new {
        Source::Absent => None,
        Source::Stored(stored) => Some(unread_stored(comparison, stored, reason)),
        Source::Working { mode, file } => Some(unread_working(mode, file, reason)),
        Source::Unreadable { mode, .. } => Some(unknown(mode, reason)),
    };
    file_snapshot(change, old, new)
}

fn file_snapshot(
    change: &Change,
    old: Option<FileVersion>,
    new: Option<FileVersion>,
) -> FileSnapshot {
    FileSnapshot {
        path: change.entry.path.to_string(),
        old_path: None,
        old,
        new,
    }
}

fn stored_bytes(
    comparison: &mut Comparison,
    stored: &Stored,
) -> Result<Option<Vec<u8>>, ChangesError> {
    if stored.mode == SUBMODULE_MODE {
        return Ok(Some(format!("Subproject commit {}\n", stored.id).into()));
    }
    comparison.blobs.read(&stored.id)
}

fn stored_version(comparison: &Comparison, stored: &Stored, bytes: Option<&[u8]>) -> FileVersion {
    if let Some(bytes) = bytes {
        return version(&stored.mode, bytes);
    }
    let reason = match comparison.blobs.size(&stored.id) {
        Some(_) => too_large_reason(),
        None => "this clone has not fetched it".into(),
    };
    unread_stored(comparison, stored, &reason)
}

fn version(mode: &str, bytes: &[u8]) -> FileVersion {
    FileVersion {
        mode: mode.into(),
        size: bytes.len() as u64,
        hash: hex::encode(Sha256::digest(bytes)),
        content: content(bytes),
    }
}

fn content(bytes: &[u8]) -> FileContent {
    // Text comes first, since a text may begin as a picture does, with "GIF".
    // A stray NUL does not make a script binary. The diff shows it by its code.
    let has_few_nuls = |text: &&str| text.matches('\0').count() * 10 <= text.len();
    let text = str::from_utf8(bytes).ok().filter(has_few_nuls);
    let is_picture = media_type::of_raster_picture(bytes).is_some();
    if text.is_none() && !is_picture {
        // Like git, this takes whatever has no NUL for text, which a person would expect to read.
        if !bytes.contains(&0) {
            let reason = "it is text that is not UTF-8".into();
            return FileContent::LeftOut { reason };
        }
        return FileContent::Binary;
    }
    if bytes.len() > MAX_FILE_BYTES {
        let reason = too_large_reason();
        return FileContent::LeftOut { reason };
    }
    match text {
        Some(text) => FileContent::Text { text: text.into() },
        None => FileContent::Picture {
            base64: STANDARD.encode(bytes),
        },
    }
}

fn unread_stored(comparison: &Comparison, stored: &Stored, reason: &str) -> FileVersion {
    let size = comparison.blobs.size(&stored.id).unwrap_or_default();
    unread(&stored.mode, size, format!("git-{}", stored.id), reason)
}

fn unread_working(mode: &str, file: &WorkingFile, reason: &str) -> FileVersion {
    let hash = format!("stamp-{}", hex::encode(Sha256::digest(file.stamp())));
    unread(mode, file.metadata.len(), hash, reason)
}

/// Nothing is known of its content, so its hash equals no other.
fn unknown(mode: &str, reason: &str) -> FileVersion {
    unread(mode, 0, format!("unknown-{}", Uuid::new_v4()), reason)
}

fn unread(mode: &str, size: u64, hash: String, reason: &str) -> FileVersion {
    FileVersion {
        mode: mode.into(),
        size,
        hash,
        content: FileContent::LeftOut {
            reason: reason.into(),
        },
    }
}

fn too_large_reason() -> String {
    format!("it is over {} MB", MAX_FILE_BYTES / 1_000_000)
}

fn error_reason(error: &std::io::Error) -> String {
    if error.kind() == std::io::ErrorKind::FileTooLarge {
        return too_large_reason();
    }
    format!("it could not be read: {error}")
}
