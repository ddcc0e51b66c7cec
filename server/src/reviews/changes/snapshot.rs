//! A working tree's changes, as the agent's side reads them and sends them to the server.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The most files that a change set lists.
pub(crate) const MAX_FILES: usize = 1_000;

/// The largest text or picture that is shown.
pub(crate) const MAX_FILE_BYTES: usize = ask_user_shared::MAX_REVIEW_BYTES;

/// The most text and base64 in one change set, counting both versions of each file.
pub(crate) const MAX_TOTAL_BYTES: usize = 16 * 1024 * 1024;

/// The most paths that have a fingerprint. A working tree with more changes is refused.
pub(crate) const MAX_FINGERPRINTS: usize = 10_000;

/// For each path that differs from the base, a short text that changes whenever the file does. A
/// deleted path has one too, so a rename has two.
pub(crate) type Fingerprints = BTreeMap<String, String>;

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Snapshot {
    /// What it is compared with, as the agent named it, or `HEAD`.
    pub base: String,
    /// The full hash of the commit that it is compared with.
    pub base_commit: String,
    /// Whether it shows the index, and not the working tree.
    pub is_staged: bool,
    pub files: Vec<FileSnapshot>,
    /// The paths of the changed files that are past the limit on their number.
    pub unlisted: Vec<String>,
    /// Covers the unlisted files too.
    #[schema(value_type = BTreeMap<String, String>)]
    pub fingerprints: Fingerprints,
}

/// An added file has no `old`, and a deleted one no `new`.
#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FileSnapshot {
    /// From the workspace's root, with `/` between its parts.
    pub path: String,
    /// Where it was, if it was renamed.
    pub old_path: Option<String>,
    pub old: Option<FileVersion>,
    pub new: Option<FileVersion>,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FileVersion {
    /// As git writes it: `100644`, `100755`, `120000` for a link or `160000` for a submodule.
    pub mode: String,
    /// In bytes.
    pub size: u64,
    /// Equal for two versions only if their contents are equal, also across snapshots.
    pub hash: String,
    pub content: FileContent,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum FileContent {
    Text {
        text: String,
    },
    /// A PNG, JPEG, GIF, WebP or AVIF image.
    Picture {
        base64: String,
    },
    Binary,
    /// It cannot be shown. The reason completes "Not shown, because ", as in "it is over 2 MB".
    LeftOut {
        reason: String,
    },
}
