//! Repairs the settings that go with a field's type.

use serde_json::{Value, json};

use super::coerce::Shape;
use super::loose::Loose;
use super::names::Names;
use super::options::keep_if_version_two;
use crate::TextFormat;
use crate::limits::Version;

pub(super) const DEFAULT: Names = &["defaultValue", "default", "initialValue"];
pub(super) const OTHER: Names = &[
    "allowOther",
    "other",
    "allowCustom",
    "custom",
    "allowFreeform",
    "allowFreeText",
];
const PLACEHOLDER: Names = &["placeholder"];

/// The settings of a number that came with version 3.
const EXACT_BOUNDS: [Names; 3] = [
    &["exclusiveMin", "exclusiveMinimum"],
    &["exclusiveMax", "exclusiveMaximum"],
    &["multipleOf"],
];

/// Whether a repaired field has a type or a setting that came with version 3.
pub(super) fn needs_version_three(field: &Value) -> bool {
    let mut settings = EXACT_BOUNDS
        .iter()
        .map(|names| names[0])
        .chain(["format", "group"]);
    matches!(
        field["type"].as_str(),
        Some("datetime" | "time" | "list" | "json")
    ) || settings.any(|key| field.get(key).is_some())
}

pub(super) fn keep_settings(field: &mut Loose, kind: Option<&str>, version: Version) {
    let settings: &[(Names, Shape)] = match kind {
        Some("text" | "textarea") => {
            if kind == Some("text") {
                field.keep(&["pattern", "regex"], Shape::Text);
            }
            &[
                (PLACEHOLDER, Shape::Text),
                (&["minLength"], Shape::Number),
                (&["maxLength"], Shape::Number),
                (DEFAULT, Shape::Text),
            ]
        }
        Some("select" | "radio") => {
            keep_if_version_two(field, OTHER, Shape::Flag, version);
            &[(DEFAULT, Shape::Id)]
        }
        Some("multiselect") => {
            keep_if_version_two(field, OTHER, Shape::Flag, version);
            keep_default_list(field);
            &[
                (&["minSelections", "minItems", "min"], Shape::Number),
                (&["maxSelections", "maxItems", "max"], Shape::Number),
            ]
        }
        Some("checkbox") => &[(DEFAULT, Shape::Flag)],
        Some("number") => &[
            (PLACEHOLDER, Shape::Text),
            (&["min", "minimum"], Shape::Number),
            (&["max", "maximum"], Shape::Number),
            (&["step"], Shape::Number),
            (&["integer"], Shape::Flag),
            (DEFAULT, Shape::Number),
        ],
        Some("date") => {
            // The published schema can give `min` only one type, so it offers these. Using them is
            // no fault.
            for (published, own) in [("minDate", "min"), ("maxDate", "max")] {
                if let Some((_, date)) = field.remove(&[published]) {
                    field.put_back(own, date);
                }
            }
            &[
                (&["min", "minimum"], Shape::Id),
                (&["max", "maximum"], Shape::Id),
                (DEFAULT, Shape::Id),
            ]
        }
        Some("datetime" | "time") => &[(DEFAULT, Shape::Id)],
        Some("list") => {
            keep_default_list(field);
            &[
                (&["minItems", "min"], Shape::Number),
                (&["maxItems", "max"], Shape::Number),
            ]
        }
        Some("json") => {
            if let Some(default) = field.take(DEFAULT) {
                // The published schema offers a default only as text.
                let default = field.repairs.decode(&default).unwrap_or(default);
                field.output.insert("defaultValue".into(), default);
            }
            &[(&["outline"], Shape::Id), (&["acceptsText"], Shape::Flag)]
        }
        _ => &[],
    };
    for (names, shape) in settings {
        field.keep(names, *shape);
    }
    if version >= Version::Three {
        keep_version_three_settings(field, kind);
    }
}

fn keep_default_list(field: &mut Loose) {
    let Some(given) = field.take(DEFAULT) else {
        return;
    };
    let as_text = |item| field.coerced("defaultValue", item, Shape::Text);
    let listed = field.repairs.list(&field.path_of("defaultValue"), given);
    let values = listed.map_or_else(
        |other| other,
        |items| items.into_iter().map(as_text).collect(),
    );
    field.output.insert("defaultValue".into(), values);
}

/// Earlier versions ignored these keys. So a value that does not fit is still ignored, and not
/// refused.
fn keep_version_three_settings(field: &mut Loose, kind: Option<&str>) {
    let format = field.peek(&["format"]).and_then(Value::as_str);
    if kind == Some("text") && format.and_then(TextFormat::named).is_some() {
        field.keep(&["format"], Shape::Id);
    }
    for names in EXACT_BOUNDS {
        if kind == Some("number") && field.peek(names).is_some_and(Value::is_number) {
            field.keep(names, Shape::Number);
        }
    }
    let group = match field.peek(&["group"]) {
        Some(Value::String(label)) if !label.trim().is_empty() => json!({"label": label}),
        Some(group) if group["label"].is_string() => group.clone(),
        _ => return,
    };
    field.remove(&["group"]);
    field.output.insert("group".into(), group);
}
