//! Asking, waiting, settling and expiring, over any store. Nothing here knows about HTTP or tools.

mod ask;
mod deadlines;
mod delivery;
mod errors;
mod files;
mod hub;
mod list;
mod settle;
mod wait;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use ask_user_shared::ApiError;
use tokio_util::sync::{CancellationToken, DropGuard};

pub(crate) use self::ask::{NewQuestion, Posed};
pub(crate) use self::hub::Hub;
use crate::clock;
use crate::store::{
    AskUserStore, EventBody, NewEvent, Question, QuestionId, SessionId, StoreError, StoreResult,
};

pub(crate) type ServiceResult<T> = Result<T, ApiError>;

#[derive(Clone)]
pub(crate) struct Service {
    pub store: Arc<dyn AskUserStore>,
    pub hub: Arc<Hub>,
    /// Cancelled at shutdown, which ends waits, streams and the background tasks.
    pub stopping: CancellationToken,
    max_asks_per_minute: u32,
    /// Results that an agent has, though the store could not be told.
    unstored_marks: Arc<Mutex<HashSet<QuestionId>>>,
}

impl Service {
    /// The background tasks run until the returned guard is dropped.
    pub async fn start(store: Arc<dyn AskUserStore>, max_asks_per_minute: u32) -> (Self, DropGuard) {
        let service = Self {
            store,
            hub: Arc::default(),
            stopping: CancellationToken::new(),
            max_asks_per_minute,
            unstored_marks: Arc::default(),
        };
        let running = service.stopping.clone().drop_guard();
        service.in_background(service.hub.clone().relay(service.store.subscribe()));
        service.in_background(deadlines::Deadlines::catch_up(service.clone()).await.keep());
        service.in_background(service.clone().keep_sweeping_files());
        (service, running)
    }

    fn in_background(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(task));
    }

    pub async fn question(&self, id: &QuestionId) -> ServiceResult<Question> {
        self.store.question(id).await?.ok_or_else(|| errors::not_found(id))
    }

    async fn append(&self, session_id: &SessionId, body: EventBody) -> StoreResult<()> {
        self.append_event(session_id, NewEvent::new(clock::now(), body)).await
    }

    /// Writes on a task of its own, so that a dropped request cannot interrupt the store.
    async fn append_event(&self, session_id: &SessionId, event: NewEvent) -> StoreResult<()> {
        let (store, session_id) = (self.store.clone(), session_id.clone());
        let write = tokio::spawn(async move { store.append(&session_id, vec![event]).await });
        write.await.map_err(StoreError::unavailable)?
    }
}
