//! Background tasks. They are tracked, so that shutdown can wait for them and a panic is noticed.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

#[derive(Default)]
pub(crate) struct Tasks {
    /// Cancel this to stop the server. It also ends all waits and streams.
    pub stopping: CancellationToken,
    tracker: TaskTracker,
    first_panicked: Arc<OnceLock<&'static str>>,
}

impl Tasks {
    /// Runs `task` until it ends or the server stops.
    pub fn spawn(&self, name: &'static str, task: impl Future<Output = ()> + Send + 'static) {
        let until_stop = self.stopping.clone().run_until_cancelled_owned(task);
        self.spawn_graceful(name, until_stop.map(drop));
    }

    /// Runs a task that watches `stopping` itself, because it has work to finish first.
    pub fn spawn_graceful(
        &self,
        name: &'static str,
        task: impl Future<Output = ()> + Send + 'static,
    ) {
        let first_panicked = self.first_panicked.clone();
        self.tracker.spawn(async move {
            if AssertUnwindSafe(task).catch_unwind().await.is_err() {
                tracing::error!("the background task \"{name}\" panicked. Restart the server");
                first_panicked.get_or_init(|| name);
            }
        });
    }

    /// The name of a task that has panicked, if any has.
    pub fn panicked(&self) -> Option<&'static str> {
        self.first_panicked.get().copied()
    }

    /// Stops the server, and returns once every task has ended.
    #[cfg(any(feature = "cli", test))]
    pub async fn shutdown(&self) {
        self.stopping.cancel();
        self.tracker.close();
        self.tracker.wait().await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_is_reported_by_the_tasks_name() {
        let tasks = Tasks::default();
        tasks.spawn("endless", std::future::pending());
        tasks.spawn_graceful("broken", async { panic!("on purpose") });
        tasks.shutdown().await;
        assert_eq!(tasks.panicked(), Some("broken"));
    }
}
