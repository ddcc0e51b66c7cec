//! Says whether an input is what a tool's published schema describes.
//!
//! Those schemas are plain: they use only `type`, `enum`, `required`, `properties` and `items`.

use serde_json::Value;

/// A key that the schema does not name does not fit, since the model should hear that it was
/// ignored.
pub(super) fn fits(value: &Value, schema: &Value) -> bool {
    match (keyword(schema, "type").as_str(), value) {
        (Some("object"), Value::Object(entries)) => {
            let Some(properties) = keyword(schema, "properties").as_object() else {
                return true;
            };
            let mut required = keyword(schema, "required")
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            let fits_property = |(key, value)| {
                properties
                    .get::<String>(key)
                    .is_some_and(|schema| fits(value, schema))
            };
            required.all(|key| entries.contains_key(key)) && entries.iter().all(fits_property)
        }
        (Some("array"), Value::Array(items)) => items
            .iter()
            .all(|item| fits(item, keyword(schema, "items"))),
        (Some("string"), Value::String(_)) => keyword(schema, "enum")
            .as_array()
            .is_none_or(|allowed| allowed.contains(value)),
        (Some("integer"), Value::Number(number)) => {
            number.as_f64().is_some_and(|number| number.fract() == 0.0)
        }
        (Some("number"), Value::Number(_)) | (Some("boolean"), Value::Bool(_)) => true,
        _ => false,
    }
}

/// Like `schema[name]`. A schema has so few keywords that comparing them is quicker than hashing one.
fn keyword<'a>(schema: &'a Value, name: &str) -> &'a Value {
    let mut entries = schema.as_object().into_iter().flatten();
    let found = entries.find(|(key, _)| *key == name);
    found.map_or(&Value::Null, |(_, value)| value)
}
