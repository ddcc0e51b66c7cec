//! Turns an [`Announcer`] into a channel that has one job for each new question.

use std::time::Duration;

use ask_user_shared::{Asker, Question, QuestionSummary};

use super::question_jobs::{self, Selection, is_sent, mark_sent};
use super::retry::SendError;
use super::{Channel, Job, Order};
use crate::core::Core;
use crate::core::records::{ForQuestion, Kind};
use crate::prompts;
use crate::store::{QuestionId, QuestionQuery, Status, async_trait};
use crate::util::clock;

/// A question that has already ended is announced only if it was asked this recently.
const MAX_AGE_WHEN_ENDED: Duration = Duration::from_secs(1);

/// A service that is told of each new question.
#[async_trait]
pub(super) trait Announcer: Send + Sync + 'static {
    /// Make it with [`jobs`](super::jobs). No two announcers may share one.
    const JOBS: Kind<Job<QuestionId>>;
    /// Make it with [`sent_marks`](super::sent_marks). No two announcers may share one.
    const SENT: Kind<ForQuestion<()>>;
    /// See [`Channel::ACTION`].
    const ACTION: &'static str;

    /// See [`Channel::receiver`].
    fn receiver(&self) -> String;

    /// Makes one attempt. `Ok` means that no further one is needed.
    async fn announce(&self, question: &QuestionSummary) -> Result<(), SendError>;
}

/// Starts announcing the questions that are pending, and those that are asked from now on.
pub(super) fn start<A: Announcer>(core: &Core, announcer: A) {
    let selection = Selection {
        is_wanted_change: |change| change.status == Some(Status::Ready) && !change.is_update,
        query: QuestionQuery::pending(),
        is_wanted: |_| true,
        sent: A::SENT,
    };
    question_jobs::start(core, announcer, selection);
}

#[async_trait]
impl<A: Announcer> Channel for A {
    type Payload = QuestionId;

    const JOBS: Kind<Job<QuestionId>> = <A as Announcer>::JOBS;
    const ORDER: Order = Order::Independent { max_concurrent: 32 };
    const ACTION: &'static str = <A as Announcer>::ACTION;

    fn receiver(&self) -> String {
        Announcer::receiver(self)
    }

    async fn send(&self, core: &Core, jobs: Vec<Job<QuestionId>>) -> Result<(), SendError> {
        for Job { payload: id, .. } in jobs {
            let Some(question) = core.store.question(&id).await? else {
                continue;
            };
            let age = clock::now().since(question.created_at);
            let is_stale = question.settlement.is_some() && age > MAX_AGE_WHEN_ENDED;
            if is_stale || is_sent(core, &A::SENT, &id).await? {
                continue;
            }
            self.announce(&summary(&question)).await?;
            mark_sent(core, &A::SENT, id).await;
        }
        Ok(())
    }
}

/// Everybody's questions go to one receiver. So of a question that is for certain people, only
/// their names are given.
fn summary(question: &Question) -> QuestionSummary {
    let mut summary = QuestionSummary::from(question);
    if let Some(title) = prompts::title::without_command(question) {
        summary.title = title;
    }
    if let Some(names) = addressees(question) {
        summary.title = format!("A question for {names}");
        summary.asker = Asker::default();
    }
    summary
}

/// Whom a question is for, unless any person may see it.
pub(super) fn addressees(question: &Question) -> Option<String> {
    let audience = question.audience();
    if audience.is_empty() {
        return question.asked.party().owner;
    }
    Some(audience.names().join(", "))
}
