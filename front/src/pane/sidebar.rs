//! Loads the sidebar's two lists, and announces a new question.

use ask_user_shared::{QuestionSummary, Route};
use leptos::prelude::*;

use super::Pane;
use crate::browser::{alerts, dom};
use crate::list_order::{self, Arrival};
use crate::settings::Setting;
use crate::words;

const INBOX_PAGE_SIZE: usize = 100;

impl Pane {
    /// Shows the page of recent sessions that starts at the cursor `after`.
    pub fn show_recent(self, after: Option<String>) {
        self.recent_after.set(after);
        self.reread_recent();
    }

    pub(super) fn reread_sidebar(self) {
        if let Some(reread) = self.embedded {
            reread.notify();
        } else {
            self.inbox_loader.run(async move || self.load_inbox().await);
            self.reread_recent();
        }
    }

    fn reread_recent(self) {
        self.recent_loader.run(async move || {
            if let Ok(recent) = self.api.recent(self.recent_after.get_untracked()).await {
                self.recent.set(recent);
            }
        });
    }

    async fn load_inbox(self) {
        let was_announced = self.was_question_announced.get_value();
        self.was_question_announced.set_value(false);
        let Ok(inbox) = self
            .connection
            .observe(self.api.inbox(INBOX_PAGE_SIZE).await)
        else {
            return;
        };
        let before = self.inbox.get_untracked();
        let arrival = list_order::find_arrival(&before, &inbox, was_announced);
        self.inbox.set(inbox);
        let arrival = match arrival {
            Some(Arrival::Listed(row)) => Some(*row),
            Some(Arrival::BeyondPage) => self.api.newest_pending().await.ok().flatten(),
            None => None,
        };
        let Some(arrival) = arrival else { return };
        let route = Route::Question(arrival.question_id.clone());
        self.announce(arrival);
        // Goes by the rows. The server counts after it lists, so the earlier count may already
        // include this question.
        if before.questions.is_empty() && self.route.get_untracked() == Route::Inbox {
            dom::push_address(&self.href(&route));
            self.show(route, false);
        }
    }

    fn announce(self, arrival: QuestionSummary) {
        let id = arrival.question_id.as_str();
        if Setting::Notifications.is_on() && document().has_focus() != Ok(true) {
            let heading = format!("{} asks", words::asker(&arrival.asker));
            let route = Route::Question(arrival.question_id.clone());
            let open = move || self.navigate(route.clone());
            alerts::notify(id, &heading, &words::printable(&arrival.title), open);
        }
        if Setting::Sound.is_on() {
            alerts::chime_once(id);
        }
        self.arrival.set(Some(arrival));
    }
}
