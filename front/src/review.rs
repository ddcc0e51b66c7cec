//! The ways to look at a review, which the pane chooses among and the server renders.

use ask_user_shared::{Question, Review, ReviewKind};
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
    /// The person's version, once it is sent. The pane shows [`Self::Edits`] whole, without the removed lines.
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

impl Tab {
    pub(crate) fn label(self, is_own_answer: bool) -> &'static str {
        match self {
            Self::Preview => "Preview",
            Self::Rendered => "Rendered",
            Self::Formatted => "Formatted",
            Self::Diff => "Changes",
            Self::Since => "Since last review",
            Self::Source => "Source",
            Self::Edit => "Edit",
            Self::Edits if is_own_answer => "Your edits",
            Self::Edits => "Edits",
            Self::Final => "Edited version",
        }
    }

    pub(crate) fn compares(self) -> bool {
        matches!(self, Self::Diff | Self::Since | Self::Edits)
    }

    /// The tabs of a review. It opens on the first.
    pub(crate) fn all(question: &Question, review: &Review) -> Vec<Self> {
        let by_type = match review.content_type.as_str() {
            "text/markdown" | "text/x-markdown" => Some(Self::Rendered),
            "text/html" => Some(Self::Preview),
            json if json.ends_with("/json") || json.ends_with("+json") => Some(Self::Formatted),
            _ => None,
        };
        let by_name = match review
            .file_path
            .rsplit_once('.')
            .unwrap_or_default()
            .1
            .to_ascii_lowercase()
            .as_str()
        {
            "md" | "markdown" => Some(Self::Rendered),
            "html" | "htm" => Some(Self::Preview),
            "json" => Some(Self::Formatted),
            _ => None,
        };
        let is_component = review.kind == ReviewKind::Component;
        let differs = review.base_hash.is_some() && !review.is_unchanged;
        let was_edited = question
            .reply()
            .is_some_and(|reply| reply.edited_hash.is_some());
        let tabs = [
            was_edited.then_some(Self::Final),
            was_edited.then_some(Self::Edits),
            is_component.then_some(Self::Preview),
            (differs && !is_component).then_some(Self::Diff),
            by_type,
            Some(Self::Source),
            (differs && is_component).then_some(Self::Diff),
            by_name.filter(|_| by_type.is_none() && !is_component),
            review.previous.as_ref().map(|_| Self::Since),
            question.settlement.is_none().then_some(Self::Edit),
        ];
        tabs.into_iter().flatten().collect()
    }
}
