//! One call of a tool, as the tool sees it.

use ask_user_shared::{FormInput, Issue, Question, QuestionId, Repaired, Session, SessionId};
use serde::Serialize;
use serde_json::Value;

use super::{
    CallOptions, ToolResult, Tools, ask_questions, ask_user, invalid_input, new_session_id, verdict,
};
use crate::core::{ApiResult, Caller, QuestionKind};
use crate::questions::ask::{AskOutcome, NewQuestion, ask};
use crate::questions::wait::wait;
use crate::sessions::messages::{self, Message};
use crate::util::{blocking, secret};

pub(super) struct Call<'a> {
    pub caller: &'a Caller,
    pub options: &'a CallOptions,
    tools: &'a Tools,
}

impl<'a> Call<'a> {
    pub fn new(tools: &'a Tools, options: &'a CallOptions) -> Self {
        tools.caller.note_activity();
        Self {
            caller: &tools.caller,
            options,
            tools,
        }
    }

    pub fn session(&self, named_in_input: Option<SessionId>) -> SessionId {
        (named_in_input.or_else(|| self.options.session_id.clone()))
            .or_else(|| self.tools.default_session.as_ref().map(|source| source()))
            .unwrap_or_else(new_session_id)
    }

    /// `attempt` is how many times the agent has waited before.
    pub async fn wait_for(&self, id: &QuestionId, attempt: u64) -> ApiResult<ToolResult> {
        self.result(&wait(self.caller, id, self.options.wait).await?, attempt)
            .await
    }

    pub async fn result(&self, question: &Question, attempt: u64) -> ApiResult<ToolResult> {
        let root = self.tools.site.root(self.options.local_origin.as_deref());
        let Some((review, reply)) = QuestionKind::of(question).review().zip(question.reply())
        else {
            return Ok(ToolResult::of(question, &root, attempt));
        };
        let (outcome, text) = verdict::outcome(self.caller, question, review, reply, &root).await?;
        Ok(ToolResult::about(question, outcome, &text))
    }

    pub async fn ask(&self, read: Repaired<FormInput>) -> ApiResult<ToolResult> {
        let Repaired { input, repairs, .. } = read;
        let FormInput {
            form,
            session,
            timeout,
            is_question_list,
            ..
        } = input;
        let (session_id, asker) = (self.session(session), self.options.asker.clone());
        let (tool, kind) = if is_question_list {
            (ask_questions::NAME, QuestionKind::QuestionList)
        } else {
            (ask_user::NAME, QuestionKind::Form)
        };
        let fingerprint = fingerprint(&(
            tool,
            &asker.workspace,
            &form,
            timeout.map(|timeout| timeout.as_millis()),
        ))?;
        let new = NewQuestion {
            session_id,
            form,
            timeout,
            asker,
            fingerprint,
            kind,
        };
        Ok(self.pose(new).await?.with_repairs(repairs))
    }

    /// Asks, or finds the same question asked before, and waits.
    pub async fn pose(&self, new: NewQuestion) -> ApiResult<ToolResult> {
        match ask(self.caller, new, self.options.deliver_to()).await? {
            AskOutcome::Pending(id) => self.wait_for(&id, 0).await,
            AskOutcome::Replayed(question) => Ok(self.result(&question, 0).await?.into_replay()),
        }
    }

    /// Adds what every result says.
    pub async fn finish(&self, mut result: ToolResult) -> ApiResult<ToolResult> {
        // A store that cannot be read must not hold a result back.
        let Ok(Some(session)) = self.caller.session(&result.session_id).await else {
            return Ok(result);
        };
        if session.unread.is_empty() {
            return Ok(result);
        }
        if let Some(id) = result.ended_question()
            && let Ok(messages) = self.messages_after_end(id, &session).await
        {
            result.add_later_messages(&messages);
        }
        let given = result.message_seqs();
        result.mention_unread(
            session
                .unread
                .iter()
                .filter(|seq| !given.contains(seq))
                .count(),
        );
        Ok(result)
    }

    async fn messages_after_end(
        &self,
        id: &QuestionId,
        session: &Session,
    ) -> ApiResult<Vec<Message>> {
        let Some(settlement) = self.caller.question(id).await?.settlement else {
            return Ok(Vec::new());
        };
        Ok(messages::unread_since(self.caller, session, settlement.at).await?)
    }
}

/// Taken of input that has been read, so that key order and loose spellings make no difference. The workspace is part
/// of it, since the same words from another ask about something else.
pub(super) fn fingerprint(input: &impl Serialize) -> ApiResult<String> {
    serde_json::to_vec(input)
        .map(secret::hash)
        .map_err(|error| invalid_input(vec![Issue::new("", error.to_string())]))
}

/// Repairs and reads a tool's input with `read`, off the request's thread if it is large.
pub(super) async fn read_input<T: Send + 'static>(
    input: Value,
    read: impl FnOnce(Value) -> Result<Repaired<T>, Vec<Issue>> + Send + 'static,
) -> ApiResult<Repaired<T>> {
    blocking::run_if_large(rough_size(&input), move || read(input))
        .await?
        .map_err(invalid_input)
}

/// About as many bytes as the value's JSON has.
fn rough_size(value: &Value) -> usize {
    const BYTES_A_VALUE: usize = 8;
    BYTES_A_VALUE
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(rough_size).sum(),
            Value::Object(entries) => entries
                .iter()
                .map(|(key, value)| key.len() + rough_size(value))
                .sum(),
            _ => 0,
        }
}
