//! The thread that does the slow work, deletions and checkpoints, while appends go on.

use std::collections::HashSet;
use std::io;
use std::sync::mpsc;

use tokio::sync::oneshot;

use super::contents::{Contents, Shared};
use super::rewrite::Rewrite;
use super::{checkpoint, leftovers};
use crate::store::{Session, SessionId, StoreError, StoreResult, may_delete};
use crate::util::memory;

pub(super) enum Task {
    Checkpoint,
    Delete(Deletion),
}

pub(super) struct Deletion {
    pub sessions: Vec<Session>,
    pub reply: oneshot::Sender<StoreResult<u64>>,
}

/// Runs until the store is dropped and no task is left.
pub(super) fn run(shared: &Shared, tasks: mpsc::Receiver<Task>) {
    while let Ok(first) = tasks.recv() {
        let mut deletions = Vec::new();
        for task in [first].into_iter().chain(tasks.try_iter()) {
            if let Task::Delete(deletion) = task {
                deletions.push(deletion);
            }
        }
        // Deletions that waited together share one rewrite.
        let deleted = delete(shared, &deletions);
        // A deletion removes the checkpoint. With a new one before its reply, a server that is
        // stopped then still starts quickly.
        checkpoint_if_due(shared);
        if !deletions.is_empty() {
            memory::release_freed();
        }
        reply(deletions, deleted);
    }
}

fn checkpoint_if_due(shared: &Shared) {
    let mut contents = shared.contents.write();
    if !checkpoint::is_due(&contents) {
        return;
    }
    contents.checkpointed = contents.index.length();
    let snapshot = contents.clone();
    drop(contents);
    if let Err(error) = checkpoint::save(&shared.folder, &snapshot) {
        tracing::warn!(
            "cannot save the journal's index, so the next start will be slower: {error}"
        );
    }
}

/// Returns how many sessions each deletion erased.
fn delete(shared: &Shared, deletions: &[Deletion]) -> io::Result<Vec<u64>> {
    let before = shared.snapshot();
    let mut ids = HashSet::new();
    let mut by_deletion = Vec::new();
    for deletion in deletions {
        let mut own = Vec::new();
        for seen in &deletion.sessions {
            // A session that two deletions name counts for the first.
            if is_deletable(&before, seen) && ids.insert(seen.session_id.clone()) {
                own.push(seen.session_id.clone());
            }
        }
        by_deletion.push(own);
    }
    if !ids.is_empty() {
        shared.journal.lock().check_usable()?;
        remove_checkpoint(shared)?;
        ids = Rewrite::begin(shared, before, ids)?.finish()?;
        // Last, since a session that is kept after all may have lines that are only there.
        leftovers::erase(&shared.folder, &ids)?;
    }
    let count = |own: Vec<SessionId>| own.iter().filter(|id| ids.contains(*id)).count() as u64;
    Ok(by_deletion.into_iter().map(count).collect())
}

fn is_deletable(contents: &Contents, seen: &Session) -> bool {
    let stored = contents.index.session(&seen.session_id);
    stored.is_some_and(|stored| may_delete(&stored, seen))
}

/// The checkpoint names the deleted sessions, and the journal's copy may need its disk space.
fn remove_checkpoint(shared: &Shared) -> io::Result<()> {
    shared.contents.write().checkpointed = 0;
    checkpoint::remove(&shared.folder)
}

/// A reply that cannot be sent is ignored: its caller has gone, and the deletion still stands.
fn reply(deletions: Vec<Deletion>, counts: io::Result<Vec<u64>>) {
    for (position, deletion) in deletions.into_iter().enumerate() {
        let result = match &counts {
            Ok(counts) => Ok(counts[position]),
            Err(error) => Err(StoreError::unavailable(format!(
                "cannot rewrite the journal: {error}"
            ))),
        };
        let _ = deletion.reply.send(result);
    }
}
