//! The server's public routes, which the pane uses like any other client.

use ask_user_shared::{
    ApiError, Attachment, Command, ErrorCode, HISTORY_PAGE_SIZE, LineComment, Question, QuestionId,
    QuestionPage, RenderedQuestion, ReviewPage, Search, SessionId, SessionPage, Timeline,
    escape_url_part,
};
use gloo_net::http::{Method, Request, RequestBuilder};
use leptos::prelude::window;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{AbortSignal, File};

use super::storage;
use crate::boot::Inbox;
use crate::draft::Edits;

const GIVE_UP_AFTER_MS: u32 = 15_000;
/// The largest file, over a poor mobile connection.
const GIVE_UP_UPLOAD_AFTER_MS: u32 = 600_000;
/// What the Fetch standard allows the requests of a closing page.
const MAX_KEEPALIVE_BYTES: usize = 64 * 1024;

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
        self.get(&format!(
            "questions?status=ready&view=summary&limit={limit}"
        ))
        .await
    }

    pub async fn question(&self, id: &QuestionId) -> Result<RenderedQuestion, Failure> {
        self.get(&format!("questions/{}", escape_url_part(id.as_str())))
            .await
    }

    pub async fn newest_pending(&self) -> Result<Inbox, Failure> {
        self.get("questions?status=ready&view=summary&order=newest&limit=1")
            .await
    }

    pub async fn pending_in(&self, id: &SessionId) -> Result<Option<Question>, Failure> {
        let mut page: QuestionPage<Question> = self
            .get(&format!(
                "questions?status=ready&session={}",
                escape_url_part(id.as_str())
            ))
            .await?;
        Ok(page.questions.pop())
    }

    pub async fn delete_session(&self, id: &SessionId) -> Result<(), Failure> {
        fetch(
            self.write(&session_path(id, "")).method(Method::DELETE),
            JsValue::NULL,
            GIVE_UP_AFTER_MS,
        )
        .await
        .map(drop)
    }

    pub async fn history(&self, search: &Search) -> Result<Inbox, Failure> {
        let order = if search.is_newest_first() {
            "newest"
        } else {
            "oldest"
        };
        self.get(&format!(
            "questions?view=summary&order={order}&limit={HISTORY_PAGE_SIZE}&{}",
            search.query()
        ))
        .await
    }

    pub async fn recent(&self, after: Option<String>) -> Result<SessionPage, Failure> {
        self.get(&format!(
            "sessions?waiting=false{}",
            after
                .map(|after| format!("&after={after}"))
                .unwrap_or_default()
        ))
        .await
    }

    pub async fn timeline(&self, id: &SessionId, before: Option<u64>) -> Result<Timeline, Failure> {
        self.get(
            &(session_path(id, "")
                + &before
                    .map(|before| format!("&before={before}"))
                    .unwrap_or_default()),
        )
        .await
    }

    pub async fn compose(
        &self,
        id: &SessionId,
        message_id: &str,
        text: &str,
        literal: bool,
    ) -> Result<(), Failure> {
        let body = json!({"id": message_id, "text": text, "literal": literal}).to_string();
        self.post::<IgnoredAny>(&session_path(id, "/messages"), body)
            .await
            .map(drop)
    }

    pub fn review_url(&self, id: &QuestionId, part: &str) -> String {
        self.url(&review_path(id, part))
    }

    pub async fn review_page(&self, id: &QuestionId, query: &str) -> Result<ReviewPage, Failure> {
        self.get(&review_path(id, &format!("view?{query}"))).await
    }

    pub async fn review_content(&self, id: &QuestionId) -> Result<String, Failure> {
        fetch(
            Request::get(&self.review_url(id, "content")),
            JsValue::NULL,
            GIVE_UP_AFTER_MS,
        )
        .await
    }

    pub async fn line_comments(&self, id: &QuestionId) -> Result<Vec<Quoted>, Failure> {
        self.get(&review_path(id, "comments")).await
    }

    /// Every control that was edited on any device.
    pub async fn draft(&self, id: &QuestionId) -> Result<Edits, Failure> {
        #[derive(Deserialize)]
        struct Stored {
            controls: Edits,
        }
        self.get(&draft_path(id))
            .await
            .map(|Stored { controls }| controls)
    }

    pub async fn edit_draft(&self, id: &QuestionId, edits: &Edits) -> Result<(), Failure> {
        self.post::<IgnoredAny>(&draft_path(id), json!({"controls": edits}).to_string())
            .await
            .map(drop)
    }

    /// Sends the edits in a request that outlives the page. Browsers allow only a small one, so the longest
    /// controls may be left out.
    pub fn edit_draft_while_leaving(&self, id: &QuestionId, mut edits: Edits) {
        let body = loop {
            let longest = edits
                .iter()
                .max_by_key(|(_, values)| values.iter().map(String::len).sum::<usize>());
            let Some(longest) = longest.map(|(name, _)| name.clone()) else {
                return;
            };
            let body = json!({"controls": edits}).to_string();
            if body.len() <= MAX_KEEPALIVE_BYTES {
                break body;
            }
            edits.remove(&longest);
        };
        // gloo-net has no `keepalive`.
        let headers =
            json!({"content-type": "application/json", "x-csrf-token": self.csrf_token()});
        let options =
            json!({"method": "POST", "keepalive": true, "headers": headers, "body": body});
        if let Ok(options) = js_sys::JSON::parse(&options.to_string()) {
            let reply = window()
                .fetch_with_str_and_init(&self.url(&draft_path(id)), options.unchecked_ref());
            spawn_local(async { drop(JsFuture::from(reply).await) });
        }
    }

    pub async fn send(&self, command: &Command) -> Result<(), Failure> {
        let body = serde_json::to_string(command).unwrap_or_default();
        self.post::<IgnoredAny>("questions/commands", body)
            .await
            .map(drop)
    }

    pub async fn upload(&self, id: &QuestionId, file: File) -> Result<Attachment, Failure> {
        let path = format!(
            "questions/{}/files?name={}",
            escape_url_part(id.as_str()),
            escape_url_part(&file.name())
        );
        parse(&fetch(self.write(&path), file.into(), GIVE_UP_UPLOAD_AFTER_MS).await?)
    }

    pub fn file_url(&self, file: &Attachment) -> String {
        self.url(&format!("files/{}", escape_url_part(file.file_id.as_str())))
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
        self.post::<IgnoredAny>("sign-out", "{}".into())
            .await
            .map(drop)
    }

    async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Failure> {
        parse(
            &fetch(
                Request::get(&self.url(path)),
                JsValue::NULL,
                GIVE_UP_AFTER_MS,
            )
            .await?,
        )
    }

    async fn post<T: DeserializeOwned>(&self, path: &str, body: String) -> Result<T, Failure> {
        let request = self.write(path).header("content-type", "application/json");
        parse(&fetch(request, body.into(), GIVE_UP_AFTER_MS).await?)
    }

    fn write(&self, path: &str) -> RequestBuilder {
        Request::post(&self.url(path)).header("x-csrf-token", &self.csrf_token())
    }

    /// Read each time, since another tab may have signed in anew.
    fn csrf_token(&self) -> String {
        storage::csrf_token(&self.base_path).unwrap_or_default()
    }
}

#[derive(Clone, Deserialize)]
pub(crate) struct Quoted {
    #[serde(flatten)]
    pub comment: LineComment,
    pub quote: String,
}

fn draft_path(id: &QuestionId) -> String {
    format!("questions/{}/draft", escape_url_part(id.as_str()))
}

fn review_path(id: &QuestionId, part: &str) -> String {
    format!("reviews/{}/{part}", escape_url_part(id.as_str()))
}

/// The id goes in the query, because a browser would resolve a session named `..` in a path.
fn session_path(id: &SessionId, below: &str) -> String {
    format!("sessions/-{below}?session={}", escape_url_part(id.as_str()))
}

async fn fetch(
    request: RequestBuilder,
    body: JsValue,
    patience_ms: u32,
) -> Result<String, Failure> {
    let request = request.abort_signal(Some(&AbortSignal::timeout_with_u32(patience_ms)));
    let request = if body.is_null() {
        request.build()
    } else {
        request.body(body)
    };
    let response = request
        .map_err(unreachable)?
        .send()
        .await
        .map_err(unreachable)?;
    let text = response.text().await.map_err(unreachable)?;
    if response.status() == 200 {
        return Ok(text);
    }
    let error: ApiError = parse(&text)?;
    let is_signed_out = response.status() == 401 || error.code == ErrorCode::Forbidden;
    Err(if is_signed_out {
        Failure::SignedOut(error)
    } else {
        Failure::Refused(error)
    })
}

/// A reply that is not the server's, such as a proxy's error page, is no verdict.
fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Failure> {
    serde_json::from_str(text).map_err(unreachable)
}

fn unreachable<E>(_: E) -> Failure {
    Failure::Unreachable
}
