//! The tools that an agent calls. Each is written once here; HTTP, MCP and in-process calls are only doors to them.

mod ask_questions;
mod ask_user;
mod backend;
mod cancel_question;
mod prompt;
mod read_messages;
mod received;
mod result;
mod wait_for_answer;
mod wording;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use ask_user_shared::{
    ApiError, Asker, ErrorCode, FormInput, Issue, Question, QuestionId, Repaired, SessionId,
};
use serde::Serialize;
use serde_json::{Value, json};
use uuid::Uuid;

pub(crate) use self::backend::Backend;
pub(crate) use self::prompt::SYSTEM_PROMPT;
pub use self::received::ReceivedFile;
#[cfg(feature = "cli")]
pub(crate) use self::received::save_files;
pub use self::result::{ToolOutcome, ToolResult};
use crate::secret;
use crate::service::{NewQuestion, Posed, Service, ServiceResult};
use crate::site::Site;
use crate::store::async_trait;

const TOOLS: [&dyn Tool; 5] = [
    &ask_user::AskUser,
    &ask_questions::AskQuestions,
    &wait_for_answer::WaitForAnswer,
    &cancel_question::CancelQuestion,
    &read_messages::ReadMessages,
];

#[async_trait]
trait Tool: Sync {
    fn name(&self) -> &'static str;
    fn title(&self) -> &'static str;
    fn description(&self) -> String;
    /// Plain JSON Schema, since many clients and models cope with nothing more.
    fn input_schema(&self) -> Value;
    /// The smallest input that shows the tool's shape. It goes with every refusal.
    fn example(&self) -> Value;
    /// Whether it leaves the agent's files alone, so that a client need not ask for approval first.
    fn is_read_only(&self) -> bool {
        true
    }
    async fn run(&self, input: Value, call: &Call<'_>) -> ServiceResult<ToolResult>;
}

/// What a function-calling host tells its model about a tool.
#[derive(Debug, Clone, PartialEq, Serialize, utoipa::ToSchema)]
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
    #[serde(skip)]
    pub(crate) is_read_only: bool,
}

pub(crate) fn definitions() -> Vec<ToolDefinition> {
    let define = |tool: &dyn Tool| ToolDefinition {
        name: tool.name().into(),
        title: tool.title().into(),
        description: tool.description(),
        input_schema: tool.input_schema(),
        is_read_only: tool.is_read_only(),
    };
    TOOLS.into_iter().map(define).collect()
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
#[derive(Clone)]
pub struct Tools {
    pub(crate) service: Service,
    pub(crate) site: Site,
    pub(crate) workspace: Option<String>,
    pub(crate) default_session: Option<SessionSource>,
}

impl Tools {
    /// Every tool's name, description and input schema.
    pub fn definitions(&self) -> Vec<ToolDefinition> {
        definitions()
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
        // A caller that names its own workspace fetches files into it for itself.
        let own_workspace = self.workspace.as_ref().filter(|_| options.asker.workspace.is_none());
        options.asker.workspace = options.asker.workspace.or(own_workspace.cloned());
        let mut result = tool
            .run(input, &Call { service: &self.service, tools: self, options })
            .await
            .map_err(|mut error| {
                error.example = (error.code == ErrorCode::SchemaInvalid).then(|| Box::new(tool.example()));
                error
            })?;
        // A store that cannot be read must not hold a result back.
        let session = self.service.store.session(&result.session_id).await.ok().flatten();
        result.mention_unread(session.map_or(0, |session| session.unread.len()));
        if let Some(workspace) = own_workspace {
            received::save_files(&mut result, workspace.as_ref(), self).await;
        }
        Ok(result)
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

    /// `attempt` is how many times the agent has waited before.
    async fn wait_for(&self, id: &QuestionId, attempt: u64) -> ServiceResult<ToolResult> {
        Ok(self.result(&self.service.wait(id, self.options.wait).await?, attempt))
    }

    fn result(&self, question: &Question, attempt: u64) -> ToolResult {
        ToolResult::of(question, &self.tools.site.root(self.options.local_origin.as_deref()), attempt)
    }

    /// Asks, or finds the same question asked before, and waits.
    async fn ask(&self, read: Result<Repaired<FormInput>, Vec<Issue>>) -> ServiceResult<ToolResult> {
        let Repaired { input, repairs, .. } = read.map_err(invalid_input)?;
        let FormInput { form, session, timeout, is_question_list, .. } = input;
        let asker = self.options.asker.clone();
        // Taken after reading, so that key order and loose spellings make no difference. The same words from
        // another workspace ask about something else.
        let tool = if is_question_list { ask_questions::NAME } else { ask_user::NAME };
        let canonical =
            serde_json::to_vec(&(tool, &asker.workspace, &form, timeout.map(|timeout| timeout.as_millis())));
        let fingerprint =
            secret::hash(canonical.map_err(|error| invalid_input(vec![Issue::new("", error.to_string())]))?);
        let new = NewQuestion {
            session_id: self.session(session),
            form,
            timeout,
            asker,
            fingerprint,
            is_question_list,
        };
        let result = match self.service.ask(new).await? {
            Posed::Open(id) => self.wait_for(&id, 0).await?,
            Posed::Replayed(question) => self.result(&question, 0).into_replay(),
        };
        Ok(result.with_repairs(repairs))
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

fn timeout_property() -> Value {
    json!({"type": "integer", "description": "Cancel the question after this long; at least 1000. Usually left out."})
}

#[cfg(test)]
mod tests {
    use ask_user_shared::{MessagesInput, QuestionInput};

    use super::*;

    #[test]
    fn every_example_is_valid_as_it_stands() {
        let [ask_user, ask_questions, wait, cancel, messages] = TOOLS.map(Tool::example);
        assert_eq!(FormInput::read_loose(ask_user).unwrap().repairs, [""; 0]);
        assert_eq!(FormInput::read_loose_questions(ask_questions).unwrap().repairs, [""; 0]);
        assert_eq!(MessagesInput::read_loose(messages).unwrap().repairs, [""; 0]);
        for example in [wait, cancel] {
            assert_eq!(QuestionInput::read_loose(example).unwrap().repairs, [""; 0]);
        }
    }
}
