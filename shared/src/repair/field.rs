//! Repairs one field of a form.

use serde_json::Value;

use super::coerce::{Shape, flag, is_same_word};
use super::loose::Loose;
use super::names::Names;
use super::options::{self, MULTISELECT};
use super::settings::{DEFAULT, keep_settings};
use crate::input::field::{RESERVED_NAMES, is_well_formed_name};
use crate::limits::Version;

pub(super) const NAME: Names = &["name", "id", "key"];
pub(super) const TYPE: Names = &["type", "kind", "fieldType", "inputType"];
pub(super) const HELP: Names = &[
    "helpText",
    "description",
    "help",
    "hint",
    "detail",
    "details",
    "context",
];
const LABEL: Names = &[
    "label", "question", "text", "title", "prompt", "message", "header",
];
pub(super) const REQUIRED: Names = &["required", "isRequired"];

/// The texts of a form that are values, and may be markup of any kind.
pub(super) const VERBATIM: &[Names] = &[DEFAULT, &["pattern", "regex", "value", "preview"]];

/// A yes-or-no question gets two options, since an unticked box cannot be told from a skipped one.
pub(super) const YES_OR_NO: &str = "yesno";
const INTEGER: &str = "integer";

/// Each type, then its other names.
const TYPES: [Names; 15] = [
    &[
        "text",
        "string",
        "input",
        "textInput",
        "shortText",
        "email",
        "url",
        "tel",
    ],
    &[
        "textarea",
        "multiline",
        "longText",
        "paragraph",
        "freeText",
        "freeform",
    ],
    &["select", "dropdown", "enum"],
    &[
        "radio",
        "choice",
        "single",
        "singleChoice",
        "singleSelect",
        "radioGroup",
    ],
    &[
        "multiselect",
        "multi",
        "multiple",
        "multiChoice",
        "checkboxes",
        "checkboxGroup",
        "array",
    ],
    &["checkbox", "boolean", "bool", "toggle", "switch"],
    &["number", "float", "decimal", "numeric"],
    &[INTEGER, "int"],
    &[YES_OR_NO, "confirm", "confirmation"],
    &["date"],
    &["datetime", "datetimeLocal"],
    &["time"],
    &["list", "textList"],
    &["json"],
    &[
        "file",
        "files",
        "image",
        "screenshot",
        "upload",
        "attachment",
    ],
];

/// A made-up name stays short enough to read in a result.
const MAX_SLUG_LENGTH: usize = 32;

pub(super) fn known_type(given: &Value) -> Option<&'static str> {
    let given = given.as_str()?;
    TYPES
        .iter()
        .find(|names| names.iter().any(|name| is_same_word(name, given)))?
        .first()
        .copied()
}

/// `taken` holds every name that the form gives, and those made up so far.
pub(super) fn repair(mut field: Loose, version: Version, taken: &mut Vec<String>) -> Value {
    field.refuse_secret();
    field.keep(LABEL, Shape::Text);
    field.keep(NAME, Shape::Id);
    field.fill("label", field.text("name"));
    repair_name(&mut field, taken);
    field.keep(REQUIRED, Shape::Flag);
    field.keep(HELP, Shape::Text);
    field.keep_prose("helpText", &[LABEL, HELP]);

    let mut listed = options::gather(&mut field, "options");
    let kind = repair_type(&mut field, &mut listed, version);
    if !listed.as_ref().is_ok_and(Vec::is_empty) {
        let path = field.path_of("options");
        let repairs = field.repairs;
        let each = |items: Vec<Value>| {
            items
                .into_iter()
                .map(|item| options::repair(item, &path, version, repairs))
        };
        field.output.insert(
            "options".into(),
            listed.map_or_else(|other| other, |items| each(items).collect()),
        );
    }
    keep_settings(&mut field, kind, version);
    field.finish()
}

fn repair_name(field: &mut Loose, taken: &mut Vec<String>) {
    let given = field.text("name");
    if field.output.contains_key("name") && given.as_deref().is_none_or(is_well_formed_name) {
        return;
    }
    let stem = slug(
        &given
            .clone()
            .or_else(|| field.text("label"))
            .unwrap_or_default(),
    );
    let is_free = |name: &String| !taken.contains(name) && !RESERVED_NAMES.contains(&name.as_str());
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    let Some(name) = std::iter::once(stem.clone()).chain(numbered).find(is_free) else {
        return;
    };
    taken.push(name.clone());
    if given.is_some() {
        field.note(
            "name",
            format!("Is no valid name. The answer has this field as \"{name}\"."),
        );
        field.output.insert("name".into(), name.into());
    } else {
        field.fill("name", Some(name));
    }
}

fn slug(text: &str) -> String {
    let words: Vec<&str> = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let mut slug = words.join("_").to_ascii_lowercase();
    if !is_well_formed_name(&slug) {
        slug.insert_str(0, "field_");
    }
    slug.truncate(MAX_SLUG_LENGTH);
    slug.trim_end_matches('_').into()
}

/// Returns the type, or `None` for one that is unknown.
fn repair_type(
    field: &mut Loose,
    listed: &mut Result<Vec<Value>, Value>,
    version: Version,
) -> Option<&'static str> {
    let has_options = !listed.as_ref().is_ok_and(Vec::is_empty);
    let given = field.take(TYPE);
    let known = given.as_ref().map(known_type);
    let is_multiselect = has_options && field.peek(MULTISELECT).and_then(flag) == Some(true);
    let kind = match (known, has_options) {
        (Some(None), _) => {
            if let Some(unknown) = given {
                field.output.insert("type".into(), unknown);
            }
            return None;
        }
        _ if is_multiselect => {
            field.remove(MULTISELECT);
            field.note("", "Takes several options, so it is a multiselect.");
            "multiselect"
        }
        (Some(Some("checkbox")), true) if is_checkbox_group(field, given.as_ref()) => "multiselect",
        (None | Some(Some(YES_OR_NO | "checkbox" | "number" | INTEGER)), true) => "radio",
        (None, false) if field.peek(DEFAULT).is_some_and(Value::is_boolean) => "checkbox",
        (None, false)
            if field
                .peek(&["min", "max", "step", "minimum", "maximum"])
                .is_some_and(Value::is_number) =>
        {
            "number"
        }
        (None, false) => "text",
        (Some(Some(YES_OR_NO)), false) => {
            *listed = Ok(options::yes_and_no());
            "radio"
        }
        // Text with suggestions is a choice with Other, but JSON Schema's `string` with an `enum`
        // is not.
        (Some(Some("text" | "textarea")), true) if version >= Version::Two => {
            if given.as_ref().is_some_and(|given| given != "string") {
                field.fill("allowOther", Some(true));
            }
            "radio"
        }
        (Some(Some(INTEGER)), _) => {
            field.fill("integer", Some(true));
            "number"
        }
        (Some(Some(kind)), _) => kind,
    };
    if given.as_ref().is_none_or(|given| given != kind) {
        field.note(
            "type",
            format!(
                "Read {} as \"{kind}\".",
                given.map_or("the field".into(), |given| given.to_string())
            ),
        );
    }
    field.output.insert("type".into(), kind.into());
    Some(kind)
}

/// A `checkbox` with options is several boxes. A `boolean` with options is a choice between them.
pub(super) fn is_checkbox_group(field: &Loose, given: Option<&Value>) -> bool {
    given
        .and_then(Value::as_str)
        .is_some_and(|given| is_same_word(given, "checkbox"))
        && field.peek(MULTISELECT).and_then(flag) != Some(false)
}
