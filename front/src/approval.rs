//! How an approval's arguments are shown and edited. Nothing here touches a signal or the DOM.

use ask_user_shared::{Approval, FormSchema, Issue, Values, is_hidden};
use serde_json::Value;

use crate::draft::{Draft, FIRST_ARGUMENT_FIELD, argument_control, check_typed};
use crate::words::json_text;

/// The names under which tools take a line for a shell.
const COMMAND_NAMES: [&str; 3] = ["command", "cmd", "script"];

pub(crate) fn is_command(name: &str, value: &Value) -> bool {
    value.is_string() && COMMAND_NAMES.contains(&name)
}

/// A value to be read. Text is quoted only where it could pass for something else.
pub(crate) fn shown_text(value: &Value) -> String {
    match value {
        Value::String(text)
            if text.trim().is_empty()
                || text.trim_matches(' ') != text
                || parse(text).is_some() =>
        {
            format!("\"{text}\"")
        }
        other => editable_text(other),
    }
}

/// A value as it is typed: text as it is, and anything else as JSON.
pub(crate) fn editable_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => json_text(other),
    }
}

/// Splits text into what can be shown as it is, and the codes of the characters that cannot.
pub(crate) fn revealed(text: &str) -> Vec<(String, bool)> {
    let mut parts: Vec<(String, bool)> = Vec::new();
    for character in text.chars() {
        // A carriage return can make a terminal show another command than the one that runs.
        if character != '\n' && (character == '\r' || is_hidden(character)) {
            parts.push((format!("U+{:04X}", u32::from(character)), true));
        } else if let Some((visible, false)) = parts.last_mut() {
            visible.push(character);
        } else {
            parts.push((character.into(), false));
        }
    }
    parts
}

/// What the person has typed for an argument, if they have changed it.
pub(crate) fn edit_of(draft: &Draft, name: &str) -> Option<String> {
    serde_json::from_str(draft.text(&argument_control(name))).ok()
}

/// The draft's values for an argument whose text box holds `typed`.
pub(crate) fn edit_values(original: &Value, typed: &str) -> Vec<String> {
    // A text box turns every line ending into a line feed.
    let unchanged = editable_text(original)
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    if typed == unchanged {
        return Vec::new();
    }
    vec![Value::from(typed).to_string()]
}

/// An argument as it would be sent. The error is for the person.
pub(crate) fn current_value(draft: &Draft, name: &str, original: &Value) -> Result<Value, String> {
    let Some(typed) = edit_of(draft, name) else {
        return Ok(original.clone());
    };
    if original.is_string() {
        return Ok(typed.into());
    }
    let expected = match original {
        Value::Number(_) => "a number, such as 40 or 1.5",
        Value::Bool(_) => "true or false",
        Value::Array(_) => "a list in JSON, such as [\"a\", \"b\"]",
        Value::Object(_) => "an object in JSON, such as {\"a\": 1}",
        _ => "JSON, such as 40 or \"text\"",
    };
    let keeps_type = |value: &Value| {
        original.is_null() || std::mem::discriminant(value) == std::mem::discriminant(original)
    };
    parse(&typed)
        .filter(keeps_type)
        .ok_or_else(|| format!("Enter {name} as {expected}."))
}

/// All the arguments with the draft's edits, or `None` if it has none.
pub(crate) fn edited_arguments(draft: &Draft, original: &Values) -> Result<Option<Values>, String> {
    let mut edited = Values::new();
    for (name, value) in original {
        edited.insert(name.clone(), current_value(draft, name, value)?);
    }
    Ok((edited != *original).then_some(edited))
}

/// The same for arguments that are edited in the fields of `form`.
pub(crate) fn edited_in_form(
    draft: &Draft,
    approval: &Approval,
    form: &FormSchema,
) -> Result<Option<Values>, Vec<Issue>> {
    let is_changed = |position: usize| {
        let field = form.fields.get(position);
        field.is_some_and(|field| draft.has_changed(FIRST_ARGUMENT_FIELD + position, field))
    };
    let changed: Vec<String> = (0..form.fields.len())
        .filter(|position| is_changed(*position))
        .map(|position| format!("values.{}", form.fields[position].name))
        .collect();
    if changed.is_empty() {
        return Ok(None);
    }
    let (reply, unreadable) = draft.as_typed(form, FIRST_ARGUMENT_FIELD);
    let values = match check_typed(form, reply.clone(), unreadable) {
        Ok(checked) => checked.values,
        Err(mut issues) => {
            // The other arguments are sent as the agent gave them, whatever their fields hold.
            issues.retain(|issue| changed.contains(&issue.path));
            if !issues.is_empty() {
                return Err(issues);
            }
            reply.values
        }
    };
    let original = approval.arguments.clone().unwrap_or_default();
    let whole = Value::Object(approval.in_order(&original));
    let Some(Value::Object(edited)) = form.edit_data(Some(&whole), &values, &is_changed) else {
        return Err(vec![Issue::new(
            "values",
            "Enter the arguments as an object in { }.",
        )]);
    };
    Ok(Some(Values::from_iter(edited)).filter(|edited| *edited != original))
}

fn parse(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn edit(original: Value, typed: &str) -> Result<Value, String> {
        let draft = Draft::default().with(&argument_control("a"), &edit_values(&original, typed));
        current_value(&draft, "a", &original)
    }

    #[test]
    fn an_edit_keeps_the_type_of_its_argument() {
        assert_eq!(edit(json!(100), " 40 "), Ok(json!(40)));
        assert_eq!(edit(json!("100"), "40"), Ok(json!("40")));
        assert_eq!(edit(json!("x"), ""), Ok(json!("")));
        assert!(edit(json!(100), "1,000").is_err());
        assert!(edit(json!(100), "\"40\"").is_err());
    }

    #[test]
    fn opening_the_editor_changes_no_line_ending() {
        assert_eq!(edit(json!("a\r\nb"), "a\nb"), Ok(json!("a\r\nb")));
    }

    #[test]
    fn text_cannot_pass_for_a_number_or_for_nothing() {
        let shown =
            [json!("100"), json!(100), json!(""), json!("rm ")].map(|value| shown_text(&value));
        assert_eq!(shown, ["\"100\"", "100", "\"\"", "\"rm \""]);
    }

    #[test]
    fn invisible_characters_are_named() {
        let parts = revealed("a\u{202e}b\r\nc");
        let texts: Vec<&str> = parts.iter().map(|(text, _)| text.as_str()).collect();
        assert_eq!(texts, ["a", "U+202E", "b", "U+000D", "\nc"]);
    }
}
