//! Joins two schemas that must both hold, as far as a form needs.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Schema;
use crate::number::{float, is_below};

/// The keywords that make some properties depend on others.
pub(super) const CONDITIONS: [&str; 8] = [
    "allOf",
    "anyOf",
    "oneOf",
    "then",
    "else",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
];

/// Where the two cannot be joined, as with two titles or two patterns, `other` wins. A second
/// condition of the same kind is kept under `allOf`, since it may need fields of its own.
pub(super) fn merge(schema: &mut Schema, other: Schema) {
    for (mut keyword, mut value) in other {
        if keyword != "allOf"
            && CONDITIONS.contains(&keyword.as_str())
            && schema.contains_key(&keyword)
        {
            value = json!([{keyword: value}]);
            keyword = "allOf".into();
        }
        match schema.get_mut(&keyword) {
            Some(own) => merge_keyword(&keyword, own, value),
            None => {
                schema.insert(keyword, value);
            }
        }
    }
}

fn merge_keyword(keyword: &str, own: &mut Value, other: Value) {
    match (keyword, own, other) {
        ("properties", Value::Object(own), Value::Object(other)) => {
            for (name, property) in other {
                match (own.get_mut(&name), property) {
                    (Some(Value::Object(known)), Value::Object(property)) => merge(known, property),
                    (_, property) => {
                        own.insert(name, property);
                    }
                }
            }
        }
        ("items", Value::Object(own), Value::Object(other)) => merge(own, other),
        ("required" | "allOf", Value::Array(own), Value::Array(other)) => own.extend(other),
        ("enum", Value::Array(own), Value::Array(other)) => {
            let allowed: HashSet<Value> = other.into_iter().collect();
            own.retain(|value| allowed.contains(value));
        }
        ("type", own, other) => *own = common_types(own, &other).into(),
        (
            "minimum" | "exclusiveMinimum" | "minLength" | "minItems" | "minProperties",
            Value::Number(own),
            Value::Number(other),
        ) => {
            if is_below(own, &other) {
                *own = other;
            }
        }
        (
            "maximum" | "exclusiveMaximum" | "maxLength" | "maxItems",
            Value::Number(own),
            Value::Number(other),
        ) => {
            if is_below(&other, own) {
                *own = other;
            }
        }
        (_, own, other) => *own = other,
    }
}

/// The names in the value of a `type`, each once.
pub(super) fn type_names(types: &Value) -> Vec<&'static str> {
    let names = types
        .as_array()
        .map_or(std::slice::from_ref(types), Vec::as_slice);
    let known = super::JSON_TYPES.into_iter();
    known
        .filter(|name| names.iter().any(|given| given == name))
        .collect()
}

/// Whether the value of a `type` allows `value`.
pub(super) fn has_type(value: &Value, types: &Value) -> bool {
    type_names(types)
        .into_iter()
        .any(|name| match (name, value) {
            ("integer", Value::Number(number)) => float(number).fract() == 0.0,
            ("number", Value::Number(_))
            | ("string", Value::String(_))
            | ("boolean", Value::Bool(_))
            | ("array", Value::Array(_))
            | ("object", Value::Object(_))
            | ("null", Value::Null) => true,
            _ => false,
        })
}

fn common_types(one: &Value, other: &Value) -> Vec<&'static str> {
    let one = type_names(one);
    let other = type_names(other);
    let allows = |names: &[&str], name: &str| {
        names.contains(&name) || (name == "integer" && names.contains(&"number"))
    };
    let mut common = super::JSON_TYPES.to_vec();
    common.retain(|name| allows(&one, name) && allows(&other, name));
    if common.contains(&"number") {
        common.retain(|name| *name != "integer");
    }
    common
}
