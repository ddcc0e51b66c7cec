//! Waits for a person's answer to a prompt, and puts it in the form that a relay needs.

use std::time::Duration;

use ask_user_shared::{CancelReason, Outcome, Reply, is_unanswered};
use serde_json::{Value, json};

use super::unattended::Attendance;
use super::wire::{Answer, Decision, PromptState};
use crate::core::{ApiResult, Caller, QuestionKind, errors};
use crate::questions::wait;
use crate::reviews::comments::{self, QuotedComment};
use crate::reviews::parts;
use crate::store::{Question, QuestionId};

const ON_WHOLE_FORM: &str = "A comment on all the questions, which does not answer this one: ";

/// Refuses a question that is not a prompt.
pub(super) async fn read(caller: &Caller, id: &QuestionId) -> ApiResult<Question> {
    let question = caller.question(id).await?;
    if question.asked.prompt.is_none() {
        return Err(errors::not_a_prompt());
    }
    Ok(question)
}

/// Dropping this future withdraws the prompt, since nobody could pass an answer on.
pub(crate) async fn wait(
    caller: &Caller,
    id: &QuestionId,
    max_wait: Option<Duration>,
) -> ApiResult<PromptState> {
    let attendance = Attendance::new(caller, &read(caller, id).await?);
    let question = wait::wait(caller, id, max_wait).await;
    attendance.end();
    state(caller, &question?).await
}

pub(super) async fn state(caller: &Caller, question: &Question) -> ApiResult<PromptState> {
    let Some(settlement) = &question.settlement else {
        return Ok(PromptState::Pending);
    };
    if settlement.ended_in_terminal {
        return Ok(PromptState::Undecided);
    }
    let decision = match &settlement.outcome {
        Outcome::Answered(reply) => decision(caller, question, reply).await?,
        Outcome::Cancelled {
            reason: CancelReason::Aborted,
            ..
        } => {
            return Ok(PromptState::Unattended);
        }
        Outcome::Cancelled {
            comment: Some(comment),
            asked_back: true,
            ..
        } => Decision::Deny {
            remark: Some(format!(
                "Before I decide, I have a question. Answer it, and then ask me again: {comment}"
            )),
        },
        Outcome::Cancelled {
            comment: Some(comment),
            ..
        } => Decision::Deny {
            remark: Some(comment.clone()),
        },
        _ => return Ok(PromptState::Undecided),
    };
    Ok(PromptState::Decided { decision })
}

async fn decision(caller: &Caller, question: &Question, reply: &Reply) -> ApiResult<Decision> {
    if let QuestionKind::QuestionList = QuestionKind::of(question) {
        return Ok(Decision::Answers {
            answers: answers(question, reply),
        });
    }
    let mut remarks = Vec::from_iter(reply.overall_comment());
    for QuotedComment { comment, quote } in comments::quoted_comments(caller, question).await? {
        let place = comment.place();
        remarks.push(format!(
            "{place} of your plan, quoted as {}: {}",
            json!(comment.passage.as_ref().unwrap_or(&quote)),
            comment.text
        ));
    }
    let mut edited_plan = None;
    if reply.edited_hash.is_some() {
        edited_plan = Some(parts::final_content(caller, question).await?);
    }
    if reply.approves() || reply.accepts() {
        return Ok(Decision::Allow {
            extra: reply.extra(),
            remark: joined(&remarks),
            edited_plan,
        });
    }
    remarks.extend(edited_plan.map(|plan| format!("Your plan, with my edits:\n\n{plan}")));
    Ok(Decision::Deny {
        remark: joined(&remarks),
    })
}

/// No agent's program has a place for a comment on the whole form, so it joins the last note.
fn answers(question: &Question, reply: &Reply) -> Vec<Answer> {
    let fields = &question.asked.form.schema.fields;
    let mut answers = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        let chosen = match reply.values.get(&field.name) {
            Some(Value::Array(items)) => items.as_slice(),
            Some(value) if !is_unanswered(value) => std::slice::from_ref(value),
            _ => &[],
        };
        let mut notes = Vec::from_iter(reply.notes.get(&field.name).cloned());
        if index + 1 == fields.len() {
            let scope = if index > 0 { ON_WHOLE_FORM } else { "" };
            notes.extend(reply.comment.iter().map(|text| format!("{scope}{text}")));
        }
        answers.push(Answer {
            chosen: chosen
                .iter()
                .filter_map(Value::as_str)
                .map(String::from)
                .collect(),
            note: joined(&notes),
        });
    }
    answers
}

fn joined(paragraphs: &[String]) -> Option<String> {
    (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"))
}
