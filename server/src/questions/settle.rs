//! Ending a question: a person's command, the agent's withdrawal, or the deadline.

use ask_user_shared::{
    CancelReason, Command, Field, FieldKind, FormSchema, Issue, Outcome, check_answer,
    check_comment,
};
use tokio::task::spawn_blocking;

use super::{Service, ServiceResult, errors};
use crate::store::{
    EventBody, Question, QuestionId, Refusal, SessionId, Status, StoreError, StoreResult,
};
use crate::util::{clock, secret};

impl Service {
    pub async fn execute(&self, mut command: Command) -> ServiceResult<Status> {
        let key = command.key();
        let question = self.question(&key.question_id).await?;
        if key.session_id != question.session_id {
            return Err(errors::session_mismatch());
        }
        if !secret::equal(&key.answer_token, &question.asked.answer_token) {
            return Err(errors::wrong_answer_token());
        }
        let edited = if let Command::Submit(submit) = &mut command {
            submit.content.take()
        } else {
            None
        };
        // A pattern takes linear time, which for a large one is still too long to hold up other requests.
        let has_pattern =
            |field: &Field| matches!(&field.kind, FieldKind::Text(text) if text.pattern.is_some());
        let may_be_slow = question.asked.form.schema.fields.iter().any(has_pattern);
        let check = move || (outcome_of(command, &question.asked.form.schema), question);
        let (wanted, question) = if may_be_slow {
            spawn_blocking(check)
                .await
                .map_err(StoreError::unavailable)?
        } else {
            check()
        };
        let wanted = match wanted {
            Ok(Outcome::Answered(reply)) => match self.attach_files(&question, reply).await? {
                Ok(reply) => self
                    .take_verdict(&question, reply, edited)
                    .await?
                    .map(Outcome::Answered),
                Err(issues) => Err(issues),
            },
            other => other,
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
        self.question(id).await
    }

    /// Succeeds if the question ends as wanted, by this call or an earlier one.
    async fn settle(&self, question: &Question, wanted: Outcome) -> ServiceResult<Status> {
        let (session_id, id) = (&question.session_id, question.id());
        let mut stored = question.outcome().cloned();
        while stored.is_none() {
            let by = self.person_name().map(String::from);
            match self
                .append(
                    session_id,
                    EventBody::settled_by(id.clone(), wanted.clone(), by),
                )
                .await
            {
                Ok(()) => {
                    if wanted.status() == Status::Answered {
                        self.metrics
                            .time_to_answer
                            .observe(clock::now().since(question.created_at).as_secs_f64());
                    }
                    return Ok(wanted.status());
                }
                Err(StoreError::Refused(Refusal::AlreadySettled)) => {}
                Err(StoreError::Refused(Refusal::Overdue)) => self.expire(session_id, id).await?,
                Err(error) => return Err(error.into()),
            }
            stored = self.question(id).await?.outcome().cloned();
        }
        match stored {
            Some(other) if !satisfies(&other, &wanted) => Err(errors::already_ended(id, &other)),
            _ => Ok(wanted.status()),
        }
    }

    /// Times a question out, unless it has ended some other way.
    pub(super) async fn expire(&self, session_id: &SessionId, id: &QuestionId) -> StoreResult<()> {
        let timeout = Outcome::cancelled(CancelReason::Timeout, None);
        match self
            .append(session_id, EventBody::settled(id.clone(), timeout))
            .await
        {
            Err(StoreError::Refused(Refusal::AlreadySettled | Refusal::UnknownQuestion)) => Ok(()),
            result => result,
        }
    }
}

fn outcome_of(command: Command, schema: &FormSchema) -> Result<Outcome, Vec<Issue>> {
    match command {
        Command::Submit(submit) => check_answer(schema, submit.reply).map(Outcome::Answered),
        Command::Cancel(cancel) => check_comment(cancel.comment)
            .map(|comment| Outcome::cancelled(CancelReason::UserCancelled, comment))
            .map_err(|issue| vec![issue]),
        _ => Err(vec![Issue::new(
            "kind",
            "This server does not know this command.",
        )]),
    }
}

/// A plain cancel is satisfied by any cancellation. One with a comment is not: the comment would be dropped.
fn satisfies(stored: &Outcome, wanted: &Outcome) -> bool {
    stored == wanted
        || matches!(
            (stored, wanted),
            (
                Outcome::Cancelled { .. },
                Outcome::Cancelled { comment: None, .. }
            )
        )
}
