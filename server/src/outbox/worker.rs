//! The task that sends one channel's jobs.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::{JoinError, JoinSet};
use tokio::time::{Instant, sleep_until, timeout};

use super::job_key::JobKey;
use super::lease::{self, Lease};
use super::retry::{PAUSE, SendError};
use super::schedule::Schedule;
use super::{Channel, NewKeys};
use crate::core::{Core, records};
use crate::store::StoreResult;
use crate::util::clock;

/// In a shared store, this is how often the worker looks for jobs that other nodes added.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// It looks less often at a large backlog, so that listing it puts no more load on the store.
const POLL_INTERVAL_PER_JOB: Duration = Duration::from_millis(1);

/// How long the worker waits when the store fails, or another node holds the lease.
const BLOCKED_DELAY: Duration = Duration::from_millis(500);

/// At shutdown, attempts in flight get this long to finish, so that they are not sent again.
/// Giving up the lease then gets as long.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);

pub(super) struct Worker<C> {
    core: Core,
    channel: Arc<C>,
    schedule: Schedule<JobKey>,
    lease: Lease,
    attempts: JoinSet<Attempt>,
    /// When to list the stored jobs next. `None` if every new job comes through the queue.
    reload_at: Option<Instant>,
}

struct Attempt {
    keys: Vec<JobKey>,
    result: Result<(), SendError>,
}

impl<C: Channel> Worker<C> {
    pub fn spawn(core: &Core, channel: C, new_keys: NewKeys) {
        let worker = Self {
            core: core.clone(),
            channel: Arc::new(channel),
            schedule: Schedule::new(C::ORDER, Instant::now()),
            lease: Lease::new(C::JOBS.name),
            attempts: JoinSet::new(),
            reload_at: Some(Instant::now()),
        };
        let task = worker.run(new_keys);
        core.tasks.spawn_graceful(C::JOBS.name, task);
    }

    async fn run(mut self, mut new_keys: NewKeys) {
        let stopping = self.core.tasks.stopping.clone();
        stopping.run_until_cancelled(self.work(&mut new_keys)).await;
        let finish = async {
            while let Some(attempt) = self.attempts.join_next().await {
                self.record(attempt);
            }
        };
        let _ = timeout(SHUTDOWN_GRACE, finish).await;
        // The jobs of attempts that did not finish stay in the store.
        self.attempts.abort_all();
        // If this fails, the lease expires by itself.
        let _ = timeout(SHUTDOWN_GRACE, self.lease.release(&self.core)).await;
    }

    async fn work(&mut self, new_keys: &mut NewKeys) {
        let mut is_store_failing = false;
        loop {
            let wake_at = match self.start_due_jobs().await {
                Ok(()) => {
                    is_store_failing = false;
                    self.next_wake()
                }
                Err(error) => {
                    if !is_store_failing {
                        tracing::warn!("cannot {} while the store fails: {error}", C::ACTION);
                    }
                    is_store_failing = true;
                    Some(Instant::now() + BLOCKED_DELAY)
                }
            };
            tokio::select! {
                Some(key) = new_keys.recv() => self.schedule.add(key),
                Some(attempt) = self.attempts.join_next() => self.record(attempt),
                () = sleep_until_some(wake_at) => {}
            }
            while let Ok(key) = new_keys.try_recv() {
                self.schedule.add(key);
            }
        }
    }

    async fn start_due_jobs(&mut self) -> StoreResult<()> {
        if self.reload_at.is_some_and(|at| at <= Instant::now()) {
            self.reload().await?;
        }
        if self.attempts.is_empty() && !self.schedule.can_start(Instant::now()) {
            return self.lease.release(&self.core).await;
        }
        if !self.lease.acquire(&self.core).await? {
            self.schedule.pause_until(Instant::now() + BLOCKED_DELAY);
            return Ok(());
        }
        if let Some(end) = self
            .core
            .records
            .get(&PAUSE, &pause_key(&*self.channel))
            .await?
            && end > clock::now()
        {
            let time_left = end.since(clock::now());
            tracing::warn!(
                "cannot {} before {end}, since the receiver asked for a pause",
                C::ACTION
            );
            self.schedule.pause_until(Instant::now() + time_left);
        }
        while let Some(keys) = self.schedule.start_batch(Instant::now()) {
            let core = self.core.clone();
            let channel = self.channel.clone();
            self.attempts.spawn(async move {
                let result = send(&core, &*channel, &keys).await;
                Attempt { keys, result }
            });
        }
        Ok(())
    }

    async fn reload(&mut self) -> StoreResult<()> {
        let keys = self.core.records.keys(&C::JOBS).await?;
        for key in keys.iter().filter_map(|key| JobKey::from_record_key(key)) {
            self.schedule.add(key);
        }
        let interval = POLL_INTERVAL.max(POLL_INTERVAL_PER_JOB.mul_f64(keys.len() as f64));
        let is_shared = self.core.store.is_shared();
        self.reload_at = is_shared.then(|| Instant::now() + interval);
        Ok(())
    }

    fn next_wake(&self) -> Option<Instant> {
        let is_sending = !self.attempts.is_empty();
        let renew_at = is_sending.then(|| Instant::now() + lease::RENEW_INTERVAL);
        let times = [self.schedule.next_start(), self.reload_at, renew_at];
        times.into_iter().flatten().min()
    }

    fn record(&mut self, attempt: Result<Attempt, JoinError>) {
        let Attempt { keys, result } = match attempt.map_err(JoinError::try_into_panic) {
            Ok(attempt) => attempt,
            Err(Ok(panic)) => resume_unwind(panic),
            // The runtime is shutting down.
            Err(Err(_)) => return,
        };
        let Err(error) = result else {
            self.schedule.succeeded(keys);
            return;
        };
        let now = Instant::now();
        self.schedule
            .pause_until(now + error.pause().unwrap_or_default());
        let seconds = (self.schedule.failed(keys, now) - now).as_secs();
        let reason = error.reason;
        tracing::warn!(
            "cannot {}, trying again in {seconds} s: {reason}",
            C::ACTION
        );
    }
}

/// Sends the jobs that are still stored, and removes them once they are sent.
async fn send<C: Channel>(core: &Core, channel: &C, keys: &[JobKey]) -> Result<(), SendError> {
    let mut jobs = Vec::new();
    let mut stored_keys = Vec::new();
    for key in keys.iter().map(JobKey::record_key) {
        // A job is missing if another node has sent it, or its session was deleted.
        if let Some(job) = core.records.get(&C::JOBS, &key).await? {
            jobs.push(job);
            stored_keys.push(key);
        }
    }
    if let Err(error) = channel.send(core, jobs).await {
        if let Some(pause) = error.pause() {
            let end = clock::now().plus(pause);
            // If this fails, this node still pauses.
            let _ = core.records.put(&PAUSE, &pause_key(channel), end).await;
        }
        return Err(error);
    }
    for key in stored_keys {
        core.records.remove(&C::JOBS, &key).await?;
    }
    Ok(())
}

fn pause_key<C: Channel>(channel: &C) -> String {
    records::key(&format!("{} {}", C::JOBS.name, channel.receiver()))
}

async fn sleep_until_some(time: Option<Instant>) {
    match time {
        Some(time) => sleep_until(time).await,
        None => std::future::pending().await,
    }
}
