//! Times questions out. The deadlines are in the store; this is only an alarm clock for them.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::time::{Instant, sleep_until};

use super::Service;
use crate::store::{
    Change, Hint, Hints, Question, QuestionId, QuestionQuery, SessionId, StoreResult, Timestamp,
};
use crate::util::clock;

/// Timers stand still while a laptop sleeps and deadlines do not, so look at the clock this often.
const LONGEST_NAP: Duration = Duration::from_secs(5);

const RETRY_AFTER: Duration = Duration::from_secs(1);

/// Hints can be lost, so the store is also read this often.
const RELOAD_EVERY: Duration = Duration::from_secs(300);

/// Expiries in flight at once, so that many share a sync.
const CONCURRENT_EXPIRIES: usize = 256;

pub(super) struct Deadlines {
    service: Service,
    hints: Hints,
    due: HashMap<QuestionId, (SessionId, Timestamp)>,
    reload_at: Instant,
    wake_at: Instant,
}

impl Deadlines {
    /// Expires what fell due while no server ran.
    pub async fn catch_up(service: Service) -> Self {
        let (hints, now) = (service.hub.subscribe(), Instant::now());
        let mut deadlines = Self {
            service,
            hints,
            due: HashMap::new(),
            reload_at: now,
            wake_at: now,
        };
        deadlines.tick().await;
        deadlines
    }

    pub async fn keep(mut self) {
        loop {
            tokio::select! {
                () = sleep_until(self.wake_at) => self.tick().await,
                Some(hint) = self.hints.next() => self.hear(hint),
            }
        }
    }

    fn hear(&mut self, hint: Hint) {
        match hint {
            Hint::Changed(Change {
                session_id,
                question_id: Some(id),
                expires_at: Some(deadline),
                ..
            }) => {
                self.due.insert(id, (session_id, deadline));
                self.wake_at = self.wake_at.min(nap_until(deadline));
            }
            Hint::Changed(Change {
                question_id: Some(id),
                ..
            }) => drop(self.due.remove(&id)),
            Hint::Changed(_) => {}
            Hint::Resync => (self.reload_at, self.wake_at) = (Instant::now(), Instant::now()),
        }
    }

    async fn tick(&mut self) {
        self.wake_at = match self.expire_due().await {
            Ok(()) => self
                .due
                .values()
                .map(|(_, deadline)| *deadline)
                .min()
                .map_or(self.reload_at, nap_until),
            Err(error) => {
                tracing::warn!("cannot time questions out, trying again: {error}");
                Instant::now() + RETRY_AFTER
            }
        };
    }

    async fn expire_due(&mut self) -> StoreResult<()> {
        if self.reload_at <= Instant::now() {
            self.reload().await?;
        }
        let now = clock::now();
        let overdue: Vec<_> = (self
            .due
            .iter()
            .filter(|(_, (_, deadline))| *deadline <= now))
        .map(|(id, (session_id, _))| (self.service.clone(), session_id.clone(), id.clone()))
        .collect();
        let mut expiries = stream::iter(overdue)
            .map(|(service, session_id, id)| async move {
                service.expire(&session_id, &id).await.map(|()| id)
            })
            .buffer_unordered(CONCURRENT_EXPIRIES);
        while let Some(expired) = expiries.next().await {
            self.due.remove(&expired?);
        }
        Ok(())
    }

    async fn reload(&mut self) -> StoreResult<()> {
        let deadline = |question: &Question| {
            Some((
                question.id().clone(),
                (question.session_id.clone(), question.asked.expires_at?),
            ))
        };
        self.due = self
            .service
            .each(QuestionQuery::pending(), deadline)
            .await?
            .into_iter()
            .collect();
        self.reload_at = Instant::now() + RELOAD_EVERY;
        Ok(())
    }
}

fn nap_until(deadline: Timestamp) -> Instant {
    Instant::now() + deadline.since(clock::now()).min(LONGEST_NAP)
}
