//! `/api/v1/questions/{id}/draft`: what has been typed so far, for people only.

use ask_user_shared::wire::Draft;
use axum::Json;

use super::body::Body;
use super::error::HttpResult;
use super::extract::Segment;
use super::roles::Person;
use crate::questions::drafts;
use crate::store::QuestionId;

/// Read a question's draft
#[utoipa::path(
    get,
    path = "/api/v1/questions/{id}/draft",
    operation_id = "readDraft",
    tag = "person",
    params(("id" = QuestionId, Path)),
    responses((status = 200, description = "The draft, which may be empty", body = Draft))
)]
pub(super) async fn read(
    Person(caller): Person,
    Segment(id): Segment<QuestionId>,
) -> HttpResult<Json<Draft>> {
    let controls = drafts::read(&caller, &id).await?;
    Ok(Json(Draft { controls }))
}

/// Replace some controls of a pending question's draft
#[utoipa::path(
    post,
    path = "/api/v1/questions/{id}/draft",
    operation_id = "editDraft",
    tag = "person",
    params(("id" = QuestionId, Path)),
    request_body = Draft,
    responses((status = 200, description = "The whole draft", body = Draft))
)]
pub(super) async fn edit(
    Person(caller): Person,
    Segment(id): Segment<QuestionId>,
    body: Body,
) -> HttpResult<Json<Draft>> {
    let Draft { controls } = body.read().await?;
    let controls = drafts::edit(&caller, &id, controls).await?;
    Ok(Json(Draft { controls }))
}
