//! Reads the input of the review tools.

use std::time::Duration;

use serde_json::Value;

use super::object::Object;
use super::{AskOptions, read_input, read_timeout};
use crate::limits::{MAX_PATH_LENGTH, MAX_TAG_LENGTH, Version};
use crate::{Issue, ReviewKind, SessionId};

const MAX_CONTENT_TYPE_LENGTH: usize = 200;
const MAX_PREVIEW_LENGTH: usize = 200_000;

/// The input of `feedback_getFileFeedback`, `feedback_react-feedback` or `review_changes`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ReviewInput {
    /// Where the content belongs, as the agent wrote it. A component may have no place, and
    /// a change set has none.
    pub path: Option<String>,
    /// What is to be reviewed. Its size is not checked here.
    pub content: String,
    /// Its media type, in small letters and without parameters.
    pub content_type: String,
    /// The session, if the agent names one.
    pub session: Option<SessionId>,
    /// How long the review stays open, if not for ever.
    pub timeout: Option<Duration>,
    /// What the person should know before they look, as Markdown.
    pub message: Option<String>,
    /// For a component, code that gives it props and providers. It is not saved.
    pub preview: Option<String>,
    /// For a change set, what it does, in one line.
    pub title: Option<String>,
    /// For a change set, the commit or branch to compare with, if not `HEAD`.
    pub base: Option<String>,
    /// For a change set, whether to show only what is staged.
    pub is_staged: bool,
    /// Its key, its task, and whether it blocks.
    pub options: AskOptions,
}

impl ReviewInput {
    /// Reads `{filePath, content, contentType?}`, `{code, file?, preview?}` or
    /// `{title?, base?, staged?}`, with `message?`, `session?`,
    /// `timeoutMs?` and the [`AskOptions`].
    pub fn read(kind: ReviewKind, input: &Value) -> Result<Self, Vec<Issue>> {
        read_input(input, |object| {
            let (path, content, content_type) = match kind {
                ReviewKind::File => (
                    non_blank_text(
                        object.require("filePath", "where the content is saved"),
                        "filePath",
                        MAX_PATH_LENGTH,
                    ),
                    object
                        .require("content", "the whole text of the file")
                        .text("content", usize::MAX),
                    object.text("contentType", MAX_CONTENT_TYPE_LENGTH),
                ),
                ReviewKind::Component => {
                    let code = non_blank_text(
                        object.require("code", "the component's whole source"),
                        "code",
                        usize::MAX,
                    );
                    (non_blank_text(object, "file", MAX_PATH_LENGTH), code, None)
                }
                ReviewKind::Changes => (None, Some(String::new()), None),
            };
            let mut preview = None;
            if kind == ReviewKind::Component {
                preview = object.text("preview", MAX_PREVIEW_LENGTH);
            }
            let mut title = None;
            let mut base = None;
            let mut is_staged = false;
            if kind == ReviewKind::Changes {
                title = object.text("title", Version::LATEST.limits().title);
                base = object.text("base", MAX_TAG_LENGTH);
                is_staged = object.flag("staged").unwrap_or(false);
            }
            let bare_type = content_type
                .and_then(|given| Some(given.split(';').next()?.trim().to_ascii_lowercase()));
            let content_type = bare_type
                .filter(|bare| !bare.is_empty())
                .unwrap_or("text/plain".into());
            let session = object.id("session");
            let timeout = read_timeout(object);
            let message = object.text("message", Version::LATEST.limits().text);
            let options = AskOptions::read(object);
            Some(Self {
                path,
                content: content?,
                content_type,
                session,
                timeout,
                message,
                preview,
                title,
                base,
                is_staged,
                options,
            })
        })
    }
}

fn non_blank_text(object: &mut Object, key: &'static str, limit: usize) -> Option<String> {
    let text = object.text(key, limit)?;
    if text.trim().is_empty() {
        object.add_issue(key, "Is empty.");
    }
    Some(text)
}
