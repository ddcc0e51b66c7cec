//! `/api/v1/reviews`, for an agent's process that works beside its own files while the server is
//! elsewhere.

use ask_user_shared::Written;
use axum::Json;

use super::body::Body;
use super::done::Done;
use super::error::HttpResult;
use super::extract::Segment;
use super::roles::Agent;
use super::tools::{Call, CallQuery, MAX_PREPARED_BYTES};
use crate::agent::{Prepared, Transport};
use crate::reviews::stale::{Baseline, StaleReceipt, StaleReport};
use crate::store::QuestionId;
use crate::tools::{Claim, PreparedChanges, PreparedReview, ToolResult};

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
    let review = Prepared::Review(body.read().await?);
    Ok(Json(tools.call_from_elsewhere(review, options).await?))
}

/// Ask for a review of a snapshot of another workspace's changes
#[utoipa::path(
    post,
    path = "/api/v1/reviews/changes",
    operation_id = "openChangesReview",
    tag = "agent",
    params(CallQuery),
    request_body = PreparedChanges,
    responses((status = 200, description = "As from `review_changes`", body = ToolResult))
)]
pub(super) async fn open_changes(
    Agent(tools): Agent,
    Call(options): Call,
    body: Body<MAX_PREPARED_BYTES>,
) -> HttpResult<Json<ToolResult>> {
    let changes = Prepared::Changes(body.read().await?);
    Ok(Json(tools.call_from_elsewhere(changes, options).await?))
}

/// Read what was on disk when a review was asked for, to compare the workspace with
#[utoipa::path(
    post,
    path = "/api/v1/reviews/{id}/baseline",
    operation_id = "readBaseline",
    tag = "agent",
    params(("id" = QuestionId, Path), CallQuery),
    responses((status = 200, description = "The hashes of its files", body = Baseline))
)]
pub(super) async fn baseline(
    Agent(tools): Agent,
    Segment(id): Segment<QuestionId>,
    Call(options): Call,
) -> HttpResult<Json<Baseline>> {
    Ok(Json(tools.baseline(&id, &options).await?))
}

/// Tell the person which files have changed on disk during a review
#[utoipa::path(
    post,
    path = "/api/v1/reviews/{id}/stale",
    operation_id = "reportStaleFiles",
    tag = "agent",
    params(("id" = QuestionId, Path), CallQuery),
    request_body = StaleReport,
    responses((status = 200, description = "It replaces any earlier report", body = StaleReceipt))
)]
pub(super) async fn report_stale(
    Agent(tools): Agent,
    Segment(id): Segment<QuestionId>,
    Call(options): Call,
    body: Body,
) -> HttpResult<Json<StaleReceipt>> {
    let report = body.read().await?;
    Ok(Json(tools.report_stale(&id, report, &options).await?))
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
