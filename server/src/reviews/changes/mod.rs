//! Change sets: reviews of all that has changed in a git working tree.
//!
//! The agent's side sends a *snapshot*. The server stores its list of files as one record, and their
//! contents in *packs* of about a megabyte. So asking takes few writes, and showing one file takes a
//! small read.

mod contents;
pub(crate) mod packing;
pub(crate) mod patch;
pub(crate) mod snapshot;
pub(crate) mod view;

use ask_user_shared::draft::VIEWED;
use ask_user_shared::{ChangeSummary, Side};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub(crate) use self::contents::Contents;
use self::snapshot::Fingerprints;
use super::parts::{self, Part};
use crate::core::{ApiResult, Caller, errors};
use crate::store::Question;
use crate::util::{blocking, secret};

/// A summary is read with its question, so it holds no more of the paths than this.
const MAX_SUMMARY_PATH_BYTES: usize = 4_000;

/// A snapshot without the files' contents. It is stored as JSON, so its names must not change.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ChangeSet {
    pub base: String,
    pub base_commit: String,
    pub is_staged: bool,
    pub files: Vec<FileChange>,
    pub unlisted: Vec<String>,
    pub fingerprints: Fingerprints,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FileChange {
    pub path: String,
    pub old_path: Option<String>,
    pub old: Option<Version>,
    pub new: Option<Version>,
    /// How many lines are added.
    pub added: u64,
    pub removed: u64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Version {
    pub mode: String,
    pub size: u64,
    pub hash: String,
    pub content: Stored,
}

/// What is kept of a version's content.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Stored {
    Text {
        pack: usize,
    },
    Picture {
        pack: usize,
    },
    Binary,
    /// The reason completes "Not shown, because ".
    LeftOut {
        reason: String,
    },
}

impl ChangeSet {
    pub async fn read(caller: &Caller, question: &Question) -> ApiResult<Self> {
        read_json(caller, question, Part::ChangeSet).await
    }

    pub fn file(&self, path: &str) -> Option<&FileChange> {
        self.files.iter().find(|file| file.path == path)
    }

    /// The same file as `other`, of another round, even if it has been renamed in between.
    pub fn counterpart_of(&self, other: &FileChange) -> Option<&FileChange> {
        let has_same_origin = |file: &&FileChange| file.base_path() == other.base_path();
        self.files.iter().find(has_same_origin)
    }

    pub fn summary(&self) -> ChangeSummary {
        let mut summary = ChangeSummary::default();
        summary.base = self.base.clone();
        summary.base_commit = self.base_commit.clone();
        summary.is_staged = self.is_staged;
        summary.files = (self.files.len() + self.unlisted.len()) as u64;
        summary.left_out = self.unlisted.len() as u64;
        for file in &self.files {
            summary.left_out += u64::from(file.left_out().is_some());
            summary.added += file.added;
            summary.removed += file.removed;
        }
        summary.paths = self.first_paths();
        summary
    }

    fn first_paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        let mut bytes = 0;
        for file in &self.files {
            for path in [&file.path].into_iter().chain(&file.old_path) {
                bytes += path.len();
                if bytes > MAX_SUMMARY_PATH_BYTES {
                    return paths;
                }
                paths.push(path.clone());
            }
        }
        paths
    }
}

impl FileChange {
    pub fn status(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "added",
            (_, None) => "deleted",
            _ if self.old_path.is_some() => "renamed",
            _ => "modified",
        }
    }

    /// Its path in the base commit, or its own if it is new.
    pub fn base_path(&self) -> &str {
        self.old_path.as_ref().unwrap_or(&self.path)
    }

    /// The name of the draft's control that marks exactly this change as viewed.
    pub fn viewed_control(&self) -> String {
        let identify = |version: &Option<Version>| {
            version
                .as_ref()
                .map(|version| format!("{} {}", version.mode, version.hash))
        };
        let names = (&self.path, &self.old_path, self.left_out());
        let change = json!([names, identify(&self.old), identify(&self.new)]);
        format!("{VIEWED}{:.32}", secret::hash(change.to_string()))
    }

    pub fn version(&self, side: Side) -> Option<&Version> {
        match side {
            Side::Old => self.old.as_ref(),
            Side::New => self.new.as_ref(),
        }
    }

    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        self.old.iter().chain(&self.new)
    }

    /// Whether only its name or its mode has changed.
    pub fn has_same_content(&self) -> bool {
        let both = self.old.as_ref().zip(self.new.as_ref());
        both.is_some_and(|(old, new)| old.hash == new.hash)
    }

    /// Why its changes cannot be shown, if they cannot.
    pub fn left_out(&self) -> Option<&str> {
        if self.has_same_content() {
            return None;
        }
        // A few odd bytes are enough for this, and must not hide a script's changes unnoticed.
        if let Some((old, new)) = self.old.as_ref().zip(self.new.as_ref())
            && matches!(
                (&old.content, &new.content),
                (Stored::Text { .. }, Stored::Binary)
            )
        {
            return Some("it was text, and is now a binary file or UTF-16");
        }
        self.versions().find_map(|version| match &version.content {
            Stored::LeftOut { reason } => Some(reason.as_str()),
            _ => None,
        })
    }
}

async fn read_json<T: DeserializeOwned + Send + 'static>(
    caller: &Caller,
    question: &Question,
    part: Part<'_>,
) -> ApiResult<T> {
    let json = parts::read(caller, question, part).await?;
    let json = json.ok_or_else(errors::not_a_review)?;
    let parsed = blocking::run_if_large(json.len(), move || serde_json::from_str(&json)).await?;
    parsed.map_err(|_| errors::not_a_review())
}
