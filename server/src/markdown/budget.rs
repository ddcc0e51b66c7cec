//! The time and space that highlighting, formulas and diagrams may take. When it is spent, they
//! are shown as plain source.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

const MAX_TIME: Duration = Duration::from_secs(4);
const MAX_BYTES: usize = 4 * 1024 * 1024;

thread_local! {
    /// The budget of the `with_one_budget` that is running on this thread.
    static SHARED: RefCell<Option<Budget>> = const { RefCell::new(None) };
}

/// Clones draw on the same budget.
#[derive(Clone)]
pub(super) struct Budget {
    pub deadline: Instant,
    bytes_left: Rc<Cell<usize>>,
}

impl Budget {
    pub fn new(time: Duration, bytes: usize) -> Self {
        Self {
            deadline: Instant::now() + time,
            bytes_left: Rc::new(Cell::new(bytes)),
        }
    }

    pub fn for_text() -> Self {
        let shared = SHARED.with_borrow(Clone::clone);
        shared.unwrap_or_else(|| Self::new(MAX_TIME, MAX_BYTES))
    }

    pub fn none() -> Self {
        Self::new(Duration::ZERO, 0)
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn bytes_left(&self) -> usize {
        self.bytes_left.get()
    }

    pub fn is_spent(&self) -> bool {
        self.bytes_left() == 0 || self.time_left().is_zero()
    }

    /// Returns whether there was room. If not, nothing is left for later either.
    pub fn take(&self, bytes: usize) -> bool {
        let left = self.bytes_left().checked_sub(bytes);
        self.bytes_left.set(left.unwrap_or(0));
        left.is_some()
    }
}

/// Gives all the texts that `render` renders the budget of one, so that a page of many texts is
/// bounded too. Render the most important text first.
pub(crate) fn with_one_budget<T>(render: impl FnOnce() -> T) -> T {
    /// Puts back what was shared before, even after a panic.
    struct Restore(Option<Budget>);
    impl Drop for Restore {
        fn drop(&mut self) {
            SHARED.set(self.0.take());
        }
    }
    let _restore = Restore(SHARED.replace(Some(Budget::for_text())));
    render()
}
