//! Runs work that can take long on a thread of its own, so that other requests go on meanwhile.

use std::num::NonZero;
use std::sync::LazyLock;

use tokio::sync::Semaphore;

use crate::store::{StoreError, StoreResult};

/// Input up to this size is parsed in well under a millisecond, which is too little to be worth another thread.
const MAX_INLINE_BYTES: usize = 16 * 1024;

/// Each render has a bound on its memory, so this bounds that of all. Two are allowed even on one core.
static RENDER_SLOTS: LazyLock<Semaphore> = LazyLock::new(|| {
    Semaphore::new(
        std::thread::available_parallelism()
            .map_or(2, NonZero::get)
            .max(2),
    )
});

pub(crate) async fn run<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> StoreResult<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(StoreError::unavailable)
}

/// For work whose time follows from the size of its input.
pub(crate) async fn run_if_large<T: Send + 'static>(
    input_bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> StoreResult<T> {
    if input_bytes <= MAX_INLINE_BYTES {
        Ok(work())
    } else {
        run(work).await
    }
}

/// For work that also needs much memory. It waits for its turn.
pub(crate) async fn render<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> StoreResult<T> {
    let slot = RENDER_SLOTS
        .acquire()
        .await
        .map_err(StoreError::unavailable)?;
    // The work goes on if its request is dropped, so the slot goes with the work.
    run(move || {
        let _slot = slot;
        work()
    })
    .await
}
