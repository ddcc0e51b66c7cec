//! Describes the JSON that a schema wants, in a few words for the person who must type it.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::shape::Shape;

/// The limits of one alternative, and of their number.
const MAX_CHARS: usize = 400;
const MAX_LINES: usize = 9;

/// A longer `enum` is shown by its first values.
const MAX_VALUES: usize = 12;

/// Each alternative of a union has a line. `None` if anything will do.
pub(super) fn outline(shape: &Shape) -> Option<String> {
    let alternatives = alternatives(shape);
    let shorten = |text: &String| match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.clone(),
    };
    let mut lines: Vec<String> = alternatives.iter().take(MAX_LINES).map(shorten).collect();
    if alternatives.len() > MAX_LINES {
        lines.push(format!("{} more", alternatives.len() - MAX_LINES));
    }
    (alternatives != [ANYTHING]).then(|| lines.join("\nor "))
}

const ANYTHING: &str = "anything";

fn describe(shape: &Shape) -> String {
    alternatives(shape).join(" or ")
}

fn alternatives(shape: &Shape) -> Vec<String> {
    let mut alternatives: Vec<String> = match shape.listed_values() {
        Some(values) if values.len() > MAX_VALUES => {
            let first = values.iter().take(MAX_VALUES).map(Value::to_string);
            first.chain(["…".into()]).collect()
        }
        Some(values) => values.iter().map(Value::to_string).collect(),
        None if !shape.branches.is_empty() && !shape.has("properties") => {
            shape.branches.iter().map(describe).collect()
        }
        None => shape
            .types()
            .into_iter()
            .map(|name| describe_type(shape, name))
            .collect(),
    };
    alternatives.dedup();
    if alternatives.is_empty() && !shape.has("type") {
        return vec![ANYTHING.into()];
    }
    if shape.is_nullable {
        alternatives.push("null".into());
    }
    alternatives
}

fn describe_type(shape: &Shape, name: &str) -> String {
    match name {
        "object" => describe_object(shape),
        "array" => describe_list(shape),
        "string" => format!("\"<{}>\"", shape.text("format").unwrap_or("text")),
        "integer" => "<whole number>".into(),
        "boolean" => "true or false".into(),
        other => format!("<{other}>"),
    }
}

fn describe_object(shape: &Shape) -> String {
    let required: HashSet<&str> = shape.required().collect();
    let mut entries = Vec::new();
    for (name, property) in shape.properties() {
        let mark = if required.contains(name.as_str()) {
            ""
        } else {
            " (optional)"
        };
        entries.push(format!(
            "{}: {}{mark}",
            json!(name),
            describe(&Shape::of(property))
        ));
    }
    let other = Shape::of(shape.get("additionalProperties"));
    if entries.is_empty() && !other.allows_nothing() {
        let names = Shape::of(shape.get("propertyNames"));
        let name = match names.listed_values() {
            Some(_) => describe(&names),
            None => "\"<name>\"".into(),
        };
        entries.push(format!("{name}: {}, …", describe(&other)));
    }
    format!("{{{}}}", entries.join(", "))
}

fn describe_list(shape: &Shape) -> String {
    let items = shape.get("items");
    match shape.get("prefixItems").as_array().or(items.as_array()) {
        Some(fixed) => {
            let parts: Vec<String> = fixed
                .iter()
                .map(|item| describe(&Shape::of(item)))
                .collect();
            format!("[{}]", parts.join(", "))
        }
        None => format!("[{}, …]", describe(&Shape::of(items))),
    }
}
