//! Remembers which results have reached an agent, so that one approval never serves twice.

use std::time::Duration;

use serde::de::IgnoredAny;

use super::{Service, ServiceResult, errors};
use crate::store::kinds::{CANCELLED_CALL, JOINED};
use crate::store::{
    EventBody, Question, QuestionId, QuestionQuery, Refusal, SessionId, StoreError, StoreResult,
};
use crate::util::{clock, secret};

const RETRY_EVERY: Duration = Duration::from_secs(1);

/// Names one call of a tool. It stays the same when a request of that call is sent again.
pub(crate) type CallId = str;

impl Service {
    /// Notes that a call has a question's result. Returns true if it is a duplicate: several callers joined the
    /// question, and another call got the result first.
    pub async fn deliver(&self, session_id: &SessionId, id: &QuestionId, call_id: &CallId) -> bool {
        if self.was_cancelled_elsewhere().await
            || self.is_first_receiver(session_id, id, call_id).await
        {
            return false;
        }
        // If the store cannot say, or the question has just been deleted, somebody else may have it.
        let is_unjoined = matches!(self.read_scratch::<IgnoredAny>(JOINED, id).await, Ok(None));
        let still_exists = matches!(self.store.question(id).await, Ok(Some(_)));
        !(is_unjoined && still_exists)
    }

    /// Like `deliver`, for a caller that names the question itself.
    pub async fn confirm_delivery(&self, id: &QuestionId, call_id: &CallId) -> ServiceResult<bool> {
        let question = self.question(id).await?;
        if question.settlement.is_none() {
            return Err(errors::no_result_yet());
        }
        Ok(self.deliver(&question.session_id, id, call_id).await)
    }

    /// Notes that a call found the question through its session, and so may not be the one that asked it.
    pub async fn note_join(&self, id: &QuestionId) -> StoreResult<()> {
        if self.read_scratch::<IgnoredAny>(JOINED, id).await?.is_none() {
            self.put_scratch(JOINED, id, ()).await?;
        }
        Ok(())
    }

    async fn is_first_receiver(
        &self,
        session_id: &SessionId,
        id: &QuestionId,
        call_id: &CallId,
    ) -> bool {
        if let Some(first) = self.unstored_marks.lock().get(id) {
            return first == call_id;
        }
        let marked = self.mark_delivered(session_id, id, call_id).await;
        if matches!(marked, Ok(true)) {
            return true;
        }
        let settlement = self
            .store
            .question(id)
            .await
            .ok()
            .flatten()
            .and_then(|found| found.settlement);
        if let Some(settlement) = settlement.filter(|settlement| settlement.delivered_at.is_some())
        {
            return settlement.delivered_to.as_deref() == Some(call_id);
        }
        let Err(error @ StoreError::Unavailable(_)) = marked else {
            return false;
        };
        tracing::warn!("cannot yet mark question {id} as delivered: {error}");
        self.mark_in_memory(session_id, id, call_id)
    }

    /// A store that cannot write must not hold a result back, so the mark waits here until it can be stored.
    fn mark_in_memory(&self, session_id: &SessionId, id: &QuestionId, call_id: &CallId) -> bool {
        let mut marks = self.unstored_marks.lock();
        if let Some(first) = marks.get(id) {
            return first == call_id;
        }
        marks.insert(id.clone(), call_id.into());
        self.in_background(self.clone().keep_storing_mark(
            session_id.clone(),
            id.clone(),
            call_id.into(),
        ));
        true
    }

    async fn keep_storing_mark(self, session_id: SessionId, id: QuestionId, call_id: String) {
        while let Err(StoreError::Unavailable(_)) =
            self.mark_delivered(&session_id, &id, &call_id).await
        {
            tokio::time::sleep(RETRY_EVERY).await;
        }
        self.unstored_marks.lock().remove(&id);
    }

    /// The service for one MCP call. Only a store in a folder is sure to have no other node.
    pub fn for_call(self, call: &str) -> Self {
        Self {
            call_key: self.store.folder().is_none().then(|| secret::hash(call)),
            ..self
        }
    }

    /// Tells whichever node serves the call that nobody will read its result.
    pub async fn cancel_call(&self) -> StoreResult<()> {
        let Some(key) = &self.call_key else {
            return Ok(());
        };
        self.store
            .put_record(
                CANCELLED_CALL,
                key,
                clock::now().millis().to_string().into(),
            )
            .await
    }

    pub(super) async fn was_cancelled_elsewhere(&self) -> bool {
        let Some(key) = &self.call_key else {
            return false;
        };
        self.store
            .remove_record(CANCELLED_CALL, key)
            .await
            .unwrap_or(false)
    }

    /// Returns whether this call was the first to mark it.
    pub(super) async fn mark_delivered(
        &self,
        session_id: &SessionId,
        id: &QuestionId,
        call_id: &CallId,
    ) -> StoreResult<bool> {
        match self
            .append(
                session_id,
                EventBody::delivered_to(id.clone(), Some(call_id.into())),
            )
            .await
        {
            Ok(()) => Ok(true),
            Err(StoreError::Refused(Refusal::AlreadyDelivered)) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// The session's newest question that passes `filter` and whose result no agent has.
    pub async fn latest_undelivered(
        &self,
        session_id: &SessionId,
        filter: QuestionQuery,
    ) -> ServiceResult<Option<Question>> {
        // Taken before the read, so that a mark on its way from memory to the store is seen in one or the other.
        let handed_over = self.unstored_marks.lock().clone();
        let (session_id, limit) = (Some(session_id.clone()), handed_over.len() + 1);
        let query = QuestionQuery {
            session_id,
            undelivered: true,
            newest_first: true,
            limit,
            ..self.own(filter)
        };
        Ok(self
            .store
            .questions(&query)
            .await?
            .into_iter()
            .find(|question| !handed_over.contains_key(question.id())))
    }
}
