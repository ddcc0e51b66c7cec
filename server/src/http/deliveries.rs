//! Confirming that a result or messages arrived, for a caller that passed `confirm=true` to a tool.

use axum::Json;
use serde::Deserialize;
use utoipa::ToSchema;
use validator::Validate;

use super::body::Body;
use super::done::Done;
use super::error::HttpResult;
use super::extract::{Segment, SessionInPath, validate};
use super::roles::Agent;
use crate::questions::delivery::{self, Delivery};
use crate::sessions::messages;
use crate::store::{QuestionId, SessionId};
use crate::tools::Delivered;

#[derive(Deserialize, Validate, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ResultReceipt {
    /// Chosen by the caller, and the same in every attempt of one call.
    #[validate(length(min = 1, max = 200, message = "Must be 1 to 200 characters long."))]
    call_id: String,
}

/// Confirm that a question's result arrived. Do this before acting on it
#[utoipa::path(
    post,
    path = "/api/v1/questions/{id}/delivered",
    operation_id = "confirmResult",
    tag = "agent",
    params(("id" = QuestionId, Path)),
    request_body = ResultReceipt,
    responses((status = 200, description = "It counts as delivered", body = Delivered))
)]
pub(super) async fn confirm_result(
    Agent(tools): Agent,
    Segment(id): Segment<QuestionId>,
    body: Body,
) -> HttpResult<Json<Delivered>> {
    let receipt: ResultReceipt = body.read().await?;
    validate(&receipt, "")?;
    let delivery = delivery::confirm(&tools.caller, &id, &receipt.call_id).await?;
    let duplicate = delivery == Delivery::Duplicate;
    Ok(Json(Delivered { duplicate }))
}

#[derive(Deserialize, Validate, ToSchema)]
struct MessagesReceipt {
    /// The `seq` of each message.
    #[validate(length(max = 500, message = "Must have at most 500 items."))]
    seqs: Vec<u64>,
}

/// Confirm that messages arrived
#[utoipa::path(
    post,
    path = "/api/v1/sessions/{id}/read",
    operation_id = "confirmMessages",
    tag = "agent",
    params(("id" = SessionId, Path)),
    request_body = MessagesReceipt,
    responses((status = 200, description = "They count as read", body = Done))
)]
pub(super) async fn confirm_messages(
    Agent(tools): Agent,
    SessionInPath(id): SessionInPath,
    body: Body,
) -> HttpResult<Json<Done>> {
    let receipt: MessagesReceipt = body.read().await?;
    validate(&receipt, "")?;
    messages::confirm(&tools.caller, &id, &receipt.seqs).await?;
    Ok(Done::reply())
}
