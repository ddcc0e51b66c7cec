//! The server's public routes, which the pane uses like any other client.

use ask_user_shared::{ApiError, Command, Question, QuestionId, QuestionPage, RenderedQuestion, SessionId};
use gloo_net::http::{Request, RequestBuilder};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;
use web_sys::AbortSignal;

use super::storage;
use crate::boot::Inbox;
use crate::route::escape;

const GIVE_UP_AFTER_MS: u32 = 15_000;

pub(crate) enum Failure {
    /// No verdict came back.
    Unreachable,
    /// The browser must sign in, perhaps again.
    SignedOut(ApiError),
    Refused(ApiError),
}

pub(crate) struct Api {
    pub base_path: String,
}

impl Api {
    pub fn url(&self, path: &str) -> String {
        format!("{}/api/v1/{path}", self.base_path)
    }

    pub async fn inbox(&self, limit: usize) -> Result<Inbox, Failure> {
        self.get(&format!("questions?status=ready&view=summary&limit={limit}")).await
    }

    pub async fn question(&self, id: &QuestionId) -> Result<RenderedQuestion, Failure> {
        self.get(&format!("questions/{}", escape(id.as_str()))).await
    }

    pub async fn session(&self, id: &SessionId, limit: usize) -> Result<QuestionPage<Question>, Failure> {
        self.get(&format!("questions?session={}&order=newest&limit={limit}", escape(id.as_str()))).await
    }

    pub async fn send(&self, command: &Command) -> Result<(), Failure> {
        let body = serde_json::to_string(command).unwrap_or_default();
        self.post::<IgnoredAny>("questions/commands", body).await.map(drop)
    }

    /// `kind` is `code` or `token`. Returns the CSRF token.
    pub async fn sign_in(&self, kind: &str, secret: &str) -> Result<String, Failure> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct SignedIn {
            csrf_token: String,
        }
        self.post("sign-in", json!({kind: secret}).to_string())
            .await
            .map(|SignedIn { csrf_token }| csrf_token)
    }

    pub async fn sign_out(&self) -> Result<(), Failure> {
        self.post::<IgnoredAny>("sign-out", "{}".into()).await.map(drop)
    }

    async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Failure> {
        parse(&fetch(Request::get(&self.url(path)), None).await?)
    }

    async fn post<T: DeserializeOwned>(&self, path: &str, body: String) -> Result<T, Failure> {
        // Read each time, since another tab may have signed in anew.
        let csrf_token = storage::csrf_token(&self.base_path).unwrap_or_default();
        let request = Request::post(&self.url(path)).header("content-type", "application/json");
        parse(&fetch(request.header("x-csrf-token", &csrf_token), Some(body)).await?)
    }
}

async fn fetch(request: RequestBuilder, body: Option<String>) -> Result<String, Failure> {
    let request = request.abort_signal(Some(&AbortSignal::timeout_with_u32(GIVE_UP_AFTER_MS)));
    let request = if let Some(body) = body { request.body(body) } else { request.build() };
    let response = request.map_err(unreachable)?.send().await.map_err(unreachable)?;
    let text = response.text().await.map_err(unreachable)?;
    match response.status() {
        200 => Ok(text),
        401 | 403 => Err(Failure::SignedOut(parse(&text)?)),
        _ => Err(Failure::Refused(parse(&text)?)),
    }
}

/// A reply that is not the server's, such as a proxy's error page, is no verdict.
fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Failure> {
    serde_json::from_str(text).map_err(unreachable)
}

fn unreachable<E>(_: E) -> Failure {
    Failure::Unreachable
}
