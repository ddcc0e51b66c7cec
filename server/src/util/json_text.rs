//! Parses JSON in the encodings that editors and shells save, and explains a syntax error.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

/// Hints for common mistakes, by the text that the error points at.
const HINTS: [(&str, &str); 4] = [
    ("/", " (JSON has no comments)"),
    ("```", " (remove the Markdown fence)"),
    ("'", " (JSON needs double quotes)"),
    ("“", " (JSON needs straight quotes)"),
];

/// Parses UTF-8 or UTF-16, with or without a byte-order mark. An error completes "The file ...".
pub(crate) fn parse(bytes: &[u8]) -> Result<Value, String> {
    parse_as(bytes)
}

/// Reports the same errors as `parse`, without building the value.
pub(crate) fn check(bytes: &[u8]) -> Result<(), String> {
    parse_as(bytes).map(|IgnoredAny| ())
}

fn parse_as<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let text = decode(bytes)?;
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err("is empty".into());
    }
    serde_json::from_str(text).map_err(|error| describe_syntax_error(text, &error))
}

fn describe_syntax_error(text: &str, error: &serde_json::Error) -> String {
    let message = error.to_string();
    let cause = message
        .rsplit_once(" at line ")
        .map_or(message.as_str(), |(cause, _)| cause);
    let line_number = error.line();
    let line = text
        .split('\n')
        .nth(line_number.saturating_sub(1))
        .unwrap_or_default();
    // The parser counts bytes; an editor counts characters.
    let column = line
        .char_indices()
        .take_while(|(offset, _)| *offset < error.column())
        .count()
        .max(1);
    let rest = line
        .get(error.column().saturating_sub(1)..)
        .unwrap_or_default();
    let hint = HINTS
        .iter()
        .find(|(start, _)| rest.starts_with(start))
        .map_or("", |(_, hint)| hint);
    format!("is not valid JSON: {cause} at line {line_number}, column {column}{hint}")
}

/// A byte-order mark decides the encoding. Without one, a zero byte beside the first character,
/// which in JSON is ASCII, shows that the text is UTF-16.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    let without_mark = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, ..] | [_, 0, 0, 0, ..] => {
            return Err("is UTF-32; save it as UTF-8".into());
        }
        [_, 0, ..] => UTF_16LE,
        [0, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, encoding, is_malformed) = without_mark.decode(bytes);
    if !is_malformed {
        return Ok(text);
    }
    if encoding != UTF_8 {
        return Err("is damaged UTF-16; save it as UTF-8".into());
    }
    let valid = &bytes[..Encoding::utf8_valid_up_to(bytes)];
    let line = valid.split(|byte| *byte == b'\n').count();
    Err(format!(
        "has a byte on line {line} that is not UTF-8; save it as UTF-8"
    ))
}

#[cfg(test)]
mod tests {
    use super::parse;
    use serde_json::json;

    #[test]
    fn every_encoding_reads_alike() {
        for mark in ["", "\u{feff}"] {
            let text = format!("{mark}{{\r\n \"title\": \"Café 🦊\"\r\n}}\r\n");
            let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [little, big, text.into_bytes()] {
                assert_eq!(parse(&bytes), Ok(json!({"title": "Café 🦊"})));
            }
        }
    }

    #[test]
    fn errors_say_where_and_why() {
        let cases: [(&[u8], &str); 7] = [
            (
                b"// why\n{}",
                "is not valid JSON: expected value at line 1, column 1 (JSON has no comments)",
            ),
            (
                "{“a”: 1}".as_bytes(),
                "is not valid JSON: key must be a string at line 1, column 2 \
                 (JSON needs straight quotes)",
            ),
            (
                "{\r\n \"é\": x\r\n}".as_bytes(),
                "is not valid JSON: expected value at line 2, column 7",
            ),
            (
                b"{\n\"caf\xe9\": 1}",
                "has a byte on line 2 that is not UTF-8; save it as UTF-8",
            ),
            (b"\xff\xfe{\0}", "is damaged UTF-16; save it as UTF-8"),
            (b"\xff\xfe\0\0{\0\0\0", "is UTF-32; save it as UTF-8"),
            (b"\xef\xbb\xbf \n", "is empty"),
        ];
        for (bytes, message) in cases {
            assert_eq!(parse(bytes), Err(message.into()));
        }
    }
}
