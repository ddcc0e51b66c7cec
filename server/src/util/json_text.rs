//! Reads JSON as editors and shells really save it.

use std::borrow::Cow;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

/// What is often taken for JSON, by how it starts.
const LOOKALIKES: [(&str, &str); 4] = [
    ("/", " (JSON has no comments)"),
    ("```", " (remove the Markdown fence)"),
    ("'", " (JSON needs double quotes)"),
    ("“", " (JSON needs straight quotes)"),
];

/// Parses UTF-8 or UTF-16, with or without a byte-order mark. An error completes "The file ...".
pub(crate) fn parse(bytes: &[u8]) -> Result<Value, String> {
    parse_as(bytes)
}

/// Finds the same faults of syntax as `parse`, and builds nothing.
pub(crate) fn check(bytes: &[u8]) -> Result<(), String> {
    parse_as(bytes).map(|IgnoredAny| ())
}

fn parse_as<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let text = decode(bytes)?;
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err("is empty".into());
    }
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(message.as_str(), |(cause, _)| cause);
        let line = text
            .split('\n')
            .nth(error.line().saturating_sub(1))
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
        let hint = LOOKALIKES
            .iter()
            .find(|(start, _)| rest.starts_with(start))
            .map_or("", |(_, hint)| hint);
        format!(
            "is not valid JSON: {cause} at line {}, column {column}{hint}",
            error.line()
        )
    })
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    // JSON starts with an ASCII character, so a zero beside it gives UTF-16 away even without a mark.
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, ..] | [_, 0, 0, 0, ..] => {
            Err("is UTF-32; save it as UTF-8".into())
        }
        [0xff, 0xfe, ..] | [_, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, ..] => utf16(bytes, u16::from_be_bytes),
        _ => str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| {
            let line = 1 + bytes[..error.valid_up_to()]
                .iter()
                .filter(|byte| **byte == b'\n')
                .count();
            format!("has a byte on line {line} that is not UTF-8; save it as UTF-8")
        }),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>, String> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok();
    text.filter(|_| odd.is_empty())
        .map(Cow::Owned)
        .ok_or_else(|| "is damaged UTF-16; save it as UTF-8".into())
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
                "is not valid JSON: key must be a string at line 1, column 2 (JSON needs straight quotes)",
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
