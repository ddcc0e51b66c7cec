//! Work that a dropped request cannot interrupt.

use std::pin::Pin;

use tokio::runtime::Handle;

/// Runs `work` in the current task, which is quicker than spawning it. If this future is dropped,
/// the rest of the work moves to a task of its own.
pub(crate) async fn unstoppable<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> T {
    let mut guard = SpawnOnDrop(None);
    let result = guard.0.insert(Box::pin(work)).await;
    guard.0 = None;
    result
}

struct SpawnOnDrop<T: Send + 'static>(Option<Pin<Box<dyn Future<Output = T> + Send>>>);

impl<T: Send + 'static> Drop for SpawnOnDrop<T> {
    fn drop(&mut self) {
        if let Some(work) = self.0.take()
            && let Ok(runtime) = Handle::try_current()
            && !std::thread::panicking()
        {
            runtime.spawn(work);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::sync::oneshot;

    #[tokio::test]
    async fn it_finishes_after_its_caller_has_gone() {
        let (resume, paused) = oneshot::channel::<u8>();
        let (report, finished) = oneshot::channel();
        assert!(
            super::unstoppable(async move { report.send(paused.await) })
                .now_or_never()
                .is_none()
        );
        resume.send(7).unwrap();
        assert_eq!(finished.await, Ok(Ok(7)));
    }
}
