//! Reads the value of one field from its controls.

use ask_user_shared::{Field, FieldKind, JsonField, MultiselectField, TextField};
use serde_json::Value;

use super::{Draft, OTHER, TICKED, moment, number, option_at, other_control, value_control};

impl Draft {
    /// `None` if the field is empty. The error tells the person why what they typed cannot be read.
    pub(super) fn value(&self, index: usize, field: &Field) -> Result<Option<Value>, String> {
        let control = value_control(index);
        let mut chosen = self.chosen(field, &control);
        let text = self.non_blank_text(&control);
        let value: Value = match (&field.kind, text) {
            (FieldKind::Checkbox(_), text) => (text.as_deref() == Some(TICKED)).into(),
            (FieldKind::Select(_) | FieldKind::Radio(_), _) => {
                return Ok(chosen.pop().map(Value::from));
            }
            (FieldKind::Multiselect(_), _) if chosen.is_empty() => return Ok(None),
            (FieldKind::Multiselect(_), _) => chosen.into(),
            (_, None) => return Ok(None),
            (FieldKind::File(_), _) => {
                let files = self.files(&control);
                files.iter().map(|file| file.file_id.as_str()).collect()
            }
            (FieldKind::Number(settings), Some(text)) => {
                number::parse(&text, settings.is_integer())?.into()
            }
            // The controls may not hold all of a default, such as its fraction of a second.
            (FieldKind::Datetime(settings) | FieldKind::Time(settings), _)
                if !self.has_changed(index, field) =>
            {
                settings.default_value.clone().into()
            }
            (FieldKind::Date(settings), Some(date))
                if settings
                    .min
                    .as_ref()
                    .is_some_and(|min| min.starts_with('0')) =>
            {
                date.into()
            }
            // A browser reads the year 27 as 0027.
            (FieldKind::Date(_) | FieldKind::Datetime(_), Some(date)) if date.starts_with('0') => {
                return Err("Enter the year with four digits, such as 2027.".into());
            }
            (FieldKind::Datetime(_), _) => self.moment(&control)?.into(),
            (FieldKind::Time(_), Some(time)) => moment::with_seconds(&time).into(),
            (FieldKind::List(_), Some(text)) => text
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .collect(),
            (FieldKind::Json(settings), Some(text)) => parse_json(&text, settings)?,
            // A paste often brings a space along.
            (FieldKind::Text(settings), Some(text)) if settings.format.is_some() => {
                text.trim().into()
            }
            (_, Some(text)) => text.into(),
        };
        Ok(Some(value))
    }

    pub(super) fn has_own_text(&self, field: &Field, control: &str) -> bool {
        field.allows_other() && self.all(control).iter().any(|value| value == OTHER)
    }

    /// The values of the options that are chosen in `control`, and then the person's own text.
    fn chosen(&self, field: &Field, control: &str) -> Vec<String> {
        let positions = self.all(control).iter();
        let options = positions.filter_map(|position| option_at(field.options(), position));
        let mut chosen: Vec<String> = options.map(|option| option.value.clone()).collect();
        if self.has_own_text(field, control) {
            // If there is no text it is blank rather than empty, so that the check asks for it and
            // does not take the field as skipped.
            chosen.push(
                self.non_blank_text(&other_control(control))
                    .unwrap_or(" ".into()),
            );
        }
        chosen
    }

    pub(super) fn non_blank_text(&self, name: &str) -> Option<String> {
        Some(self.text(name).to_owned()).filter(|text| !text.trim().is_empty())
    }
}

/// Puts back what a control cannot hold of the default that it was filled with: its line endings, or
/// the order of its options.
pub(super) fn in_style_of_default(field: &Field, mut value: Value) -> Value {
    match (&field.kind, &mut value) {
        (
            FieldKind::Textarea(TextField {
                default_value: Some(default),
                ..
            }),
            Value::String(text),
        ) if default.contains('\n')
            && default.matches('\n').count() == default.matches("\r\n").count() =>
        {
            *text = text.replace('\n', "\r\n");
        }
        (
            FieldKind::Multiselect(MultiselectField {
                default_value: Some(default),
                ..
            }),
            Value::Array(chosen),
        ) => {
            chosen.sort_by_key(|value| {
                default
                    .iter()
                    .position(|old| value == old)
                    .unwrap_or(default.len())
            });
        }
        _ => {}
    }
    value
}

fn parse_json(typed: &str, settings: &JsonField) -> Result<Value, String> {
    let is_plain_text = !typed.trim_start().starts_with(['{', '[', '"']);
    match serde_json::from_str(typed) {
        // As a number, 1.10 would become 1.1.
        Ok(Value::Number(number))
            if settings.accepts_text && number.to_string() != typed.trim() =>
        {
            Ok(typed.trim().into())
        }
        Ok(value) => Ok(value),
        Err(_) if settings.accepts_text && is_plain_text => Ok(typed.into()),
        Err(_) if typed.contains(['“', '”', '„', '\'']) && !typed.contains('"') => {
            Err("This is not JSON, which needs straight double quotes: \"like this\".".into())
        }
        Err(error) if error.is_eof() => {
            Err("This JSON is not finished. Close each quote and bracket.".into())
        }
        Err(error) if settings.accepts_text => Err(format!(
            "This is not JSON: {error}. If it is plain text, put it in double quotes."
        )),
        Err(error) => Err(format!("This is not JSON: {error}.")),
    }
}
