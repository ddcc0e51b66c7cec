//! Reads and writes a result's `files`, a key that has two uses.
//!
//! In an answer it lists the files that the person uploaded. In the verdict on a change set it lists
//! the changed files, which belong to the outcome and are skipped here.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{ChangedFile, ReceivedFile};

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub(super) struct AnswerFiles {
    /// Where to find the files of an answer. For a change set, its files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(inline)]
    files: Vec<AnyFile>,
}

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(untagged)]
enum AnyFile {
    Received(ReceivedFile),
    Changed(ChangedFile),
}

pub(super) fn serialize<S: Serializer>(
    files: &[ReceivedFile],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let files = files.iter().cloned().map(AnyFile::Received).collect();
    AnswerFiles { files }.serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<ReceivedFile>, D::Error> {
    let mut received = Vec::new();
    for file in AnswerFiles::deserialize(deserializer)?.files {
        if let AnyFile::Received(file) = file {
            received.push(file);
        }
    }
    Ok(received)
}
