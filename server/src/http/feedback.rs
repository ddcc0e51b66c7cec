//! `/api/v1/feedback`: reading feedback, for people only.

use axum::Json;
use serde::Deserialize;
use utoipa::IntoParams;

use super::error::HttpResult;
use super::extract::{QueryParams, read_cursor};
use super::roles::Person;
use crate::sessions::feedback::{self, FeedbackPage};
use crate::store::SessionId;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ListQuery {
    session: Option<SessionId>,
    /// The `next` of the page before.
    after: Option<String>,
}

/// List feedback, session by session
#[utoipa::path(
    get,
    path = "/api/v1/feedback",
    operation_id = "listFeedback",
    tag = "person",
    params(ListQuery),
    responses((status = 200, description = "One page", body = FeedbackPage))
)]
pub(super) async fn list(
    Person(caller): Person,
    QueryParams(query): QueryParams<ListQuery>,
) -> HttpResult<Json<FeedbackPage>> {
    let after = read_cursor(query.after)?;
    Ok(Json(feedback::list(&caller, query.session, after).await?))
}
