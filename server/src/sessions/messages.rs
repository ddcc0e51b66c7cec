//! Messages from a person to an agent.

use std::time::Duration;

use ask_user_shared::{MAX_REMARK_LENGTH, Sender, text_length};
use serde::{Deserialize, Serialize};

use super::hub::Topic;
use super::{Service, ServiceResult, errors};
use crate::store::{
    Event, EventBody, Refusal, Session, SessionId, StoreError, StoreResult, Timestamp,
};
use crate::util::{clock, secret};

/// More would flood a model. The rest stay unread, and the result says so.
const MOST_AT_ONCE: usize = 50;

/// For this long, a reader who finds nothing new is reminded of the last read, whose reply may have been lost.
const REMIND_FOR: Duration = Duration::from_secs(600);

/// When the messages that a call returns count as read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MarkRead {
    Now,
    /// The caller says so once it has them.
    OnConfirmation,
}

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
    /// Sending again with the same `id` and text stores nothing, and succeeds.
    pub async fn send_message(
        &self,
        session_id: &SessionId,
        text: String,
        id: Option<&str>,
    ) -> ServiceResult<()> {
        if text.trim().is_empty() {
            return Err(errors::blank_message());
        }
        check_length("message", &text)?;
        self.enter(session_id).await?;
        let sender = self.sender(id, &text);
        match self
            .append(session_id, EventBody::message_from(text, sender))
            .await
        {
            Err(StoreError::Refused(Refusal::PendingExists(id))) => Err(errors::blocked(id)),
            Err(StoreError::Refused(Refusal::AlreadySent)) => Ok(()),
            result => Ok(result?),
        }
    }

    /// The key covers the person and the text, so that an id which is used twice never hides other words.
    pub(super) fn sender(&self, id: Option<&str>, text: &str) -> Sender {
        let mut sender = Sender::default();
        sender.by = self.person_name().map(String::from);
        sender.send_key = id.map(|id| {
            let mut hash = secret::hash(serde_json::json!([sender.by, id, text]).to_string());
            hash.truncate(32);
            hash
        });
        sender
    }

    /// Marks messages as read. Any that already are, or that do not exist, are passed over.
    pub async fn confirm_messages(
        &self,
        session_id: &SessionId,
        seqs: &[u64],
    ) -> ServiceResult<()> {
        loop {
            let Some(mut session) = self.session(session_id).await? else {
                return Ok(());
            };
            session.unread.retain(|seq| seqs.contains(seq));
            if session.unread.is_empty() {
                return Ok(());
            }
            match self
                .append(session_id, EventBody::messages_read(session.unread))
                .await
            {
                // Another reader was quicker with some of them.
                Err(StoreError::Refused(Refusal::AlreadyDelivered)) => {}
                marked => return Ok(marked?),
            }
        }
    }

    /// The newest unread messages that were written at `since` or later, oldest first. They stay unread.
    pub async fn unread_since(
        &self,
        session: &Session,
        since: Timestamp,
    ) -> StoreResult<Vec<Message>> {
        let mut messages = Vec::new();
        for seq in session.unread.iter().rev().take(MOST_AT_ONCE) {
            match self
                .store
                .events(&session.session_id, seq - 1, 1)
                .await?
                .pop()
            {
                Some(Event {
                    seq,
                    at,
                    body: EventBody::Message { text, .. },
                    ..
                }) if at >= since => {
                    messages.insert(0, Message { seq, text, at });
                }
                _ => break,
            }
        }
        Ok(messages)
    }

    /// The number of the first message in the session's last read, if that was a moment ago.
    pub async fn first_of_recent_read(&self, session_id: &SessionId) -> ServiceResult<Option<u64>> {
        let Some(session) = self.session(session_id).await? else {
            return Ok(None);
        };
        let latest = self
            .event_pages(session_id, 0, session.last_seq)
            .previous()
            .await?
            .unwrap_or_default();
        let mut recent = latest
            .into_iter()
            .rev()
            .take_while(|event| clock::now().since(event.at) < REMIND_FOR);
        Ok(recent.find_map(|event| match event.body {
            EventBody::MessagesRead { seqs, .. } => seqs.first().copied(),
            _ => None,
        }))
    }

    /// The unread messages, or all of those after number `after`. If there are none, waits for `patience`.
    pub async fn read_messages(
        &self,
        session_id: &SessionId,
        after: Option<u64>,
        patience: Duration,
        mark: MarkRead,
    ) -> ServiceResult<Vec<Message>> {
        let mut waiter = self.hub.waiter(Topic::Messages(session_id.clone()));
        let mut out_of_time = std::pin::pin!(self.out_of(Some(patience)));
        let mut messages = self.take_messages(session_id, after, mark).await?;
        let _place = if messages.is_empty() {
            self.place_to_wait(Some(patience))?
        } else {
            None
        };
        while messages.is_empty() {
            tokio::select! {
                () = &mut out_of_time => break,
                () = waiter.woken() => {}
            }
            match self.take_messages(session_id, after, mark).await {
                Ok(found) => messages = found,
                Err(error) => {
                    tracing::warn!("cannot read messages, still waiting: {error}");
                    waiter.look_again_soon();
                }
            }
        }
        Ok(messages)
    }

    async fn take_messages(
        &self,
        session_id: &SessionId,
        after: Option<u64>,
        mark: MarkRead,
    ) -> StoreResult<Vec<Message>> {
        loop {
            let session = self
                .store
                .session(session_id)
                .await?
                .filter(|session| self.may_see(&session.party));
            let Some(session) = session else {
                return Ok(Vec::new());
            };
            let Some(start) = after.or(session.unread.first().map(|first| first - 1)) else {
                return Ok(Vec::new());
            };
            let mut messages = Vec::new();
            let mut pages = self.event_pages(session_id, start, session.last_seq);
            while let Some(page) = pages
                .next()
                .await?
                .filter(|_| messages.len() < MOST_AT_ONCE)
            {
                messages.extend(page.into_iter().filter_map(
                    |Event { seq, at, body, .. }| match body {
                        EventBody::Message { text, .. }
                            if after.is_some() || session.unread.contains(&seq) =>
                        {
                            Some(Message { seq, text, at })
                        }
                        _ => None,
                    },
                ));
            }
            messages.truncate(MOST_AT_ONCE);
            let fresh: Vec<u64> = messages
                .iter()
                .map(|message| message.seq)
                .filter(|seq| session.unread.contains(seq))
                .collect();
            if fresh.is_empty()
                || mark == MarkRead::OnConfirmation
                || self.was_cancelled_elsewhere().await
            {
                return Ok(messages);
            }
            match self
                .append(session_id, EventBody::messages_read(fresh))
                .await
            {
                // Another reader was quicker with some of them.
                Err(StoreError::Refused(Refusal::AlreadyDelivered)) => {}
                marked => return marked.map(|()| messages),
            }
        }
    }
}
