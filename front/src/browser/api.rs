//! The server's public routes, which the pane uses like any other client.

use ask_user_shared::{
    ApiError, Attachment, Command, Question, QuestionId, QuestionPage, RenderedQuestion, SessionId,
};
use gloo_net::http::{Request, RequestBuilder};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;
use wasm_bindgen::JsValue;
use web_sys::{AbortSignal, File};

use super::storage;
use crate::boot::Inbox;
use crate::route::escape;

const GIVE_UP_AFTER_MS: u32 = 15_000;
/// The largest file, over a poor mobile connection.
const GIVE_UP_UPLOAD_AFTER_MS: u32 = 600_000;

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

    pub async fn upload(&self, id: &QuestionId, file: File) -> Result<Attachment, Failure> {
        let path = format!("questions/{}/files?name={}", escape(id.as_str()), escape(&file.name()));
        parse(&fetch(self.write(&path), file.into(), GIVE_UP_UPLOAD_AFTER_MS).await?)
    }

    pub fn file_url(&self, file: &Attachment) -> String {
        self.url(&format!("files/{}", escape(file.file_id.as_str())))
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
        parse(&fetch(Request::get(&self.url(path)), JsValue::NULL, GIVE_UP_AFTER_MS).await?)
    }

    async fn post<T: DeserializeOwned>(&self, path: &str, body: String) -> Result<T, Failure> {
        let request = self.write(path).header("content-type", "application/json");
        parse(&fetch(request, body.into(), GIVE_UP_AFTER_MS).await?)
    }

    fn write(&self, path: &str) -> RequestBuilder {
        // Read each time, since another tab may have signed in anew.
        let csrf_token = storage::csrf_token(&self.base_path).unwrap_or_default();
        Request::post(&self.url(path)).header("x-csrf-token", &csrf_token)
    }
}

async fn fetch(request: RequestBuilder, body: JsValue, patience_ms: u32) -> Result<String, Failure> {
    let request = request.abort_signal(Some(&AbortSignal::timeout_with_u32(patience_ms)));
    let request = if body.is_null() { request.build() } else { request.body(body) };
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
