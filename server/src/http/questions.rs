//! `/api/v1/questions`: reading questions, for people.

use std::sync::Arc;

use super::App;
use ask_user_shared::{Question, QuestionPage, QuestionSummary, RenderedQuestion};
use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::openapi::schema::AnyOfBuilder;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{IntoParams, PartialSchema, ToSchema};
use validator::Validate;

use super::error::HttpResult;
use super::extract::{QueryParams, Segment, ValidQuery, read_cursor};
use super::presence::PresenceQuery;
use super::roles::Person;
use crate::questions::list::{self, Filter};
use crate::questions::render::render_question;
use crate::store::{QuestionId, QuestionQuery, SessionId, Status};

#[derive(Deserialize, Validate, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ListQuery {
    status: Option<Status>,
    session: Option<SessionId>,
    /// Only those that this session asked, with or without blocking.
    conversation: Option<SessionId>,
    /// Only those of the project with this name or path.
    project: Option<String>,
    /// Only those that hold all of these words, and phrases in quotation marks.
    #[serde(default)]
    #[validate(length(max = 500, message = "Must be at most 500 characters long."))]
    search: String,
    /// The `next` of the page before.
    after: Option<String>,
    #[validate(range(min = 1, max = 500, message = "Must be between 1 and 500."))]
    limit: Option<usize>,
    #[serde(default)]
    #[param(inline)]
    order: Order,
    #[serde(default)]
    #[param(inline)]
    view: View,
}

#[derive(Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Order {
    #[default]
    Oldest,
    Newest,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum View {
    #[default]
    Full,
    Summary,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum QuestionList {
    Full(QuestionPage<Question>),
    Summary(QuestionPage<QuestionSummary>),
}

/// A whole question is a valid summary too, so the derived `oneOf` would fit nothing.
impl PartialSchema for QuestionList {
    fn schema() -> RefOr<Schema> {
        let either = AnyOfBuilder::new().item(QuestionPage::<Question>::schema());
        Schema::from(
            either
                .item(QuestionPage::<QuestionSummary>::schema())
                .build(),
        )
        .into()
    }
}

impl ToSchema for QuestionList {}

/// List questions
#[utoipa::path(
    get,
    path = "/api/v1/questions",
    operation_id = "listQuestions",
    tag = "person",
    params(ListQuery),
    responses((status = 200, description = "One page", body = QuestionList))
)]
pub(super) async fn list(
    Person(caller): Person,
    ValidQuery(query): ValidQuery<ListQuery>,
) -> HttpResult<Json<QuestionList>> {
    let defaults = QuestionQuery::default();
    let selection = QuestionQuery {
        status: query.status,
        session_id: query.session,
        after: read_cursor(query.after)?,
        limit: query.limit.unwrap_or(defaults.limit),
        newest_first: query.order == Order::Newest,
        ..defaults
    };
    let filter = Filter {
        text: &query.search,
        project: query.project.as_deref(),
        conversation: query.conversation.as_ref(),
    };
    let page = list::search(&caller, selection, filter).await?;
    Ok(Json(match query.view {
        View::Full => QuestionList::Full(page),
        View::Summary => QuestionList::Summary(page.summarised()),
    }))
}

/// Read a question
#[utoipa::path(
    get,
    path = "/api/v1/questions/{id}",
    operation_id = "readQuestion",
    tag = "person",
    params(("id" = QuestionId, Path), PresenceQuery),
    responses((status = 200, description = "The question", body = RenderedQuestion))
)]
pub(super) async fn read(
    Person(caller): Person,
    State(app): State<Arc<App>>,
    Segment(id): Segment<QuestionId>,
    QueryParams(wanted): QueryParams<PresenceQuery>,
) -> HttpResult<Json<RenderedQuestion>> {
    let question = caller.question(&id).await?;
    let mut rendered = render_question(&caller, question, &app.site.base_path).await?;
    rendered.presence.take_if(|_| !wanted.presence);
    Ok(Json(rendered))
}
