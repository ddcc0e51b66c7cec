//! Passes the store's hints on to the waiters and panes of this process, and knows who is there.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_stream::StreamExt;

use crate::store::{Hint, HintSender, Hints, QuestionId, SessionId};

/// Hints can be lost, so a waiter also looks for itself this often.
const REREAD_EVERY: Duration = Duration::from_secs(30);
/// A crowd of waiters looks less often, so that all of them together read the store only this often.
const BETWEEN_REREADS: Duration = Duration::from_millis(50);
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// What a waiter waits for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Topic {
    Question(QuestionId),
    Messages(SessionId),
}

#[derive(Default)]
pub(crate) struct Hub {
    /// Keyed by topic, so that an answer wakes only its own waiters.
    waiters: Mutex<HashMap<Topic, (watch::Sender<()>, usize)>>,
    listeners: HintSender,
    presence: Mutex<Presence>,
}

/// Who is connected, and who was.
#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(
    not(feature = "cli"),
    allow(dead_code, reason = "only the binary acts on it")
)]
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
                    let messages = change
                        .is_message
                        .then(|| Topic::Messages(change.session_id.clone()));
                    let topic = change.question_id.clone().map(Topic::Question).or(messages);
                    topic.and_then(|topic| self.waiters.lock().get(&topic).map(wake));
                }
                Hint::Resync => self.waiters.lock().values().for_each(wake),
            }
            self.note_activity();
            self.listeners.send(hint);
        }
    }

    pub fn subscribe(&self) -> Hints {
        self.listeners.subscribe()
    }

    pub(super) fn waiter(&self, topic: Topic) -> Waiter<'_> {
        let mut waiters = self.waiters.lock();
        let (sender, count) = waiters.entry(topic.clone()).or_default();
        *count += 1;
        Waiter {
            hub: self,
            topic,
            wake: sender.subscribe(),
            is_retrying: false,
        }
    }

    /// Counts a pane as connected until the result is dropped.
    pub fn pane(self: &Arc<Self>) -> Pane {
        self.presence.lock().panes += 1;
        Pane(self.clone())
    }

    pub fn note_activity(&self) {
        self.presence.lock().active_at = Some(Instant::now());
    }

    pub fn presence(&self) -> Presence {
        *self.presence.lock()
    }

    pub fn waiting_agents(&self) -> usize {
        self.waiters.lock().values().map(|(_, count)| count).sum()
    }
}

pub(super) struct Waiter<'a> {
    hub: &'a Hub,
    topic: Topic,
    wake: watch::Receiver<()>,
    is_retrying: bool,
}

impl Waiter<'_> {
    /// Returns at once if a hint has come since the last call.
    pub async fn woken(&mut self) {
        let crowd = self.hub.waiters.lock().len() as u32;
        let nap = if std::mem::take(&mut self.is_retrying) {
            RETRY_AFTER
        } else {
            REREAD_EVERY.max(BETWEEN_REREADS * crowd)
        };
        // The sender lives for as long as any of its waiters.
        let _ = tokio::time::timeout(nap, self.wake.changed()).await;
    }

    /// For when the store could not be read, since the hint will not come again.
    pub fn look_again_soon(&mut self) {
        self.is_retrying = true;
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        let mut waiters = self.hub.waiters.lock();
        match waiters.get_mut(&self.topic) {
            Some((_, count)) if *count > 1 => *count -= 1,
            _ => drop(waiters.remove(&self.topic)),
        }
    }
}

pub(crate) struct Pane(Arc<Hub>);

impl Drop for Pane {
    fn drop(&mut self) {
        let (mut presence, now) = (self.0.presence.lock(), Some(Instant::now()));
        *presence = Presence {
            panes: presence.panes - 1,
            pane_left_at: now,
            active_at: now,
        };
    }
}
