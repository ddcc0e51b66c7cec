//! Passes the store's hints on to the waiting calls and the panes of this process, and counts them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_stream::StreamExt;

use crate::store::{Change, Hint, HintSender, Hints, QuestionId, SessionId};

/// Hints can be lost, so a waiter also rereads the store this often.
const REREAD_INTERVAL: Duration = Duration::from_secs(30);
/// With many waiters each rereads less often, so that the store is read at most this often.
const MIN_TIME_BETWEEN_REREADS: Duration = Duration::from_millis(50);
const RETRY_DELAY: Duration = Duration::from_secs(2);

/// What a waiter waits for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Question(QuestionId),
    Messages(SessionId),
}

impl Topic {
    fn of(change: &Change) -> Option<Self> {
        match &change.question_id {
            Some(id) => Some(Self::Question(id.clone())),
            None if change.is_message => Some(Self::Messages(change.session_id.clone())),
            None => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Hub {
    /// Keyed by topic, so that an answer wakes only its own waiters.
    waiters: Mutex<HashMap<Topic, TopicWaiters>>,
    subscribers: HintSender,
    presence: Mutex<Presence>,
}

#[derive(Default)]
struct TopicWaiters {
    wake: watch::Sender<()>,
    count: usize,
}

/// How many panes are connected, and when something last happened.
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
            self.wake_waiters(&hint);
            self.note_activity();
            self.subscribers.send(hint);
        }
    }

    fn wake_waiters(&self, hint: &Hint) {
        match hint {
            Hint::Changed(change) => {
                if let Some(topic) = Topic::of(change)
                    && let Some(waiters) = self.waiters.lock().get(&topic)
                {
                    waiters.wake.send_replace(());
                }
            }
            Hint::Resync => {
                for waiters in self.waiters.lock().values() {
                    waiters.wake.send_replace(());
                }
            }
        }
    }

    pub fn subscribe(&self) -> Hints {
        self.subscribers.subscribe()
    }

    pub(super) fn waiter(&self, topic: Topic) -> Waiter<'_> {
        let mut all = self.waiters.lock();
        let waiters = all.entry(topic.clone()).or_default();
        waiters.count += 1;
        Waiter {
            hub: self,
            topic,
            wake: waiters.wake.subscribe(),
            is_retrying: false,
        }
    }

    pub(super) fn connect_pane(self: &Arc<Self>) -> PaneGuard {
        self.presence.lock().panes += 1;
        PaneGuard(self.clone())
    }

    pub(super) fn note_activity(&self) {
        self.presence.lock().active_at = Some(Instant::now());
    }

    pub fn presence(&self) -> Presence {
        *self.presence.lock()
    }

    pub fn waiting_agents(&self) -> usize {
        let all = self.waiters.lock();
        all.values().map(|waiters| waiters.count).sum()
    }
}

/// One call that waits for a topic.
pub(crate) struct Waiter<'a> {
    hub: &'a Hub,
    topic: Topic,
    wake: watch::Receiver<()>,
    is_retrying: bool,
}

impl Waiter<'_> {
    /// Returns when the store is worth reading again: at once, if a hint came since the last call.
    pub async fn woken(&mut self) {
        let max_sleep = if std::mem::take(&mut self.is_retrying) {
            RETRY_DELAY
        } else {
            let topics = self.hub.waiters.lock().len() as u32;
            REREAD_INTERVAL.max(MIN_TIME_BETWEEN_REREADS * topics)
        };
        // The sender lives for as long as any of its waiters, so only the timeout can fail.
        let _ = tokio::time::timeout(max_sleep, self.wake.changed()).await;
    }

    /// Call this when the store could not be read, because the hint will not come again.
    pub fn retry_soon(&mut self) {
        self.is_retrying = true;
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        let mut all = self.hub.waiters.lock();
        match all.get_mut(&self.topic) {
            Some(waiters) if waiters.count > 1 => waiters.count -= 1,
            _ => {
                all.remove(&self.topic);
            }
        }
    }
}

/// Counts a pane as connected until it is dropped.
pub(crate) struct PaneGuard(Arc<Hub>);

impl Drop for PaneGuard {
    fn drop(&mut self) {
        let now = Instant::now();
        let mut presence = self.0.presence.lock();
        presence.panes -= 1;
        presence.pane_left_at = Some(now);
        presence.active_at = Some(now);
    }
}
