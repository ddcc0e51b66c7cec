//! Notices: what an agent tells a person without asking anything.

use ask_user_shared::Notice;

use super::{rate, summary};
use crate::core::{ApiResult, Caller};
use crate::store::{EventBody, Refusal, SessionId, StoreError};
use crate::util::secret;

/// Returns the session that it was stored in. Sending it again with the same `call_id` stores
/// nothing, and succeeds.
pub(crate) async fn send(
    caller: &Caller,
    session_id: &SessionId,
    mut notice: Notice,
    call_id: Option<&str>,
) -> ApiResult<SessionId> {
    let (id, session) = caller.conversation(session_id).await?;
    match &session {
        Some(session) => {
            let is_notice = |body: &EventBody| matches!(body, EventBody::Notice(_));
            rate::check(caller, session, "notices", is_notice).await?;
            summary::keep_task(caller, session, &mut notice.asker).await?;
        }
        None => caller.open_session(&id, notice.asker.clone()).await?,
    }
    notice.send_key = call_id.map(|call_id| secret::hash(format!("{call_id}\n{}", notice.text)));
    let event = EventBody::Notice(Box::new(notice));
    match caller.append(&id, event).await {
        Ok(()) | Err(StoreError::Refused(Refusal::AlreadySent)) => Ok(id),
        Err(error) => Err(error.into()),
    }
}

/// A notice that came after number `up_to` stays unseen.
pub(crate) async fn mark_seen(caller: &Caller, id: &SessionId, up_to: u64) -> ApiResult<()> {
    if let Some(session) = caller.session(id).await?
        && session.has_unseen_notice
        && session.last_notice <= Some(up_to)
    {
        caller.append(id, EventBody::notices_seen(up_to)).await?;
    }
    Ok(())
}
