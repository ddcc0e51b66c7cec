//! Runs a task so that two runs of it never overlap.
//!
//! Replies therefore arrive in the order of their requests, and a burst of events costs at most two
//! requests.

use leptos::prelude::*;
use leptos::task::spawn_local;

#[derive(Clone, Copy, Default)]
pub(crate) struct SingleFlight(StoredValue<State>);

impl SingleFlight {
    /// Runs `task` now. If it is running already, it runs once more afterwards.
    pub fn run(self, task: impl AsyncFn() + 'static) {
        if self.0.try_update_value(State::request) == Some(true) {
            spawn_local(async move {
                while self.0.try_update_value(State::take_request) == Some(true) {
                    task().await;
                }
            });
        }
    }
}

#[derive(Default)]
struct State {
    has_worker: bool,
    is_requested: bool,
}

impl State {
    /// Asks for a run. Returns whether the caller must start a worker.
    fn request(&mut self) -> bool {
        let needs_worker = !self.has_worker;
        self.has_worker = true;
        self.is_requested = true;
        needs_worker
    }

    /// Returns whether the worker must run the task. If not, it must stop.
    fn take_request(&mut self) -> bool {
        self.has_worker = self.is_requested;
        self.is_requested = false;
        self.has_worker
    }
}

#[cfg(test)]
mod tests {
    use super::State;

    #[test]
    fn requests_during_a_run_cause_one_more_run() {
        let mut state = State::default();
        assert!(state.request());
        assert!(state.take_request());
        assert!(!state.request());
        assert!(!state.request());
        assert!(state.take_request());
        assert!(!state.take_request());
    }

    #[test]
    fn a_request_after_the_last_run_starts_a_new_worker() {
        let mut state = State::default();
        state.request();
        while state.take_request() {}
        assert!(state.request());
    }
}
