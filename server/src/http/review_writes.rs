//! `/api/v1/reviews`, for an agent's process that works beside its own files while the server is
//! elsewhere.

use ask_user_shared::{MAX_BODY_BYTES, Written};
use axum::Json;

use super::body::Body;
use super::done::Done;
use super::error::HttpResult;
use super::extract::Segment;
use super::roles::Agent;
use super::tools::{Call, CallQuery};
use crate::agent::Transport;
use crate::store::QuestionId;
use crate::tools::{Claim, PreparedReview, ToolResult};

/// Two versions of a file and a bundle, each at its limit and escaped.
const MAX_PREPARED_BYTES: usize = 5 * MAX_BODY_BYTES;

/// Ask for a review that was prepared in another workspace
#[utoipa::path(
    post,
    path = "/api/v1/reviews",
    operation_id = "openReview",
    tag = "agent",
    params(CallQuery),
    request_body = PreparedReview,
    responses((status = 200, description = "As from a review tool", body = ToolResult))
)]
pub(super) async fn open(
    Agent(tools): Agent,
    Call(options): Call,
    body: Body<MAX_PREPARED_BYTES>,
) -> HttpResult<Json<ToolResult>> {
    let review = body.read().await?;
    Ok(Json(tools.call_prepared(review, options).await?))
}

/// Claim the writing of a review's content
#[utoipa::path(
    post,
    path = "/api/v1/reviews/{id}/claim",
    operation_id = "claimWrite",
    tag = "agent",
    params(("id" = QuestionId, Path), CallQuery),
    responses((status = 200, description = "What to write, if anything", body = Claim))
)]
pub(super) async fn claim(
    Agent(tools): Agent,
    Segment(id): Segment<QuestionId>,
    Call(options): Call,
) -> HttpResult<Json<Claim>> {
    let grant = tools.claim_write(&id, &options).await?;
    Ok(Json(Claim { grant }))
}

/// Report what came of a claimed write
#[utoipa::path(
    post,
    path = "/api/v1/reviews/{id}/written",
    operation_id = "reportWrite",
    tag = "agent",
    params(("id" = QuestionId, Path), CallQuery),
    request_body = Written,
    responses((status = 200, description = "It is stored", body = Done))
)]
pub(super) async fn report(
    Agent(tools): Agent,
    Segment(id): Segment<QuestionId>,
    Call(options): Call,
    body: Body,
) -> HttpResult<Json<Done>> {
    let written: Written = body.read().await?;
    tools.report_write(&id, written, &options).await?;
    Ok(Done::reply())
}
