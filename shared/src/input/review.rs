//! Reads the input of the two review tools.

use std::time::Duration;

use serde_json::Value;

use super::object::Object;
use super::{AskOptions, read_input, read_timeout};
use crate::limits::Version;
use crate::{Issue, ReviewKind, SessionId};

const MAX_PATH_LENGTH: usize = 1_024;
const MAX_CONTENT_TYPE_LENGTH: usize = 200;
const MAX_PREVIEW_LENGTH: usize = 200_000;

/// The input of `feedback_getFileFeedback` or `feedback_react-feedback`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ReviewInput {
    /// Where the content belongs, as the agent wrote it. Only a component may have no place.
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
    /// Its key, its task, and whether it blocks.
    pub options: AskOptions,
}

impl ReviewInput {
    /// Reads `{filePath, content, contentType?}` or `{code, file?, preview?}`, with `message?`, `session?`,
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
            };
            let mut preview = None;
            if kind == ReviewKind::Component {
                preview = object.text("preview", MAX_PREVIEW_LENGTH);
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
