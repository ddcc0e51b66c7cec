//! Work that a dropped request cannot interrupt.

use std::pin::Pin;

use tokio::runtime::Handle;

/// Runs `work` here, which is quicker than on a task of its own, and moves it to one if the caller goes.
pub(super) async fn unstoppable<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> T {
    let mut rest = Rest(None);
    let result = rest.0.insert(Box::pin(work)).await;
    rest.0 = None;
    result
}

struct Rest<T: Send + 'static>(Option<Pin<Box<dyn Future<Output = T> + Send>>>);

impl<T: Send + 'static> Drop for Rest<T> {
    fn drop(&mut self) {
        if let (Some(work), Ok(runtime), false) = (
            self.0.take(),
            Handle::try_current(),
            std::thread::panicking(),
        ) {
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
        let ((resume, paused), (report, finished)) = (oneshot::channel::<u8>(), oneshot::channel());
        assert!(
            super::unstoppable(async move { report.send(paused.await) })
                .now_or_never()
                .is_none()
        );
        resume.send(7).unwrap();
        assert_eq!(finished.await, Ok(Ok(7)));
    }
}
