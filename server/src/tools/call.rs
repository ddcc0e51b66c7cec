//! One tool call on the server, and the steps that the tools share: ask, wait, build the result.

use std::time::Duration;

use ask_user_shared::{FormInput, Question, QuestionId, Repaired, Session, SessionId};

use super::ask_questions::ASK_QUESTIONS;
use super::ask_user::ASK_USER;
use super::input::fingerprint;
use super::{
    Awaited, CallOptions, SessionSource, ToolResult, form_result, new_session_id, read_messages,
    verdict, wording,
};
use crate::core::site::Site;
use crate::core::{ApiResult, Caller, QuestionKind};
use crate::questions::ask::{self, AskOutcome, NewQuestion};
use crate::questions::wait;
use crate::sessions::messages;

pub(crate) struct ServerCall<'a> {
    pub caller: &'a Caller,
    pub site: &'a Site,
    pub default_session: Option<&'a SessionSource>,
    pub options: &'a CallOptions,
}

/// What a result says about its call, as opposed to its question.
#[derive(Default)]
pub(super) struct CallNotes {
    /// How many times the agent has waited for the question before.
    pub attempt: u64,
    pub is_replay: bool,
    pub repairs: Vec<String>,
}

impl ServerCall<'_> {
    /// The input's session, else the call's, else the host's default, else a new one.
    pub(super) fn session_id(&self, in_input: Option<SessionId>) -> SessionId {
        in_input
            .or_else(|| self.options.session_id.clone())
            .or_else(|| self.default_session.map(|source| source()))
            .unwrap_or_else(new_session_id)
    }

    /// Continues a wait that an earlier result left unfinished.
    pub async fn wait(&self, awaited: Awaited) -> ApiResult<ToolResult> {
        match awaited {
            Awaited::Answer(id) => {
                let notes = CallNotes {
                    attempt: 1,
                    ..CallNotes::default()
                };
                self.wait_for_answer(&id, notes).await
            }
            Awaited::Messages {
                session_id,
                seconds,
            } => {
                let wait = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
                let result = read_messages::read(self, session_id, None, wait).await?;
                Ok(self.add_unread_count(result).await)
            }
        }
    }

    pub(super) async fn ask_form(&self, read: Repaired<FormInput>) -> ApiResult<ToolResult> {
        let input = read.input;
        let (tool, kind) = if input.is_question_list {
            (ASK_QUESTIONS, QuestionKind::QuestionList)
        } else {
            (ASK_USER, QuestionKind::Form)
        };
        let asker = self.options.asker.clone();
        let timeout_ms = input.timeout.map(|timeout| timeout.as_millis());
        let new = NewQuestion {
            fingerprint: fingerprint(&(tool, &asker.workspace, &input.form, timeout_ms))?,
            session_id: self.session_id(input.session),
            form: input.form,
            timeout: input.timeout,
            asker,
            kind,
        };
        self.ask(new, read.repairs).await
    }

    /// Asks, or finds the same question asked before, and waits.
    pub(super) async fn ask(
        &self,
        new: NewQuestion,
        repairs: Vec<String>,
    ) -> ApiResult<ToolResult> {
        let mut notes = CallNotes {
            repairs,
            ..CallNotes::default()
        };
        match ask::ask(self.caller, new, self.options.deliver_to()).await? {
            AskOutcome::Pending(id) => self.wait_for_answer(&id, notes).await,
            AskOutcome::Replayed(question) => {
                notes.is_replay = true;
                self.result(&question, notes).await
            }
        }
    }

    pub(super) async fn wait_for_answer(
        &self,
        id: &QuestionId,
        notes: CallNotes,
    ) -> ApiResult<ToolResult> {
        let question = wait::wait(self.caller, id, self.options.wait).await?;
        self.result(&question, notes).await
    }

    /// The result of a question as it stands, with anything that the person wrote after it ended.
    pub(super) async fn result(
        &self,
        question: &Question,
        notes: CallNotes,
    ) -> ApiResult<ToolResult> {
        let root = self.site.root(self.options.local_origin.as_deref());
        let verdict = verdict::result(self.caller, question, &root).await?;
        let session = self.read_session(&question.session_id).await;
        let mut later_messages = Vec::new();
        if let Some(session) = &session
            && let Some(settlement) = &question.settlement
        {
            let read = messages::unread_since(self.caller, session, settlement.at).await;
            later_messages = read.unwrap_or_default();
        }

        // A later message may take the answer back, so the model is then not told to go on.
        let may_go_on = later_messages.is_empty();
        let mut result = verdict
            .unwrap_or_else(|| form_result::result(question, &root, notes.attempt, may_go_on));
        if notes.is_replay {
            result = result.into_replay();
        }
        result = result.with_repairs(notes.repairs);
        if !may_go_on {
            result.has_later_messages = true;
            result.text += &wording::later_messages(&later_messages);
        }
        Ok(result.with_unread_count(session.as_ref()))
    }

    /// For a result that is not about one question.
    pub(super) async fn add_unread_count(&self, result: ToolResult) -> ToolResult {
        let session = self.read_session(&result.session_id).await;
        result.with_unread_count(session.as_ref())
    }

    /// `None` on any error, since a store that cannot be read must not hold a result back.
    async fn read_session(&self, id: &SessionId) -> Option<Session> {
        self.caller.session(id).await.ok()?
    }
}
