//! Translates a JSON Schema into a form.
//!
//! The form need not say all that the schema says, since the server checks each answer against the
//! schema itself. But it must be possible to answer: what has no control gets a JSON box.

mod choices;
mod controls;
mod expand;
mod fields;
mod members;
mod merge;
mod outline;
mod recognise;
mod shape;

use serde_json::{Map, Value};

use self::fields::Translation;
pub(crate) use self::recognise::is_json_schema;
use crate::form::source::Source;
use crate::input::object::check_text_length;
use crate::{ASK_USER_SCHEMA_LIMITS_V2, FormSchema, Issue, Limits};

const LIMITS: &Limits = &ASK_USER_SCHEMA_LIMITS_V2;

/// A schema's keywords.
type Schema = Map<String, Value>;

const JSON_TYPES: [&str; 7] = [
    "object", "array", "string", "number", "integer", "boolean", "null",
];

/// `path` is where the caller gave `schema`.
pub(crate) fn form(schema: &Value, path: &str) -> Result<FormSchema, Issue> {
    let mut form = translate(schema, None, path)?.ok_or_else(|| {
        Issue::new(path, "Has no properties, so there is nothing to ask. For a plain yes or no, use request_approval.")
    })?;
    if let Some(label) = schema["submitLabel"].as_str() {
        let label = check_text_length(label, LIMITS.label);
        form.submit_label =
            Some(label.map_err(|fault| Issue::new(format!("{path}.submitLabel"), fault))?);
    }
    Ok(form)
}

/// The form in which an approval's `arguments` are edited. `None` if there are none to edit.
pub(crate) fn arguments_form(
    schema: &Value,
    arguments: Map<String, Value>,
    path: &str,
) -> Result<Option<FormSchema>, Issue> {
    translate(schema, Some(&arguments.into()), path)
}

fn translate(
    schema: &Value,
    current: Option<&Value>,
    path: &str,
) -> Result<Option<FormSchema>, Issue> {
    let expanded = expand::expand(schema, path)?;
    let Some(Translation { fields, root }) = fields::translate(expanded, current, path)? else {
        return Ok(None);
    };
    let mut form = FormSchema::of(fields);
    // The fields have the order that matters. No other may change the question's fingerprint.
    let mut schema = schema.clone();
    schema.sort_all_objects();
    form.source = Some(Box::new(Source { schema, root }));
    Ok(Some(form))
}
