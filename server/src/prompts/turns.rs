//! Takes a relay's reports of when its agent starts, stops and leaves.

use ask_user_shared::{Asker, MAX_REMARK_LENGTH, Notice, text_length};

use super::ending;
use super::order::{self, Latest};
use super::wire::{Happening, Report};
use crate::core::{ApiResult, Caller};
use crate::sessions::{notices, summary};
use crate::store::{Session, SessionId};

const NO_MESSAGE: &str = "The turn ended with no message.";
const CUT_NOTE: &str = "\n\n(The rest is only in the terminal.)";

/// The end of a turn is dropped if that of a later turn has come, since it would be shown as the last.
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
        && report.at >= order::latest(caller, id).await?.turn_end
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
    let latest = order::advance(caller, id, Latest::of_report(&report)).await?;
    if latest.turn_start > latest.turn_end {
        dismiss_turn_end(caller, &session).await?;
    }
    if latest.any > report.at {
        return Ok(());
    }
    let is_closed = matches!(report.event, Happening::Closed);
    ending::end_all(caller, id, |prompt| is_closed || !prompt.outlives_turn).await?;
    match report.event {
        Happening::TurnStarted => caller.agents().note_turn_start(id),
        _ => caller.agents().note_turn_end(id, will_listen && !is_closed),
    }
    Ok(())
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
