//! Gives a channel one job for each question that reaches a state, on any node.

use ask_user_shared::Change;
use tokio_stream::StreamExt;

use super::worker::Worker;
use super::{Channel, Job, Queue, retry};
use crate::core::Core;
use crate::core::records::{self, ForQuestion, Kind};
use crate::store::{Hint, Hints, Question, QuestionId, QuestionQuery, SessionId, StoreResult};

/// A job is named by this much of the hash of its question's id, so every node gives it one name.
const JOB_NAME_LENGTH: usize = 32;

type SentMarks = Kind<ForQuestion<()>>;

/// Which questions get a job.
pub(super) struct Selection {
    pub is_wanted_change: fn(&Change) -> bool,
    /// If hints were lost, the questions to look through.
    pub query: QuestionQuery,
    /// Which of those get a job.
    pub is_wanted: fn(&Question) -> bool,
    /// A question with this mark gets no further job.
    pub sent: SentMarks,
}

pub(super) fn start<C: Channel<Payload = QuestionId>>(
    core: &Core,
    channel: C,
    selection: Selection,
) {
    let (queue, new_keys) = Queue::<C>::new();
    Worker::spawn(core, channel, new_keys);
    let watch = watch(core.clone(), queue, selection, core.hub.subscribe());
    core.tasks.spawn("question jobs", watch);
}

pub(super) async fn is_sent(core: &Core, marks: &SentMarks, id: &QuestionId) -> StoreResult<bool> {
    let key = records::key(id.as_str());
    Ok(core.records.get(marks, &key).await?.is_some())
}

pub(super) async fn mark_sent(core: &Core, marks: &SentMarks, id: QuestionId) {
    let key = records::key(id.as_str());
    if let Err(error) = core.records.put(marks, &key, ForQuestion(id, ())).await {
        // Failing here would send it again and again for as long as the disk is full.
        tracing::warn!("a restart may send a webhook twice: {error}");
    }
}

async fn watch<C: Channel<Payload = QuestionId>>(
    core: Core,
    queue: Queue<C>,
    selection: Selection,
    mut hints: Hints,
) {
    // The first scan finds a change that was stored just before a crash.
    let mut hint = Hint::Resync;
    loop {
        let mut failures = 0;
        while let Err(error) = add_jobs(&core, &queue, &selection, &hint).await {
            tracing::warn!("cannot store a job to {}, trying again: {error}", C::ACTION);
            failures += 1;
            tokio::time::sleep(retry::delay_after(failures)).await;
        }
        match hints.next().await {
            Some(next) => hint = next,
            None => return,
        }
    }
}

async fn add_jobs<C: Channel<Payload = QuestionId>>(
    core: &Core,
    queue: &Queue<C>,
    selection: &Selection,
    hint: &Hint,
) -> StoreResult<()> {
    for (session_id, id) in select(core, selection, hint).await? {
        if is_sent(core, &selection.sent, &id).await? {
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

async fn select(
    core: &Core,
    selection: &Selection,
    hint: &Hint,
) -> StoreResult<Vec<(SessionId, QuestionId)>> {
    let Hint::Changed(change) = hint else {
        let ids = |question: &Question| {
            (selection.is_wanted)(question)
                .then(|| (question.session_id.clone(), question.id().clone()))
        };
        return core.scan_questions(selection.query.clone(), ids).await;
    };
    match &change.question_id {
        Some(id) if (selection.is_wanted_change)(change) => {
            Ok(vec![(change.session_id.clone(), id.clone())])
        }
        _ => Ok(Vec::new()),
    }
}
