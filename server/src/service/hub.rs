//! Passes the store's hints on to the waiters and panes of this process, and knows who is there.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::watch;
use tokio::time::Instant;
use tokio_stream::StreamExt;

use crate::store::{Hint, HintSender, Hints, QuestionId};
use crate::sync::lock;

#[derive(Default)]
pub(crate) struct Hub {
    /// Keyed by question, so that an answer wakes only its own waiters.
    waiters: Mutex<HashMap<QuestionId, (watch::Sender<()>, usize)>>,
    listeners: HintSender,
    presence: Mutex<Presence>,
}

/// Who is connected, and who was.
#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the binary acts on it"))]
pub(crate) struct Presence {
    pub panes: usize,
    pub pane_left_at: Option<Instant>,
    /// When a tool was last called, a question changed or a pane left.
    pub active_at: Option<Instant>,
}

impl Hub {
    pub(super) async fn relay(self: Arc<Self>, mut hints: Hints) {
        while let Some(hint) = hints.next().await {
            let wake = |(waiters, _): &(watch::Sender<()>, usize)| waiters.send_replace(());
            match &hint {
                Hint::Changed(change) => {
                    change
                        .question_id
                        .iter()
                        .for_each(|id| lock(&self.waiters).get(id).into_iter().for_each(wake));
                }
                Hint::Resync => lock(&self.waiters).values().for_each(wake),
            }
            self.note_activity();
            self.listeners.send(hint);
        }
    }

    pub fn subscribe(&self) -> Hints {
        self.listeners.subscribe()
    }

    pub(super) fn waiter<'a>(&'a self, id: &'a QuestionId) -> Waiter<'a> {
        let mut waiters = lock(&self.waiters);
        let (sender, count) = waiters.entry(id.clone()).or_default();
        *count += 1;
        Waiter { hub: self, id, wake: sender.subscribe() }
    }

    /// Counts a pane as connected until the result is dropped.
    pub fn pane(self: &Arc<Self>) -> Pane {
        lock(&self.presence).panes += 1;
        Pane(self.clone())
    }

    pub fn note_activity(&self) {
        lock(&self.presence).active_at = Some(Instant::now());
    }

    #[cfg(feature = "cli")]
    pub fn presence(&self) -> Presence {
        *lock(&self.presence)
    }

    #[cfg(feature = "cli")]
    pub fn waiting_agents(&self) -> usize {
        lock(&self.waiters).values().map(|(_, count)| count).sum()
    }
}

pub(super) struct Waiter<'a> {
    hub: &'a Hub,
    id: &'a QuestionId,
    wake: watch::Receiver<()>,
}

impl Waiter<'_> {
    /// Returns at once if a hint has come since the last call.
    pub async fn woken(&mut self) {
        // The sender lives for as long as any of its waiters.
        let _ = self.wake.changed().await;
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        let mut waiters = lock(&self.hub.waiters);
        match waiters.get_mut(self.id) {
            Some((_, count)) if *count > 1 => *count -= 1,
            _ => drop(waiters.remove(self.id)),
        }
    }
}

pub(crate) struct Pane(Arc<Hub>);

impl Drop for Pane {
    fn drop(&mut self) {
        let (mut presence, now) = (lock(&self.0.presence), Some(Instant::now()));
        *presence = Presence { panes: presence.panes - 1, pane_left_at: now, active_at: now };
    }
}
