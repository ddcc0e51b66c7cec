//! The one thread that appends to the journal. Appends that wait together share one sync.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, mpsc};

use tokio::sync::oneshot;

use super::background::Task;
use super::contents::Shared;
use super::{checkpoint, line};
use crate::store::{Admitted, Hint, NewEvent, QuestionId, SessionId, StoreError, StoreResult};

pub(super) enum Job {
    Append(Append),
    Check(oneshot::Sender<StoreResult<()>>),
}

pub(super) struct Append {
    pub session_id: SessionId,
    pub events: Vec<NewEvent>,
    pub reply: oneshot::Sender<StoreResult<()>>,
}

impl Append {
    fn question_ids(&self) -> impl Iterator<Item = &QuestionId> {
        let events = self.events.iter();
        events.filter_map(|event| event.body.question_id())
    }
}

pub(super) struct Writer {
    pub shared: Arc<Shared>,
    pub background: mpsc::Sender<Task>,
}

// A reply that cannot be sent is ignored: its caller has gone, and the write still stands.
impl Writer {
    /// Runs until the store is dropped.
    pub fn run(self, jobs: mpsc::Receiver<Job>) {
        let mut queue = VecDeque::new();
        loop {
            if checkpoint::is_due(&self.shared.contents.read()) {
                // This fails only if the background thread has panicked.
                let _ = self.background.send(Task::Checkpoint);
            }
            if queue.is_empty() {
                let Ok(job) = jobs.recv() else { return };
                queue.push_back(job);
            }
            queue.extend(jobs.try_iter());
            match queue.pop_front() {
                Some(Job::Append(first)) => self.commit(take_batch(first, &mut queue)),
                Some(Job::Check(reply)) => {
                    let result = self.shared.journal.lock().check_writable();
                    let _ = reply.send(result.map_err(StoreError::unavailable));
                }
                None => {}
            }
        }
    }

    /// Writes all the appends that the rules allow, with one sync.
    fn commit(&self, batch: Vec<Append>) {
        let shared = &self.shared;
        let mut journal = shared.journal.lock();
        let mut lines = Vec::new();
        let mut accepted = Vec::new();
        for append in batch {
            match self.admit_and_encode(&append.session_id, append.events) {
                Ok((admitted, line)) => {
                    lines.extend(&line);
                    accepted.push((admitted, line, append.reply));
                }
                Err(error) => {
                    let _ = append.reply.send(Err(error));
                }
            }
        }
        if accepted.is_empty() {
            return;
        }
        if let Err(error) = journal.append(&lines) {
            if journal.check_usable().is_err() {
                shared.contents.write().may_be_incomplete = true;
            }
            for (_, _, reply) in accepted {
                let cause = format!("cannot write the journal: {error}");
                let _ = reply.send(Err(StoreError::unavailable(cause)));
            }
            return;
        }

        let mut replies = Vec::new();
        let mut changes = Vec::new();
        let mut contents = shared.contents.write();
        for (mut admitted, line, reply) in accepted {
            changes.append(&mut admitted.changes);
            contents.apply(admitted, &line);
            replies.push(reply);
        }
        contents.search.write_if_due(&shared.folder);
        drop(contents);
        // A woken task may take this thread's core, so tasks are woken after the lock is released.
        for reply in replies {
            let _ = reply.send(Ok(()));
        }
        for change in changes {
            shared.hints.send(Hint::Changed(change));
        }
    }

    fn admit_and_encode(
        &self,
        session_id: &SessionId,
        events: Vec<NewEvent>,
    ) -> StoreResult<(Admitted, Vec<u8>)> {
        let admitted = self
            .shared
            .contents
            .read()
            .index
            .admit(session_id, events)?;
        let line = line::encode(session_id, &admitted.events).map_err(StoreError::unavailable)?;
        Ok((admitted, line))
    }
}

/// Takes appends from the front of `queue` for as long as they touch different sessions and
/// questions. The rules can then judge each against what is already durable.
fn take_batch(first: Append, queue: &mut VecDeque<Job>) -> Vec<Append> {
    let mut sessions = HashSet::from([first.session_id.clone()]);
    let mut questions: HashSet<QuestionId> = first.question_ids().cloned().collect();
    let mut batch = vec![first];
    while let Some(Job::Append(next)) = queue.front()
        && !sessions.contains(&next.session_id)
        && !next.question_ids().any(|id| questions.contains(id))
        && let Some(Job::Append(next)) = queue.pop_front()
    {
        sessions.insert(next.session_id.clone());
        questions.extend(next.question_ids().cloned());
        batch.push(next);
    }
    batch
}
