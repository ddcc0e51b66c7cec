//! Ending a question: a person's command, the agent's withdrawal, or the deadline.

use ask_user_shared::{CancelReason, Command, Outcome, check_answer, check_comment};

use super::{Service, ServiceResult, errors};
use crate::secret;
use crate::store::{EventBody, Question, QuestionId, Refusal, SessionId, Status, StoreError, StoreResult};

impl Service {
    pub async fn execute(&self, command: Command) -> ServiceResult<Status> {
        let key = command.key();
        let question = self.question(&key.question_id).await?;
        if key.session_id != question.session_id {
            return Err(errors::session_mismatch());
        }
        if !secret::equal(&key.answer_token, &question.asked.answer_token) {
            return Err(errors::wrong_answer_token());
        }
        let wanted = match command {
            Command::Submit(submit) => {
                check_answer(&question.asked.form.schema, submit.reply).map(Outcome::Answered)
            }
            Command::Cancel(cancel) => check_comment(cancel.comment)
                .map(|comment| Outcome::cancelled(CancelReason::UserCancelled, comment))
                .map_err(|issue| vec![issue]),
            _ => Err(vec![ask_user_shared::Issue::new("kind", "This server does not know this command.")]),
        };
        match (wanted, question.outcome()) {
            (Ok(wanted), _) => self.settle(&question, wanted).await,
            (Err(_), Some(outcome)) => Err(errors::already_ended(question.id(), outcome)),
            (Err(issues), None) => Err(errors::invalid_answer(issues)),
        }
    }

    /// Withdraws a question for the agent, and returns it as it ended.
    pub async fn withdraw(&self, id: &QuestionId) -> ServiceResult<Question> {
        let withdrawn = Outcome::cancelled(CancelReason::Aborted, None);
        self.settle(&self.question(id).await?, withdrawn).await?;
        let question = self.question(id).await?;
        self.hand_over(&question).await;
        Ok(question)
    }

    /// Succeeds if the question ends as wanted, by this call or an earlier one.
    async fn settle(&self, question: &Question, wanted: Outcome) -> ServiceResult<Status> {
        let (session_id, id) = (&question.session_id, question.id());
        let mut stored = question.outcome().cloned();
        while stored.is_none() {
            match self.append_outcome(session_id, id, wanted.clone()).await {
                Ok(()) => return Ok(wanted.status()),
                Err(StoreError::Refused(Refusal::AlreadySettled)) => {}
                Err(StoreError::Refused(Refusal::Overdue)) => self.expire(session_id, id).await?,
                Err(error) => return Err(error.into()),
            }
            stored = self.question(id).await?.outcome().cloned();
        }
        match stored {
            Some(other) if other != wanted && (other.status(), wanted.status()) != BOTH_CANCELLED => {
                Err(errors::already_ended(id, &other))
            }
            _ => Ok(wanted.status()),
        }
    }

    /// Times a question out, unless it has ended some other way.
    pub(super) async fn expire(&self, session_id: &SessionId, id: &QuestionId) -> StoreResult<()> {
        let timeout = Outcome::cancelled(CancelReason::Timeout, None);
        match self.append_outcome(session_id, id, timeout).await {
            Err(StoreError::Refused(Refusal::AlreadySettled | Refusal::UnknownQuestion)) => Ok(()),
            result => result,
        }
    }

    async fn append_outcome(
        &self,
        session_id: &SessionId,
        id: &QuestionId,
        outcome: Outcome,
    ) -> StoreResult<()> {
        self.append(session_id, EventBody::settled(id.clone(), outcome)).await
    }
}

/// Whoever cancels a cancelled question has what they wanted, whatever the first reason was.
const BOTH_CANCELLED: (Status, Status) = (Status::Cancelled, Status::Cancelled);
