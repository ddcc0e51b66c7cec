//! Writes the appends that wait together with two statements and one commit.
//!
//! The first statement reads their sessions, without a lock. The second writes each append whose
//! session is still as it was read. Any other goes back to its caller, which then
//! [takes the lock](super::append).

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::admit::{Append, Rows, Stored};
use super::append::append_with_lock;
use super::connections::{Connections, STATEMENT_TIMEOUT};
use super::write;
use crate::store::{StoreError, StoreResult};

const MAX_APPENDS: usize = 64;

/// A larger append is written alone, so that no other waits for it.
const MAX_BYTES_EACH: usize = 256 * 1024;

/// Appends gather while a batch runs. If that takes longer than this, the next starts beside it.
const MAX_GATHERING_TIME: Duration = Duration::from_millis(50);

/// The connections to one primary, and the queue of appends for it.
#[derive(Clone)]
pub(super) struct Database {
    pub connections: Arc<Connections>,
    /// Each entry has a caller that waits, so the limits on requests bound its length.
    queue: mpsc::UnboundedSender<Job>,
}

struct Job {
    append: Append,
    reply: Reply,
}

/// A reply that cannot be sent is ignored: its caller has gone.
type Reply = oneshot::Sender<Outcome>;

enum Outcome {
    Finished(StoreResult<()>),
    /// Nothing of it was written.
    NeedsLock,
}

impl Database {
    pub fn start(pool: sqlx::PgPool) -> Self {
        let connections = Connections::start(pool);
        let (queue, jobs) = mpsc::unbounded_channel();
        tokio::spawn(keep_writing(connections.clone(), jobs));
        Self { connections, queue }
    }

    pub async fn append(&self, append: Append) -> StoreResult<()> {
        let (reply, outcome) = oneshot::channel();
        // A job that cannot be sent drops its reply, which is reported below.
        let _ = self.queue.send(Job {
            append: append.clone(),
            reply,
        });
        match outcome.await {
            Ok(Outcome::Finished(result)) => result,
            Ok(Outcome::NeedsLock) => Box::pin(append_with_lock(&self.connections, append)).await,
            Err(_) => Err(StoreError::unavailable("the database did not reply")),
        }
    }
}

/// Runs until the last [`Database`] is dropped.
async fn keep_writing(connections: Arc<Connections>, mut jobs: mpsc::UnboundedReceiver<Job>) {
    loop {
        let mut batch = Vec::new();
        if jobs.recv_many(&mut batch, MAX_APPENDS).await == 0 {
            return;
        }
        let writing = timeout(STATEMENT_TIMEOUT, write_batch(connections.clone(), batch));
        let _ = timeout(MAX_GATHERING_TIME, tokio::spawn(writing)).await;
    }
}

async fn write_batch(connections: Arc<Connections>, batch: Vec<Job>) {
    let batch = independent(batch);
    let query = Stored::query(batch.iter().map(|job| &job.append));
    let read = connections.read(query).await;
    let read = read.and_then(|(rows, lease)| Ok((Stored::from_rows(&rows)?, lease)));
    let (stored, mut lease) = match read {
        Ok(read) => read,
        Err(error) => {
            for job in batch {
                let _ = job.reply.send(unavailable(&error));
            }
            return;
        }
    };

    let admitted = admit(&stored, batch);
    if admitted.is_empty() {
        return lease.keep();
    }
    let appends: Vec<&Rows> = admitted.iter().map(|(rows, _)| rows).collect();
    let written = write::write(&mut lease.connection, &appends).await;
    if written.is_ok() {
        lease.keep();
    }
    for (rows, reply) in admitted {
        let outcome = match &written {
            Ok(ids) if ids.contains(write::session_id(&rows)) => Outcome::Finished(Ok(())),
            // One append can fail the statement for all, so each is then tried alone.
            Err(error) if !write::is_rolled_back(error) => unavailable(error),
            _ => Outcome::NeedsLock,
        };
        let _ = reply.send(outcome);
    }
}

/// Keeps one append for each session and question, so that the rules can judge each against what is
/// stored. They are sorted, so that all nodes lock rows in the same order.
fn independent(batch: Vec<Job>) -> Vec<Job> {
    let mut sessions = HashSet::new();
    let mut questions = HashSet::new();
    let mut kept = Vec::new();
    for job in batch {
        let append = &job.append;
        if sessions.contains(&append.session_id)
            || append.question_ids().any(|id| questions.contains(id))
        {
            let _ = job.reply.send(Outcome::NeedsLock);
            continue;
        }
        sessions.insert(append.session_id.clone());
        questions.extend(append.question_ids().cloned());
        kept.push(job);
    }
    kept.sort_by(|left, right| left.append.session_id.cmp(&right.append.session_id));
    kept
}

/// Replies to the appends that this batch will not write, and returns the rest.
fn admit(stored: &Stored, batch: Vec<Job>) -> Vec<(Rows, Reply)> {
    let mut admitted = Vec::new();
    for Job { append, reply } in batch {
        let outcome = match stored.admit(append) {
            Ok(rows) if rows.bytes() <= MAX_BYTES_EACH => {
                admitted.push((rows, reply));
                continue;
            }
            Ok(_) => Outcome::NeedsLock,
            Err(error) => Outcome::Finished(Err(error)),
        };
        let _ = reply.send(outcome);
    }
    admitted
}

fn unavailable(error: &sqlx::Error) -> Outcome {
    Outcome::Finished(Err(StoreError::unavailable(error.to_string())))
}
