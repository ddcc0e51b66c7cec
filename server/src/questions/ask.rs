//! Asking, and asking again.

use std::time::Duration;

use ask_user_shared::{Asked, Asker, Form, Review};
use uuid::Uuid;

use super::delivery::CallId;
use super::{Part, Service, ServiceResult, errors};
use crate::store::{
    EventBody, Party, Question, QuestionId, QuestionQuery, Refusal, SessionId, StoreError,
};
use crate::util::{clock, secret};

/// How long a result that reached nobody still answers a repeat of its question.
const REPLAY_WINDOW: Duration = Duration::from_secs(3_600);

const RATE_WINDOW: Duration = Duration::from_secs(60);

pub(crate) struct NewQuestion {
    pub session_id: SessionId,
    pub form: Form,
    pub timeout: Option<Duration>,
    pub asker: Asker,
    pub fingerprint: String,
    pub is_question_list: bool,
    pub review: Option<Review>,
    pub parts: Vec<(Part<'static>, String)>,
}

pub(crate) enum Posed {
    /// The question to wait for: a new one, or the pending one with the same input.
    Open(QuestionId),
    /// The same input was settled and nobody heard.
    Replayed(Box<Question>),
}

impl Service {
    /// With `deliver_to`, a replay is delivered to that call at once, and any rival call asks anew.
    pub async fn ask(&self, new: NewQuestion, deliver_to: Option<&CallId>) -> ServiceResult<Posed> {
        if let Some(earlier) = self.find_repeat(&new, deliver_to).await? {
            return Ok(earlier);
        }
        let session = self.session(&new.session_id).await?;
        // A question in a session that a named person began is theirs too.
        let party = match &session {
            Some(session) => session.party.clone(),
            None => self.party_for_new(&new.session_id).await?,
        };
        let pending = match session.and_then(|session| session.pending) {
            Some(pending) => pending,
            None => match self.create(&new, party).await? {
                Ok(created) => return Ok(Posed::Open(created)),
                Err(pending) => pending,
            },
        };
        // A twin of this call may have got in since the search above.
        if self.question(&pending).await?.asked.fingerprint == new.fingerprint {
            self.note_join(&pending).await?;
            Ok(Posed::Open(pending))
        } else {
            Err(errors::pending_exists(pending))
        }
    }

    async fn find_repeat(
        &self,
        new: &NewQuestion,
        deliver_to: Option<&CallId>,
    ) -> ServiceResult<Option<Posed>> {
        let same_input = QuestionQuery {
            fingerprint: Some(new.fingerprint.clone()),
            ..QuestionQuery::default()
        };
        let Some(earlier) = self.latest_undelivered(&new.session_id, same_input).await? else {
            return Ok(None);
        };
        let ended_at = earlier.settlement.as_ref().map(|settlement| settlement.at);
        if ended_at.is_some_and(|at| clock::now().since(at) > REPLAY_WINDOW) {
            return Ok(None);
        }
        self.note_join(earlier.id()).await?;
        if ended_at.is_none() {
            return Ok(Some(Posed::Open(earlier.id().clone())));
        }
        if let Some(call_id) = deliver_to
            && !self
                .mark_delivered(&earlier.session_id, earlier.id(), call_id)
                .await?
        {
            return Ok(None);
        }
        Ok(Some(Posed::Replayed(Box::new(earlier))))
    }

    /// The inner error is the pending question that got in first.
    async fn create(
        &self,
        new: &NewQuestion,
        party: Party,
    ) -> ServiceResult<Result<QuestionId, QuestionId>> {
        self.check_rate(&new.session_id).await?;
        // Version 7 ids rise, which keeps questions of the same millisecond in order.
        let id = QuestionId::from_uuid(Uuid::now_v7().as_u128());
        let mut review = new.review.clone().map(Box::new);
        if let Some(review) = &mut review {
            review.previous = self.previous_review(&party, &new.asker, review).await?;
        }
        for (part, text) in &new.parts {
            self.put_part(&id, *part, text).await?;
        }
        let now = clock::now();
        let mut asked = Asked::new(
            id.clone(),
            new.form.clone(),
            secret::generate()?,
            new.fingerprint.clone(),
        );
        asked.expires_at = new.timeout.map(|timeout| now.plus(timeout));
        asked.asker = new.asker.clone();
        asked.review = review;
        asked.set_party(party);
        asked.is_question_list = new.is_question_list;
        match self
            .append_all(
                &new.session_id,
                now,
                vec![EventBody::Asked(Box::new(asked))],
            )
            .await
        {
            Ok(()) => Ok(Ok(id)),
            Err(StoreError::Refused(Refusal::PendingExists(pending))) => {
                for (part, _) in &new.parts {
                    self.remove_part(&id, *part).await?;
                }
                Ok(Err(pending))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Counts in the store, so the limit holds across restarts and costs no memory for a session.
    async fn check_rate(&self, session_id: &SessionId) -> ServiceResult<()> {
        let limit = self.caps.asks_per_minute;
        let window_start = clock::now().minus(RATE_WINDOW);
        let recent = QuestionQuery {
            session_id: Some(session_id.clone()),
            created_from: Some(window_start),
            limit: 1,
            ..QuestionQuery::default()
        };
        if limit == 0 || self.store.count_questions(&recent).await? < u64::from(limit) {
            return Ok(());
        }
        let oldest = self.store.questions(&recent).await?.pop();
        let wait = oldest.map_or(RATE_WINDOW, |oldest| oldest.created_at.since(window_start));
        Err(errors::rate_limited(
            limit,
            (wait.as_secs() + 1).min(RATE_WINDOW.as_secs()),
        ))
    }
}
