//! Reads the JSON that a string holds, also as JavaScript or Python would print it.

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{ParseOptions, ParseStringErrorKind, Scanner, ScannerOptions};
use serde_json::Value;

use crate::form::value::depth;
use crate::limits::MAX_JSON_DEPTH;
use crate::{MAX_JSON_VALUES, has_few_enough_values};

/// How many times over JSON may have been encoded as a string. Each time costs another pass over
/// the text.
const MAX_ENCODINGS: usize = 4;

/// A value in an object comes with a key, a colon and a comma.
const MAX_TOKENS: usize = 4 * MAX_JSON_VALUES;

/// The object or list that a string holds, perhaps encoded twice or in a Markdown fence. The error
/// says why a text that was meant as JSON cannot be read.
pub(super) fn decode(text: &str) -> Result<Option<Value>, String> {
    let mut value = parse(text)?;
    for _ in 1..MAX_ENCODINGS {
        if let Some(Value::String(inner)) = &value {
            value = parse(inner)?;
        }
    }
    Ok(value.filter(|value| value.is_object() || value.is_array()))
}

/// Whether a text was meant as JSON, and so is no single item even if it cannot be read.
pub(super) fn looks_like_json(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix(['[', '{']);
    inside.is_some_and(|rest| rest.trim_start().starts_with(['"', '\'', '{', '[']))
}

fn parse(text: &str) -> Result<Option<Value>, String> {
    let text = text.trim();
    let fenced = text
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"));
    let text = fenced.map_or(text, |rest| rest.trim_start_matches("json"));
    if has_few_enough_values(text.as_bytes())
        && let Ok(value) = serde_json::from_str(text)
    {
        return Ok(Some(value));
    }
    // JSON that was escaped as for a string, but has lost the quotation marks around it.
    if text.starts_with(['[', '{'])
        && text.trim_start_matches(['[', '{', ' ']).starts_with("\\\"")
        && let Ok(unescaped) = serde_json::from_str(&format!("\"{text}\""))
    {
        return Ok(Some(Value::String(unescaped)));
    }
    if !looks_like_json(text) {
        return Ok(None);
    }
    parse_leniently(text).map(Some)
}

/// Takes single quotes, trailing commas, bare keys and Python's words. It guesses at nothing that
/// is missing.
fn parse_leniently(text: &str) -> Result<Value, String> {
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_non_finite_numbers: false,
        allow_hexadecimal_numbers: false,
        ..ParseOptions::default()
    };
    let text = with_json_words(text)?;
    let parsed = jsonc_parser::parse_to_ast(&text, &Default::default(), &options);
    let value = parsed
        .map_err(|error| explain(&error, &text))?
        .value
        .map(Value::from);
    value
        .filter(|value| depth(value) <= MAX_JSON_DEPTH)
        .ok_or_else(|| format!("Holds JSON that is nested more than {MAX_JSON_DEPTH} deep."))
}

/// Replaces `True`, `False` and `None`. Each is as long as its replacement, so no place moves.
fn with_json_words(text: &str) -> Result<String, String> {
    const WORDS: [(&str, &str); 3] = [("True", "true"), ("False", "false"), ("None", "null")];
    let mut replaced = text.to_owned();
    let mut offset = 0;
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    for _ in 0..MAX_TOKENS {
        let token = scanner.scan();
        let start = offset + scanner.token_start();
        let rest = text.get(start..).unwrap_or_default();
        let word = WORDS.iter().find(|(python, _)| {
            let after = rest.strip_prefix(python);
            after.is_some_and(|after| after.trim_start().starts_with([',', ']', '}']))
        });
        match (word, token) {
            // The scanner cannot get past such a word, so a new one goes on after it.
            (Some((_, json)), _) => {
                offset = start + json.len();
                replaced.replace_range(start..offset, json);
                scanner = Scanner::new(&text[offset..], &ScannerOptions::default());
            }
            (None, Ok(Some(_))) => {}
            // The parser reports any other fault.
            (None, _) => return Ok(replaced),
        }
    }
    Err(format!(
        "Holds JSON with more than {MAX_JSON_VALUES} values. Send less."
    ))
}

fn explain(error: &ParseError, text: &str) -> String {
    // An unescaped quotation mark also leaves a string open, but the text then has its end.
    let is_closed = text.trim_end().ends_with([']', '}']);
    let is_cut_off = match error.kind() {
        ParseErrorKind::UnterminatedArray | ParseErrorKind::UnterminatedObject => true,
        ParseErrorKind::String(ParseStringErrorKind::UnterminatedStringLiteral) => !is_closed,
        _ => !is_closed && serde_json::from_str::<Value>(text).is_err_and(|strict| strict.is_eof()),
    };
    if is_cut_off {
        let length = text.chars().count();
        return format!(
            "Is a string of JSON that seems cut off after {length} characters. Send all of it, as JSON and not in a string."
        );
    }
    format!(
        "Is a string of JSON with a fault at line {}, column {}: {}. Send it as JSON, and not in a string.",
        error.line_display(),
        error.column_display(),
        error.kind()
    )
}
