//! The second gate: who is asking, and whether they may. A handler names its role by taking an extractor.

use std::sync::Arc;

use ask_user_shared::ErrorCode;
use axum::Extension;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::header;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use tower::{Layer, ServiceExt};
use tower_sessions::cookie::SameSite;
use tower_sessions::{Expiry, Session, SessionManagerLayer};

use super::error::{HttpError, HttpResult};
use super::guard::Visit;
use crate::app::App;
use crate::auth::Role;
use crate::secret;

const SIGN_IN_LIFETIME: time::Duration = time::Duration::days(30);
const SIGN_IN_KEY: &str = "person";

/// What the store keeps of a signed-in browser.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SignIn {
    csrf_hash: String,
    generation: String,
}

/// Cookies are shared by all ports of a host, so the cookie's name depends on the port that the browser used.
pub(super) async fn with_sign_in_cookie(
    State(app): State<Arc<App>>,
    Extension(visit): Extension<Visit>,
    request: Request,
    next: Next,
) -> Response {
    let cookies = SessionManagerLayer::new(app.sign_ins.clone())
        .with_name(format!("ask_user_{}", visit.port))
        .with_path(if app.site.base_path.is_empty() { "/".into() } else { app.site.base_path.clone() })
        .with_secure(visit.is_https)
        // Strict would show the sign-in page to someone who follows a link to a question.
        .with_same_site(SameSite::Lax)
        .with_expiry(Expiry::OnInactivity(SIGN_IN_LIFETIME));
    let Ok(response) = cookies.layer(next).oneshot(request).await;
    response
}

/// The browser's sign-in, which may be empty.
pub(super) struct Browser(Session);

impl<S: Send + Sync> FromRequestParts<S> for Browser {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> HttpResult<Self> {
        parts.extensions.get().cloned().map(Self).ok_or_else(no_credential)
    }
}

impl Browser {
    /// Signs in under a new id, and returns the CSRF secret. This is the only time that it is given out.
    pub async fn sign_in(&self, app: &App) -> HttpResult<String> {
        let csrf = secret::generate()?;
        self.0.cycle_id().await?;
        let sign_in = SignIn { csrf_hash: secret::hash(&csrf), generation: app.tokens.person_generation() };
        self.0.insert(SIGN_IN_KEY, sign_in).await?;
        // The layer would save it too, but would report a failure as a bare 500.
        self.0.save().await?;
        Ok(csrf)
    }

    pub async fn sign_out(&self) -> HttpResult<()> {
        Ok(self.0.flush().await?)
    }

    pub async fn is_signed_in(&self, app: &App) -> HttpResult<bool> {
        Ok(self.current(app).await?.is_some())
    }

    async fn current(&self, app: &App) -> HttpResult<Option<SignIn>> {
        let sign_in: Option<SignIn> = self.0.get(SIGN_IN_KEY).await?;
        Ok(sign_in.filter(|sign_in| sign_in.generation == app.tokens.person_generation()))
    }
}

async fn identify(parts: &mut Parts, app: &App) -> HttpResult<Role> {
    let authorization =
        parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    // Any other scheme is a proxy's business, and the cookie may still be good.
    if let Some((_, token)) = authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
        let message =
            "This server does not know that token. Check ASK_USER_AGENT_TOKEN or ASK_USER_PERSON_TOKEN.";
        return app.tokens.role_of(token.trim()).ok_or_else(|| HttpError::unauthenticated(message));
    }
    let sign_in =
        Browser::from_request_parts(parts, &()).await?.current(app).await?.ok_or_else(no_credential)?;
    if !parts.method.is_safe() {
        let offered = parts.headers.get("x-csrf-token").map(secret::hash).unwrap_or_default();
        // The guard has already refused a foreign Origin.
        if !parts.headers.contains_key(header::ORIGIN) || !secret::equal(&offered, &sign_in.csrf_hash) {
            let message =
                "A signed-in browser must send its Origin and x-csrf-token with a write. Sign in again.";
            return Err(HttpError::new(ErrorCode::Forbidden, message));
        }
    }
    Ok(Role::Person)
}

fn no_credential() -> HttpError {
    HttpError::unauthenticated(
        "Send `Authorization: Bearer TOKEN`, or sign a browser in with `ask-user open`.",
    )
}

/// For a route that both roles may use.
impl FromRequestParts<Arc<App>> for Role {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> HttpResult<Self> {
        identify(parts, app).await
    }
}

macro_rules! role_extractor {
    ($(#[$attribute:meta])* $name:ident, $allowed:pat, $refusal:literal) => {
        $(#[$attribute])*
        pub(crate) struct $name;

        impl FromRequestParts<Arc<App>> for $name {
            type Rejection = HttpError;

            async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> HttpResult<Self> {
                let is_allowed = matches!(identify(parts, app).await?, $allowed);
                is_allowed.then_some(Self).ok_or_else(|| HttpError::new(ErrorCode::Unauthorized, $refusal))
            }
        }
    };
}

role_extractor!(Agent, Role::Agent, "Tools are for agents. Use the agent's token.");
role_extractor!(Person, Role::Person, "Only a person may do this, and that is the agent's token.");
