//! Remembers which results have reached an agent, so that one approval never serves twice.

use std::time::Duration;

use super::{Service, ServiceResult};
use crate::store::kinds::CANCELLED_CALL;
use crate::store::{EventBody, Question, QuestionQuery, Refusal, SessionId, StoreError, StoreResult};
use crate::sync::lock;
use crate::{clock, secret};

const RETRY_EVERY: Duration = Duration::from_secs(1);

impl Service {
    /// Notes that an agent is being given this result. A store that cannot write must not hold it back, so then
    /// the mark is kept in memory until it can be stored.
    pub(super) async fn hand_over(&self, question: &Question) {
        if question.phase().is_delivered() || self.was_cancelled_elsewhere().await {
            return;
        }
        let Err(error) = self.mark_delivered(question).await else { return };
        if lock(&self.unstored_marks).insert(question.id().clone()) {
            tracing::warn!("cannot yet mark question {} as delivered: {error}", question.id());
            let (service, question) = (self.clone(), question.clone());
            self.in_background(async move {
                while let Err(StoreError::Unavailable(_)) = service.mark_delivered(&question).await {
                    tokio::time::sleep(RETRY_EVERY).await;
                }
                lock(&service.unstored_marks).remove(question.id());
            });
        }
    }

    /// The service for one MCP call. Only a store in a folder is sure to have no other node.
    pub fn for_call(self, call: &str) -> Self {
        Self { call_key: self.store.folder().is_none().then(|| secret::hash(call)), ..self }
    }

    /// Tells whichever node serves the call that nobody will read its result.
    pub async fn cancel_call(&self) -> StoreResult<()> {
        let Some(key) = &self.call_key else { return Ok(()) };
        self.store.put_record(CANCELLED_CALL, key, clock::now().millis().to_string().into()).await
    }

    pub(super) async fn was_cancelled_elsewhere(&self) -> bool {
        let Some(key) = &self.call_key else { return false };
        self.store.remove_record(CANCELLED_CALL, key).await.unwrap_or(false)
    }

    /// Returns whether this call was the first to mark it.
    pub(super) async fn mark_delivered(&self, question: &Question) -> StoreResult<bool> {
        match self.append(&question.session_id, EventBody::delivered(question.id().clone())).await {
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
        let handed_over = lock(&self.unstored_marks).clone();
        let (session_id, limit) = (Some(session_id.clone()), handed_over.len() + 1);
        let query =
            QuestionQuery { session_id, undelivered: true, newest_first: true, limit, ..self.own(filter) };
        Ok(self
            .store
            .questions(&query)
            .await?
            .into_iter()
            .find(|question| !handed_over.contains(question.id())))
    }
}
