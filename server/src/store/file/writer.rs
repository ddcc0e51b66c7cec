//! The one thread that changes the journal. Appends that wait together share one sync.

use std::collections::{HashSet, VecDeque};
use std::io::{self, Write};
use std::sync::{Arc, mpsc};

use parking_lot::RwLock;
use tokio::sync::oneshot;

use super::disk::DiskFile;
use super::folder::{Folder, Staged};
use super::journal::Journal;
use super::reader::Reader;
use super::recovery::{self, Recovered};
use super::{Contents, checkpoint, line};
use crate::store::{
    Admitted, Hint, HintSender, NewEvent, QuestionId, Session, SessionId, StoreError, StoreResult,
    may_delete,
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

impl Append {
    fn question_ids(&self) -> impl Iterator<Item = &QuestionId> {
        let events = self.events.iter();
        events.filter_map(|event| event.body.question_id())
    }
}

pub(super) struct Writer {
    folder: Arc<Folder>,
    journal: Journal,
    /// How many of the journal's bytes the last checkpoint covers.
    checkpointed: u64,
    pub contents: Arc<RwLock<Contents>>,
    pub hints: HintSender,
}

// A reply that cannot be sent is ignored: its caller has gone, and the write still stands.
impl Writer {
    pub fn new(folder: Arc<Folder>, recovered: Recovered) -> Self {
        let checkpointed = recovered.checkpointed;
        let (journal, contents) = journal_and_contents(recovered);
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
                Some(Job::Append(first)) => self.commit(take_batch(first, &mut queue)),
                Some(Job::Check(reply)) => {
                    let result = self.journal.check_writable();
                    let _ = reply.send(result.map_err(StoreError::unavailable));
                }
                Some(Job::Delete(sessions, reply)) => {
                    let result = self.delete(sessions);
                    let _ = reply.send(result.map_err(StoreError::unavailable));
                }
                None => {}
            }
        }
    }

    /// Writes all the appends that the rules allow, with one sync.
    fn commit(&mut self, batch: Vec<Append>) {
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
        if let Err(error) = self.journal.append(&lines) {
            if self.journal.check_usable().is_err() {
                self.contents.write().may_be_incomplete = true;
            }
            for (_, _, reply) in accepted {
                let cause = format!("cannot write the journal: {error}");
                let _ = reply.send(Err(StoreError::unavailable(cause)));
            }
            return;
        }

        let mut replies = Vec::new();
        let mut changes = Vec::new();
        let mut contents = self.contents.write();
        for (mut admitted, line, reply) in accepted {
            changes.append(&mut admitted.changes);
            contents.index.apply(admitted, &line);
            replies.push(reply);
        }
        drop(contents);
        // A woken task may take this thread's core, so tasks are woken after the lock is released.
        for reply in replies {
            let _ = reply.send(Ok(()));
        }
        for change in changes {
            self.hints.send(Hint::Changed(change));
        }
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

    fn admit_and_encode(
        &self,
        session_id: &SessionId,
        events: Vec<NewEvent>,
    ) -> StoreResult<(Admitted, Vec<u8>)> {
        let admitted = self.contents.read().index.admit(session_id, events)?;
        let line = line::encode(session_id, &admitted.events).map_err(StoreError::unavailable)?;
        Ok((admitted, line))
    }

    /// Replaces the journal with a copy that lacks the sessions' lines.
    fn delete(&mut self, sessions: Vec<Session>) -> io::Result<u64> {
        self.journal.check_usable()?;
        let mut deleted = HashSet::new();
        let mut deleted_line_starts = HashSet::new();
        let contents = self.contents.read();
        for seen in sessions {
            if let Some(stored) = contents.index.session(&seen.session_id)
                && may_delete(&stored, &seen)
            {
                let lines = contents.index.lines(&seen.session_id, 0, usize::MAX);
                deleted_line_starts.extend(lines.iter().map(|span| span.start));
                deleted.insert(seen.session_id);
            }
        }
        let Reader(file) = contents.reader.clone();
        drop(contents);
        if deleted.is_empty() {
            return Ok(0);
        }

        // The checkpoint names the deleted sessions, and the copy may need its disk space.
        self.folder.remove(&checkpoint::path(&self.folder))?;
        self.checkpointed = 0;
        let folder = self.folder.clone();
        let copy = folder.stage(|out| copy_without(&*file, &deleted_line_starts, out))?;
        if let Err(error) = self.replace_journal(copy) {
            // The open file may no longer be the one that a restart would read.
            self.journal.disable_writes(&error);
            return Err(error);
        }
        self.hints.send(Hint::Resync);
        Ok(deleted.len() as u64)
    }

    fn replace_journal(&mut self, copy: Staged) -> io::Result<()> {
        copy.put_at(&self.folder.journal())?;
        let recovered = recovery::open(&self.folder).map_err(io::Error::other)?;
        let (journal, contents) = journal_and_contents(recovered);
        self.journal = journal;
        *self.contents.write() = contents;
        Ok(())
    }
}

fn journal_and_contents(recovered: Recovered) -> (Journal, Contents) {
    let journal = Journal::new(recovered.file.clone(), recovered.index.length());
    let contents = Contents {
        index: recovered.index,
        reader: Reader(recovered.file),
        may_be_incomplete: false,
    };
    (journal, contents)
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

/// Copies the journal, except for the lines that begin at the offsets in `starts`.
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
