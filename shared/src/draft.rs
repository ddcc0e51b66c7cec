//! The names of the controls in the pane's drafts, and how a draft moves on to the next question.
//!
//! Fields are named by position, since an agent's names could shadow the form element's properties.

use std::mem::discriminant;

use crate::wire::Controls;
use crate::{Approval, Asked, Field, FieldKind, RequestKind};

/// The name of the control for a comment on the whole answer.
pub const COMMENT: &str = "comment";
/// The name under which a review's draft holds the person's version.
pub const CONTENT: &str = "content";
/// The value of the option that stands for the person's own text. Any other option's value is its
/// position.
pub const OTHER: &str = "other";

/// Starts the name of each control that marks a change set's file as viewed. The server gives the
/// rest.
pub const VIEWED: &str = "viewed-";

const ARGUMENT: &str = "argument-";

/// The position of the first field in which an approval's arguments are edited. Those of the verdict
/// come before it.
pub const FIRST_ARGUMENT_FIELD: usize = 10;

/// Each field that has controls, with its position.
pub fn fields(asked: &Asked) -> impl Iterator<Item = (usize, &Field)> {
    asked
        .form
        .schema
        .fields
        .iter()
        .enumerate()
        .chain(argument_fields(asked))
}

fn argument_fields(asked: &Asked) -> impl Iterator<Item = (usize, &Field)> {
    let form = asked
        .approval
        .as_ref()
        .and_then(|approval| approval.arguments_form.as_ref());
    (FIRST_ARGUMENT_FIELD..).zip(form.into_iter().flat_map(|form| &form.fields))
}

pub fn value_control(index: usize) -> String {
    format!("field-{index}")
}

pub fn note_control(index: usize) -> String {
    format!("note-{index}")
}

pub fn other_control(value_control: &str) -> String {
    format!("{value_control}-other")
}

/// Holds the time zone of a `datetime` field: `Z`, an offset, or nothing for the browser's own.
pub fn zone_control(value_control: &str) -> String {
    format!("{value_control}-zone")
}

/// Holds a `datetime` field's value, and the offset that it had in the browser where it was typed.
pub fn offset_control(value_control: &str) -> String {
    format!("{value_control}-offset")
}

/// Holds the text of an approval's edited argument. That is JSON-quoted, since it may be empty.
pub fn argument_control(name: &str) -> String {
    format!("{ARGUMENT}{name}")
}

pub fn argument_of_control(control: &str) -> Option<&str> {
    control.strip_prefix(ARGUMENT)
}

/// What of the draft of `old` still means the same in `new`. Files, and a review's line comments
/// and edits, belong to what the person saw then, and stay behind.
pub fn carry_over(draft: &Controls, old: &Asked, new: &Asked) -> Controls {
    let mut carried = Controls::new();
    if !is_same_request(old, new) {
        return carried;
    }
    let mut copy = |from: &str, to: String| {
        if let Some(values) = draft.get(from) {
            carried.insert(to, values.clone());
        }
    };
    copy(COMMENT, COMMENT.into());
    for name in draft.keys().filter(|name| name.starts_with(VIEWED)) {
        copy(name, name.clone());
    }
    for name in same_arguments(old, new) {
        copy(&argument_control(name), argument_control(name));
    }
    let is_same_tool = old.approval.as_ref().map(|action| &action.tool)
        == new.approval.as_ref().map(|action| &action.tool);
    // A field's default is its argument's value, so equal fields have equal arguments.
    for (new_index, field) in argument_fields(new).filter(|_| is_same_tool) {
        if let Some((old_index, _)) =
            argument_fields(old).find(|(_, old_field)| *old_field == field)
        {
            let from = value_control(old_index);
            let to = value_control(new_index);
            for part in [other_control, zone_control, offset_control, str::to_owned] {
                copy(&part(&from), part(&to));
            }
        }
    }
    let mut choices = Controls::new();
    for (new_index, field) in new.form.schema.fields.iter().enumerate() {
        let mut old_fields = old.form.schema.fields.iter().enumerate();
        let Some((old_index, old_field)) =
            old_fields.find(|(_, old_field)| is_same_field(old_field, field, new))
        else {
            continue;
        };
        let from = value_control(old_index);
        let to = value_control(new_index);
        copy(&note_control(old_index), note_control(new_index));
        if field.allows_other() {
            copy(&other_control(&from), other_control(&to));
        }
        match &field.kind {
            FieldKind::File(_) => {}
            // Another default may be in another time zone, which the old value must not get.
            FieldKind::Datetime(_) if old_field.kind != field.kind => {}
            FieldKind::Datetime(_) => {
                for part in [zone_control, offset_control, str::to_owned] {
                    copy(&part(&from), part(&to));
                }
            }
            // A verdict, and anything that it grants, is chosen anew each time.
            FieldKind::Radio(_) if new.kind() != RequestKind::Question => {}
            _ if field.options().is_empty() => copy(&from, to),
            _ => {
                if let Some(chosen) = draft.get(&from) {
                    choices.insert(to, same_options(chosen, old_field, field));
                }
            }
        }
    }
    carried.extend(choices);
    carried
}

/// Whether `new` has the title of `old`, and that title tells them from other requests. Approvals
/// that do not block often share one, as do the calls of one tool, so their actions must match too.
pub fn has_same_subject(old: &Asked, new: &Asked) -> bool {
    let may_share_title = new.parent_session_id.is_some();
    old.form.title == new.form.title && (!may_share_title || old.approval == new.approval)
}

/// Whether `new` asks again what `old` asked. A reason that was typed for one action must never be
/// sent with the verdict on another.
fn is_same_request(old: &Asked, new: &Asked) -> bool {
    if old.kind() != new.kind() {
        return false;
    }
    if has_same_subject(old, new) {
        return true;
    }
    match new.kind() {
        RequestKind::Question => new.form.schema.fields.iter().any(|field| {
            let mut old_fields = old.form.schema.fields.iter();
            old_fields.any(|old_field| is_same_field(old_field, field, new))
        }),
        RequestKind::Approval => {
            let has_arguments = |action: &Approval| action.arguments.is_some();
            old.approval == new.approval && new.approval.as_deref().is_some_and(has_arguments)
        }
        _ => false,
    }
}

/// The editable arguments that two approvals of one tool give the same value.
fn same_arguments<'a>(old: &Asked, new: &'a Asked) -> Vec<&'a str> {
    let (Some(old), Some(new)) = (&old.approval, &new.approval) else {
        return Vec::new();
    };
    let mut names = Vec::new();
    for (name, value) in new.arguments.iter().flatten() {
        let old_value = old
            .arguments
            .as_ref()
            .and_then(|arguments| arguments.get(name));
        if new.editable && old.tool == new.tool && old_value == Some(value) {
            names.push(name.as_str());
        }
    }
    names
}

/// In a list of questions the names are only positions, so the label must match.
fn is_same_field(old: &Field, new: &Field, asked: &Asked) -> bool {
    let is_same_subject = if asked.is_question_list {
        old.label == new.label
    } else {
        old.name == new.name
    };
    is_same_subject && discriminant(&old.kind) == discriminant(&new.kind)
}

/// The control values that choose in `new` what `chosen` chose in `old`. An option must have kept
/// both its value and its label.
fn same_options(chosen: &[String], old: &Field, new: &Field) -> Vec<String> {
    let moved = |position: &String| {
        if position == OTHER {
            return new.allows_other().then(|| OTHER.into());
        }
        let option = old.options().get(position.parse::<usize>().ok()?)?;
        let mut options = new.options().iter();
        let position =
            options.position(|other| other.value == option.value && other.label == option.label)?;
        Some(position.to_string())
    };
    chosen.iter().filter_map(moved).collect()
}
