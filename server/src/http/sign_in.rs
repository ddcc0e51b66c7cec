//! `/api/v1/sign-in`: turns a one-time link or the person's token into a cookie.

use std::sync::Arc;

use ask_user_shared::ErrorCode;
use axum::extract::State;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use validator::{Validate, ValidationError};

use super::body::Body;
use super::done::Done;
use super::error::{HttpError, HttpResult};
use super::extract::validate;
use super::guard::{ClientAddress, Visit};
use super::identity::{Browser, Person};
use crate::app::App;
use crate::auth::Credential;
use crate::store::QuestionId;

/// Anyone may send this body, so it is kept small.
const MAX_SIGN_IN_BYTES: usize = 16 * 1024;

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
        return Err(
            ValidationError::new("one_of").with_message("Give either `code` or `token`.".into())
        );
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
    ClientAddress(address): ClientAddress,
    browser: Browser,
    body: Body<MAX_SIGN_IN_BYTES>,
) -> HttpResult<Json<SignedIn>> {
    let request: SignInRequest = body.read().await?;
    validate(&request, "")?;
    let forgive = app.attempts.begin(address)?;
    let (holder, refusal) = match request.code {
        Some(code) => {
            let holder = match app.links.redeem(&code).await? {
                Some(generation) => app.tokens.person_of(generation).await?,
                None => None,
            };
            (holder, "This sign-in link has expired or was already used.")
        }
        None => (
            app.tokens
                .holder(&request.token.unwrap_or_default())
                .await?,
            "That is not this server's person token.",
        ),
    };
    let holder = holder.ok_or_else(|| HttpError::unauthenticated(refusal))?;
    let is_agent = || {
        HttpError::unauthenticated(
            "That is the agent's token, which cannot answer. Use the person's token.",
        )
    };
    let generation = holder
        .generation
        .filter(|_| holder.identity.person_name().is_some())
        .ok_or_else(is_agent)?;
    forgive();
    Ok(Json(SignedIn {
        csrf_token: browser.sign_in(generation).await?,
    }))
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
    caller: Credential,
    State(app): State<Arc<App>>,
    Extension(visit): Extension<Visit>,
    body: Body,
) -> HttpResult<Json<SignInLink>> {
    let request: LinkRequest = body.read().await?;
    let by_host = || {
        HttpError::new(
            ErrorCode::Unauthorized,
            "The host signed you in, so sign in there on the other device too.",
        )
    };
    let generation = caller.generation.ok_or_else(by_host)?;
    Ok(Json(SignInLink {
        url: app
            .sign_in_link_for(&generation, Some(&visit.origin), request.question_id)
            .await?,
    }))
}
