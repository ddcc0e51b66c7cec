//! Withdraws a prompt whose relay has gone, since nobody could pass its answer on.

use std::collections::HashSet;
use std::time::Duration;

use super::ending;
use crate::core::agents::Connection;
use crate::core::{Caller, Core};
use crate::store::{Question, QuestionId, QuestionQuery, StoreResult};

/// A prompt is withdrawn when two checks in a row find no relay. That leaves a relay time to
/// connect again after a restart.
const CHECK_INTERVAL: Duration = Duration::from_secs(30);

/// A relay's open request for an answer. If the relay closes it, the prompt is withdrawn at once.
pub(super) struct Attendance {
    caller: Caller,
    /// `None` once the server has ended the request.
    open: Option<(QuestionId, Connection)>,
}

impl Attendance {
    pub fn new(caller: &Caller, question: &Question) -> Self {
        let connection = caller.agents().connect(question.session_id.clone());
        Self {
            caller: caller.clone(),
            open: Some((question.id().clone(), connection)),
        }
    }

    /// Ends it from the server's side, so the relay is expected to ask again.
    pub fn end(mut self) {
        if let Some((_, connection)) = self.open.take() {
            connection.end();
        }
    }
}

impl Drop for Attendance {
    fn drop(&mut self) {
        let Some((id, _)) = self.open.take() else {
            return;
        };
        let caller = self.caller.clone();
        self.caller.spawn("prompt withdrawal", async move {
            // After a failure, the regular check finds the prompt.
            let _ = withdraw(&caller, &id).await;
        });
    }
}

async fn withdraw(caller: &Caller, id: &QuestionId) -> StoreResult<()> {
    if let Some(question) = caller.find_question(id).await?
        && ending::withdraw(caller, &question, None).await?
    {
        // Nothing may be left to report the end of this turn.
        caller
            .agents()
            .note_turn_end(question.conversation_id(), false);
    }
    Ok(())
}

/// Starts the task that finds the prompts whose relay went while it had no request open.
pub(crate) fn start(core: &Core) {
    core.tasks.spawn("unattended prompts", watch(core.clone()));
}

async fn watch(core: Core) {
    let mut suspects = HashSet::new();
    loop {
        tokio::time::sleep(CHECK_INTERVAL).await;
        match check(&core, &suspects).await {
            Ok(unattended) => suspects = unattended,
            Err(error) => tracing::warn!("cannot look for prompts whose relay has gone: {error}"),
        }
    }
}

/// Withdraws the `suspects` that still have no relay, and returns all prompts that have none.
async fn check(core: &Core, suspects: &HashSet<QuestionId>) -> StoreResult<HashSet<QuestionId>> {
    let pick = |question: &Question| {
        question.asked.prompt.as_ref()?;
        let has_relay = core.agents.signs(&question.session_id).is_alive;
        (!has_relay).then(|| question.id().clone())
    };
    let unattended = core.scan_questions(QuestionQuery::pending(), pick).await?;
    for id in unattended.iter().filter(|id| suspects.contains(*id)) {
        withdraw(&core.unrestricted_caller(), id).await?;
    }
    Ok(unattended.into_iter().collect())
}
