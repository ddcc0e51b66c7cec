//! Turns a relayed prompt into a question of its own, in a child session.

use ask_user_shared::{
    ApiError, Approval, ApprovalInput, AskOptions, Asker, ErrorCode, Form, FormInput, Issue,
    MAX_REVIEW_BYTES, Review, ReviewKind,
};
use serde_json::json;

use super::wire::{NewPrompt, Permission, Plan, Request};
use crate::core::{ApiResult, Caller, QuestionKind};
use crate::markdown;
use crate::questions::ask::{self, AskOutcome, NewQuestion};
use crate::reviews::opening::NewReview;
use crate::reviews::parts::{self, Part};
use crate::store::{QuestionId, SessionId};
use crate::util::secret;

/// More could not be judged by a person.
const MAX_EXTRAS: usize = 10;
const MAX_DIFF_BYTES: usize = MAX_REVIEW_BYTES / 4;
const MAX_TEXT_BYTES: usize = 4_000;

type Kind = QuestionKind<Box<NewReview>, Approval>;

/// Only a request with the same `call_id` finds the same question again.
pub(crate) async fn ask(
    caller: &Caller,
    conversation: SessionId,
    new: NewPrompt,
    asker: Asker,
    call_id: &str,
) -> ApiResult<QuestionId> {
    check_length("subject", &new.prompt.subject)?;
    let (form, kind) = match new.request {
        Request::Questions { questions } => {
            let input = FormInput::read_questions(&json!({"questions": questions}));
            (input.map_err(invalid)?.form, QuestionKind::QuestionList)
        }
        Request::Permission(permission) => approval(permission)?,
        Request::Plan(plan) => review(plan, &conversation)?,
    };
    let mut options = AskOptions::default();
    options.blocking = Some(false);
    let question = NewQuestion {
        released_hash: None,
        session_id: conversation,
        kind,
        form,
        timeout: None,
        asker,
        options,
        input_hash: secret::hash(json!(["prompt", call_id]).to_string()),
        prompt: Some(Box::new(new.prompt)),
        files: Vec::new(),
    };
    Ok(match ask::ask(caller, question, None).await? {
        AskOutcome::Found(id) => id,
        AskOutcome::Replayed(question) => question.id().clone(),
    })
}

fn approval(permission: Permission) -> ApiResult<(Form, Kind)> {
    let changes = permission.changes.iter();
    let size: usize = changes
        .map(|change| change.path.len() + change.diff.len())
        .sum();
    if size > MAX_DIFF_BYTES {
        let message = format!("Is {size} bytes; the limit is {MAX_DIFF_BYTES}.");
        return Err(invalid(vec![Issue::new("changes", message)]));
    }
    let mut input = json!({
        "title": permission.title,
        "tool": permission.tool,
        "arguments": permission.arguments,
    });
    if let Some(reason) = permission.reason {
        input["context"] = reason.into();
    }
    let mut input = ApprovalInput::read(&input).map_err(invalid)?;
    input.approval.changes = permission.changes;
    check_extras(&permission.extras)?;
    input.form.schema.offer_extras(&permission.extras, false);
    Ok((input.form, QuestionKind::Approval(input.approval)))
}

fn review(plan: Plan, conversation: &SessionId) -> ApiResult<(Form, Kind)> {
    parts::check_size(&plan.text)?;
    check_length("effect", &plan.effect)?;
    // Nothing is written. The name links the rounds of one conversation's plan.
    let name = format!("plan-{:.8}.md", secret::hash(conversation.as_str()));
    let review = Review::new(ReviewKind::File, name, "text/markdown".into(), &plan.text);
    let first_line = plan.text.trim().lines().next().unwrap_or_default();
    let mut form = review.form();
    form.title = match markdown::excerpt(first_line) {
        heading if heading.to_lowercase().contains("plan") => heading,
        heading => format!("Plan: {heading}"),
    };
    form.context = Some(plan.effect);
    check_extras(&plan.extras)?;
    form.schema.offer_extras(&plan.extras, true);
    let parts = vec![(Part::Content, plan.text)];
    let kind = QuestionKind::Review(Box::new(NewReview { review, parts }));
    Ok((form, kind))
}

fn check_extras(extras: &[String]) -> ApiResult<()> {
    if extras.len() > MAX_EXTRAS {
        let message = format!("Must have at most {MAX_EXTRAS} items.");
        return Err(invalid(vec![Issue::new("extras", message)]));
    }
    for extra in extras {
        check_length("extras", extra)?;
    }
    Ok(())
}

fn check_length(path: &str, text: &str) -> ApiResult<()> {
    if text.len() > MAX_TEXT_BYTES {
        let message = format!("Is longer than {MAX_TEXT_BYTES} bytes.");
        return Err(invalid(vec![Issue::new(path, message)]));
    }
    Ok(())
}

fn invalid(issues: Vec<Issue>) -> ApiError {
    let message = "The inbox cannot show this prompt.";
    ApiError::new(ErrorCode::Validation, message).with_issues(issues)
}
