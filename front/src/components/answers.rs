//! A reply, to be read rather than edited.

use ask_user_shared::{Asked, Field, FieldKind, Reply, is_unanswered};
use leptos::prelude::*;
use serde_json::Value;

use super::attachment::attachment;
use crate::pane::Pane;
use crate::words::shown;

/// `defaults` names the fields whose value is the agent's own default.
pub(super) fn answers(
    pane: Pane,
    asked: &Asked,
    reply: &Reply,
    defaults: &[String],
) -> impl IntoView + use<> {
    // A review's only optional field is its comment, which is not missed.
    let is_shown = |field: &&Field| {
        asked.review.is_none()
            || reply
                .values
                .get(&field.name)
                .is_some_and(|value| !is_unanswered(value))
    };
    let rows = asked.form.schema.fields.iter().filter(is_shown).map(|field| {
        let value = reply.values.get(&field.name).filter(|value| !is_unanswered(value));
        let value = value.map(|value| match (&field.kind, value) {
            (FieldKind::File(_), Value::Array(ids)) => {
                let files = ids.iter().filter_map(|id| reply.file(id.as_str()?));
                files.map(|file| attachment(pane, file)).collect_view().into_any()
            }
            _ => {
                let is_default = defaults.contains(&field.name);
                let mark = is_default
                    .then(|| view! { <span class="suggestion">"Agent’s suggestion, unchanged"</span> });
                (shown(&in_words(field, value, reply.own_text_index(field))), mark).into_any()
            }
        });
        row(field.caption(), value, reply.notes.get(&field.name))
    });
    let comment = reply
        .comment
        .as_ref()
        .map(|comment| row("Comment", Some(shown(comment).into_any()), None));
    let lines = reply.line_comments.iter().map(|comment| {
        row(
            &comment.place(),
            Some(shown(&comment.text).into_any()),
            None,
        )
    });
    view! { <dl class="answers">{rows.chain(lines).chain(comment).collect_view()}</dl> }
}

/// The person's own words, where there are no answers beside them.
pub(super) fn reason(text: &str) -> impl IntoView + use<> {
    view! { <dl class="answers">{row("Reason", Some(shown(text).into_any()), None)}</dl> }
}

fn row(label: &str, value: Option<AnyView>, note: Option<&String>) -> impl IntoView + use<> {
    let is_empty = value.is_none();
    view! {
        <div>
            <dt dir="auto">{shown(label)}</dt>
            <dd dir="auto" class:answers__empty=is_empty>{value.unwrap_or_else(|| "No answer".into_any())}</dd>
            {note.map(|note| view! { <dd class="answers__note" dir="auto">{format!("Note: {}", shown(note))}</dd> })}
        </div>
    }
}

/// `own_text` is the place of the person's own text among the value's items. It can equal an option's value.
fn in_words(field: &Field, value: &Value, own_text: Option<usize>) -> String {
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
