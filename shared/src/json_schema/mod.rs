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
mod shape;

use serde_json::{Map, Value};

pub(crate) use self::expand::{SECRET_ADVICE, SECRET_MARKS};
use self::fields::Translation;
use crate::form::source::Source;
use crate::input::object::check_text_length;
use crate::{ASK_USER_SCHEMA_LIMITS_V2, FormSchema, Issue, Limits};

const LIMITS: &Limits = &ASK_USER_SCHEMA_LIMITS_V2;

/// A schema's keywords.
type Schema = Map<String, Value>;

const JSON_TYPES: [&str; 7] = [
    "object", "array", "string", "number", "integer", "boolean", "null",
];

/// Whether the `schema` of `ask_user` is a JSON Schema, and not a form.
pub(crate) fn is_json_schema(schema: &Value) -> bool {
    let has_any = |keys: &[&str]| keys.iter().any(|key| schema.get(key).is_some());
    if has_any(&["fields", "field", "questions", "inputs"]) {
        return false;
    }
    if has_any(&["$schema", "$ref", "$defs", "definitions", "allOf"]) {
        return true;
    }
    match schema.get("properties") {
        Some(Value::Object(properties)) => !properties.values().any(is_form_field),
        Some(_) => false,
        None => {
            let branches = ["anyOf", "oneOf"]
                .iter()
                .filter_map(|key| schema[key].as_array());
            schema["type"] == "object"
                || branches
                    .flatten()
                    .any(|branch| branch.get("properties").is_some())
        }
    }
}

/// Models also put the fields of a form under `properties`.
fn is_form_field(property: &Value) -> bool {
    const FORM_KEYS: [&str; 9] = [
        "label",
        "question",
        "helpText",
        "options",
        "choices",
        "defaultValue",
        "placeholder",
        "min",
        "max",
    ];
    let has_form_type = property["type"]
        .as_str()
        .is_some_and(|name| !JSON_TYPES.contains(&name));
    has_form_type
        || property["required"].is_boolean()
        || FORM_KEYS.iter().any(|key| property.get(key).is_some())
}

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
