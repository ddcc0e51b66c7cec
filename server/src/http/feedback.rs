//! `/api/v1/feedback`: reading feedback, for people only.

use axum::Json;
use serde::Deserialize;
use utoipa::IntoParams;
use validator::Validate;

use super::error::HttpResult;
use super::extract::{ValidQuery, read_cursor};
use super::identity::Person;
use crate::SessionId;
use crate::service::FeedbackPage;

#[derive(Deserialize, Validate, IntoParams)]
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
    Person(service): Person,
    ValidQuery(query): ValidQuery<ListQuery>,
) -> HttpResult<Json<FeedbackPage>> {
    Ok(Json(
        service
            .feedback(query.session, read_cursor(query.after)?)
            .await?,
    ))
}
