//! `/mcp`: MCP over streamable HTTP.

mod running_calls;
mod session_header;

use std::sync::Arc;

use ask_user_shared::MAX_BODY_BYTES;
use axum::body::{Body as RawBody, Bytes};
use axum::http::request::Parts;
use axum::http::{HeaderName, Request, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Extension, Json, Router};
use futures_util::{StreamExt, stream};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use self::running_calls::{RequestKey, RunningCall, RunningCalls};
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
use crate::tools::CallOptions;

const VERSION_HEADER: HeaderName = HeaderName::from_static("mcp-protocol-version");
const EVENT_STREAM: &str = "text/event-stream";

/// The first revision without a session header. Revisions are dates, so they sort as text.
const FIRST_STATELESS_REVISION: &str = "2026-07-28";

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/mcp", post(serve))
        .route_layer(Extension(Arc::new(RunningCalls::default())))
}

/// What all the messages of one HTTP request share.
struct McpRequest {
    tools: Tools,
    options: CallOptions,
    calls: Arc<RunningCalls>,
    parts: Parts,
}

async fn serve(
    Agent(tools): Agent,
    Extension(origin): Extension<RequestOrigin>,
    Extension(calls): Extension<Arc<RunningCalls>>,
    ValidQuery(query): ValidQuery<CallQuery>,
    parts: Parts,
    body: Body,
) -> HttpResult<Response> {
    let mut incoming = body.parse(|bytes| Ok(Incoming::read(bytes))).await?;
    // An MCP client has no way to confirm a result, and uses one address for all of its calls.
    let options = CallOptions {
        call_id: None,
        confirms_delivery: false,
        ..query.into_options(origin)
    };
    let request = McpRequest {
        tools,
        options,
        calls,
        parts,
    };
    let response = if incoming.is_batch {
        request.serve_batch(incoming).await
    } else if let Some(message) = incoming.messages.pop() {
        request.serve_message(message).await
    } else if let Some(refusal) = incoming.refusals.pop() {
        (StatusCode::BAD_REQUEST, Json(refusal)).into_response()
    } else {
        StatusCode::ACCEPTED.into_response()
    };
    Ok(([("x-accel-buffering", "no")], response).into_response())
}

impl McpRequest {
    /// Replies with one event stream, in which each response comes as soon as it is ready.
    async fn serve_batch(&self, batch: Incoming) -> Response {
        let mut bodies = Vec::new();
        for refusal in batch.refusals {
            bodies.push(RawBody::from(format!("data: {refusal}\n\n")));
        }
        for message in batch.messages {
            let response = self.serve_message(message).await;
            let content_type = response.headers().get(header::CONTENT_TYPE);
            if content_type.is_some_and(|kind| kind == EVENT_STREAM) {
                bodies.push(response.into_body());
            } else if response.status() != StatusCode::ACCEPTED {
                // A fault in the request's headers, which every message of the batch has.
                return response;
            }
        }
        if bodies.is_empty() {
            return StatusCode::ACCEPTED.into_response();
        }
        let events = stream::select_all(bodies.into_iter().map(RawBody::into_data_stream));
        let body = RawBody::from_stream(events);
        ([(header::CONTENT_TYPE, EVENT_STREAM)], body).into_response()
    }

    async fn serve_message(&self, message: Value) -> Response {
        let mut connection = Connection {
            is_stdio: false,
            options: self.options.clone(),
            client: None,
            stateless_caller: None,
            client_gone: CancellationToken::new(),
        };
        if self.is_stateless() {
            connection.stateless_caller = Some(json!(self.tools.caller.party()).to_string());
        }
        let mut running_call = None;
        if let Some((session_id, client_name)) = session_header::read(&self.parts.headers) {
            connection.client = Some(client_name);
            let options = &mut connection.options;
            options.session_id.get_or_insert(session_id.clone());
            let cancelled_id = framing::cancelled_id(&message);
            let key = RequestKey {
                session_id,
                request_id: cancelled_id.unwrap_or(&message["id"]).to_string(),
            };
            options.call_key = self.shared_key(&key);
            if cancelled_id.is_some() {
                self.cancel(&key).await;
            }
            if message["method"] == "tools/call" {
                let call = self.calls.start(key);
                connection.client_gone = call.cancelled.clone();
                running_call = Some(call);
            }
        }

        let mut response = self.run_handler(connection, &message, running_call).await;
        if message["method"] == "initialize" {
            let client_name = message["params"]["clientInfo"]["name"].as_str();
            session_header::insert_new(response.headers_mut(), client_name.unwrap_or_default());
        }
        response
    }

    /// The name by which other nodes know the call. `None` if there can be no other node.
    fn shared_key(&self, key: &RequestKey) -> Option<CallKey> {
        let name = format!("{} {}", key.request_id, key.session_id);
        CallKey::new(&self.tools.caller, &name)
    }

    /// Cancels a call here, or else tells the node that is running it.
    async fn cancel(&self, key: &RequestKey) {
        if self.calls.cancel(key) {
            return;
        }
        if let Some(shared_key) = self.shared_key(key) {
            // At worst the answer counts as delivered, and can still be read by its id.
            let _ = cancelled_calls::cancel(&self.tools.caller, &shared_key).await;
        }
    }

    /// Passes one message to the MCP library, as if it had been the request's whole body.
    async fn run_handler(
        &self,
        connection: Connection,
        message: &Value,
        running_call: Option<RunningCall>,
    ) -> Response {
        let handler = Handler::new(Arc::new(self.tools.clone()), connection);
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
        let request = Request::from_parts(self.parts.clone(), RawBody::from(message.to_string()));
        let response = service.handle(request).await;
        response.map(|body| {
            let events = RawBody::new(body).into_data_stream();
            RawBody::from_stream(events.map(move |event| {
                // The stream owns the call, so that it can be cancelled until the stream ends.
                let _running_call = &running_call;
                event.map(|event| with_status_first(&event).unwrap_or(event))
            }))
        })
    }

    fn is_stateless(&self) -> bool {
        let header = self.parts.headers.get(VERSION_HEADER);
        let revision = header.and_then(|revision| revision.to_str().ok());
        revision.is_some_and(|revision| revision >= FIRST_STATELESS_REVISION)
    }
}

/// Writes one of rmcp's events again, in our order of keys. `None` if it holds no message.
fn with_status_first(event: &[u8]) -> Option<Bytes> {
    let message = serde_json::from_slice(event.strip_prefix(b"data: ")?).ok()?;
    let encoded = framing::encode(&message).ok()?;
    Some(format!("data: {encoded}\n\n").into())
}
