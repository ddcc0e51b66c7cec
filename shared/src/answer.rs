//! Checks a person's reply against its form. The pane and the server both call this.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::form::bounds::{check_length, check_listed};
use crate::limits::MAX_UNKNOWN_KEYS;
use crate::pattern::Pattern;
use crate::{Field, FieldKind, FormSchema, Issue, Limits, MAX_REMARK_LENGTH, TextField, number};

/// A value for each field that has one, by field name.
pub type Values = BTreeMap<String, Value>;

/// What a person filled in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// The values of the fields.
    pub values: Values,
    /// The person's own words about single fields, by field name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub notes: BTreeMap<String, String>,
    /// The person's own words about the whole question.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

/// Returns the reply as it is to be stored, or every fault in it. A default never fills a gap.
pub fn check_answer(schema: &FormSchema, mut reply: Reply) -> Result<Reply, Vec<Issue>> {
    let mut issues = Vec::new();
    for field in &schema.fields {
        let mut missing = Value::Null;
        let value = reply.values.get_mut(&field.name).unwrap_or(&mut missing);
        if let Err(fault) = check_value(field, value, schema.limits()) {
            issues.push(Issue::new(format!("values.{}", field.name), fault));
        }
        if let Some(Err(fault)) = reply.notes.get(&field.name).map(|note| check_remark(note)) {
            issues.push(Issue::new(format!("notes.{}", field.name), fault));
        }
    }
    issues.extend(unknown_fields(schema, "values", reply.values.keys()));
    issues.extend(unknown_fields(schema, "notes", reply.notes.keys()));
    reply.notes.retain(|_, note| !note.trim().is_empty());
    match check_comment(reply.comment.take()) {
        Ok(comment) => reply.comment = comment,
        Err(issue) => issues.push(issue),
    }
    if issues.is_empty() { Ok(reply) } else { Err(issues) }
}

/// Returns a comment as it is to be stored: as typed, or nothing if it is blank.
pub fn check_comment(comment: Option<String>) -> Result<Option<String>, Issue> {
    let Some(comment) = comment.filter(|text| !text.trim().is_empty()) else { return Ok(None) };
    check_remark(&comment).map_err(|fault| Issue::new("comment", fault))?;
    Ok(Some(comment))
}

/// Whether a value stands for "left empty": null, `""` or `[]`.
pub fn is_unanswered(value: &Value) -> bool {
    value.is_null() || value.as_str() == Some("") || value.as_array().is_some_and(Vec::is_empty)
}

fn check_remark(text: &str) -> Result<(), String> {
    check_length(text, 0, MAX_REMARK_LENGTH as u64)
}

fn unknown_fields<'a>(
    schema: &'a FormSchema,
    part: &'a str,
    names: impl Iterator<Item = &'a String>,
) -> impl Iterator<Item = Issue> {
    names.filter(|name| schema.fields.iter().all(|field| field.name != **name)).take(MAX_UNKNOWN_KEYS).map(
        move |name| Issue::new(format!("{part}.{name}"), "The form has no field of this name. Remove it."),
    )
}

/// Checks one value and respells it, so that the agent gets only its field's type or null.
fn check_value(field: &Field, value: &mut Value, limits: &Limits) -> Result<(), String> {
    if is_unanswered(value) {
        if field.is_required() {
            return Err(prompt(field).into());
        }
        let is_own_type = match field.kind {
            FieldKind::Multiselect(_) => value.is_array(),
            FieldKind::Checkbox(_) | FieldKind::Number(_) => false,
            _ => value.is_string(),
        };
        if !is_own_type {
            *value = Value::Null;
        }
        return Ok(());
    }
    match (&field.kind, value) {
        (FieldKind::Text(settings) | FieldKind::Textarea(settings), Value::String(text)) => {
            settings.check_length(text, limits)?;
            check_pattern(settings, text)
        }
        (FieldKind::Text(_) | FieldKind::Textarea(_), _) => Err("Must be a string.".into()),
        (FieldKind::Select(settings) | FieldKind::Radio(settings), Value::String(chosen)) => {
            check_listed(&settings.options, chosen)
        }
        (FieldKind::Select(_) | FieldKind::Radio(_), _) => {
            Err("Must be one option's value, as a string.".into())
        }
        (FieldKind::Multiselect(settings), value) => {
            let chosen = value
                .as_array()
                .and_then(|items| items.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
            settings.check_selection(&chosen.ok_or("Must be a list of option values, as strings.")?)
        }
        (FieldKind::Checkbox(_), Value::Bool(false)) if field.is_required() => Err(prompt(field).into()),
        (FieldKind::Checkbox(_), Value::Bool(_)) => Ok(()),
        (FieldKind::Checkbox(_), _) => Err("Must be true or false.".into()),
        (FieldKind::Number(settings), Value::Number(given)) => {
            *given = number::plain(given);
            settings.check_range(given)
        }
        (FieldKind::Number(_), _) => Err("Must be a number.".into()),
    }
}

fn check_pattern(settings: &TextField, text: &str) -> Result<(), String> {
    let Some(source) = &settings.pattern else { return Ok(()) };
    let pattern = Pattern::compile(source)?;
    if pattern.is_match(text) {
        Ok(())
    } else if text.trim() != text && pattern.is_match(text.trim()) {
        Err("Remove the space at the start or the end.".into())
    } else {
        Err(format!("Enter text that matches the pattern {source}"))
    }
}

fn prompt(field: &Field) -> &'static str {
    match field.kind {
        FieldKind::Text(_) | FieldKind::Textarea(_) => "Enter an answer.",
        FieldKind::Select(_) | FieldKind::Radio(_) => "Choose an option.",
        FieldKind::Multiselect(_) => "Choose at least one option.",
        FieldKind::Checkbox(_) => "Tick this box to continue.",
        FieldKind::Number(_) => "Enter a number.",
    }
}
