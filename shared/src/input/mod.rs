//! The strict readers of tool input and commands. Each returns typed input, or every fault with its path.

mod command;
mod field;
mod object;

use std::time::Duration;

use serde_json::Value;

use crate::limits::{MAX_TIMEOUT_MS, MIN_TIMEOUT_MS};
use crate::{ASK_USER_SCHEMA_LIMITS, Form, FormSchema, Issue, Limits, QuestionId, SessionId};
use object::{Faults, Object};

/// The input of `ask_user`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FormInput {
    /// What to ask.
    pub form: Form,
    /// The session, if the agent names one.
    pub session: Option<SessionId>,
    /// How long the question stays open, if not for ever.
    pub timeout: Option<Duration>,
}

impl FormInput {
    /// Reads `{title, context?, schema, session?, timeoutMs?}`.
    pub fn read(input: &Value) -> Result<Self, Vec<Issue>> {
        read_input(input, |object| {
            let form = read_form(object, &ASK_USER_SCHEMA_LIMITS);
            let (session, timeout) = (object.id("session"), read_timeout(object));
            Some(Self { form: form?, session, timeout })
        })
    }
}

/// The input of a tool that acts on a question that was already asked.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct QuestionInput {
    /// The question. Without it, the session's.
    pub question_id: Option<QuestionId>,
    /// The session, if the agent names one.
    pub session: Option<SessionId>,
}

impl QuestionInput {
    /// Reads `{questionId?, session?, attempt?}`. `attempt` only makes repeated calls differ.
    pub fn read(input: &Value) -> Result<Self, Vec<Issue>> {
        read_input(input, |object| {
            let read = Self { question_id: object.id("questionId"), session: object.id("session") };
            object.count("attempt");
            Some(read)
        })
    }
}

fn read_input<T>(input: &Value, read: impl FnOnce(&mut Object) -> Option<T>) -> Result<T, Vec<Issue>> {
    let faults = Faults::default();
    let read = Object::open(input, String::new(), &faults).and_then(|mut object| {
        let read = read(&mut object);
        object.close();
        read
    });
    faults.verdict(read)
}

fn read_form(object: &mut Object, limits: &Limits) -> Option<Form> {
    let title = object.require("title", "the question in one line").text("title", limits.title);
    if title.as_ref().is_some_and(|title| title.trim().is_empty()) {
        object.fault("title", "Is blank. Give the question in one line.");
    }
    let context = object.text("context", limits.text);
    let schema =
        object.require("schema", r#"the form, as {"wireVersion": 1, "fields": [...]}"#).value("schema")?;
    let bytes = schema.to_string().len();
    if bytes > limits.schema_bytes {
        let limit = limits.schema_bytes;
        object
            .fault("schema", format!("Is {bytes} bytes as compact JSON; the limit is {limit}. Shorten it."));
    }
    let schema = read_schema(Object::open(schema, "schema".into(), object.faults)?, limits);
    Some(Form { title: title?, context, schema: schema? })
}

fn read_schema(mut object: Object, limits: &Limits) -> Option<FormSchema> {
    let version = object.require("wireVersion", "the number 1").count("wireVersion");
    if let Some(unsupported) = version.filter(|version| *version != 1) {
        // What the rest means depends on the version, so it cannot be judged.
        object.fault(
            "wireVersion",
            format!("Version {unsupported} is not supported. The supported version is 1."),
        );
        return None;
    }
    let mut names = Vec::new();
    let fields = object.require("fields", "a list of fields, each with a type, a name and a label").objects(
        "fields",
        (1, limits.fields),
        |field| field::read(field, limits, &mut names),
    );
    let submit_label = object.text("submitLabel", limits.label);
    object.close();
    Some(FormSchema { wire_version: 1, fields: fields?, submit_label })
}

fn read_timeout(object: &mut Object) -> Option<Duration> {
    let millis = object.count("timeoutMs")?;
    if !(MIN_TIMEOUT_MS..=MAX_TIMEOUT_MS).contains(&millis) {
        let message = format!(
            "Must be between {MIN_TIMEOUT_MS} milliseconds and ten years. Leave it out to wait without a deadline."
        );
        object.fault("timeoutMs", message);
    }
    Some(Duration::from_millis(millis))
}
