//! Messages from a person to an agent.

use std::time::Duration;

use ask_user_shared::{MAX_REMARK_LENGTH, text_length};
use serde::{Deserialize, Serialize};

use super::hub::Topic;
use super::{Service, ServiceResult, errors};
use crate::store::{Event, EventBody, Refusal, SessionId, StoreError, StoreResult, Timestamp};

/// More would flood a model. The rest stay unread, and the result says so.
const MOST_AT_ONCE: usize = 50;

/// What a person wrote to an agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[non_exhaustive]
pub struct Message {
    /// Its place in the session.
    pub seq: u64,
    /// As it was typed.
    pub text: String,
    /// When it was saved.
    pub at: Timestamp,
}

pub(super) fn check_length(what: &str, text: &str) -> ServiceResult<()> {
    match text_length(text) {
        length if length > MAX_REMARK_LENGTH => Err(errors::too_long(what, length)),
        _ => Ok(()),
    }
}

impl Service {
    pub async fn send_message(&self, session_id: &SessionId, text: String) -> ServiceResult<()> {
        if text.trim().is_empty() {
            return Err(errors::blank_message());
        }
        check_length("message", &text)?;
        self.enter(session_id).await?;
        match self.append(session_id, EventBody::message(text)).await {
            Err(StoreError::Refused(Refusal::PendingExists(id))) => Err(errors::blocked(id)),
            result => Ok(result?),
        }
    }

    /// The unread messages, or all of those after number `after`. If there are none, waits for `patience`.
    pub async fn read_messages(
        &self,
        session_id: &SessionId,
        after: Option<u64>,
        patience: Duration,
    ) -> ServiceResult<Vec<Message>> {
        let mut waiter = self.hub.waiter(Topic::Messages(session_id.clone()));
        let mut out_of_time = std::pin::pin!(self.out_of(Some(patience)));
        let mut messages = self.take_messages(session_id, after).await?;
        let _place = if messages.is_empty() { self.place_to_wait(Some(patience))? } else { None };
        while messages.is_empty() {
            tokio::select! {
                () = &mut out_of_time => break,
                () = waiter.woken() => {}
            }
            match self.take_messages(session_id, after).await {
                Ok(found) => messages = found,
                Err(error) => {
                    tracing::warn!("cannot read messages, still waiting: {error}");
                    waiter.look_again_soon();
                }
            }
        }
        Ok(messages)
    }

    async fn take_messages(&self, session_id: &SessionId, after: Option<u64>) -> StoreResult<Vec<Message>> {
        loop {
            let session =
                self.store.session(session_id).await?.filter(|session| self.may_see(&session.party));
            let Some(session) = session else { return Ok(Vec::new()) };
            let Some(start) = after.or(session.unread.first().map(|first| first - 1)) else {
                return Ok(Vec::new());
            };
            let mut messages = Vec::new();
            let mut pages = self.event_pages(session_id, start, session.last_seq);
            while let Some(page) = pages.next().await?.filter(|_| messages.len() < MOST_AT_ONCE) {
                messages.extend(page.into_iter().filter_map(|Event { seq, at, body, .. }| match body {
                    EventBody::Message { text, .. } if after.is_some() || session.unread.contains(&seq) => {
                        Some(Message { seq, text, at })
                    }
                    _ => None,
                }));
            }
            messages.truncate(MOST_AT_ONCE);
            let fresh: Vec<u64> = messages
                .iter()
                .map(|message| message.seq)
                .filter(|seq| session.unread.contains(seq))
                .collect();
            if fresh.is_empty() || self.was_cancelled_elsewhere().await {
                return Ok(messages);
            }
            match self.append(session_id, EventBody::messages_read(fresh)).await {
                // Another reader was quicker with some of them.
                Err(StoreError::Refused(Refusal::AlreadyDelivered)) => {}
                marked => return marked.map(|()| messages),
            }
        }
    }
}
