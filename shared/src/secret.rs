//! Recognises a field that asks for a secret, in a form or in a JSON Schema.

use heck::ToLowerCamelCase;
use serde_json::Value;

pub(crate) const SECRET_ADVICE: &str = "Asks for a secret, but answers are stored and shown as \
    plain text. Ask the person to put the secret in a file or an environment variable instead.";

/// No key or word below is longer, in any spelling.
const MAX_WORD_BYTES: usize = 16;

/// Whether this key and value of a field mark it as a secret.
pub(crate) fn marks_secret(key: &str, value: &Value) -> bool {
    if !is_sign(key) && !value.as_str().is_some_and(is_sign) {
        return false;
    }
    let word = match value {
        Value::String(text) => spelled(text),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        _ => return false,
    };
    match spelled(key).as_str() {
        "secret" | "isSecret" | "password" | "isPassword" | "writeOnly" => {
            matches!(word.as_str(), "true" | "yes" | "1")
        }
        "format" | "type" | "kind" | "fieldType" | "inputType" => {
            matches!(word.as_str(), "password" | "secret")
        }
        _ => false,
    }
}

/// Every mark has one of these words in its key or its value. Looking for them is much quicker than
/// respelling both.
fn is_sign(text: &str) -> bool {
    let has = |word: &&str| {
        let mut pieces = text.as_bytes().windows(word.len());
        pieces.any(|piece| piece.eq_ignore_ascii_case(word.as_bytes()))
    };
    text.len() <= MAX_WORD_BYTES && ["secret", "password", "write"].iter().any(has)
}

fn spelled(word: &str) -> String {
    if word.len() > MAX_WORD_BYTES {
        return String::new();
    }
    word.to_lower_camel_case()
}
