//! Waiting for a question to end. A waiter owns nothing: dropping it leaves the question as it is.

use std::future;
use std::time::Duration;

use ask_user_shared::ErrorCode;

use super::hub::Topic;
use super::{Resource, Service, ServiceResult, Share};
use crate::store::{Question, QuestionId};

impl Service {
    /// Returns the question once it has ended, or still pending when `patience` runs out or the server stops.
    /// That does not yet [deliver](Self::deliver) it.
    pub async fn wait(
        &self,
        id: &QuestionId,
        patience: Option<Duration>,
    ) -> ServiceResult<Question> {
        let mut waiter = self.hub.waiter(Topic::Question(id.clone()));
        let mut question = self.question(id).await?;
        let _place = match question.settlement {
            None => self
                .place_to_wait(patience)
                .map_err(|error| error.with_question(id.clone()))?,
            Some(_) => None,
        };
        let mut out_of_time = std::pin::pin!(self.out_of(patience));
        while question.settlement.is_none() {
            tokio::select! {
                () = &mut out_of_time => return Ok(question),
                () = waiter.woken() => {}
            }
            match self.question(id).await {
                Err(error) if error.code == ErrorCode::RuntimeUnavailable => {
                    waiter.look_again_soon()
                }
                found => question = found?,
            }
        }
        Ok(question)
    }

    /// A call that will not block needs none.
    pub(super) fn place_to_wait(&self, patience: Option<Duration>) -> ServiceResult<Option<Share>> {
        (patience != Some(Duration::ZERO))
            .then(|| self.take_one(Resource::Waiters))
            .transpose()
    }

    /// Returns when `patience` runs out or the server stops.
    pub(super) async fn out_of(&self, patience: Option<Duration>) {
        let passing = async {
            match patience {
                Some(Duration::ZERO) => {}
                Some(patience) => tokio::time::sleep(patience).await,
                None => future::pending().await,
            }
        };
        self.stopping.run_until_cancelled(passing).await;
    }
}
