//! Finds out who sent a request: from its bearer token, the host's authenticator or its cookie.

use std::sync::Arc;

use ask_user_shared::ErrorCode;
use axum::extract::{FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use tower::{Layer, ServiceExt};
use tower_sessions::cookie::SameSite;
use tower_sessions::{Expiry, Session, SessionManagerLayer};

use super::App;
use super::error::{HttpError, HttpResult};
use crate::auth::{Credential, reserved_name};
use crate::store::Identity;
use crate::util::secret;

const SIGN_IN_LIFETIME: time::Duration = time::Duration::days(30);
const SIGN_IN_KEY: &str = "person";

/// What the store keeps of a signed-in browser.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SignIn {
    csrf_hash: String,
    /// The hash of the token that it signed in with. Revoking that token signs it out.
    generation: String,
}

/// Reads and sets the sign-in cookie. All ports of a host share their cookies, so its name holds
/// the port that the browser used.
pub(super) async fn with_sign_in_cookie(
    app: &App,
    port: u16,
    is_https: bool,
    request: Request,
    next: Next,
) -> Response {
    // A program with a token needs no cookie, and handling one would slow its request by a tenth.
    let is_program = bearer_token(request.headers()).is_some()
        && !request.headers().contains_key(header::COOKIE);
    if is_program && !request.uri().path().starts_with("/api/v1/sign-") {
        return next.run(request).await;
    }
    let cookie_path = match app.site.base_path.as_str() {
        "" => "/".to_owned(),
        base_path => base_path.to_owned(),
    };
    let cookies = SessionManagerLayer::new(app.sign_ins.clone())
        .with_name(format!("ask_user_{port}"))
        .with_path(cookie_path)
        .with_secure(is_https)
        // Strict would show the sign-in page to someone who follows a link to a question.
        .with_same_site(SameSite::Lax)
        .with_expiry(Expiry::OnInactivity(SIGN_IN_LIFETIME));
    // Boxed, so that the other requests hold no memory for it.
    let Ok(response) = Box::pin(cookies.layer(next).oneshot(request)).await;
    response
}

/// The browser's sign-in, which may be empty.
pub(super) struct Browser(Session);

impl<S: Send + Sync> FromRequestParts<S> for Browser {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> HttpResult<Self> {
        let session = parts
            .extensions
            .get::<Session>()
            .ok_or_else(no_credential)?;
        Ok(Self(session.clone()))
    }
}

impl Browser {
    /// Signs in under a new id, and returns the CSRF secret. This is the only time that it is given
    /// out.
    pub async fn sign_in(&self, generation: String) -> HttpResult<String> {
        let csrf = secret::generate()?;
        self.0.cycle_id().await?;
        let sign_in = SignIn {
            csrf_hash: secret::hash(&csrf),
            generation,
        };
        self.0.insert(SIGN_IN_KEY, sign_in).await?;
        // The layer would save it too, but would report a failure as a bare 500.
        self.0.save().await?;
        Ok(csrf)
    }

    pub async fn sign_out(&self) -> HttpResult<()> {
        Ok(self.0.flush().await?)
    }
}

/// Asks the host's authenticator who the caller is, and then tries the sign-in cookie.
pub(super) async fn identify_browser(parts: &Parts, app: &App) -> HttpResult<Option<Credential>> {
    let mut credential = find_sign_in(parts, app).await?;
    if let Some(credential) = &mut credential {
        credential.via = Credential::PANE;
    }
    Ok(credential)
}

async fn find_sign_in(parts: &Parts, app: &App) -> HttpResult<Option<Credential>> {
    // A browser names its Origin with every write, and the guard has refused a foreign one.
    if let Some(host) = &app.authenticator
        && let Some(identity) = host.identify(parts).await
    {
        if let Some(name) = reserved_name(&identity) {
            let message = format!(
                "The host signed you in as \"{name}\", a name that ask-user keeps for itself."
            );
            return Err(HttpError::new(ErrorCode::Unauthorized, message));
        }
        let mut credential = app.tokens.irrevocable(identity, None);
        if let Identity::Person(name) = &credential.identity {
            let mut people = host.people().await.into_iter();
            let listed = people.find(|person| person.name == *name);
            credential.rights.groups = listed.map(|person| person.groups).unwrap_or_default();
        }
        return Ok(Some(credential));
    }
    let Some(cookie) = parts.extensions.get::<Session>() else {
        return Ok(None);
    };
    let Some(sign_in) = cookie.get::<SignIn>(SIGN_IN_KEY).await? else {
        return Ok(None);
    };
    let person = app.tokens.person_of(sign_in.generation).await?;
    if person.is_some() && !parts.method.is_safe() {
        check_csrf(&parts.headers, &sign_in.csrf_hash)?;
    }
    Ok(person)
}

fn check_csrf(headers: &HeaderMap, expected_hash: &str) -> HttpResult<()> {
    let token = headers.get("x-csrf-token");
    let hash = token.map(secret::hash).unwrap_or_default();
    if headers.contains_key(header::ORIGIN) && secret::equal(&hash, expected_hash) {
        return Ok(());
    }
    let message =
        "A signed-in browser must send its Origin and x-csrf-token with a write. Sign in again.";
    Err(HttpError::new(ErrorCode::Forbidden, message))
}

/// `None` for any other scheme. A proxy may have added that, and the cookie may still be valid.
fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let authorization = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = authorization.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

impl FromRequestParts<Arc<App>> for Credential {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> HttpResult<Self> {
        if let Some(token) = bearer_token(&parts.headers) {
            if let Some(credential) = app.tokens.authenticate(token).await? {
                return Ok(credential);
            }
            if let Some(message) = app.tokens.explain_expiry(token).await? {
                return Err(HttpError::unauthenticated(&message));
            }
            if app.authenticator.is_none() {
                let message = "This server does not know that token, or it was revoked. \
                    Check ASK_USER_AGENT_TOKEN or ASK_USER_PERSON_TOKEN.";
                return Err(HttpError::unauthenticated(message));
            }
        }
        identify_browser(parts, app)
            .await?
            .ok_or_else(no_credential)
    }
}

fn no_credential() -> HttpError {
    HttpError::unauthenticated(
        "Send `Authorization: Bearer TOKEN`, or sign a browser in with `ask-user open`.",
    )
}
