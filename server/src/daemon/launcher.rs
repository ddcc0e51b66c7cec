//! Decides when a browser may be launched. The server decides, since only it sees every asker and every pane.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};
use tokio_stream::StreamExt;

use super::browser;
use crate::plugin::AskUser;
use crate::store::{Change, Hint, Hints, Identity, Status};

/// A pane that is reloading, or that has just lost its server, is back within this time.
const RECONNECT_WITHIN: Duration = Duration::from_secs(2);

/// A launch that has led to no pane is not repeated for this long.
const RELAUNCH_AFTER: Duration = Duration::from_secs(600);

pub(crate) struct Launcher {
    plugin: AskUser,
    is_enabled: bool,
    started_at: Instant,
    launched_at: Mutex<Option<Instant>>,
}

impl Launcher {
    pub fn new(plugin: AskUser, is_enabled: bool) -> Self {
        Self {
            plugin,
            is_enabled,
            started_at: Instant::now(),
            launched_at: Mutex::new(None),
        }
    }

    /// Returns true to the one caller that should launch a browser now.
    pub async fn claim(&self) -> bool {
        let hub = &self.plugin.core.hub;
        if !self.is_enabled || hub.presence().panes > 0 {
            return false;
        }
        if self.plugin.app.sign_ins.exist().await {
            sleep_until(hub.presence().pane_left_at.unwrap_or(self.started_at) + RECONNECT_WITHIN)
                .await;
        }
        let (presence, mut launched_at) = (hub.presence(), self.launched_at.lock());
        let is_awaited = launched_at
            .is_some_and(|at| presence.pane_left_at < Some(at) && at.elapsed() < RELAUNCH_AFTER);
        let should_launch = presence.panes == 0 && !is_awaited;
        if should_launch {
            *launched_at = Some(Instant::now());
        }
        should_launch
    }

    /// Launches for questions from any door. Only a foreground server does: it runs on the person's desktop.
    pub async fn launch_on_arrival(self: Arc<Self>, mut hints: Hints, local_origin: String) {
        while let Some(hint) = hints.next().await {
            let Hint::Changed(Change {
                status: Some(Status::Ready),
                question_id,
                party,
                ..
            }) = hint
            else {
                continue;
            };
            if Identity::Operator.may_see(&party)
                && self.claim().await
                && let Ok(link) = self
                    .plugin
                    .app
                    .sign_in_link(Some(&local_origin), question_id)
                    .await
                && !browser::launch(&link).await
            {
                tracing::warn!("cannot launch a browser; run `ask-user open --print`");
            }
        }
    }
}
