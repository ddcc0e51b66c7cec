//! Turns a value of the wrong JSON type into the one that it can only mean.

use serde_json::{Number, Value};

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

/// The text that was meant, if `text` has no line break but has `\n` where only one makes sense:
/// after a sentence, or before a Markdown block.
pub(super) fn unescape_line_breaks(text: &str) -> Option<String> {
    const BLOCK_STARTS: [&str; 9] = ["- ", "* ", "1. ", "# ", "## ", "### ", "| ", "> ", "```"];
    let is_break = |(at, _): (usize, &str)| {
        let before = &text[..at];
        let after = &text[at + 2..];
        let next_paragraph = after.strip_prefix("\\n");
        let ends_words =
            before.ends_with(|last: char| last.is_alphanumeric() || ".:?!)*`|".contains(last));
        let ends_sentence =
            before.ends_with(['.', '?', '!']) && after.starts_with(char::is_uppercase);
        let starts_block = BLOCK_STARTS
            .iter()
            .any(|start| next_paragraph.unwrap_or(after).starts_with(start));
        let starts_paragraph = next_paragraph
            .is_some_and(|next| next.starts_with(char::is_uppercase) || next.starts_with("**"));
        ends_words && (ends_sentence || starts_block || starts_paragraph)
    };
    if text.contains('\n') || !text.match_indices("\\n").any(is_break) {
        return None;
    }
    // In inline code it may be what the text is about.
    let outside_blocks = text.split("```").step_by(2);
    let mut inline_code = outside_blocks.flat_map(|part| part.split('`').skip(1).step_by(2));
    if inline_code.any(|code| code.replace("\\\\", "").contains('\\')) {
        return None;
    }
    // Any backslash that JSON would not have written, as in a Windows path, makes this fail.
    let quoted = text.replace("\\\"", "\"").replace('"', "\\\"");
    serde_json::from_str(&format!("\"{quoted}\"")).ok()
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
