//! The ways to look at a review, which the pane chooses among and the server renders.

use serde::{Deserialize, Serialize};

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
    /// How many pages the tab has.
    pub pages: usize,
    /// What the person should know about what they see.
    pub notice: Option<String>,
}
