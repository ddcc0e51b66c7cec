//! A person's comment on one place in what they review.

use serde::{Deserialize, Serialize};

/// A person's words about some lines of the agent's version.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LineComment {
    /// The first line, from 1. In a change set, 0 here and in `to` means the whole file.
    pub from: u64,
    /// The last line.
    pub to: u64,
    /// The words.
    pub text: String,
    /// In a change set, the file. For a renamed one, this is its new path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Which version the lines are counted in.
    #[serde(default, skip_serializing_if = "Side::is_new")]
    pub side: Side,
    /// In rendered Markdown, the words that the person selected within those lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passage: Option<String>,
    /// If those words stand more than once in those lines, which time is meant, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub occurrence: Option<u32>,
}

/// One of the two versions that a diff compares.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The agent's version.
    #[default]
    New,
    /// The file as it was before.
    Old,
}

impl Side {
    /// Whether it is the agent's version.
    pub fn is_new(&self) -> bool {
        *self == Self::New
    }
}

impl LineComment {
    /// A comment on lines `from` to `to`.
    pub fn new(from: u64, to: u64, text: String) -> Self {
        Self {
            from,
            to,
            text,
            path: None,
            side: Side::New,
            passage: None,
            occurrence: None,
        }
    }

    /// Whether it is about a file of a change set, and no line in particular.
    pub fn is_on_whole_file(&self) -> bool {
        self.path.is_some() && self.from == 0 && self.to == 0
    }

    /// Its lines, and its file if it names one, for a person to read.
    pub fn place(&self) -> String {
        let noun = if self.side.is_new() {
            "Line"
        } else {
            "Old line"
        };
        let lines = if self.from == self.to {
            format!("{noun} {}", self.from)
        } else {
            format!("{noun}s {} to {}", self.from, self.to)
        };
        match &self.path {
            Some(path) if self.is_on_whole_file() => format!("The file {path}"),
            Some(path) => format!("{lines} of {path}"),
            None => lines,
        }
    }
}
