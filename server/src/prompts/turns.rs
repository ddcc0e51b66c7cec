//! Takes a relay's reports of when its agent starts, stops and leaves.

use ask_user_shared::{Asker, MAX_REMARK_LENGTH, Notice, text_length};
use serde::{Deserialize, Serialize};

use super::ending;
use super::wire::{Happening, Report};
use crate::core::records::{self, Json, Kind, Lifetime, Transfer};
use crate::core::{ApiResult, Caller};
use crate::sessions::{notices, summary};
use crate::store::{Session, SessionId, StoreResult};

/// Under a conversation's key, the time of its latest report or listener.
pub(super) const LATEST_REPORT: Kind<ReportTime> =
    Kind::new("latest-report", Lifetime::WithOwnerInKey).with_transfer(Transfer::Never);

#[derive(Serialize, Deserialize)]
pub(super) struct ReportTime(u64);

impl Json for ReportTime {}

const NO_MESSAGE: &str = "The turn ended with no message.";
const CUT_NOTE: &str = "\n\n(The rest is only in the terminal.)";

/// Reports come from separate processes, and so can arrive out of order.
pub(crate) async fn report(
    caller: &Caller,
    id: &SessionId,
    report: Report,
    asker: Asker,
) -> ApiResult<()> {
    let will_listen = asker.reports_presence;
    if let Happening::TurnEnded {
        message: Some(message),
    } = &report.event
    {
        let call_id = report.at.to_string();
        let mut notice = Notice::new(shown_text(message), asker);
        notice.ends_turn = true;
        notices::send(caller, id, notice, Some(&call_id)).await?;
    }
    // Until a conversation has a prompt or a message, the inbox has nothing to show of it.
    let Some(session) = caller.session(id).await? else {
        return Ok(());
    };
    if let Happening::Ran { subject } = &report.event {
        return ending::note_run(caller, &session, subject).await;
    }
    if !advance(caller, id, report.at).await? {
        return Ok(());
    }
    let is_closed = matches!(report.event, Happening::Closed);
    ending::end_all(caller, id, |prompt| is_closed || !prompt.outlives_turn).await?;
    if let Happening::TurnStarted = report.event {
        caller.agents().note_turn_start(id);
        return dismiss_turn_end(caller, &session).await;
    }
    caller.agents().note_turn_end(id, will_listen && !is_closed);
    Ok(())
}

/// Makes `at` the conversation's latest time. Returns false if it has a later one.
pub(super) async fn advance(caller: &Caller, id: &SessionId, at: u64) -> StoreResult<bool> {
    let key = records::key(id.as_str());
    let _guard = caller.lock_records().await;
    let latest = caller.records().get(&LATEST_REPORT, &key).await?;
    let latest = latest.map_or(0, |ReportTime(at)| at);
    if at > latest {
        caller
            .records()
            .put(&LATEST_REPORT, &key, ReportTime(at))
            .await?;
        // This ends an earlier listener. It fails only if nothing listens.
        let _ = caller.agents().changes.send(id.clone());
    }
    Ok(at >= latest)
}

/// Whoever starts a turn has seen how the last one ended.
async fn dismiss_turn_end(caller: &Caller, session: &Session) -> ApiResult<()> {
    match summary::latest_notice(caller, session).await? {
        Some(notice) if notice.ends_turn => {
            notices::mark_seen(caller, &session.session_id, notice.seq).await
        }
        _ => Ok(()),
    }
}

fn shown_text(message: &str) -> String {
    if message.trim().is_empty() {
        return NO_MESSAGE.into();
    }
    if text_length(message) <= MAX_REMARK_LENGTH {
        return message.into();
    }
    let end = message.floor_char_boundary(MAX_REMARK_LENGTH - CUT_NOTE.len());
    format!("{}{CUT_NOTE}", &message[..end])
}
