//! Follows the server's event stream, the clock and the browser's window.

use std::time::Duration;

use ask_user_shared::{Change, Timestamp};
use leptos::prelude::*;

use super::Pane;
use crate::browser::dom;
use crate::browser::live::{self, StreamEvent};
use crate::connection::ConnectionState;
use crate::draft::local;
use crate::{keys, loading};

const TICK_INTERVAL: Duration = Duration::from_secs(5);

impl Pane {
    /// Starts all listeners. Call it once, in the browser.
    pub fn start(self) {
        local::discard_old();
        keys::watch();
        let clock_skew = self.now.get_untracked().millis() - js_sys::Date::now() as i64;
        set_interval(move || self.tick(clock_skew), TICK_INTERVAL);
        if self.embedded.is_none() {
            dom::listen(&window(), "popstate", move |_| {
                self.show(dom::current_route(&self.api.base_path()), true)
            });
        }
        dom::listen(&window(), "focus", move |_| self.reread());
        dom::listen(&window(), "pagehide", move |_| {
            self.drafts.send_before_leaving()
        });
        // A phone may close a hidden page without another event.
        dom::listen(&document(), "visibilitychange", move |_| {
            if document().hidden() {
                self.drafts.send_before_leaving();
            }
        });
        live::follow(self.api.url("questions/events"), move |event| {
            self.on_stream_event(event)
        });
        self.reread();
    }

    /// Rereads everything, and sends any draft that the server lacks.
    pub fn reread(self) {
        self.reread_sidebar();
        self.reread_content();
        self.drafts.reread.notify();
        self.drafts.send_unsynced();
    }

    fn tick(self, clock_skew: i64) {
        self.now.set(Timestamp::from_millis(
            js_sys::Date::now() as i64 + clock_skew,
        ));
        // One request can fail while the stream stays up. No reconnect would then clear the notice.
        if self.connection.state.get_untracked() == ConnectionState::Offline {
            self.reread();
        }
    }

    fn on_stream_event(self, event: StreamEvent) {
        match event {
            StreamEvent::Reread => self.reread(),
            StreamEvent::Lost => self.connection.state.set(ConnectionState::Offline),
            StreamEvent::Changed(change) => self.on_change(&change),
        }
    }

    fn on_change(self, change: &Change) {
        if loading::announces_question(change) {
            self.was_question_announced.set_value(true);
        }
        self.reread_sidebar();
        if loading::affects_content(change, &self.route.get_untracked()) {
            self.reread_content();
        }
    }
}
