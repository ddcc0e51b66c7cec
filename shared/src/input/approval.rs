//! Reads the input of `request_approval`.

use std::time::Duration;

use serde_json::Value;

use super::object::Object;
use super::{AskOptions, read_input, read_timeout, read_title};
use crate::approval::check_arguments;
use crate::limits::{MAX_TAG_LENGTH, Version};
use crate::{Approval, Form, Issue, SessionId, Values};

/// The input of `request_approval`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ApprovalInput {
    /// The title and the context, with the fields of a verdict.
    pub form: Form,
    /// The action.
    pub approval: Approval,
    /// The session, if the agent names one.
    pub session: Option<SessionId>,
    /// How long the question stays open, if not for ever.
    pub timeout: Option<Duration>,
    /// Its key, its task, and whether it blocks.
    pub options: AskOptions,
}

impl ApprovalInput {
    /// Reads `{title, context?, tool?, arguments?, editable?, session?, timeoutMs?}` and the
    /// [`AskOptions`].
    pub fn read(input: &Value) -> Result<Self, Vec<Issue>> {
        read_input(input, |object| {
            let title = read_title(object, Version::LATEST);
            let context = object.text("context", Version::LATEST.limits().text);
            let approval = Approval {
                tool: object.text("tool", MAX_TAG_LENGTH),
                arguments: read_arguments(object),
                editable: object.flag("editable").unwrap_or(false),
                changes: Vec::new(),
            };
            let session = object.id("session");
            let timeout = read_timeout(object);
            let options = AskOptions::read(object);
            Some(Self {
                form: Approval::form(title?, context),
                approval,
                session,
                timeout,
                options,
            })
        })
    }
}

fn read_arguments(object: &mut Object) -> Option<Values> {
    let expected = r#"an object, such as {"command": "ls"}"#;
    let entries = object.typed("arguments", expected, Value::as_object)?;
    let mut arguments: Values = entries.clone().into_iter().collect();
    // They are stored and fingerprinted with their keys in order, at every depth.
    for value in arguments.values_mut() {
        value.sort_all_objects();
    }
    if let Err(message) = check_arguments(&arguments) {
        object.add_issue("arguments", message);
    }
    Some(arguments)
}
