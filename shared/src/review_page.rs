//! The ways to look at a review, which the pane chooses among and the server renders.

use serde::{Deserialize, Serialize};

use crate::LineComment;

/// One way to look at a review.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tab {
    /// An HTML file or a component, running in a frame.
    Preview,
    /// Markdown as a document.
    Rendered,
    /// JSON, indented.
    Formatted,
    /// Against the file as it was.
    Diff,
    /// Against the last review of the same file.
    Since,
    /// The text as it is.
    Source,
    /// The person's version in a text box.
    Edit,
    /// The person's version against the agent's, once it is sent.
    Edits,
    /// The person's version, once it is sent. The pane shows [`Self::Edits`] whole, without the
    /// removed lines.
    #[serde(skip)]
    Final,
}

/// Part of a tab, rendered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ReviewPage {
    /// Safe to put in the page.
    pub html: String,
    /// Which page it is, from 0.
    #[serde(default)]
    pub page: usize,
    /// How many pages the tab has.
    pub pages: usize,
    /// What the person should know about what they see.
    pub notice: Option<String>,
}

/// What the person said in the round before a review.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct EarlierReview {
    /// Its verdict.
    pub is_accepted: bool,
    /// Their words about the whole.
    pub comment: Option<String>,
    /// Their words about single places.
    pub line_comments: Vec<EarlierComment>,
}

/// A comment from the round before.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct EarlierComment {
    /// Unless it is outdated, its lines are those of the present version.
    pub comment: LineComment,
    /// The lines that it was about.
    pub quote: String,
    /// Whether what it was about has changed or is gone.
    pub is_outdated: bool,
}
