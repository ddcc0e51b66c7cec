//! `/api/v1/reviews/{id}`: what a review is about.

use std::sync::Arc;

use ask_user_shared::{Review, ReviewKind, ReviewPage, Tab};
use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{Html, IntoResponse};
use serde::Deserialize;
use utoipa::IntoParams;

use super::App;
use super::error::HttpResult;
use super::extract::{QueryParams, Segment};
use super::roles::{Either, Person};
use crate::core::errors::not_a_review;
use crate::core::{ApiResult, Caller, QuestionKind};
use crate::reviews::parts::{self, Part};
use crate::reviews::render::{self, preview};
use crate::reviews::verdicts::{QuotedComment, quoted_comments};
use crate::store::{Question, QuestionId};
use crate::util::blocking;

async fn find(caller: &Caller, id: &QuestionId) -> ApiResult<(Question, Review)> {
    let question = caller.question(id).await?;
    let review = QuestionKind::of(&question).review().cloned();
    Ok((question, review.ok_or_else(not_a_review)?))
}

/// Download a review's content: the person's version once they have sent one
#[utoipa::path(
    get,
    path = "/api/v1/reviews/{id}/content",
    operation_id = "downloadReviewContent",
    tag = "either",
    params(("id" = QuestionId, Path)),
    responses((
        status = 200,
        description = "Its exact bytes",
        content_type = "application/octet-stream",
    ))
)]
pub(super) async fn content(
    Either(caller): Either,
    Segment(id): Segment<QuestionId>,
) -> HttpResult<impl IntoResponse> {
    let (question, _) = find(&caller, &id).await?;
    let content = parts::final_content(&caller, &question).await?;
    Ok((
        [
            (header::CONTENT_TYPE, "application/octet-stream"),
            (header::CONTENT_DISPOSITION, "attachment"),
        ],
        content,
    ))
}

/// List a review's line comments
#[utoipa::path(
    get,
    path = "/api/v1/reviews/{id}/comments",
    operation_id = "listLineComments",
    tag = "person",
    params(("id" = QuestionId, Path)),
    responses((status = 200, description = "Each with its lines", body = Vec<QuotedComment>))
)]
pub(super) async fn comments(
    Person(caller): Person,
    Segment(id): Segment<QuestionId>,
) -> HttpResult<Json<Vec<QuotedComment>>> {
    let (question, _) = find(&caller, &id).await?;
    Ok(Json(quoted_comments(&caller, &question).await?))
}

/// Run an HTML file or a component, in a sandbox
#[utoipa::path(
    get,
    path = "/api/v1/reviews/{id}/preview",
    operation_id = "previewReview",
    tag = "person",
    params(("id" = QuestionId, Path)),
    responses((status = 200, description = "A page for a frame", content_type = "text/html"))
)]
pub(super) async fn frame(
    Person(caller): Person,
    State(app): State<Arc<App>>,
    Segment(id): Segment<QuestionId>,
) -> HttpResult<impl IntoResponse> {
    let (question, review) = find(&caller, &id).await?;
    let page = if review.kind == ReviewKind::Component {
        let bundle = parts::read(&caller, &question, Part::Bundle).await?;
        preview::component_page(&bundle.ok_or_else(not_a_review)?)
    } else {
        parts::proposed_content(&caller, &question).await?
    };
    let ancestors = app.site.frame_ancestors();
    let policy = format!("{}; frame-ancestors {ancestors}", preview::POLICY);
    let headers = [
        ("content-security-policy", policy),
        ("referrer-policy", "no-referrer".into()),
        ("x-dns-prefetch-control", "off".into()),
    ];
    Ok((headers, Html(page)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ViewQuery {
    /// `source`, `diff`, `since`, `edits`, `rendered` or `formatted`.
    #[param(value_type = String)]
    tab: Tab,
    /// From 0.
    #[serde(default)]
    page: usize,
    /// Puts a diff's two sides beside each other.
    #[serde(default)]
    split: bool,
    /// Also shows a diff's unchanged lines.
    #[serde(default)]
    whole: bool,
    #[serde(default)]
    highlight: bool,
}

/// Render one tab of a review
#[utoipa::path(
    get,
    path = "/api/v1/reviews/{id}/view",
    operation_id = "viewReview",
    tag = "person",
    params(("id" = QuestionId, Path), ViewQuery),
    responses((
        status = 200,
        description = "`html`, the number of `pages`, and perhaps a `notice`",
        body = Object,
    ))
)]
pub(super) async fn view(
    Person(caller): Person,
    Segment(id): Segment<QuestionId>,
    QueryParams(query): QueryParams<ViewQuery>,
) -> HttpResult<Json<ReviewPage>> {
    let (question, review) = find(&caller, &id).await?;
    let mut new = parts::proposed_content(&caller, &question).await?;
    let old = match (query.tab, &review.previous) {
        (Tab::Diff, _) => parts::read(&caller, &question, Part::Base).await?,
        (Tab::Since, Some(previous)) => {
            let previous = caller.question(previous).await?;
            Some(parts::final_content(&caller, &previous).await?)
        }
        (Tab::Edits, _) => {
            let edited = parts::final_content(&caller, &question).await?;
            Some(std::mem::replace(&mut new, edited))
        }
        _ => None,
    };
    let request = render::Request {
        tab: query.tab,
        page: query.page,
        is_split: query.split,
        is_whole: query.whole,
        is_highlighted: query.highlight,
    };
    let work = move || render::review_page(&review, old.as_deref(), &new, &request);
    Ok(Json(blocking::render(work).await?))
}
