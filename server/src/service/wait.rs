//! Waiting for a question to end. A waiter owns nothing: dropping it leaves the question as it is.

use std::future;
use std::time::Duration;

use super::{Service, ServiceResult};
use crate::store::{Question, QuestionId};

/// Hints can be lost, so a waiter also looks for itself this often.
const REREAD_EVERY: Duration = Duration::from_secs(30);

impl Service {
    /// Returns the question once it has ended, or still pending when `patience` runs out or the server stops.
    pub async fn wait(&self, id: &QuestionId, patience: Option<Duration>) -> ServiceResult<Question> {
        let mut waiter = self.hub.waiter(id);
        let mut question = self.question(id).await?;
        let mut out_of_time = std::pin::pin!(self.stopping.run_until_cancelled(async {
            match patience {
                Some(Duration::ZERO) => {}
                Some(patience) => tokio::time::sleep(patience).await,
                None => future::pending().await,
            }
        }));
        while question.settlement.is_none() {
            tokio::select! {
                _ = &mut out_of_time => return Ok(question),
                _ = tokio::time::timeout(REREAD_EVERY, waiter.woken()) => {}
            }
            match self.store.question(id).await {
                Ok(found) => question = found.ok_or_else(|| super::errors::not_found(id))?,
                Err(error) => tracing::warn!("cannot read question {id}, still waiting: {error}"),
            }
        }
        self.hand_over(&question).await;
        Ok(question)
    }
}
