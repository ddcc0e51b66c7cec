//! `/api/v1/sessions/{id}/messages`: what a person types in the composer.

use std::sync::Arc;

use ask_user_shared::wire::Composed;
use ask_user_shared::{ComposerCommand, ErrorCode, Typed};
use axum::Json;
use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;

use super::App;
use super::body::Body;
use super::error::{HttpError, HttpResult};
use super::extract::{SessionInPath, validate};
use super::roles::Person;
use crate::sessions::feedback::{self, FeedbackReceipt, Source};
use crate::sessions::messages;
use crate::store::SessionId;

/// After `/feedback` it also has `text`, `sessionId`, `userId` and `sharing`.
#[derive(Serialize, ToSchema)]
pub(super) struct Accepted {
    /// Always true.
    ok: bool,
    #[serde(flatten)]
    #[schema(value_type = Object)]
    receipt: Option<FeedbackReceipt>,
}

/// Send a message, or run a command
#[utoipa::path(
    post,
    path = "/api/v1/sessions/{id}/messages",
    operation_id = "compose",
    tag = "person",
    params(("id" = SessionId, Path)),
    request_body = Composed,
    responses((status = 200, description = "It is stored", body = Accepted))
)]
pub(super) async fn send(
    Person(caller): Person,
    State(app): State<Arc<App>>,
    SessionInPath(session_id): SessionInPath,
    body: Body,
) -> HttpResult<Json<Accepted>> {
    let composed: Composed = body.read().await?;
    validate(&composed, "")?;
    let Composed { text, literal, id } = composed;
    let id = id.as_deref();
    let receipt = match Typed::read(&text) {
        Typed::Feedback(remark) => {
            let source = Source::Command(id);
            Some(feedback::record(&caller, &app.sharing, &session_id, remark, source).await?)
        }
        Typed::UnknownCommand(word) if !literal => return Err(unknown_command(word)),
        _ => {
            messages::send(&caller, &session_id, text, id).await?;
            None
        }
    };
    Ok(Json(Accepted { ok: true, receipt }))
}

fn unknown_command(word: &str) -> HttpError {
    let known: Vec<&str> = ComposerCommand::ALL
        .iter()
        .map(|command| command.usage)
        .collect();
    let message = format!(
        "There is no command /{word:.40}, so nothing was sent. Use {}, or add \
         \"literal\": true to send it as a message.",
        known.join(" or ")
    );
    HttpError::new(ErrorCode::Validation, message)
}
