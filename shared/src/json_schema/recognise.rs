//! Tells a JSON Schema from a form, whose fields models also put under `properties`.

use serde_json::Value;

use super::JSON_TYPES;
use super::merge::has_type;

/// Whether the `schema` of `ask_user` is a JSON Schema.
pub(crate) fn is_json_schema(schema: &Value) -> bool {
    let has_any = |keys: &[&str]| keys.iter().any(|key| schema.get(key).is_some());
    if has_any(&["fields", "field", "questions", "inputs"]) {
        return false;
    }
    if has_any(&["$ref", "$defs", "definitions", "allOf"]) {
        return true;
    }
    match schema.get("properties") {
        Some(_) if has_form_type(schema) => false,
        Some(Value::Object(properties)) if has_any(&["$schema"]) => {
            !properties.values().any(has_form_type)
        }
        Some(Value::Object(properties)) => {
            !schema["required"].is_string() && !properties.values().any(is_form_field)
        }
        Some(_) => false,
        None => {
            let lists = ["anyOf", "oneOf"]
                .iter()
                .filter_map(|key| schema[key].as_array());
            let has_object_branch = lists
                .flatten()
                .any(|branch| branch.get("properties").is_some());
            schema["type"] == "object" || has_object_branch || has_any(&["$schema"])
        }
    }
}

fn has_form_type(property: &Value) -> bool {
    property["type"]
        .as_str()
        .is_some_and(|name| !JSON_TYPES.contains(&name))
}

/// Whether it says something that only the repair of a form can make sense of.
fn is_form_field(property: &Value) -> bool {
    let is_form_word = |(key, value): (&String, &Value)| match key.as_str() {
        "question" | "options" | "choices" | "defaultValue" | "min" | "max" => true,
        "required" => value.is_boolean(),
        "minLength" | "maxLength" | "minimum" | "maximum" | "minItems" | "maxItems" => {
            !value.is_number()
        }
        "title" | "description" | "format" | "pattern" => !value.is_string(),
        "items" => value[0].is_string(),
        "enum" => value
            .as_array()
            .is_none_or(|values| are_options(values, &property["type"])),
        _ => false,
    };
    has_form_type(property)
        || property
            .as_object()
            .is_some_and(|keys| keys.iter().any(is_form_word))
}

/// Whether an `enum` has labels, or cannot be meant as values of its `type`.
fn are_options(values: &[Value], types: &Value) -> bool {
    let fits_none = !types.is_null() && !values.iter().any(|value| has_type(value, types));
    fits_none || values.iter().any(|value| value.get("label").is_some())
}
