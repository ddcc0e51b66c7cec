//! Checks the value of one field.

use serde_json::Value;

use super::bounds::{check_listed, check_other};
use super::formats::{is_datetime, is_time};
use crate::limits::{MAX_ARGUMENTS_BYTES, MAX_JSON_DEPTH};
use crate::pattern::Pattern;
use crate::{Field, FieldKind, Limits, TextField, number};

pub(crate) fn strings(value: &Value) -> Option<Vec<&str>> {
    value.as_array()?.iter().map(Value::as_str).collect()
}

/// The one text of a single choice, or each of a list.
pub(crate) fn chosen_texts(value: &Value) -> Vec<&str> {
    value
        .as_str()
        .map(|text| vec![text])
        .or_else(|| strings(value))
        .unwrap_or_default()
}

/// Checks one value and normalises it, so that the agent gets only its field's type or null.
pub(crate) fn check_value(
    field: &Field,
    value: &mut Value,
    own_text: Option<usize>,
    limits: &Limits,
) -> Result<(), String> {
    if field.is_left_empty(value) {
        if field.is_required() {
            return Err(required_message(field).into());
        }
        let is_own_type = match field.kind {
            FieldKind::Multiselect(_) | FieldKind::File(_) | FieldKind::List(_) => value.is_array(),
            FieldKind::Checkbox(_) | FieldKind::Number(_) => false,
            _ => value.is_string(),
        };
        if !is_own_type {
            *value = Value::Null;
        }
        return Ok(());
    }
    if let Some(index) = own_text {
        check_other(chosen_texts(value)[index], limits)?;
    }
    match (&field.kind, value) {
        (FieldKind::Text(settings) | FieldKind::Textarea(settings), Value::String(text)) => {
            if let Some(format) = settings.format {
                format.check(text)?;
            }
            settings.check_length(text, limits)?;
            check_pattern(settings, text)
        }
        (FieldKind::Text(_) | FieldKind::Textarea(_), _) => Err("Must be a string.".into()),
        (FieldKind::Select(settings) | FieldKind::Radio(settings), Value::String(chosen)) => {
            if own_text.is_some() {
                Ok(())
            } else {
                check_listed(&settings.options, chosen)
            }
        }
        (FieldKind::Select(_) | FieldKind::Radio(_), _) => {
            Err("Must be one option's value, as a string.".into())
        }
        (FieldKind::Multiselect(settings), value) => {
            let chosen = strings(value).ok_or("Must be a list of option values, as strings.")?;
            settings.check_selection(&chosen, own_text)
        }
        (FieldKind::Checkbox(_), Value::Bool(false)) if field.is_required() => {
            Err(required_message(field).into())
        }
        (FieldKind::Checkbox(_), Value::Bool(_)) => Ok(()),
        (FieldKind::Checkbox(_), _) => Err("Must be true or false.".into()),
        (FieldKind::Number(settings), Value::Number(given)) => {
            *given = number::plain(given);
            settings.check_range(given)
        }
        (FieldKind::Number(_), _) => Err("Must be a number.".into()),
        (FieldKind::Date(settings), Value::String(date)) => settings.check_range(date),
        (FieldKind::Date(_), _) => {
            Err("Must be a date, as a string such as \"2026-01-31\".".into())
        }
        (FieldKind::Datetime(_), Value::String(text)) if is_datetime(text) => Ok(()),
        (FieldKind::Datetime(_), _) => {
            Err("Enter a real date and time, such as 2026-01-31T09:30:00Z.".into())
        }
        (FieldKind::Time(_), Value::String(text)) if is_time(text) => Ok(()),
        (FieldKind::Time(_), _) => Err("Enter a time of day, such as 09:30.".into()),
        (FieldKind::List(settings), value) => {
            let items = strings(value).ok_or("Must be a list of strings.")?;
            settings.check_items(&items, limits)
        }
        (FieldKind::Json(_), value) => check_json(value),
        (FieldKind::File(_), value) => strings(value)
            .map(drop)
            .ok_or("Must be a list of file ids.".into()),
    }
}

pub(crate) fn check_json(value: &Value) -> Result<(), String> {
    if value.to_string().len() > MAX_ARGUMENTS_BYTES {
        Err(format!("Use at most {MAX_ARGUMENTS_BYTES} bytes."))
    } else if depth(value) > MAX_JSON_DEPTH {
        Err(format!(
            "Nest lists and objects at most {MAX_JSON_DEPTH} deep."
        ))
    } else if number::has_rounded_integer(value) {
        Err("This has a number with too many digits to be sent exactly.".into())
    } else {
        Ok(())
    }
}

/// How deep lists and objects are nested in `value`.
pub(crate) fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn check_pattern(settings: &TextField, text: &str) -> Result<(), String> {
    let Some(source) = &settings.pattern else {
        return Ok(());
    };
    let pattern = Pattern::compile(source)?;
    if pattern.is_match(text) {
        Ok(())
    } else if text.trim() != text && pattern.is_match(text.trim()) {
        Err("Remove the space at the start or the end.".into())
    } else {
        Err(format!("Enter text that matches the pattern {source}"))
    }
}

/// What to tell a person who left a required field empty.
pub fn required_message(field: &Field) -> &'static str {
    match field.kind {
        FieldKind::Text(_) | FieldKind::Textarea(_) => "Enter an answer.",
        FieldKind::Select(_) | FieldKind::Radio(_) => "Choose an option.",
        FieldKind::Multiselect(_) => "Choose at least one option.",
        FieldKind::Checkbox(_) => "Tick this box to continue.",
        FieldKind::Number(_) => "Enter a number.",
        FieldKind::Date(_) => "Enter a date.",
        FieldKind::Datetime(_) => "Enter a date and a time.",
        FieldKind::Time(_) => "Enter a time.",
        FieldKind::List(_) => "Enter at least one item.",
        FieldKind::Json(_) => "Enter a value.",
        FieldKind::File(_) => "Attach a file.",
    }
}
