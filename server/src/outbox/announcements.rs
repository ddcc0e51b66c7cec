//! Turns an [`Announcer`] into a channel that has one job for each new question.

use std::time::Duration;

use ask_user_shared::{Asker, Question, QuestionSummary};
use tokio_stream::StreamExt;

use super::retry::{self, SendError};
use super::worker::Worker;
use super::{Channel, Job, Order, Queue};
use crate::core::Core;
use crate::core::records::{self, ForQuestion, Kind};
use crate::store::{
    Hint, Hints, QuestionId, QuestionQuery, SessionId, Status, StoreResult, async_trait,
};
use crate::util::clock;

/// A question that has already ended is announced only if it was asked this recently.
const MAX_AGE_WHEN_ENDED: Duration = Duration::from_secs(1);

/// A job is named by this much of the hash of its question's id, so every node gives it one name.
const JOB_NAME_LENGTH: usize = 32;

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
    let (queue, new_keys) = Queue::<A>::new();
    Worker::spawn(core, announcer, new_keys);
    let watch = watch_questions(core.clone(), queue, core.hub.subscribe());
    core.tasks.spawn("announcements", watch);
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
            if is_stale || is_sent::<A>(core, &id).await? {
                continue;
            }
            self.announce(&summary(&question)).await?;
            let key = records::key(id.as_str());
            let marked = core.records.put(&A::SENT, &key, ForQuestion(id, ())).await;
            if let Err(error) = marked {
                // Failing here would announce it again and again for as long as the disk is full.
                tracing::warn!("a restart may announce a question twice: {error}");
            }
        }
        Ok(())
    }
}

async fn is_sent<A: Announcer>(core: &Core, id: &QuestionId) -> StoreResult<bool> {
    let key = records::key(id.as_str());
    Ok(core.records.get(&A::SENT, &key).await?.is_some())
}

/// Everybody's questions go to one receiver. So for a question that has an owner, only the owner's
/// name is given.
fn summary(question: &Question) -> QuestionSummary {
    let mut summary = QuestionSummary::from(question);
    // The title of a relayed permission quotes its command, which may hold a secret.
    if question.asked.prompt.is_some()
        && let Some(approval) = &question.asked.approval
    {
        let tool = approval.tool.as_deref().unwrap_or("a tool");
        summary.title = format!("Permission to use {tool}");
    }
    if let Some(owner) = question.asked.party().owner {
        summary.title = format!("A question for {owner}");
        summary.asker = Asker::default();
    }
    summary
}

/// Adds a job for each question that is asked, on any node.
async fn watch_questions<A: Announcer>(core: Core, queue: Queue<A>, mut hints: Hints) {
    // The first scan finds a question that was stored just before a crash.
    let mut hint = Hint::Resync;
    loop {
        let mut failures = 0;
        while let Err(error) = add_jobs(&core, &queue, &hint).await {
            tracing::warn!(
                "cannot store a job to {}, trying again: {error}",
                <A as Announcer>::ACTION
            );
            failures += 1;
            tokio::time::sleep(retry::delay_after(failures)).await;
        }
        match hints.next().await {
            Some(next) => hint = next,
            None => return,
        }
    }
}

async fn add_jobs<A: Announcer>(core: &Core, queue: &Queue<A>, hint: &Hint) -> StoreResult<()> {
    for (session_id, id) in new_questions(core, hint).await? {
        if is_sent::<A>(core, &id).await? {
            continue;
        }
        let mut name = records::key(id.as_str());
        name.truncate(JOB_NAME_LENGTH);
        let job = Job {
            session_id,
            payload: id,
        };
        queue.add(core, name, job).await?;
    }
    Ok(())
}

/// The question that a hint announces. If hints were lost, every pending question.
async fn new_questions(core: &Core, hint: &Hint) -> StoreResult<Vec<(SessionId, QuestionId)>> {
    let Hint::Changed(change) = hint else {
        let ids = |question: &Question| Some((question.session_id.clone(), question.id().clone()));
        return core.scan_questions(QuestionQuery::pending(), ids).await;
    };
    match (&change.question_id, change.status) {
        (Some(id), Some(Status::Ready)) => Ok(vec![(change.session_id.clone(), id.clone())]),
        _ => Ok(Vec::new()),
    }
}
