//! `/mcp`: MCP over streamable HTTP.
//!
//! The server keeps no MCP session, so a restart loses none. What it must know of a connection later (a session id
//! and the client's name) it gives to the client as `Mcp-Session-Id`, which the client sends back with each request.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use ask_user_shared::{MAX_BODY_BYTES, SessionId};
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, Request};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Extension, Router};
use futures_util::StreamExt;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::body::Body;
use super::error::HttpResult;
use super::extract::ValidQuery;
use super::guard::Visit;
use super::identity::Agent;
use super::tools::CallQuery;
use crate::app::App;
use crate::mcp::{Connection, Handler, with_object_arguments};
use crate::sync::lock;
use crate::tools::new_session_id;

const SESSION_HEADER: HeaderName = HeaderName::from_static("mcp-session-id");

/// Keeps the header within what proxies pass on.
const LONGEST_CLIENT_NAME: usize = 100;

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new().route("/mcp", post(serve)).route_layer(Extension(Arc::new(Calls::default())))
}

async fn serve(
    Agent(mut tools): Agent,
    Extension(visit): Extension<Visit>,
    Extension(calls): Extension<Arc<Calls>>,
    ValidQuery(query): ValidQuery<CallQuery>,
    parts: Parts,
    body: Body,
) -> HttpResult<Response> {
    let bytes = body.unparsed_json()?;
    // rmcp reports a malformed message.
    let message: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let (session, client) = parts.headers.get(SESSION_HEADER).and_then(read_ticket).unzip();
    let mut call = None;
    if let Some(session) = session.clone() {
        let is_cancel = message["method"] == "notifications/cancelled";
        let key =
            (session, if is_cancel { &message["params"]["requestId"] } else { &message["id"] }.to_string());
        tools.service = tools.service.for_call(&format!("{} {}", key.1, key.0));
        if is_cancel && !calls.cancel(&key) {
            // At worst the answer counts as delivered, and can still be read by its id.
            let _ = tools.service.cancel_call().await;
        }
        call = (message["method"] == "tools/call").then(|| calls.begin(key));
    }
    let mut options = query.into_options(visit);
    options.session_id = options.session_id.or(session);
    let leaving = call.as_ref().map(|call| call.cancelled.clone()).unwrap_or_default();
    let handler = Handler::new(Arc::new(tools), Connection { options, client, leaving });

    // The guard has checked Host and Origin, and knows the public URL.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_max_request_body_bytes(MAX_BODY_BYTES);
    let service = StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let response = service
        .handle(Request::from_parts(parts, axum::body::Body::from(with_object_arguments(bytes))))
        .await;
    let mut response = response.map(|body| {
        let chunks = axum::body::Body::new(body).into_data_stream();
        axum::body::Body::from_stream(chunks.inspect(move |_| {
            let _in_flight = &call;
        }))
    });
    if message["method"] == "initialize" {
        let client = message["params"]["clientInfo"]["name"].as_str().unwrap_or_default();
        response.headers_mut().extend(ticket(client).map(|ticket| (SESSION_HEADER, ticket)));
    }
    Ok(([("x-accel-buffering", "no")], response).into_response())
}

fn ticket(client: &str) -> Option<HeaderValue> {
    let name: String = client.chars().take(LONGEST_CLIENT_NAME).collect();
    HeaderValue::try_from(format!("{}.{}", new_session_id(), hex::encode(name))).ok()
}

fn read_ticket(ticket: &HeaderValue) -> Option<(SessionId, String)> {
    let (session, client) = ticket.to_str().ok()?.split_once('.')?;
    Some((session.parse().ok()?, String::from_utf8(hex::decode(client).ok()?).ok()?))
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
        let cancelled = lock(&self.0).entry(key.clone()).or_default().clone();
        Call { calls: self, key, cancelled }
    }

    /// Returns whether this node has the call.
    fn cancel(&self, key: &(SessionId, String)) -> bool {
        lock(&self.0).get(key).inspect(|call| call.cancel()).is_some()
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        lock(&self.calls.0).remove(&self.key);
    }
}
