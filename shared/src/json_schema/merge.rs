//! Joins two schemas that must both hold, as far as a form needs.

use std::collections::HashSet;

use serde_json::Value;

use super::Schema;
use crate::number::is_below;

/// Where the two cannot be joined, as with two titles or two patterns, `other` wins.
pub(super) fn merge(schema: &mut Schema, other: Schema) {
    for (keyword, value) in other {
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
        ("required", Value::Array(own), Value::Array(other)) => own.extend(other),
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
