//! `/mcp`: MCP over streamable HTTP.
//!
//! The server keeps no MCP session, so a restart loses none. What it must know of a connection later (a session id
//! and the client's name) it gives to the client as `Mcp-Session-Id`, which the client sends back with each request.

use std::collections::HashMap;
use std::sync::Arc;

use ask_user_shared::{MAX_BODY_BYTES, SessionId};
use axum::body::Bytes;
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, Request, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Extension, Json, Router};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::App;
use super::body::Body;
use super::error::HttpResult;
use super::extract::ValidQuery;
use super::guard::RequestOrigin;
use super::roles::Agent;
use super::tools::CallQuery;
use crate::agent::Tools;
use crate::core::cancelled_calls::{self, CallKey};
use crate::mcp::framing::{self, Incoming};
use crate::mcp::{Connection, Handler};
use crate::tools::{CallOptions, new_session_id};

const SESSION_HEADER: HeaderName = HeaderName::from_static("mcp-session-id");
const VERSION_HEADER: HeaderName = HeaderName::from_static("mcp-protocol-version");
const EVENT_STREAM: &str = "text/event-stream";

/// The first revision without a session header. Revisions are dates, so they sort as text.
const FIRST_STATELESS_REVISION: &str = "2026-07-28";

/// Keeps the header within what proxies pass on.
const MAX_CLIENT_NAME_CHARS: usize = 100;

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/mcp", post(serve))
        .route_layer(Extension(Arc::new(Calls::default())))
}

/// What all the messages of one HTTP request share.
struct Exchange {
    tools: Tools,
    options: CallOptions,
    calls: Arc<Calls>,
    parts: Parts,
}

async fn serve(
    Agent(tools): Agent,
    Extension(origin): Extension<RequestOrigin>,
    Extension(calls): Extension<Arc<Calls>>,
    ValidQuery(query): ValidQuery<CallQuery>,
    parts: Parts,
    body: Body,
) -> HttpResult<Response> {
    let mut incoming = body.parse(|bytes| Ok(Incoming::read(bytes))).await?;
    // An MCP client has no way to confirm a result.
    let options = CallOptions {
        confirms_delivery: false,
        ..query.into_options(origin)
    };
    let exchange = Exchange {
        tools,
        options,
        calls,
        parts,
    };
    let response = if incoming.is_batch {
        exchange.serve_batch(incoming).await
    } else if let Some(message) = incoming.messages.pop() {
        exchange.serve_message(message).await
    } else if let Some(refusal) = incoming.refusals.pop() {
        (StatusCode::BAD_REQUEST, Json(refusal)).into_response()
    } else {
        StatusCode::ACCEPTED.into_response()
    };
    Ok(([("x-accel-buffering", "no")], response).into_response())
}

impl Exchange {
    /// Replies with one event stream, in which each response comes as soon as it is ready.
    async fn serve_batch(&self, batch: Incoming) -> Response {
        let mut bodies = Vec::new();
        for refusal in batch.refusals {
            bodies.push(axum::body::Body::from(format!("data: {refusal}\n\n")));
        }
        for message in batch.messages {
            let response = self.serve_message(message).await;
            if response
                .headers()
                .get(header::CONTENT_TYPE)
                .is_some_and(|kind| kind == EVENT_STREAM)
            {
                bodies.push(response.into_body());
            } else if response.status() != StatusCode::ACCEPTED {
                // A fault in the request's headers, which every message of the batch has.
                return response;
            }
        }
        if bodies.is_empty() {
            return StatusCode::ACCEPTED.into_response();
        }
        let events = stream::select_all(bodies.into_iter().map(axum::body::Body::into_data_stream));
        (
            [(header::CONTENT_TYPE, EVENT_STREAM)],
            axum::body::Body::from_stream(events),
        )
            .into_response()
    }

    async fn serve_message(&self, message: Value) -> Response {
        let (session, client) = self
            .parts
            .headers
            .get(SESSION_HEADER)
            .and_then(read_session_header)
            .unzip();
        let tools = self.tools.clone();
        let mut options = self.options.clone();
        let mut call = None;
        if let Some(session) = session.clone() {
            let cancelled_id = framing::cancelled_id(&message);
            let key = (session, cancelled_id.unwrap_or(&message["id"]).to_string());
            options.call_key = CallKey::new(&tools.caller, &format!("{} {}", key.1, key.0));
            if cancelled_id.is_some()
                && !self.calls.cancel(&key)
                && let Some(call_key) = &options.call_key
            {
                // At worst the answer counts as delivered, and can still be read by its id.
                let _ = cancelled_calls::cancel(&tools.caller, call_key).await;
            }
            call = (message["method"] == "tools/call").then(|| self.calls.clone().begin(key));
        }
        options.session_id = options.session_id.or(session);
        let stateless_caller = self
            .is_stateless()
            .then(|| json!(tools.caller.party()).to_string());
        let leaving = call
            .as_ref()
            .map(|call| call.cancelled.clone())
            .unwrap_or_default();
        let handler = Handler::new(
            Arc::new(tools),
            Connection {
                options,
                client,
                stateless_caller,
                leaving,
            },
        );

        // The guard has checked Host and Origin, and knows the public URL.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_legacy_session_mode(false)
            .with_max_request_body_bytes(2 * MAX_BODY_BYTES);
        let service = StreamableHttpService::new(
            move || Ok(handler.clone()),
            Arc::new(NeverSessionManager::default()),
            config,
        );
        let request = Request::from_parts(
            self.parts.clone(),
            axum::body::Body::from(message.to_string()),
        );
        let mut response = service.handle(request).await.map(|body| {
            let events = axum::body::Body::new(body).into_data_stream();
            axum::body::Body::from_stream(events.map(move |event| {
                let _in_flight = &call;
                event.map(|event| with_status_first(&event).unwrap_or(event))
            }))
        });
        if message["method"] == "initialize" {
            let client = message["params"]["clientInfo"]["name"]
                .as_str()
                .unwrap_or_default();
            response
                .headers_mut()
                .extend(session_header(client).map(|value| (SESSION_HEADER, value)));
        }
        response
    }

    fn is_stateless(&self) -> bool {
        let revision = self
            .parts
            .headers
            .get(VERSION_HEADER)
            .and_then(|revision| revision.to_str().ok());
        revision.is_some_and(|revision| revision >= FIRST_STATELESS_REVISION)
    }
}

/// Writes one of rmcp's events again, in our order of keys. `None` if it holds no message.
fn with_status_first(event: &[u8]) -> Option<Bytes> {
    let message = serde_json::from_slice(event.strip_prefix(b"data: ")?).ok()?;
    Some(format!("data: {}\n\n", framing::encode(&message).ok()?).into())
}

/// The value of `Mcp-Session-Id` for a new connection: its session and its client's name.
fn session_header(client: &str) -> Option<HeaderValue> {
    let name: String = client.chars().take(MAX_CLIENT_NAME_CHARS).collect();
    HeaderValue::try_from(format!("{}.{}", new_session_id(), hex::encode(name))).ok()
}

fn read_session_header(value: &HeaderValue) -> Option<(SessionId, String)> {
    let (session, client) = value.to_str().ok()?.split_once('.')?;
    Some((
        session.parse().ok()?,
        String::from_utf8(hex::decode(client).ok()?).ok()?,
    ))
}

/// The calls in flight, by connection and request id. A client cancels one in a request of its own and may leave the
/// first open, which would then use up the answer.
#[derive(Default)]
struct Calls(Mutex<HashMap<(SessionId, String), CancellationToken>>);

/// Can be cancelled until it is dropped.
struct Call {
    calls: Arc<Calls>,
    key: (SessionId, String),
    cancelled: CancellationToken,
}

impl Calls {
    fn begin(self: Arc<Self>, key: (SessionId, String)) -> Call {
        let cancelled = self.0.lock().entry(key.clone()).or_default().clone();
        Call {
            calls: self,
            key,
            cancelled,
        }
    }

    /// Returns whether this node has the call.
    fn cancel(&self, key: &(SessionId, String)) -> bool {
        self.0
            .lock()
            .get(key)
            .inspect(|call| call.cancel())
            .is_some()
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.calls.0.lock().remove(&self.key);
    }
}
