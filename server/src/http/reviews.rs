//! `/api/v1/reviews/{id}`: what a review is about.

use std::sync::Arc;

use ask_user_shared::{Review, ReviewKind, ReviewPage, Tab};
use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{Html, IntoResponse};
use serde::Deserialize;
use utoipa::IntoParams;
use validator::Validate;

use super::error::HttpResult;
use super::extract::{Segment, ValidQuery};
use super::identity::{Either, Person};
use crate::app::App;
use crate::reviews::render::{self, preview};
use crate::service::{Part, QuotedComment, Service, ServiceResult, not_a_review};
use crate::store::{Question, QuestionId};
use crate::util::blocking;

async fn find(service: &Service, id: &QuestionId) -> ServiceResult<(Question, Review)> {
    let question = service.question(id).await?;
    let review = *question.asked.review.clone().ok_or_else(not_a_review)?;
    Ok((question, review))
}

/// Download a review's content: the person's version once they have sent one
#[utoipa::path(
    get,
    path = "/api/v1/reviews/{id}/content",
    operation_id = "downloadReviewContent",
    tag = "either",
    params(("id" = QuestionId, Path)),
    responses((status = 200, description = "Its exact bytes", content_type = "application/octet-stream"))
)]
pub(super) async fn content(
    Either(service): Either,
    Segment(id): Segment<QuestionId>,
) -> HttpResult<impl IntoResponse> {
    let content = service.final_content(&find(&service, &id).await?.0).await?;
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
    Person(service): Person,
    Segment(id): Segment<QuestionId>,
) -> HttpResult<Json<Vec<QuotedComment>>> {
    Ok(Json(
        service
            .quoted_comments(&find(&service, &id).await?.0)
            .await?,
    ))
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
    Person(service): Person,
    State(app): State<Arc<App>>,
    Segment(id): Segment<QuestionId>,
) -> HttpResult<impl IntoResponse> {
    let page = match find(&service, &id).await?.1.kind {
        ReviewKind::Component => preview::component_page(
            &service
                .part(&id, Part::Bundle)
                .await?
                .ok_or_else(not_a_review)?,
        ),
        _ => service.proposed_content(&id).await?,
    };
    let headers = [
        (
            "content-security-policy",
            format!(
                "{}; frame-ancestors {}",
                preview::POLICY,
                app.site.frame_ancestors()
            ),
        ),
        ("referrer-policy", "no-referrer".into()),
        ("x-dns-prefetch-control", "off".into()),
    ];
    Ok((headers, Html(page)))
}

#[derive(Deserialize, Validate, IntoParams)]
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
    responses((status = 200, description = "`html`, the number of `pages`, and perhaps a `notice`", body = Object))
)]
pub(super) async fn view(
    Person(service): Person,
    Segment(id): Segment<QuestionId>,
    ValidQuery(ViewQuery {
        tab,
        page,
        split,
        whole,
        highlight,
    }): ValidQuery<ViewQuery>,
) -> HttpResult<Json<ReviewPage>> {
    let ((question, review), proposed) = (
        find(&service, &id).await?,
        service.proposed_content(&id).await?,
    );
    let (old, new) = match (tab, &review.previous) {
        (Tab::Diff, _) => (service.part(&id, Part::Base).await?, proposed),
        (Tab::Since, Some(previous)) => (
            Some(
                service
                    .final_content(&service.question(previous).await?)
                    .await?,
            ),
            proposed,
        ),
        (Tab::Edits, _) => (Some(proposed), service.final_content(&question).await?),
        _ => (None, proposed),
    };
    let request = render::Request {
        tab,
        page,
        is_split: split,
        is_whole: whole,
        is_highlighted: highlight,
    };
    let work = move || render::review_page(&review, old.as_deref(), &new, &request);
    Ok(Json(blocking::render(work).await?))
}
