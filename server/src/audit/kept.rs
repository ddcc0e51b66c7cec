//! Keeps a session's rows when it is deleted, until the operator prunes them.

use super::row::Row;
use super::step::{self, Step};
use crate::core::records::{self, Kind, Lifetime};
use crate::core::{ApiResult, Caller, Core};
use crate::store::{Question, SessionId, StoreResult, Timestamp};

pub(super) const KEPT_ROW: Kind<Row> = Kind::new("audit", Lifetime::UntilRemoved);

/// Names one row: its time, the start of its question's key, and its step. Keys sort by time.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RowKey(String);

impl RowKey {
    pub fn of(question: &Question, step: &Step<'_>) -> Self {
        let millis = step.at.millis();
        let question = records::key(question.id().as_str());
        Self(format!("{millis:015}-{question:.32}-{}", step.name))
    }

    pub fn at(&self) -> Timestamp {
        let (millis, _) = self.0.split_once('-').unwrap_or_default();
        Timestamp::from_millis(millis.parse().unwrap_or_default())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

pub(super) async fn keys(core: &Core) -> StoreResult<Vec<RowKey>> {
    let keys = core.records.keys(&KEPT_ROW).await?;
    Ok(keys.into_iter().map(RowKey).collect())
}

/// Deletes a session with its children. Deleting one that does not exist succeeds.
///
/// The rows are stored first, and a session that changes after that is not deleted. So no failure
/// loses a row.
pub(crate) async fn delete_session(caller: &Caller, id: &SessionId) -> ApiResult<()> {
    let Some(deletion) = caller.prepare_deletion(id).await? else {
        return Ok(());
    };
    if !is_sole_user(caller).await? {
        for id in deletion.question_ids().await? {
            if let Some(question) = deletion.question(&id).await? {
                keep(caller, &question).await?;
            }
        }
    }
    deletion.run().await
}

/// An operator with no named people answers to nobody, so their deletion leaves nothing behind.
async fn is_sole_user(caller: &Caller) -> StoreResult<bool> {
    let is_operator = caller.member().is_some_and(|person| person.is_operator());
    Ok(is_operator && !caller.has_team().await?)
}

async fn keep(caller: &Caller, question: &Question) -> StoreResult<()> {
    // This one was asked a moment ago, so the deletion will be refused.
    if question.settlement.is_none() {
        return Ok(());
    }
    for step in step::all(question) {
        let key = RowKey::of(question, &step);
        let row = Row::new(caller, question, &step).await?;
        // A row is never replaced: a deletion that runs beside this may have erased its content.
        caller
            .records()
            .insert(&KEPT_ROW, key.as_str(), row)
            .await?;
    }
    Ok(())
}

/// Removes the kept rows from up to `cutoff`, and returns how many.
pub(crate) async fn prune(core: &Core, cutoff: Timestamp) -> StoreResult<u64> {
    let mut removed = 0;
    for key in keys(core).await? {
        if key.at() <= cutoff && core.records.remove(&KEPT_ROW, key.as_str()).await? {
            removed += 1;
        }
    }
    Ok(removed)
}
