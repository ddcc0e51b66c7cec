//! The tools that an agent calls. Each is written once here; HTTP and in-process calls are only doors to them.

mod ask_user;
mod cancel_question;
mod prompt;
mod result;
mod wait_for_answer;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use ask_user_front::Route;
use ask_user_shared::{ApiError, Asker, ErrorCode, Issue, QuestionId, SessionId};
use serde::Serialize;
use serde_json::{Value, json};
use uuid::Uuid;

pub(crate) use self::prompt::SYSTEM_PROMPT;
pub use self::result::{ToolOutcome, ToolResult};
use crate::service::{Service, ServiceResult};
use crate::site::Site;
use crate::store::async_trait;

const TOOLS: [&dyn Tool; 3] =
    [&ask_user::AskUser, &wait_for_answer::WaitForAnswer, &cancel_question::CancelQuestion];

#[async_trait]
trait Tool: Sync {
    fn name(&self) -> &'static str;
    fn title(&self) -> &'static str;
    fn description(&self) -> String;
    /// Plain JSON Schema, since many clients and models cope with nothing more.
    fn input_schema(&self) -> Value;
    async fn run(&self, input: &Value, call: &Call<'_>) -> ServiceResult<ToolResult>;
}

/// What a function-calling host tells its model about a tool.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolDefinition {
    /// The name to call it by.
    pub name: String,
    /// A name for people.
    pub title: String,
    /// What it does, for the model.
    pub description: String,
    /// Its input, as JSON Schema.
    pub input_schema: Value,
}

/// What the host knows about one call, beside the model's input.
#[derive(Debug, Clone, Default)]
pub struct CallOptions {
    pub(crate) session_id: Option<SessionId>,
    pub(crate) wait: Option<Duration>,
    pub(crate) asker: Asker,
    /// Where the caller reached the server, for addresses in the result.
    pub(crate) local_origin: Option<String>,
}

impl CallOptions {
    /// The conversation that calls. A `session` in the input wins over this, and this over the builder's.
    pub fn session_id(self, session_id: SessionId) -> Self {
        Self { session_id: Some(session_id), ..self }
    }

    /// Returns `pending` after this long. By default a call blocks until its question ends.
    pub fn wait(self, wait: Duration) -> Self {
        Self { wait: Some(wait), ..self }
    }

    /// The agent's name, which the pane shows.
    pub fn agent(mut self, name: impl Into<String>) -> Self {
        self.asker.agent = Some(name.into());
        self
    }
}

pub(crate) type SessionSource = Arc<dyn Fn() -> SessionId + Send + Sync>;

/// The tools, to call in process. Get them from [`AskUser::tools`](crate::AskUser::tools).
pub struct Tools {
    pub(crate) service: Service,
    pub(crate) site: Site,
    pub(crate) workspace: Option<String>,
    pub(crate) default_session: Option<SessionSource>,
}

impl Tools {
    /// Every tool's name, description and input schema.
    pub fn definitions(&self) -> Vec<ToolDefinition> {
        let define = |tool: &dyn Tool| ToolDefinition {
            name: tool.name().into(),
            title: tool.title().into(),
            description: tool.description(),
            input_schema: tool.input_schema(),
        };
        TOOLS.into_iter().map(define).collect()
    }

    /// Calls a tool. Dropping the future only stops the waiting: the question stays, and so does its answer.
    pub async fn call(
        &self,
        name: &str,
        input: Value,
        mut options: CallOptions,
    ) -> Result<ToolResult, ApiError> {
        let Some(tool) = TOOLS.into_iter().find(|tool| tool.name() == name) else {
            let names = TOOLS.map(Tool::name).join(", ");
            return Err(ApiError::new(
                ErrorCode::NotFound,
                format!("There is no tool \"{name}\". Use one of {names}."),
            ));
        };
        self.service.hub.note_activity();
        options.asker.workspace = options.asker.workspace.or_else(|| self.workspace.clone());
        tool.run(&input, &Call { service: &self.service, tools: self, options }).await
    }
}

impl fmt::Debug for Tools {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(TOOLS.map(Tool::name)).finish()
    }
}

/// One call of a tool.
struct Call<'a> {
    service: &'a Service,
    tools: &'a Tools,
    options: CallOptions,
}

impl Call<'_> {
    fn session(&self, named_in_input: Option<SessionId>) -> SessionId {
        (named_in_input.or_else(|| self.options.session_id.clone()))
            .or_else(|| self.tools.default_session.as_ref().map(|source| source()))
            .unwrap_or_else(new_session_id)
    }

    async fn wait_for(&self, id: &QuestionId) -> ServiceResult<ToolResult> {
        Ok(self.result(&self.service.wait(id, self.options.wait).await?))
    }

    fn result(&self, question: &ask_user_shared::Question) -> ToolResult {
        let route = Route::Question(question.id().clone());
        ToolResult::of(question, self.tools.site.url(self.options.local_origin.as_deref(), &route))
    }
}

pub(crate) fn new_session_id() -> SessionId {
    SessionId::from_uuid(Uuid::now_v7().as_u128())
}

fn invalid_input(issues: Vec<Issue>) -> ApiError {
    ApiError::new(
        ErrorCode::SchemaInvalid,
        "The input is not valid, so nothing was done. Fix each issue and call again.",
    )
    .with_issues(issues)
}

fn session_property() -> Value {
    json!({"type": "string", "description": "Only for parallel subagents: a name that no other agent would pick, the same in every call."})
}
