//! The one thread that changes the journal. All appends that are waiting share one sync.

use std::collections::{HashSet, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};

use tokio::sync::oneshot;

use super::index::Span;
use super::journal::Journal;
use super::{Contents, line, load};
use crate::private_fs;
use crate::store::{Admitted, Hint, HintSender, NewEvent, Session, SessionId, StoreError, StoreResult};
use crate::sync::lock;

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
    pub path: PathBuf,
    pub journal: Journal,
    pub contents: Arc<Mutex<Contents>>,
    pub hints: HintSender,
}

// A reply that cannot be sent is ignored: its caller has gone, and the write stands all the same.
impl Writer {
    /// Runs until the store is dropped.
    pub fn run(mut self, jobs: mpsc::Receiver<Job>) {
        let mut queue = VecDeque::new();
        loop {
            if queue.is_empty() {
                let Ok(job) = jobs.recv() else { return };
                queue.push_back(job);
            }
            queue.extend(jobs.try_iter());
            match queue.pop_front() {
                Some(Job::Delete(sessions, reply)) => {
                    let _ = reply.send(self.delete(sessions).map_err(StoreError::unavailable));
                }
                Some(Job::Check(reply)) => {
                    drop(reply.send(self.journal.check_writable().map_err(StoreError::unavailable)))
                }
                Some(Job::Append(first)) => self.commit(take_batch(first, &mut queue)),
                None => {}
            }
        }
    }

    fn commit(&mut self, batch: Vec<Append>) {
        let mut lines = Vec::new();
        let mut staged = Vec::new();
        for Append { session_id, events, reply } in batch {
            match self.stage(&session_id, events) {
                Ok((admitted, line)) => {
                    staged.push((admitted, line.len(), reply));
                    lines.extend(line);
                }
                Err(error) => drop(reply.send(Err(error))),
            }
        }
        if staged.is_empty() {
            return;
        }
        let mut offset = match self.journal.append(&lines) {
            Ok(offset) => offset,
            Err(error) => {
                for (_, _, reply) in staged {
                    let _ = reply
                        .send(Err(StoreError::unavailable(format!("cannot write the journal: {error}"))));
                }
                return;
            }
        };
        for (mut admitted, length, reply) in staged {
            let changes = std::mem::take(&mut admitted.changes);
            lock(&self.contents).index.apply(admitted, Span { offset, length });
            offset += length as u64;
            let _ = reply.send(Ok(()));
            changes.into_iter().for_each(|change| self.hints.send(Hint::Changed(change)));
        }
    }

    fn stage(&self, session_id: &SessionId, events: Vec<NewEvent>) -> StoreResult<(Admitted, Vec<u8>)> {
        let admitted = lock(&self.contents).index.admit(session_id, events)?;
        let line = line::encode(session_id, &admitted.events).map_err(StoreError::unavailable)?;
        Ok((admitted, line))
    }

    fn delete(&mut self, mut sessions: Vec<Session>) -> io::Result<u64> {
        self.journal.check_usable()?;
        sessions.retain(|session| {
            session.pending.is_none()
                && lock(&self.contents).index.session(&session.session_id) == Some(session)
        });
        let doomed: HashSet<SessionId> = sessions.into_iter().map(|session| session.session_id).collect();
        if doomed.is_empty() {
            return Ok(0);
        }
        let mut is_copied = false;
        let replaced = private_fs::write_with(&self.path, |copy| {
            copy_without(&self.path, &doomed, copy)?;
            is_copied = true;
            Ok(())
        });
        match replaced.and_then(|()| load(&self.path).map_err(io::Error::other)) {
            Ok((journal, contents)) => (self.journal, *lock(&self.contents)) = (journal, contents),
            Err(error) => {
                // From the copy on, the open file may no longer be the one that a restart would read.
                if is_copied {
                    self.journal.give_up(&error);
                }
                return Err(error);
            }
        }
        self.hints.send(Hint::Resync);
        Ok(doomed.len() as u64)
    }
}

/// Takes appends from the front of `queue` for as long as they touch different sessions and questions, so that
/// each can be judged against what is already durable.
fn take_batch(first: Append, queue: &mut VecDeque<Job>) -> Vec<Append> {
    let (mut sessions, mut questions) = (HashSet::new(), HashSet::new());
    let mut is_independent = |append: &Append| {
        let named: HashSet<_> =
            append.events.iter().filter_map(|event| event.body.question_id().cloned()).collect();
        let is_independent = sessions.insert(append.session_id.clone()) && questions.is_disjoint(&named);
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

fn copy_without(path: &Path, doomed: &HashSet<SessionId>, copy: &mut File) -> io::Result<()> {
    let mut copy = BufWriter::new(copy);
    copy.write_all(line::header().as_bytes())?;
    for text in BufReader::new(File::open(path)?).split(b'\n').skip(1) {
        let text = text?;
        let record = line::decode(&text).map_err(|_| io::Error::other("the journal is damaged"))?;
        if !doomed.contains(&record.session_id) {
            copy.write_all(&text)?;
            copy.write_all(b"\n")?;
        }
    }
    copy.flush()
}
