//! The files that a person gives with an answer, and those that an agent shows with a question.

use serde::{Deserialize, Serialize};

use crate::FileId;

/// What browsers and models can both look at, and what cannot hold a script.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// Describes an uploaded file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Attachment {
    /// What a `file` field's value lists.
    pub file_id: FileId,
    /// The name that it was uploaded under. It is only text: do not use it as a path.
    pub name: String,
    /// Its media type, going by its bytes.
    pub content_type: String,
    /// Its length in bytes.
    pub size: u64,
}

impl Attachment {
    /// A file of `size` bytes.
    pub fn new(file_id: FileId, name: String, content_type: String, size: u64) -> Self {
        Self {
            file_id,
            name,
            content_type,
            size,
        }
    }

    /// Whether it is a PNG, JPEG, GIF or WebP image.
    pub fn is_image(&self) -> bool {
        IMAGE_TYPES.contains(&self.content_type.as_str())
    }
}

/// Describes a file that was copied from the agent's workspace when it asked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AgentFile {
    /// As the agent named it. It is only text: do not use it as a path.
    pub path: String,
    /// Its media type, going by its bytes.
    pub content_type: String,
    /// Its length in bytes.
    pub size: u64,
    /// Whether it is only a picture in the question's Markdown, and not listed beside it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_inline: bool,
}

impl AgentFile {
    /// A file of `size` bytes that is listed beside the question.
    pub fn new(path: String, content_type: String, size: u64) -> Self {
        Self {
            path,
            content_type,
            size,
            is_inline: false,
        }
    }

    /// Whether a browser can show it as a picture.
    pub fn is_picture(&self) -> bool {
        self.content_type.starts_with("image/")
    }
}
