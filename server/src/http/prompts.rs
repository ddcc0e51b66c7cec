//! `/api/v1/prompts` and `/api/v1/turns`, for the process that relays an agent's own prompts.

use ask_user_shared::{ErrorCode, SessionId};
use axum::Json;

use super::body::Body;
use super::done::Done;
use super::error::{HttpError, HttpResult};
use super::extract::Segment;
use super::roles::Agent;
use super::tools::{Call, CallQuery};
use crate::prompts::wire::{
    FateReport, Heard, Listen, NewPrompt, PromptAsked, PromptState, Receipt, Report,
};
use crate::prompts::{answer, ask, ending, turns, waking};
use crate::store::QuestionId;
use crate::tools::CallOptions;

fn conversation(options: &CallOptions) -> HttpResult<SessionId> {
    let missing = || HttpError::new(ErrorCode::Validation, "Name the conversation in `session`.");
    options.session_id.clone().ok_or_else(missing)
}

/// Put a prompt from an agent's terminal in the inbox
#[utoipa::path(
    post,
    path = "/api/v1/prompts",
    operation_id = "askPrompt",
    tag = "agent",
    params(CallQuery),
    request_body = NewPrompt,
    responses((status = 200, description = "Its question", body = PromptAsked))
)]
pub(super) async fn open(
    Agent(tools): Agent,
    Call(options): Call,
    body: Body,
) -> HttpResult<Json<PromptAsked>> {
    let prompt = body.read().await?;
    let options = options.with_call_id();
    let session = conversation(&options)?;
    let call_id = options.call_id.unwrap_or_default();
    let question_id = ask::ask(&tools.caller, session, prompt, options.asker, &call_id).await?;
    Ok(Json(PromptAsked { question_id }))
}

/// Wait for the answer to a prompt. Closing this request withdraws the prompt
#[utoipa::path(
    post,
    path = "/api/v1/prompts/{id}/wait",
    operation_id = "waitForPrompt",
    tag = "agent",
    params(("id" = QuestionId, Path), CallQuery),
    responses((status = 200, description = "Only `decided` is a decision", body = PromptState))
)]
pub(super) async fn wait(
    Agent(tools): Agent,
    Segment(id): Segment<QuestionId>,
    Call(options): Call,
) -> HttpResult<Json<PromptState>> {
    Ok(Json(answer::wait(&tools.caller, &id, options.wait).await?))
}

/// Report what became of a prompt in the agent's program
#[utoipa::path(
    post,
    path = "/api/v1/prompts/{id}/fate",
    operation_id = "reportPromptFate",
    tag = "agent",
    params(("id" = QuestionId, Path)),
    request_body = FateReport,
    responses((status = 200, description = "It is stored", body = Done))
)]
pub(super) async fn report_fate(
    Agent(tools): Agent,
    Segment(id): Segment<QuestionId>,
    body: Body,
) -> HttpResult<Json<Done>> {
    let FateReport { fate } = body.read().await?;
    ending::record(&tools.caller, &id, fate).await?;
    Ok(Done::reply())
}

/// Report that an agent has started, stopped, run an action or left
#[utoipa::path(
    post,
    path = "/api/v1/turns",
    operation_id = "reportTurn",
    tag = "agent",
    params(CallQuery),
    request_body = Report,
    responses((status = 200, description = "It is stored", body = Done))
)]
pub(super) async fn report_turn(
    Agent(tools): Agent,
    Call(options): Call,
    body: Body,
) -> HttpResult<Json<Done>> {
    let report = body.read().await?;
    turns::report(
        &tools.caller,
        &conversation(&options)?,
        report,
        options.asker,
    )
    .await?;
    Ok(Done::reply())
}

/// Wait for something to wake an idle agent with. This marks nothing as read
#[utoipa::path(
    post,
    path = "/api/v1/turns/listen",
    operation_id = "listenForWake",
    tag = "agent",
    params(CallQuery),
    request_body = Listen,
    responses((status = 200, description = "After 50 seconds at most", body = Heard))
)]
pub(super) async fn listen(
    Agent(tools): Agent,
    Call(options): Call,
    body: Body,
) -> HttpResult<Json<Heard>> {
    let listener = body.read().await?;
    let session = conversation(&options)?;
    let max_wait = options.wait.unwrap_or_default();
    Ok(Json(
        waking::listen(&tools.caller, &session, &listener, max_wait).await?,
    ))
}

/// Confirm that an agent has been given the text of a wake
#[utoipa::path(
    post,
    path = "/api/v1/turns/woken",
    operation_id = "confirmWake",
    tag = "agent",
    params(CallQuery),
    request_body = Receipt,
    responses((status = 200, description = "It is stored", body = Done))
)]
pub(super) async fn confirm_wake(
    Agent(tools): Agent,
    Call(options): Call,
    body: Body,
) -> HttpResult<Json<Done>> {
    let receipt = body.read().await?;
    let session = conversation(&options)?;
    waking::confirm(&tools.caller, &session, receipt).await?;
    Ok(Done::reply())
}
