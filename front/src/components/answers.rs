//! A reply, to be read rather than edited.

use ask_user_shared::{Asked, Field, FieldKind, Reply, RequestKind, is_unanswered};
use serde_json::Value;

use super::attachment::attachment;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::words::{comment_place, json_text, printable};

/// `defaults` names the fields whose value is the agent's own default.
pub(super) fn answers(pane: Pane, asked: &Asked, reply: &Reply, defaults: &[String]) -> AnyView {
    // A verdict's only optional field is its comment, which is not missed.
    let is_shown = |field: &&Field| {
        asked.kind() == RequestKind::Question
            || reply
                .values
                .get(&field.name)
                .is_some_and(|value| !is_unanswered(value))
    };
    let rows = asked
        .form
        .schema
        .fields
        .iter()
        .filter(is_shown)
        .map(|field| {
            let value = field_value(pane, field, reply, defaults.contains(&field.name));
            row(&field.full_caption(), value, reply.notes.get(&field.name))
        });
    let comment = reply
        .comment
        .as_ref()
        .map(|comment| row("Comment", Some(printable(comment).erase()), None));
    let lines = reply.line_comments.iter().map(|comment| {
        row(
            &comment_place(comment),
            Some(printable(&comment.text).erase()),
            None,
        )
    });
    view! { <dl class="answers">{rows.chain(lines).chain(comment).collect_view()}</dl> }
}

/// `None` if the field was left empty.
fn field_value(pane: Pane, field: &Field, reply: &Reply, is_default: bool) -> Option<AnyView> {
    let value = reply
        .values
        .get(&field.name)
        .filter(|value| !field.is_left_empty(value))?;
    if let (FieldKind::File(_), Value::Array(ids)) = (&field.kind, value) {
        let files = ids.iter().filter_map(|id| reply.file(id.as_str()?));
        return Some(
            files
                .map(|file| attachment(pane, file))
                .collect_view()
                .erase(),
        );
    }
    let text = printable(&format_value(field, value, reply.own_text_index(field)));
    let mark = is_default
        .then(|| view! { <span class="suggestion">"Agent’s suggestion, unchanged"</span> });
    Some((text, mark).erase())
}

/// The person's own words, where there are no answers beside them.
pub(super) fn reason(text: &str) -> AnyView {
    remark("Reason", text)
}

pub(super) fn remark(label: &str, text: &str) -> AnyView {
    view! { <dl class="answers">{row(label, Some(printable(text).erase()), None)}</dl> }
}

fn row(label: &str, value: Option<AnyView>, note: Option<&String>) -> AnyView {
    let is_empty = value.is_none();
    view! {
        <div>
            <dt dir="auto">{printable(label)}</dt>
            <dd dir="auto" class:answers__empty=is_empty>
                {value.unwrap_or_else(|| "No answer".erase())}
            </dd>
            {note.map(|note| {
                view! {
                    <dd class="answers__note" dir="auto">{format!("Note: {}", printable(note))}</dd>
                }
            })}
        </div>
    }
}

/// `own_text` is the place of the person's own text among the value's items. It can equal an
/// option's value.
fn format_value(field: &Field, value: &Value, own_text: Option<usize>) -> String {
    if matches!(field.kind, FieldKind::Json(_)) && !value.is_string() {
        return json_text(value);
    }
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let line = |(index, item): (usize, &Value)| match item {
        Value::String(text) if own_text == Some(index) => format!("Other: {text}"),
        Value::String(text) => field
            .option(text)
            .map_or(text.as_str(), |option| option.caption())
            .into(),
        Value::Bool(true) => "Yes".into(),
        Value::Bool(false) => "No".into(),
        other => other.to_string(),
    };
    items
        .iter()
        .enumerate()
        .map(line)
        .collect::<Vec<String>>()
        .join("\n")
}
