//! `/api/v1/sign-in`: turns a one-time link or the person's token into a cookie.

use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use validator::{Validate, ValidationError};

use super::done::Done;
use super::error::{HttpError, HttpResult};
use super::extract::{Body, validate};
use super::guard::Visit;
use super::identity::{Browser, Person};
use crate::app::App;
use crate::auth::Role;
use crate::store::QuestionId;

#[derive(Deserialize, Validate, ToSchema)]
#[validate(schema(function = "has_one_credential"))]
struct SignInRequest {
    code: Option<String>,
    token: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct SignedIn {
    /// Send it as `x-csrf-token` with every write.
    csrf_token: String,
}

fn has_one_credential(request: &SignInRequest) -> Result<(), ValidationError> {
    if request.code.is_some() == request.token.is_some() {
        return Err(ValidationError::new("one_of").with_message("Give either `code` or `token`.".into()));
    }
    Ok(())
}

/// Sign a browser in
#[utoipa::path(
    post,
    path = "/api/v1/sign-in",
    operation_id = "signIn",
    tag = "anyone",
    request_body = SignInRequest,
    responses((status = 200, description = "With a cookie", body = SignedIn))
)]
pub(super) async fn sign_in(
    State(app): State<Arc<App>>,
    browser: Browser,
    body: Body,
) -> HttpResult<Json<SignedIn>> {
    let request: SignInRequest = body.read()?;
    validate(&request, "")?;
    let refusal = match (&request.code, request.token.and_then(|token| app.tokens.role_of(token.trim()))) {
        (_, Some(Role::Person)) => None,
        (_, Some(Role::Agent)) => {
            Some("That is the agent's token, which cannot answer. Use the person's token.")
        }
        (Some(code), None) if app.links.redeem(code).await? => None,
        (Some(_), None) => Some("This sign-in link has expired or was already used."),
        (None, None) => Some("That is not this server's person token."),
    };
    match refusal {
        Some(message) => Err(HttpError::unauthenticated(message)),
        None => Ok(Json(SignedIn { csrf_token: browser.sign_in(&app).await? })),
    }
}

/// Sign a browser out
#[utoipa::path(
    post,
    path = "/api/v1/sign-out",
    operation_id = "signOut",
    tag = "person",
    responses((status = 200, description = "The cookie is void", body = Done))
)]
pub(super) async fn sign_out(_: Person, browser: Browser) -> HttpResult<Json<Done>> {
    browser.sign_out().await?;
    Ok(Done::reply())
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct LinkRequest {
    question_id: Option<QuestionId>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct SignInLink {
    url: String,
}

/// Make a one-time sign-in link
#[utoipa::path(
    post,
    path = "/api/v1/sign-in/links",
    operation_id = "mintSignInLink",
    tag = "person",
    request_body = LinkRequest,
    responses((status = 200, description = "Good for 15 minutes", body = SignInLink))
)]
pub(super) async fn mint_link(
    _: Person,
    State(app): State<Arc<App>>,
    Extension(visit): Extension<Visit>,
    body: Body,
) -> HttpResult<Json<SignInLink>> {
    let request: LinkRequest = body.read()?;
    Ok(Json(SignInLink { url: app.sign_in_link(Some(&visit.origin), request.question_id).await? }))
}
