//! The one thread that changes the journal. All appends that are waiting share one sync.

use std::collections::{HashSet, VecDeque};
use std::io::{self, Write};
use std::sync::{Arc, mpsc};

use parking_lot::RwLock;
use tokio::sync::oneshot;

use super::disk::DiskFile;
use super::folder::Folder;
use super::journal::Journal;
use super::reader::Reader;
use super::recovery::{self, Recovered};
use super::{Contents, checkpoint, line};
use crate::store::{
    Admitted, Hint, HintSender, NewEvent, Session, SessionId, StoreError, StoreResult, may_delete,
};

pub(super) enum Job {
    Append(Append),
    Check(oneshot::Sender<StoreResult<()>>),
    Delete(Vec<Session>, oneshot::Sender<StoreResult<u64>>),
}

pub(super) struct Append {
    pub session_id: SessionId,
    pub events: Vec<NewEvent>,
    pub reply: oneshot::Sender<StoreResult<()>>,
}

pub(super) struct Writer {
    folder: Arc<Folder>,
    journal: Journal,
    checkpointed: u64,
    pub contents: Arc<RwLock<Contents>>,
    pub hints: HintSender,
}

// A reply that cannot be sent is ignored: its caller has gone, and the write stands all the same.
impl Writer {
    pub fn new(folder: Arc<Folder>, recovered: Recovered) -> Self {
        let (checkpointed, (journal, contents)) = (recovered.checkpointed, split(recovered));
        Self {
            folder,
            journal,
            checkpointed,
            contents: Arc::new(RwLock::new(contents)),
            hints: HintSender::default(),
        }
    }

    /// Runs until the store is dropped.
    pub fn run(mut self, jobs: mpsc::Receiver<Job>) {
        let mut queue = VecDeque::new();
        loop {
            self.checkpoint_if_due();
            if queue.is_empty() {
                let Ok(job) = jobs.recv() else { return };
                queue.push_back(job);
            }
            queue.extend(jobs.try_iter());
            match queue.pop_front() {
                Some(Job::Delete(sessions, reply)) => {
                    let _ = reply.send(self.delete(sessions).map_err(StoreError::unavailable));
                }
                Some(Job::Check(reply)) => drop(
                    reply.send(
                        self.journal
                            .check_writable()
                            .map_err(StoreError::unavailable),
                    ),
                ),
                Some(Job::Append(first)) => self.commit(take_batch(first, &mut queue)),
                None => {}
            }
        }
    }

    fn commit(&mut self, batch: Vec<Append>) {
        let mut lines = Vec::new();
        let mut staged = Vec::new();
        for Append {
            session_id,
            events,
            reply,
        } in batch
        {
            match self.stage(&session_id, events) {
                Ok((admitted, line)) => {
                    lines.extend(&line);
                    staged.push((admitted, line, reply));
                }
                Err(error) => drop(reply.send(Err(error))),
            }
        }
        if staged.is_empty() {
            return;
        }
        if let Err(error) = self.journal.append(&lines) {
            for (_, _, reply) in staged {
                let _ = reply.send(Err(StoreError::unavailable(format!(
                    "cannot write the journal: {error}"
                ))));
            }
            return;
        }
        // Whoever is woken may take this thread's core, so that comes last.
        let (mut replies, mut changes, mut contents) =
            (Vec::new(), Vec::new(), self.contents.write());
        for (mut admitted, line, reply) in staged {
            changes.append(&mut admitted.changes);
            contents.index.apply(admitted, &line);
            replies.push(reply);
        }
        drop(contents);
        replies
            .into_iter()
            .for_each(|reply| drop(reply.send(Ok(()))));
        changes
            .into_iter()
            .for_each(|change| self.hints.send(Hint::Changed(change)));
    }

    /// Reads go on meanwhile, and writes wait.
    fn checkpoint_if_due(&mut self) {
        let index = &self.contents.read().index;
        if checkpoint::is_due(self.checkpointed, index.length()) {
            self.checkpointed = index.length();
            if let Err(error) = checkpoint::save(&self.folder, index) {
                tracing::warn!(
                    "cannot save the journal's index, so the next start will be slower: {error}"
                );
            }
        }
    }

    fn stage(
        &self,
        session_id: &SessionId,
        events: Vec<NewEvent>,
    ) -> StoreResult<(Admitted, Vec<u8>)> {
        let admitted = self.contents.read().index.admit(session_id, events)?;
        let line = line::encode(session_id, &admitted.events).map_err(StoreError::unavailable)?;
        Ok((admitted, line))
    }

    fn delete(&mut self, mut sessions: Vec<Session>) -> io::Result<u64> {
        self.journal.check_usable()?;
        sessions.retain(|seen| {
            let stored = self.contents.read().index.session(&seen.session_id);
            stored.is_some_and(|stored| may_delete(&stored, seen))
        });
        let doomed: HashSet<SessionId> = sessions
            .into_iter()
            .map(|session| session.session_id)
            .collect();
        if doomed.is_empty() {
            return Ok(0);
        }
        let (starts, Reader(file)) = {
            let Contents { index, reader } = &*self.contents.read();
            let lines = doomed.iter().flat_map(|id| index.lines(id, 0, usize::MAX));
            (lines.map(|span| span.start).collect(), reader.clone())
        };
        // It names the sessions, and its room may be needed.
        self.folder.remove(&checkpoint::path(&self.folder))?;
        self.checkpointed = 0;
        let copy = self
            .folder
            .stage(|copy| copy_without(&*file, &starts, copy))?;
        let replaced = copy
            .put_at(&self.folder.journal())
            .and_then(|()| recovery::open(&self.folder).map_err(io::Error::other));
        // After a failure, the open file may no longer be the one that a restart would read.
        (self.journal, *self.contents.write()) =
            split(replaced.inspect_err(|error| self.journal.give_up(error))?);
        self.hints.send(Hint::Resync);
        Ok(doomed.len() as u64)
    }
}

fn split(Recovered { file, index, .. }: Recovered) -> (Journal, Contents) {
    (
        Journal::new(file.clone(), index.length()),
        Contents {
            index,
            reader: Reader(file),
        },
    )
}

/// Takes appends from the front of `queue` for as long as they touch different sessions and questions, so that
/// each can be judged against what is already durable.
fn take_batch(first: Append, queue: &mut VecDeque<Job>) -> Vec<Append> {
    let (mut sessions, mut questions) = (HashSet::new(), HashSet::new());
    let mut is_independent = |append: &Append| {
        let named: HashSet<_> = append
            .events
            .iter()
            .filter_map(|event| event.body.question_id().cloned())
            .collect();
        let is_independent =
            sessions.insert(append.session_id.clone()) && questions.is_disjoint(&named);
        questions.extend(named);
        is_independent
    };
    is_independent(&first);
    let mut batch = vec![first];
    while let Some(Job::Append(next)) =
        queue.pop_front_if(|job| matches!(job, Job::Append(next) if is_independent(next)))
    {
        batch.push(next);
    }
    batch
}

/// Leaves out the lines that begin at `starts`.
fn copy_without(
    file: &dyn DiskFile,
    starts: &HashSet<u64>,
    copy: &mut dyn Write,
) -> io::Result<()> {
    let mut start = 0;
    for text in recovery::lines(file, 0) {
        let text = text?;
        if start > 0 && !line::is_intact(&text) {
            return Err(io::Error::other(format!(
                "the journal is damaged at byte {start}"
            )));
        }
        if !starts.contains(&start) {
            copy.write_all(&text)?;
        }
        start += text.len() as u64;
    }
    Ok(())
}
