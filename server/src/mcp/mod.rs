//! The MCP door. One handler serves both transports, over whatever [`Backend`] has the tools.

pub(crate) mod framing;
mod reply;

use std::sync::Arc;
use std::time::Duration;

use ask_user_shared::{ApiError, ErrorCode, SessionId};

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

use crate::clients::mcp as clients;
use crate::tools::{self, Backend, CallOptions, SYSTEM_PROMPT, ToolDefinition, ToolResult};
use crate::util::secret;

/// Often enough for the clients that give up after a minute without progress.
const PROGRESS_EVERY: Duration = Duration::from_secs(10);

const PARTING_GRACE: Duration = Duration::from_secs(1);

/// What a transport knows of its client.
#[derive(Clone)]
pub(crate) struct Connection {
    /// The session of a call that has no hint of its own, and any `wait` and `agent` that override the client's.
    pub options: CallOptions,
    /// The client's name, where its requests do not carry it.
    pub client: Option<String>,
    /// Stands for the caller's credential, where the protocol has no connection that could name a session.
    pub stateless_caller: Option<String>,
    /// Cancelled once nobody will read the result.
    pub leaving: CancellationToken,
}

#[derive(Clone)]
pub(crate) struct Handler {
    backend: Arc<dyn Backend>,
    connection: Connection,
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(
                Implementation::new("ask-user", env!("CARGO_PKG_VERSION"))
                    .with_title("Ask the user"),
            )
            .with_instructions(SYSTEM_PROMPT)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut definitions = tools::definitions();
        if clients::validates_first(&self.client(&context)) {
            definitions
                .iter_mut()
                .for_each(|tool| require_nothing(&mut tool.input_schema));
        }
        Ok(ListToolsResult::with_all_items(
            definitions.into_iter().map(describe).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let input = Value::Object(request.arguments.unwrap_or_default());
        let (status, news) = watch::channel("Asking the user".to_owned());
        let result = tokio::select! {
            result = self.run(&request.name, input, &context, status) => result,
            never = report_progress(&context, news) => match never {},
        };
        Ok(match result {
            Ok(result) => reply::success(result, &*self.backend, &self.client(&context))
                .await
                .into(),
            Err(error) if error.code == ErrorCode::NotFound => {
                return Err(ErrorData::invalid_params(error.message, None));
            }
            Err(error) => reply::failure(&error).into(),
        })
    }
}

impl Handler {
    pub fn new(backend: Arc<dyn Backend>, connection: Connection) -> Self {
        Self {
            backend,
            connection,
        }
    }

    /// One slice of the wait. A client that cancels or goes only ends the slice: the question stays.
    async fn run(
        &self,
        name: &str,
        input: Value,
        context: &RequestContext<RoleServer>,
        status: watch::Sender<String>,
    ) -> Result<ToolResult, ApiError> {
        let mut options = self.options(context);
        let started_at = Instant::now();
        // A client that pipes one request in has closed its input before the question is even asked.
        let left_a_moment_ago = async {
            self.connection.leaving.cancelled().await;
            tokio::time::sleep(PARTING_GRACE).await;
        };
        let abandoned = || {
            ApiError::new(
                ErrorCode::RuntimeUnavailable,
                "The call was abandoned. Nobody has decided.",
            )
        };
        let first = tokio::select! {
            biased;
            () = context.ct.cancelled() => return Err(abandoned()),
            () = left_a_moment_ago => return Err(abandoned()),
            first = self.begin(name, input, &mut options) => first?,
        };
        if first.next_call().is_none() {
            return Ok(first);
        }
        status.send_replace(
            first
                .pending()
                .map_or("Waiting for a message".into(), |(_, url)| {
                    format!("Waiting for an answer at {url}")
                }),
        );
        let options = CallOptions {
            wait: options
                .wait
                .map(|slice| slice.saturating_sub(started_at.elapsed())),
            ..options
        };
        let ended = tokio::select! {
            biased;
            () = context.ct.cancelled() => None,
            () = self.connection.leaving.cancelled() => None,
            ended = self.backend.resume(&first, options) => ended?,
        };
        Ok(first.followed_by(ended))
    }

    /// A stateless client keeps one session, so that the person's messages reach it. A question that it asks while that
    /// session already waits is from a parallel conversation, and gets a new one.
    async fn begin(
        &self,
        name: &str,
        input: Value,
        options: &mut CallOptions,
    ) -> Result<ToolResult, ApiError> {
        if options.session_id.is_none()
            && let Some(caller) = &self.connection.stateless_caller
        {
            options.session_id = lasting_session(caller, options);
            match self
                .backend
                .begin(name, input.clone(), options.clone())
                .await
            {
                Err(error) if error.code == ErrorCode::PendingExists => options.session_id = None,
                result => return result,
            }
        }
        self.backend.begin(name, input, options.clone()).await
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
        options.wait.get_or_insert(clients::slice(
            &client,
            context.meta.get_progress_token().is_some(),
        ));
        options
    }
}

/// The same for every call with one credential, client name and workspace.
fn lasting_session(caller: &str, options: &CallOptions) -> Option<SessionId> {
    let hash = secret::hash(serde_json::json!([caller, options.asker]).to_string());
    format!("mcp-{hash:.16}").parse().ok()
}

fn describe(definition: ToolDefinition) -> Tool {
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

fn require_nothing(schema: &mut Value) {
    let Some(entries) = schema.as_object_mut() else {
        return;
    };
    // A field has a property of that name too.
    entries.retain(|key, value| key != "required" || !value.is_array());
    entries.values_mut().for_each(require_nothing);
}

/// Reports at once, whenever the status changes, and every so often.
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
            let _ = tokio::time::timeout(PROGRESS_EVERY, status.changed()).await;
        }
    }
    std::future::pending().await
}
