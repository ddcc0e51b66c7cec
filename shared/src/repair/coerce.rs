//! Turns a value of the wrong JSON type into the one that it can only mean.

use serde_json::{Number, Value};

/// How many times over JSON may have been encoded as a string. Each time costs another pass over
/// the text.
const MAX_ENCODINGS: usize = 4;

/// No name that the repair knows is longer, in any spelling.
const MAX_WORD_BYTES: usize = 64;

/// What a key's value should be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Text,
    /// Text that is never empty, so that an empty one stands for none.
    Id,
    Flag,
    Number,
}

/// `None` if the value is as it should be, or cannot be made so.
pub(super) fn coerce(value: &Value, shape: Shape) -> Option<Value> {
    match (shape, value) {
        (Shape::Text | Shape::Id, Value::Number(_) | Value::Bool(_)) => {
            Some(value.to_string().into())
        }
        (Shape::Flag, Value::String(_) | Value::Number(_)) => flag(value).map(Value::from),
        (Shape::Number, Value::String(text)) => {
            serde_json::from_str::<Number>(text).ok().map(Value::from)
        }
        (_, Value::Array(items)) => match items.as_slice() {
            [only] if !only.is_array() => coerce(only, shape).or_else(|| Some(only.clone())),
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn flag(value: &Value) -> Option<bool> {
    let word = match value.as_str() {
        Some(text) => text.trim().to_ascii_lowercase(),
        None => value.to_string(),
    };
    match word.as_str() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// The object or list that a string holds as JSON, perhaps encoded twice or in a Markdown fence.
pub(super) fn decode(text: &str) -> Option<Value> {
    let mut value = parse(text)?;
    for _ in 1..MAX_ENCODINGS {
        if let Value::String(inner) = &value {
            value = parse(inner)?;
        }
    }
    value.sort_all_objects();
    Some(value).filter(|value| value.is_object() || value.is_array())
}

fn parse(text: &str) -> Option<Value> {
    let text = Some(text.trim()).filter(|text| crate::has_few_enough_values(text.as_bytes()))?;
    let fenced = text
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"));
    serde_json::from_str(fenced.map_or(text, |rest| rest.trim_start_matches("json"))).ok()
}

/// Whether text that `decode` cannot read was meant as JSON all the same, and so is no single item.
pub(super) fn is_broken_json(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix(['[', '{']);
    inside.is_some_and(|rest| rest.trim_start().starts_with(['"', '\'', '{', '[']))
}

/// Whether two words differ only in capitals and separators, as `helpText` and `help_text` do.
pub(super) fn is_same_word(left: &str, right: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = u8> {
        word.bytes()
            .filter(|byte| !b"_- ".contains(byte))
            .map(|byte| byte.to_ascii_lowercase())
    }
    left.len().max(right.len()) <= MAX_WORD_BYTES && letters(left).eq(letters(right))
}
