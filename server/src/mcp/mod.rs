//! The MCP server. One handler serves stdio and HTTP, and calls the tools through a [`Transport`].

pub(crate) mod framing;
mod reply;

use std::sync::Arc;
use std::time::Duration;

use ask_user_shared::{ApiError, Asker, ErrorCode, SessionId};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::agent::{AgentCall, Transport};
use crate::clients::mcp as clients;
use crate::tools::{self, CallOptions, SYSTEM_PROMPT, ToolDefinition, ToolResult};
use crate::util::secret;

/// Often enough for the clients that give up after a minute without progress.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(10);

/// How long a call has to ask its question after the client has left. A client that pipes one
/// request in closes its input before the question is even asked.
const DISCONNECT_GRACE: Duration = Duration::from_secs(1);

/// A call tries to reach the server for as long as it may wait, within these bounds. A long wait
/// is meant for a person, and not for a server that may never come.
const MIN_CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_CONNECT_TIMEOUT: Duration = Duration::from_secs(25);

/// What is known of the client from its stdio or HTTP connection.
#[derive(Clone)]
pub(crate) struct Connection {
    /// The default session, and any `wait` and `agent` that override those chosen for the client.
    pub options: CallOptions,
    /// The client's name, where its requests do not carry it.
    pub client: Option<String>,
    /// Identifies the caller's credential, if the protocol has no connection to name a session.
    pub stateless_caller: Option<String>,
    /// Whether the client started this process, and so gave it its environment.
    pub is_stdio: bool,
    /// Cancelled once nobody will read the result.
    pub client_gone: CancellationToken,
}

#[derive(Clone)]
pub(crate) struct Handler<T> {
    transport: Arc<T>,
    connection: Connection,
}

impl<T: Transport + 'static> ServerHandler for Handler<T> {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().build();
        let server = Implementation::new("ask-user", env!("CARGO_PKG_VERSION"));
        ServerConfig::new(capabilities)
            .with_server_info(server.with_title("Ask the user"))
            .with_instructions(SYSTEM_PROMPT)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut definitions = tools::definitions();
        if clients::validates_first(&self.client(&context)) {
            for tool in &mut definitions {
                remove_required(&mut tool.input_schema);
            }
        }
        let tools = definitions.into_iter().map(to_mcp_tool).collect();
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let input = Value::Object(request.arguments.unwrap_or_default());
        let (status, status_changes) = watch::channel("Asking the user".to_owned());
        let result = tokio::select! {
            result = self.run(&request.name, input, &context, status) => result,
            never = report_progress(&context, status_changes) => match never {},
        };
        let reply = match result {
            Ok(result) => reply::success(result, &*self.transport, &self.client(&context)).await,
            Err(error) if error.code == ErrorCode::NotFound => {
                return Err(ErrorData::invalid_params(error.message, None));
            }
            Err(error) => reply::failure(&error),
        };
        Ok(reply.into())
    }
}

impl<T: Transport> Handler<T> {
    pub fn new(transport: Arc<T>, connection: Connection) -> Self {
        Self {
            transport,
            connection,
        }
    }

    /// Calls the tool without waiting, and then waits for as long as the client allows. So the
    /// question is known before the wait, and stays open if the client cancels or leaves.
    async fn run(
        &self,
        name: &str,
        input: Value,
        context: &RequestContext<RoleServer>,
        status: watch::Sender<String>,
    ) -> Result<ToolResult, ApiError> {
        let mut options = self.options(context);
        let started_at = Instant::now();
        let client_has_left = async {
            self.connection.client_gone.cancelled().await;
            tokio::time::sleep(DISCONNECT_GRACE).await;
        };
        let first = tokio::select! {
            biased;
            () = context.ct.cancelled() => return Err(abandoned()),
            () = client_has_left => return Err(abandoned()),
            first = self.start(name, input, &mut options) => first?,
        };
        if first.awaited().is_none() {
            return Ok(first);
        }
        status.send_replace(match first.pending() {
            Some((_, url)) => format!("Waiting for an answer at {url}"),
            None => "Waiting for a message".into(),
        });
        let elapsed = started_at.elapsed();
        options.wait = options.wait.map(|wait| wait.saturating_sub(elapsed));
        let call = AgentCall::new(&*self.transport, options);
        let last = tokio::select! {
            biased;
            () = context.ct.cancelled() => None,
            () = self.connection.client_gone.cancelled() => None,
            last = call.resume(&first) => last.map_err(Into::into)?,
        };
        Ok(first.followed_by(last))
    }

    /// A stateless client keeps one session, so that the person's messages reach it. If that
    /// session already waits, the question is from a parallel conversation and gets a new one.
    async fn start(
        &self,
        name: &str,
        input: Value,
        options: &mut CallOptions,
    ) -> Result<ToolResult, ApiError> {
        if options.session_id.is_none()
            && let Some(caller) = &self.connection.stateless_caller
        {
            options.session_id = stateless_session(caller, options);
            match self.call_without_wait(name, input.clone(), options).await {
                Err(error) if error.code == ErrorCode::PendingExists => options.session_id = None,
                result => return result,
            }
        }
        self.call_without_wait(name, input, options).await
    }

    async fn call_without_wait(
        &self,
        name: &str,
        input: Value,
        options: &CallOptions,
    ) -> Result<ToolResult, ApiError> {
        let max_wait = options.wait.unwrap_or_default();
        let mut options = options.clone().wait(Duration::ZERO);
        options.connect_timeout = max_wait.clamp(MIN_CONNECT_TIMEOUT, MAX_CONNECT_TIMEOUT);
        let call = AgentCall::new(&*self.transport, options);
        call.run(name, input).await.map_err(Into::into)
    }

    fn client(&self, context: &RequestContext<RoleServer>) -> String {
        self.connection
            .client
            .clone()
            .or_else(|| clients::name(context))
            .unwrap_or_default()
    }

    fn options(&self, context: &RequestContext<RoleServer>) -> CallOptions {
        let client = self.client(context);
        let mut options = self.connection.options.clone().with_call_id();
        options.session_id = clients::session_hint(&context.meta).or(options.session_id);
        options.asker.agent = options.asker.agent.or_else(|| clients::shown_name(&client));
        let takes_progress = context.meta.get_progress_token().is_some();
        let max_wait = clients::max_wait(&client, takes_progress, self.connection.is_stdio);
        options.wait.get_or_insert(max_wait);
        options
    }
}

fn abandoned() -> ApiError {
    let message = "The call was abandoned. Nobody has decided.";
    ApiError::new(ErrorCode::RuntimeUnavailable, message)
}

/// The same for every call with one credential, client name and workspace.
fn stateless_session(caller: &str, options: &CallOptions) -> Option<SessionId> {
    let mut asker = Asker::default();
    asker.agent = options.asker.agent.clone();
    asker.workspace = options.asker.workspace.clone();
    let hash = secret::hash(serde_json::json!([caller, asker]).to_string());
    format!("mcp-{hash:.16}").parse().ok()
}

fn to_mcp_tool(definition: ToolDefinition) -> Tool {
    let ToolDefinition {
        name,
        title,
        description,
        input_schema,
        is_destructive,
    } = definition;
    let schema = if let Value::Object(schema) = input_schema {
        schema
    } else {
        Default::default()
    };
    let annotations = ToolAnnotations::new()
        .read_only(!is_destructive)
        .destructive(is_destructive)
        .open_world(false);
    Tool::new(name, description, schema)
        .with_title(title)
        .with_annotations(annotations)
}

/// Removes every list of required properties from a schema.
fn remove_required(schema: &mut Value) {
    let Some(entries) = schema.as_object_mut() else {
        return;
    };
    // A form's field has a property called `required` too, which is not a list.
    entries.retain(|key, value| key != "required" || !value.is_array());
    for value in entries.values_mut() {
        remove_required(value);
    }
}

/// Reports progress at once, whenever the status changes, and at every `PROGRESS_INTERVAL`.
async fn report_progress(
    context: &RequestContext<RoleServer>,
    mut status: watch::Receiver<String>,
) -> std::convert::Infallible {
    if let Some(token) = context.meta.get_progress_token() {
        for step in 1_u32.. {
            let message = status.borrow_and_update().clone();
            let progress =
                ProgressNotificationParam::new(token.clone(), step.into()).with_message(message);
            // A client that has gone is noticed by the call itself.
            let _ = context.peer.notify_progress(progress).await;
            let _ = tokio::time::timeout(PROGRESS_INTERVAL, status.changed()).await;
        }
    }
    std::future::pending().await
}
