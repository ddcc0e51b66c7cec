//! Indents JSON without reading it into values, which would reorder keys, drop repeated ones and round numbers.

use ask_user_shared::MAX_REVIEW_BYTES;

/// The error says, for a person, why the text is shown as it is.
pub(super) fn indent(text: &str) -> Result<String, String> {
    crate::util::json_text::check(text.as_bytes()).map_err(|fault| format!("This {fault}."))?;
    let (mut out, mut depth, mut in_string, mut is_escaped) =
        (String::new(), 0_usize, false, false);
    let mut previous = ' ';
    for character in text.trim_start_matches('\u{feff}').chars() {
        if in_string {
            (in_string, is_escaped) = (
                is_escaped || character != '"',
                !is_escaped && character == '\\',
            );
        } else if character.is_ascii_whitespace() {
            continue;
        } else {
            let (has_opened, closes) = (
                matches!(previous, '{' | '['),
                matches!(character, '}' | ']'),
            );
            depth = (depth + usize::from(has_opened)).saturating_sub(usize::from(closes));
            if has_opened != closes || previous == ',' {
                out += &format!("\n{:1$}", "", 2 * depth);
            } else if previous == ':' {
                out.push(' ');
            }
            (in_string, previous) = (character == '"', character);
        }
        out.push(character);
        if out.len() > 8 * MAX_REVIEW_BYTES {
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
        let indented = "{\n  \"z\": [\n    1.10,\n    {}\n  ],\n  \"a\\\"{, \\\\\": [],\n  \"z\": 12345678901234567890123\n}\n";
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
