//! `/api/v1/questions`: reading questions, for people.

use std::sync::Arc;

use ask_user_shared::{Issue, RenderedQuestion};
use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use validator::Validate;

use super::error::HttpResult;
use super::extract::{Segment, ValidQuery, malformed};
use super::identity::Person;
use crate::app::App;
use crate::markdown::render_question;
use crate::service::Service;
use crate::store::{QuestionId, QuestionQuery, SessionId, Status};

#[derive(Deserialize, Validate)]
pub(super) struct ListQuery {
    status: Option<Status>,
    session: Option<SessionId>,
    after: Option<String>,
    #[validate(range(min = 1, max = 500, message = "Must be between 1 and 500."))]
    limit: Option<usize>,
    #[serde(default)]
    order: Order,
    #[serde(default)]
    view: View,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Order {
    #[default]
    Oldest,
    Newest,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum View {
    #[default]
    Full,
    Summary,
}

pub(super) async fn list(
    _: Person,
    State(app): State<Arc<App>>,
    ValidQuery(query): ValidQuery<ListQuery>,
) -> HttpResult<Response> {
    let bad_cursor = || malformed(vec![Issue::new("after", "Must be the `next` of an earlier page.")]);
    let defaults = QuestionQuery::default();
    let page = app.service.page(QuestionQuery {
        status: query.status,
        session_id: query.session,
        after: query.after.map(|cursor| Service::read_cursor(&cursor).ok_or_else(bad_cursor)).transpose()?,
        limit: query.limit.unwrap_or(defaults.limit),
        newest_first: query.order == Order::Newest,
        ..defaults
    });
    Ok(match query.view {
        View::Full => Json(page.await?).into_response(),
        View::Summary => Json(page.await?.summarised()).into_response(),
    })
}

pub(super) async fn read(
    _: Person,
    State(app): State<Arc<App>>,
    Segment(id): Segment<QuestionId>,
) -> HttpResult<Json<RenderedQuestion>> {
    Ok(Json(render_question(app.service.question(&id).await?)))
}
