//! The text in which a search looks.
//!
//! The file store keeps a copy of it. So after any change here, raise `LAYOUT` in `file/index`.

use std::borrow::Cow;

use ask_user_shared::{Asked, Outcome, Reply, Values};
use serde_json::Value;

use super::{Event, EventBody, Question, SessionId};

/// Everything that a person could remember of a question.
pub(crate) fn of_question(question: &Question) -> String {
    let mut parts = asked_parts(&question.session_id, &question.asked);
    parts.extend(reviewed_path(question).map(Cow::Owned));
    if let Some(outcome) = question.outcome() {
        parts.extend(outcome_parts(outcome));
    }
    join(&parts)
}

/// What one event adds to the text of its question, or to that of its session's messages. An ask
/// also adds the [tags](tag) of its project and its conversation.
pub(super) fn of_event(session_id: &SessionId, event: &Event) -> Option<String> {
    match &event.body {
        EventBody::Asked(asked) => {
            let mut parts = asked_parts(session_id, asked);
            if asked.review.is_some() {
                let question = Question::after(None, session_id, event.clone())?;
                parts.extend(reviewed_path(&question).map(Cow::Owned));
            }
            let mut text = join(&parts);
            let conversation = asked.parent_session_id.as_ref().unwrap_or(session_id);
            text += &tag(conversation.as_str());
            text.extend(asked.asker.project().map(tag));
            text.extend(asked.asker.project_path().map(tag));
            Some(text)
        }
        EventBody::Settled { outcome, .. } => Some(join(&outcome_parts(outcome))),
        EventBody::Message { text, .. } => Some(normalised(text)),
        EventBody::Notice(notice) => Some(normalised(&notice.text)),
        _ => None,
    }
}

/// Whether the event changes its question's text in a way that [`of_event`] cannot tell. The path
/// of a reviewed file changes when its workspace has been renamed.
pub(super) fn is_changed_by(event: &Event) -> bool {
    matches!(&event.body, EventBody::Written { workspace, .. } if workspace.is_some())
}

/// A term that stands for exactly this name. It is a hash in capitals, which no other text has.
pub(crate) fn tag(name: &str) -> String {
    let hash = crc32fast::hash(name.as_bytes());
    let letter = |place: u32| char::from(b'A' + ((hash >> (4 * place)) & 0xf) as u8);
    (0..8).map(letter).collect()
}

/// In lower case, with each run of white space as one space.
pub(crate) fn normalised(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !spaced.is_empty() {
            spaced.push(' ');
        }
        spaced.push_str(word);
    }
    spaced.to_lowercase()
}

/// Each part gets a line, so that no phrase matches across two.
fn join(parts: &[Cow<'_, str>]) -> String {
    let mut text = String::new();
    for part in parts {
        text += &normalised(part);
        text.push('\n');
    }
    text
}

fn asked_parts<'a>(session_id: &'a SessionId, asked: &'a Asked) -> Vec<Cow<'a, str>> {
    let asker = &asked.asker;
    let mut texts = vec![asked.form.title.as_str(), session_id.as_str()];
    for detail in [
        &asked.form.context,
        &asker.agent,
        &asker.workspace,
        &asker.repository,
        &asker.branch,
        &asker.task,
    ] {
        texts.extend(detail.as_deref());
    }
    for field in &asked.form.schema.fields {
        texts.push(&field.label);
        texts.extend(field.options().iter().map(|option| option.caption()));
    }
    if let Some(review) = &asked.review
        && let Some(changes) = &review.changes
    {
        texts.extend(changes.paths.iter().map(String::as_str));
    }
    let mut parts: Vec<Cow<'_, str>> = texts.into_iter().map(Cow::Borrowed).collect();
    if let Some(approval) = &asked.approval {
        parts.extend(approval.tool.as_deref().map(Cow::Borrowed));
        let arguments = approval.arguments.iter().flat_map(Values::values);
        parts.push(values_text(arguments).into());
    }
    parts
}

fn reviewed_path(question: &Question) -> Option<String> {
    let review = question.asked.review.as_ref()?;
    Some(question.full_path(&review.file_path))
}

fn outcome_parts(outcome: &Outcome) -> Vec<Cow<'_, str>> {
    match outcome {
        Outcome::Answered(reply) => {
            let mut texts: Vec<&str> = reply.notes.values().map(String::as_str).collect();
            texts.extend(verdict_label(reply));
            texts.extend(reply.comment.as_deref());
            texts.extend(reply.line_comments.iter().map(|line| line.text.as_str()));
            texts.extend(reply.files.iter().map(|file| file.name.as_str()));
            let mut parts: Vec<Cow<'_, str>> = texts.into_iter().map(Cow::Borrowed).collect();
            let arguments = reply.arguments.iter().flat_map(Values::values);
            parts.push(values_text(reply.values.values().chain(arguments)).into());
            parts
        }
        Outcome::Cancelled { comment, .. } => Vec::from_iter(comment.as_deref().map(Cow::Borrowed)),
        _ => Vec::new(),
    }
}

/// The word that the pane shows for a verdict.
fn verdict_label(reply: &Reply) -> Option<&'static str> {
    match reply.values.get("verdict")?.as_str()? {
        "approve" => Some("approved"),
        "deny" => Some("denied"),
        "accept" => Some("accepted"),
        "reject" => Some("rejected"),
        _ => None,
    }
}

fn values_text<'a>(values: impl Iterator<Item = &'a Value>) -> String {
    values.map(value_text).collect::<Vec<_>>().join("\n")
}

fn value_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => values_text(items.iter()),
        Value::Object(entries) => values_text(entries.values()),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}
