//! Runs a request without ever having two of it in flight.

use leptos::prelude::*;
use leptos::task::spawn_local;

/// Replies cannot overtake each other, and a burst of changes costs two.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    is_running: StoredValue<bool>,
    is_wanted: StoredValue<bool>,
}

impl Load {
    pub fn run(self, load: impl AsyncFn() + 'static) {
        self.is_wanted.set_value(true);
        if self.is_running.get_value() {
            return;
        }
        self.is_running.set_value(true);
        spawn_local(async move {
            while self.is_wanted.get_value() {
                self.is_wanted.set_value(false);
                load().await;
            }
            self.is_running.set_value(false);
        });
    }
}
