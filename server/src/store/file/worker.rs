//! A thread with a queue of jobs.

use std::sync::mpsc;
use std::{io, mem, thread};

use tokio::sync::oneshot;

use crate::store::{StoreError, StoreResult};

/// Dropping it waits for the jobs that are queued.
pub(super) struct Worker<Job> {
    jobs: mpsc::Sender<Job>,
    thread: Option<thread::JoinHandle<()>>,
}

impl<Job: Send + 'static> Worker<Job> {
    /// `run` must return once its queue is closed and empty.
    pub fn spawn(
        name: &str,
        run: impl FnOnce(mpsc::Receiver<Job>) + Send + 'static,
    ) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let builder = thread::Builder::new().name(name.into());
        let thread = Some(builder.spawn(|| run(queue))?);
        Ok(Self { jobs, thread })
    }

    /// The queue stays open for as long as this is kept.
    pub fn sender(&self) -> mpsc::Sender<Job> {
        self.jobs.clone()
    }

    /// Queues a job, and waits for its reply.
    pub async fn call<T>(
        &self,
        job: impl FnOnce(oneshot::Sender<StoreResult<T>>) -> Job,
    ) -> StoreResult<T> {
        let (reply, result) = oneshot::channel();
        // A job that cannot be sent drops its reply, which is reported below.
        let _ = self.jobs.send(job(reply));
        result
            .await
            .unwrap_or_else(|_| Err(StoreError::unavailable("the journal's writer has stopped")))
    }
}

impl<Job> Drop for Worker<Job> {
    fn drop(&mut self) {
        let (unconnected, _) = mpsc::channel();
        drop(mem::replace(&mut self.jobs, unconnected));
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
