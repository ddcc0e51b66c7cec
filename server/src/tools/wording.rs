//! Results in words, for a model. Text from a person or an agent is quoted as JSON, so that it cannot pass for another
//! line of the result. The exception is `responses`, whose format other programs expect.

use ask_user_shared::{
    CancelReason, Field, FieldKind, Form, Question, QuestionSummary, Reply, is_unanswered,
};
use serde_json::{Value, json};

use super::ReceivedFile;
use crate::{Message, SessionId};

const SKIPPED: &str = "The user did not provide an answer, use your own judgement";

pub(super) fn answered(form: &Form, reply: &Reply, files: &[ReceivedFile]) -> String {
    let mut text = format!("The user answered {}:", json!(form.title));
    for field in &form.schema.fields {
        let values: Vec<String> = items(field, reply).map(|item| item_text(field, item, files)).collect();
        let value = if values.is_empty() { "left empty".into() } else { values.join(", ") };
        text += &format!("\n- {} ({}): {value}", field.name, json!(field.caption()));
        if let Some(note) = reply.notes.get(&field.name) {
            text += &format!("\n  Their note on this: {}", json!(note));
        }
    }
    text + &comment_text(reply.comment.as_deref()) + "\nGo on with these answers."
}

/// The answers to a list of questions.
pub(super) fn responses(form: &Form, reply: &Reply) -> String {
    let mut text = "The user has provided the following responses:\n".to_owned();
    let mut remarks = String::new();
    for (index, field) in form.schema.fields.iter().enumerate() {
        let caption = |value| field.option(value).map_or(value, |option| option.caption());
        let answers: Vec<&str> = items(field, reply).filter_map(Value::as_str).map(caption).collect();
        let answer = if answers.is_empty() { SKIPPED.into() } else { answers.join(", ") };
        text += &format!("{}{}\n{answer}\n", if index == 0 { "" } else { "\n" }, field.label);
        if let Some(note) = reply.notes.get(&field.name) {
            remarks += &format!("\nTheir note on {}: {}", json!(field.label), json!(note));
        }
    }
    text + &remarks + &comment_text(reply.comment.as_deref())
}

/// A field's value, or each item of it.
fn items<'a>(field: &Field, reply: &'a Reply) -> impl Iterator<Item = &'a Value> {
    let value = reply.values.get(&field.name).filter(|value| !is_unanswered(value));
    value.into_iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
}

fn item_text(field: &Field, item: &Value, files: &[ReceivedFile]) -> String {
    let is_file = matches!(field.kind, FieldKind::File(_));
    if let Some(file) = files.iter().find(|file| is_file && item == file.attachment.file_id.as_str()) {
        let (about, url) = (&file.attachment, &file.url);
        return format!(
            "the file {} ({}, {} bytes, {url})",
            json!(about.name),
            about.content_type,
            about.size
        );
    }
    match item.as_str().and_then(|value| field.option(value)) {
        Some(option) if option.caption() != option.value => format!("{item} ({})", json!(option.caption())),
        None if field.allows_other() => format!("{item} (their own words, not one of your options)"),
        _ => item.to_string(),
    }
}

pub(super) fn cancelled(form: &Form, reason: CancelReason, comment: Option<&str>) -> String {
    let what = match reason {
        CancelReason::UserCancelled => "was cancelled by the user",
        CancelReason::Timeout => "timed out",
        _ => "was withdrawn",
    };
    format!(
        "The question {} {what}. Nobody decided, so this is neither approval nor refusal.{}\nDo not assume an answer. \
         Leave what depends on it undone and say so, or ask again if you can make the question easier to answer.",
        json!(form.title),
        comment_text(comment),
    )
}

fn comment_text(comment: Option<&str>) -> String {
    comment.map(|comment| format!("\nTheir comment: {}", json!(comment))).unwrap_or_default()
}

pub(super) fn pending(question: &Question, url: &str, next_attempt: u64) -> String {
    format!(
        "The user has not answered {} yet. It is waiting for them at {url}\nNobody has decided, so do not go on and \
         do not guess. Call wait_for_answer with questionId {} and attempt {next_attempt}, and keep calling it until \
         the status changes.",
        json!(question.asked.form.title),
        json!(question.id()),
    )
}

pub(super) fn nothing_open(questions: &[QuestionSummary]) -> String {
    let mut text = "This session has no open question, so there is no decision to report.".to_owned();
    if questions.is_empty() {
        text += " Call ask_user if you need one.";
    } else {
        text += " If one of these is yours, call wait_for_answer with its questionId:";
    }
    for question in questions {
        text +=
            &format!("\n- {}: {} ({})", question.question_id, json!(question.title), json!(question.status));
    }
    text
}

pub(super) fn messages(messages: &[Message], was_cut_short: bool) -> String {
    let heading = match (messages.is_empty(), was_cut_short) {
        (false, _) => "The user wrote:",
        (true, false) => "There are no new messages from the user.",
        (true, true) => {
            "There are no new messages yet. To keep waiting, call read_messages again with `attempt` one higher."
        }
    };
    let line = |Message { seq, text, at }: &Message| format!("\n- seq {seq}, at {at}: {}", json!(text));
    heading.to_owned() + &messages.iter().map(line).collect::<String>()
}

pub(super) fn unread(count: usize, session_id: &SessionId) -> String {
    let messages = if count == 1 { "message" } else { "messages" };
    format!(
        "\nYou have {count} unread {messages} from the user. Call read_messages with session {}.",
        json!(session_id)
    )
}

pub(super) fn repairs(repairs: &[String]) -> String {
    let heading = if repairs.is_empty() {
        ""
    } else {
        "\nYour input was repaired, so there is no need to send it again:"
    };
    repairs.iter().fold(heading.to_owned(), |text, repair| text + "\n- " + repair)
}
