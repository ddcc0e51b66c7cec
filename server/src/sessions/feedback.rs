//! Feedback: a person's remark about a session, which its agent never sees.

use ask_user_shared::ComposerCommand;
use serde::{Deserialize, Serialize};

use super::messages::check_length;
use super::sessions::SessionCursor;
use super::{Service, ServiceResult, errors};
use crate::store::{Event, EventBody, Refusal, SessionId, SessionQuery, StoreError, Timestamp};
use crate::telemetry::Sharing;

/// Says that feedback is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FeedbackReceipt {
    /// All of the rest in words, for the person.
    pub text: String,
    /// The session that it is about.
    pub session_id: SessionId,
    /// The random id that stands for the user in anything that is shared.
    pub user_id: String,
    /// The policy in force. It says what is attempted, never what has arrived.
    pub sharing: Sharing,
}

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Feedback {
    pub session_id: SessionId,
    pub seq: u64,
    pub at: Timestamp,
    pub text: String,
}

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub(crate) struct FeedbackPage {
    pub feedback: Vec<Feedback>,
    /// Pass this as `after` for the next page. Absent on the last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

/// How feedback came in.
#[derive(Clone, Copy)]
pub(crate) enum Via<'a> {
    /// With the id that the sender gave it, if any.
    Command(Option<&'a str>),
    Library,
}

impl Service {
    pub async fn record_feedback(
        &self,
        session_id: &SessionId,
        text: &str,
        via: Via<'_>,
    ) -> ServiceResult<FeedbackReceipt> {
        let text = text.trim();
        if text.is_empty() {
            return Err(errors::blank_feedback());
        }
        check_length("feedback", text)?;
        self.enter(session_id).await?;
        let (user_id, sharing) = (self.sharer.user_id().await, self.sharer.sharing());
        let words = format!(
            "Feedback recorded for session {session_id}, as anonymous user {user_id}. {}",
            sharing.sentence()
        );
        let events = match via {
            Via::Command(id) => {
                let record = EventBody::feedback_from(text.into(), self.sender(id, text));
                EventBody::command(ComposerCommand::FEEDBACK.name, record, words.clone()).into()
            }
            Via::Library => vec![EventBody::feedback(text.into())],
        };
        match self
            .append_all(session_id, crate::util::clock::now(), events)
            .await
        {
            Ok(()) | Err(StoreError::Refused(Refusal::AlreadySent)) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(FeedbackReceipt {
            text: words,
            session_id: session_id.clone(),
            user_id,
            sharing,
        })
    }

    /// All the feedback of one session, or of a page of the most recently active ones.
    pub async fn feedback(
        &self,
        only: Option<SessionId>,
        after: Option<SessionCursor>,
    ) -> ServiceResult<FeedbackPage> {
        let (sessions, next) = match only {
            Some(id) => (Vec::from_iter(self.session(&id).await?), None),
            None => {
                self.page_of_sessions(SessionQuery {
                    with_feedback: true,
                    after,
                    ..SessionQuery::default()
                })
                .await?
            }
        };
        let mut feedback = Vec::new();
        for session in sessions {
            let mut pages =
                self.event_pages(&session.session_id, 0, session.last_feedback.unwrap_or(0));
            while let Some(page) = pages.next().await? {
                feedback.extend(page.into_iter().filter_map(
                    |Event { seq, at, body, .. }| match body {
                        EventBody::Feedback { text, .. } => Some(Feedback {
                            session_id: session.session_id.clone(),
                            seq,
                            at,
                            text,
                        }),
                        _ => None,
                    },
                ));
            }
        }
        Ok(FeedbackPage { feedback, next })
    }
}
