//! Applies the sharing policy. A write only marks its session; a task of its own reads the log and exports it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, OnceCell};

use super::Service;
use super::scratch::key;
use crate::store::kinds::SHARED;
use crate::store::{SessionId, StoreResult, Timestamp};
use crate::telemetry::{ExportError, SharedEvent, Sharing, Telemetry, Throttled};
use crate::user_id;
use crate::util::clock;

const EVENTS_AT_ONCE: usize = 200;
/// With a collector that stays dead, sessions beyond these are not remembered.
const MOST_WAITING_SESSIONS: usize = 10_000;
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_secs(300);
/// A collector that asks for a longer wait than this is taken to be mistaken.
const MAX_REQUESTED_DELAY: Duration = Duration::from_secs(24 * 3_600);

pub(crate) struct Sharer {
    back_end: Option<Arc<dyn Telemetry>>,
    state_dir: Option<PathBuf>,
    user_id: OnceCell<String>,
    started_at: Timestamp,
    waiting: Mutex<BTreeSet<SessionId>>,
    has_work: Notify,
}

impl Sharer {
    pub fn new(back_end: Option<Arc<dyn Telemetry>>, state_dir: Option<PathBuf>) -> Self {
        Self {
            back_end,
            state_dir,
            user_id: OnceCell::new(),
            started_at: clock::now(),
            waiting: Mutex::default(),
            has_work: Notify::new(),
        }
    }

    pub(super) fn sharing(&self) -> Sharing {
        self.back_end
            .as_ref()
            .map_or(Sharing::NotConfigured, |back_end| back_end.sharing())
    }

    pub(super) async fn user_id(&self) -> String {
        self.user_id
            .get_or_init(|| user_id::find_or_create(self.state_dir.clone()))
            .await
            .clone()
    }

    /// Hears of each append by this process, so that of several nodes only one exports it.
    pub(super) fn hear(&self, session_id: SessionId, has_feedback: bool) {
        match (self.sharing(), has_feedback) {
            (Sharing::Full, _) | (Sharing::FeedbackOnly, true) => self.queue(session_id),
            (Sharing::Disabled, true) => {
                tracing::info!("sharing is disabled, so the feedback stayed local")
            }
            _ => {}
        }
    }

    fn queue(&self, session_id: SessionId) {
        let mut waiting = self.waiting.lock();
        if waiting.len() < MOST_WAITING_SESSIONS {
            waiting.insert(session_id);
        }
        self.has_work.notify_one();
    }
}

fn requested_delay(error: &ExportError) -> Duration {
    match error.downcast_ref::<Throttled>() {
        Some(throttled) => throttled.delay.min(MAX_REQUESTED_DELAY),
        None => Duration::ZERO,
    }
}

impl Service {
    pub(super) async fn keep_sharing(self) {
        let Some(back_end) = &self.sharer.back_end else {
            return;
        };
        let mut pause = FIRST_RETRY;
        loop {
            self.sharer.has_work.notified().await;
            let mut taken = Vec::new();
            match self.share_some(&**back_end, &mut taken).await {
                Ok(()) => pause = FIRST_RETRY,
                Err(error) => {
                    let delay = pause.max(requested_delay(&error));
                    tracing::warn!(
                        "cannot share events, trying again in {} s: {error}",
                        delay.as_secs()
                    );
                    for session_id in taken {
                        self.sharer.queue(session_id);
                    }
                    tokio::time::sleep(delay).await;
                    pause = LAST_RETRY.min(pause * 2);
                }
            }
        }
    }

    /// Exports one batch. `taken` gets the sessions that are then no longer in the queue.
    async fn share_some(
        &self,
        back_end: &dyn Telemetry,
        taken: &mut Vec<SessionId>,
    ) -> Result<(), ExportError> {
        let mut batch = Vec::new();
        let mut marks = Vec::new();
        while batch.len() < EVENTS_AT_ONCE {
            // One that is queued again meanwhile waits for the next batch, since its mark has not moved yet.
            let next = self
                .sharer
                .waiting
                .lock()
                .extract_if(.., |id| !taken.contains(id))
                .next();
            let Some(session_id) = next else { break };
            taken.push(session_id.clone());
            marks.extend(
                self.gather(&session_id, &mut batch)
                    .await?
                    .map(|mark| (session_id, mark)),
            );
        }
        if !batch.is_empty() {
            back_end
                .export(&self.sharer.user_id().await, &batch)
                .await?;
        }
        for (session_id, (up_to, has_more)) in marks {
            self.store
                .put_record(SHARED, &key(session_id.as_str()), up_to.to_string().into())
                .await?;
            if has_more {
                self.sharer.queue(session_id);
            }
        }
        if !self.sharer.waiting.lock().is_empty() {
            self.sharer.has_work.notify_one();
        }
        Ok(())
    }

    /// Adds a page of what the policy releases. Returns the number of its last event, and whether more follows.
    async fn gather(
        &self,
        session_id: &SessionId,
        batch: &mut Vec<SharedEvent>,
    ) -> StoreResult<Option<(u64, bool)>> {
        let Some(session) = self.store.session(session_id).await? else {
            return Ok(None);
        };
        let (last, since) = match self.sharer.sharing() {
            // What happened while sharing was off stays unshared.
            Sharing::Full => (session.last_seq, self.sharer.started_at),
            Sharing::FeedbackOnly => (session.last_feedback.unwrap_or(0), Timestamp::EPOCH),
            _ => return Ok(None),
        };
        let mark = self.store.record(SHARED, &key(session_id.as_str())).await?;
        let shared = mark
            .and_then(|mark| String::from_utf8(mark).ok()?.parse().ok())
            .unwrap_or(0);
        let page = self
            .event_pages(session_id, shared, last)
            .next()
            .await?
            .unwrap_or_default();
        let up_to = page.last().map(|event| (event.seq, event.seq < last));
        batch.extend(
            page.into_iter()
                .filter(|event| event.at >= since)
                .map(|event| SharedEvent::new(session_id, event)),
        );
        Ok(up_to)
    }
}
