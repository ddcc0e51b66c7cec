//! Indents JSON as text. Parsing it would reorder keys, drop repeated ones and round numbers.

use ask_user_shared::MAX_REVIEW_BYTES;

use crate::util::json_text;

const MAX_INDENTED_BYTES: usize = 8 * MAX_REVIEW_BYTES;

/// The error tells a person why the text is shown as it is.
pub(super) fn indent(text: &str) -> Result<String, String> {
    json_text::check(text.as_bytes()).map_err(|fault| format!("This {fault}."))?;
    let mut out = String::new();
    let mut depth: usize = 0;
    let mut in_string = false;
    let mut is_escaped = false;
    // The last character that was not white space or inside a string.
    let mut previous = ' ';
    for character in text.trim_start_matches('\u{feff}').chars() {
        if in_string {
            in_string = is_escaped || character != '"';
            is_escaped = !is_escaped && character == '\\';
        } else if character.is_ascii_whitespace() {
            continue;
        } else {
            let follows_opening = matches!(previous, '{' | '[');
            let is_closing = matches!(character, '}' | ']');
            if follows_opening {
                depth += 1;
            }
            if is_closing {
                depth = depth.saturating_sub(1);
            }
            // An empty object or array stays on one line.
            if follows_opening != is_closing || previous == ',' {
                out.push('\n');
                out.push_str(&"  ".repeat(depth));
            } else if previous == ':' {
                out.push(' ');
            }
            in_string = character == '"';
            previous = character;
        }
        out.push(character);
        if out.len() > MAX_INDENTED_BYTES {
            return Err("This is nested too deeply to indent.".into());
        }
    }
    Ok(out + "\n")
}

#[cfg(test)]
mod tests {
    use super::indent;

    #[test]
    fn only_the_spacing_changes() {
        let indented = "{\n  \"z\": [\n    1.10,\n    {}\n  ],\n  \
                        \"a\\\"{, \\\\\": [],\n  \"z\": 12345678901234567890123\n}\n";
        assert_eq!(
            indent(r#"{"z":[1.10,{ }],"a\"{, \\" : [],"z":12345678901234567890123}"#).unwrap(),
            indented
        );
        assert_eq!(
            indent("{\n,}").unwrap_err(),
            "This is not valid JSON: key must be a string at line 2, column 1."
        );
    }
}
