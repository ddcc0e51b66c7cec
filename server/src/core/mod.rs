//! Asking, waiting, settling and expiring, over any store. Nothing here knows about HTTP or tools.

mod access;
#[path = "../questions/ask.rs"]
mod ask;
pub(crate) mod cursor;
#[path = "../questions/deadlines.rs"]
mod deadlines;
mod deleted_sessions;
#[path = "../sessions/deletion.rs"]
mod deletion;
#[path = "../questions/delivery.rs"]
mod delivery;
#[path = "../questions/drafts.rs"]
mod drafts;
mod errors;
#[path = "../sessions/feedback.rs"]
mod feedback;
#[path = "../questions/files.rs"]
mod files;
mod hub;
#[path = "../questions/list.rs"]
mod list;
#[path = "../sessions/messages.rs"]
mod messages;
mod quotas;
#[path = "../reviews/parts.rs"]
mod reviews;
#[path = "records/sweep.rs"]
mod scratch;
#[path = "../sessions/timeline.rs"]
mod sessions;
#[path = "../questions/settle.rs"]
mod settle;
#[path = "../outbox/telemetry.rs"]
mod sharer;
#[path = "../util/unstoppable.rs"]
mod unstoppable;
#[path = "../questions/wait.rs"]
mod wait;

use std::collections::HashMap;
use std::sync::Arc;

use ask_user_shared::ApiError;
use parking_lot::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};

pub(crate) use self::ask::{NewQuestion, Posed};
pub(crate) use self::deletion::Pruned;
pub(crate) use self::drafts::Controls;
pub(crate) use self::errors::not_a_review;
pub use self::feedback::FeedbackReceipt;
pub(crate) use self::feedback::{FeedbackPage, Via};
pub(crate) use self::hub::Hub;
pub(crate) use self::messages::MarkRead;
pub use self::messages::Message;
pub(crate) use self::quotas::{Caps, Resource, Share};
pub use self::reviews::QuotedComment;
pub(crate) use self::reviews::{CallerWorkspace, Part, check_review_size};
pub(crate) use self::sharer::Sharer;
use crate::metrics::Metrics;
use crate::store::{
    AskUserStore, EventBody, Identity, NewEvent, QuestionId, SessionId, StoreResult, Timestamp,
};
use crate::util::clock;

pub(crate) type ServiceResult<T> = Result<T, ApiError>;

/// A door uses it [as its caller](Self::acting_as), and then reaches nothing that is not theirs.
#[derive(Clone)]
pub(crate) struct Service {
    pub store: Arc<dyn AskUserStore>,
    pub hub: Arc<Hub>,
    /// Cancelled at shutdown, which ends waits, streams and the background tasks.
    pub stopping: CancellationToken,
    pub metrics: Arc<Metrics>,
    /// `None` for the server's own work.
    viewer: Option<Identity>,
    /// Names the MCP call that is being served, if a cancellation could have reached another node.
    call_key: Option<String>,
    caps: Caps,
    ledger: quotas::Ledger,
    /// Results that an agent has though the store could not be told, each with the id of the call that got it.
    unstored_marks: Arc<Mutex<HashMap<QuestionId, String>>>,
    draft_turns: Arc<tokio::sync::Mutex<()>>,
    sharer: Arc<Sharer>,
}

impl Service {
    /// The background tasks run until the returned guard is dropped.
    pub async fn start(
        store: Arc<dyn AskUserStore>,
        caps: Caps,
        sharer: Sharer,
    ) -> (Self, DropGuard) {
        let (metrics, store) = Metrics::new(store);
        let service = Self {
            store,
            metrics: Arc::new(metrics),
            viewer: None,
            call_key: None,
            hub: Arc::default(),
            stopping: CancellationToken::new(),
            caps,
            ledger: Arc::default(),
            unstored_marks: Arc::default(),
            draft_turns: Arc::default(),
            sharer: Arc::new(sharer),
        };
        let running = service.stopping.clone().drop_guard();
        service.in_background(service.hub.clone().relay(service.store.subscribe()));
        service.in_background(deadlines::Deadlines::catch_up(service.clone()).await.keep());
        service.in_background(service.clone().keep_sweeping());
        service.in_background(service.clone().keep_sharing());
        (service, running)
    }

    pub fn in_background(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(task));
    }

    async fn append(&self, session_id: &SessionId, body: EventBody) -> StoreResult<()> {
        self.append_all(session_id, clock::now(), vec![body]).await
    }

    async fn append_all(
        &self,
        session_id: &SessionId,
        at: Timestamp,
        bodies: Vec<EventBody>,
    ) -> StoreResult<()> {
        let (store, sharer, session_id) =
            (self.store.clone(), self.sharer.clone(), session_id.clone());
        unstoppable::unstoppable(async move {
            let has_feedback = bodies
                .iter()
                .any(|body| matches!(body, EventBody::Feedback { .. }));
            store
                .append(
                    &session_id,
                    bodies
                        .into_iter()
                        .map(|body| NewEvent::new(at, body))
                        .collect(),
                )
                .await?;
            sharer.hear(session_id, has_feedback);
            Ok(())
        })
        .await
    }
}
