//! Reads the input of `request_approval`.

use std::time::Duration;

use serde_json::Value;

use super::object::Object;
use super::{AskOptions, read_input, read_timeout, read_title};
use crate::approval::check_arguments;
use crate::limits::{MAX_TAG_LENGTH, Version};
use crate::{Approval, Form, Issue, SessionId, Values, json_schema};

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
    /// Reads `{title, context?, tool?, arguments?, editable?, argumentsSchema?, session?,
    /// timeoutMs?}` and the [`AskOptions`].
    pub fn read(input: &Value) -> Result<Self, Vec<Issue>> {
        read_input(input, |object| {
            let title = read_title(object, Version::LATEST);
            let context = object.text("context", Version::LATEST.limits().text);
            let approval = read_action(object);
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

fn read_action(object: &mut Object) -> Approval {
    let mut approval = Approval {
        tool: object.text("tool", MAX_TAG_LENGTH),
        ..Approval::default()
    };
    let expected = r#"an object, such as {"command": "ls"}"#;
    let given = object.typed("arguments", expected, Value::as_object);
    if let Some(given) = given {
        let arguments: Values = given.clone().into_iter().collect();
        if let Err(message) = check_arguments(&arguments) {
            object.add_issue("arguments", message);
        }
        if !given.keys().is_sorted() {
            approval.argument_order = given.keys().cloned().collect();
        }
        approval.arguments = Some(arguments);
    }
    approval.editable = object.flag("editable").unwrap_or(false);

    let schema = object.typed("argumentsSchema", "a JSON Schema of an object", |value| {
        Some(value).filter(|value| value.is_object())
    });
    // The schema is only for editing.
    if let Some(schema) = schema.filter(|_| approval.editable) {
        let arguments = given.cloned().unwrap_or_default();
        match json_schema::arguments_form(schema, arguments, "argumentsSchema") {
            // The schema has nothing to edit.
            Ok(None) => approval.editable = false,
            Ok(form) => approval.arguments_form = form,
            Err(issue) => object.issues.add(issue.path, issue.message),
        }
    }
    approval
}
