//! Runs work that can take long on a thread of its own, so that other requests go on meanwhile.

use std::num::NonZero;
use std::sync::LazyLock;

use ask_user_shared::{ApiError, ErrorCode};
use tokio::sync::Semaphore;
use tokio::task::JoinError;

/// Input up to this size is parsed in well under a millisecond, which is not worth another thread.
const MAX_INLINE_BYTES: usize = 16 * 1024;

/// Each render has a limit on its memory, so a limit on their number bounds the total.
/// Two are allowed even on one core.
static RENDER_PERMITS: LazyLock<Semaphore> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(2, NonZero::get);
    Semaphore::new(cores.max(2))
});

pub(crate) async fn run<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ApiError> {
    tokio::task::spawn_blocking(work).await.map_err(task_failed)
}

/// For work whose time depends on the size of its input.
pub(crate) async fn run_if_large<T: Send + 'static>(
    input_bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ApiError> {
    if input_bytes <= MAX_INLINE_BYTES {
        Ok(work())
    } else {
        run(work).await
    }
}

/// For work that also needs much memory. Only a few run at once, and the rest wait for a permit.
pub(crate) async fn render<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ApiError> {
    let permit = RENDER_PERMITS.acquire().await;
    // The work goes on if its request is dropped, so the work holds the permit.
    run(move || {
        let _permit = permit;
        work()
    })
    .await
}

/// The error for a task that did not finish. A panic is not reported as an outage, because a client
/// would then send the same request again for ever.
pub(crate) fn task_failed(error: JoinError) -> ApiError {
    if error.is_cancelled() {
        return ApiError::new(ErrorCode::RuntimeUnavailable, "The server is stopping.");
    }
    tracing::error!("a request's work failed: {error}");
    let message = "This request met a bug in ask-user. The server's log names the cause.";
    ApiError::new(ErrorCode::Unknown, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_is_not_reported_as_an_outage() {
        let error = render::<()>(|| panic!("on purpose")).await.unwrap_err();
        assert_eq!(error.code.http_status(), 500);
    }
}
