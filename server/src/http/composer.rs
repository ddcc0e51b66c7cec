//! `/api/v1/sessions/{id}/messages`: what a person types in the composer.

use ask_user_shared::{ComposerCommand, ErrorCode, Typed};
use axum::Json;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::body::Body;
use super::error::{HttpError, HttpResult};
use super::extract::SessionInPath;
use super::identity::Person;
use crate::service::Via;
use crate::{FeedbackReceipt, SessionId};

#[derive(Deserialize, ToSchema)]
struct Composed {
    /// A message for the agent, or a command such as `/feedback TEXT`.
    text: String,
    /// Sends the text as a message although it looks like an unknown command.
    #[serde(default)]
    literal: bool,
}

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
    Person(service): Person,
    SessionInPath(id): SessionInPath,
    body: Body,
) -> HttpResult<Json<Accepted>> {
    let Composed { text, literal } = body.read()?;
    let receipt = match Typed::read(&text) {
        Typed::Feedback(remark) => Some(service.record_feedback(&id, remark, Via::Command).await?),
        Typed::UnknownCommand(word) if !literal => return Err(unknown_command(word)),
        _ => service.send_message(&id, text).await.map(|()| None)?,
    };
    Ok(Json(Accepted { ok: true, receipt }))
}

fn unknown_command(word: &str) -> HttpError {
    let known: Vec<&str> = ComposerCommand::ALL.iter().map(|command| command.usage).collect();
    let message = format!(
        "There is no command /{word:.40}, so nothing was sent. Use {}, or add \"literal\": true to send it as a message.",
        known.join(" or ")
    );
    HttpError::new(ErrorCode::Validation, message)
}
