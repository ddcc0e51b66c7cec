//! Removes the records whose [lifetime](super::Lifetime) is over, whatever their kind.

use std::collections::HashSet;
use std::time::Duration;

use tokio::task::coop;

use super::cleanup::CleanupNote;
use super::kind::SweepRule;
use super::{AnyKind, Owner, Records};
use crate::core::Core;
use crate::store::{QuestionQuery, SessionQuery, StoreResult};
use crate::util::clock;

const SWEEP_INTERVAL: Duration = Duration::from_secs(3_600);

/// Sweeps now, and then every hour.
pub(in crate::core) async fn run_periodically(core: Core) {
    loop {
        if let Err(error) = sweep(&core).await {
            tracing::warn!("cannot remove the records that are no longer needed: {error}");
        }
        tokio::time::sleep(SWEEP_INTERVAL).await;
    }
}

/// One pass over every kind.
pub(crate) async fn sweep(core: &Core) -> StoreResult<()> {
    for note in CleanupNote::all(&core.records).await? {
        if note.is_abandoned(core) {
            finish(core, note).await?;
        }
    }
    remove_unneeded(core).await?;
    for kind in core.records.kinds() {
        remove_expired(&core.records, *kind).await?;
    }
    Ok(())
}

/// Removes the records of the sessions and reviews in `note` that are now gone.
pub(in crate::core) async fn after_deletion(core: &Core, note: CleanupNote) -> StoreResult<()> {
    finish(core, note).await?;
    remove_unneeded(core).await
}

async fn finish(core: &Core, note: CleanupNote) -> StoreResult<()> {
    let missing = note.missing_owner_keys(core).await?;
    for record in owned_by_key(&core.records).await? {
        if missing.contains(record.owner_key()) {
            remove(&core.records, record.kind, &record.key).await?;
        }
    }
    note.remove(&core.records).await
}

/// Removes the records of one kind whose time is over. Returns how many it kept.
pub(crate) async fn remove_expired(records: &Records, kind: &dyn AnyKind) -> StoreResult<usize> {
    let SweepRule::Until(read_expiry) = kind.sweep_rule() else {
        return Ok(0);
    };
    let mut kept = 0;
    for key in records.store.record_keys(kind.name()).await? {
        let bytes = records.store.record(kind.name(), &key).await?;
        match bytes.and_then(&read_expiry) {
            Some(expiry) if expiry <= clock::now() => remove(records, kind.name(), &key).await?,
            _ => kept += 1,
        }
    }
    Ok(kept)
}

/// Removes the records whose value names an owner that is gone, or that no longer needs them.
pub(crate) async fn remove_unneeded(core: &Core) -> StoreResult<()> {
    for kind in core.records.kinds() {
        let SweepRule::WithOwner(read_owner) = kind.sweep_rule() else {
            continue;
        };
        for key in core.store.record_keys(kind.name()).await? {
            let bytes = core.store.record(kind.name(), &key).await?;
            let Some(owner) = bytes.and_then(&read_owner) else {
                continue;
            };
            if !is_needed(core, owner).await? {
                remove(&core.records, kind.name(), &key).await?;
            }
        }
    }
    Ok(())
}

async fn is_needed(core: &Core, owner: Owner) -> StoreResult<bool> {
    let question = core.store.question(&owner.question_id).await?;
    Ok(question.as_ref().is_some_and(owner.is_needed))
}

/// Removes the records whose owner is missing and is in no cleanup note. They are left when a note
/// could not be stored. This may read every session, so only a prune does it.
pub(crate) async fn remove_orphans(core: &Core) -> StoreResult<()> {
    // The order of these reads protects a review that is being asked. If its texts are listed
    // here, then either its note is still there or its question is already stored.
    let records = owned_by_key(&core.records).await?;
    let mut orphans: HashSet<&str> = records.iter().map(RecordId::owner_key).collect();
    for note in CleanupNote::all(&core.records).await? {
        for key in note.owner_keys() {
            orphans.remove(key.as_str());
        }
    }
    remove_question_keys(core, QuestionQuery::with_files(), &mut orphans).await?;
    remove_session_keys(core, &mut orphans).await?;
    // Usually none is left. Any that is needs the slow search, which misses no owner.
    if !orphans.is_empty() {
        for session in core.store.sessions(&SessionQuery::all()).await? {
            orphans.remove(super::key(session.session_id.as_str()).as_str());
            coop::consume_budget().await;
        }
    }
    remove_question_keys(core, QuestionQuery::default(), &mut orphans).await?;
    for record in &records {
        if orphans.contains(record.owner_key()) {
            remove(&core.records, record.kind, &record.key).await?;
        }
    }
    Ok(())
}

/// Takes the keys of the questions that match out of `keys`.
async fn remove_question_keys(
    core: &Core,
    mut query: QuestionQuery,
    keys: &mut HashSet<&str>,
) -> StoreResult<()> {
    while !keys.is_empty() {
        let page = core.store.questions(&query).await?;
        for question in &page {
            keys.remove(super::key(question.id().as_str()).as_str());
        }
        if !query.advance_past(&page) {
            break;
        }
    }
    Ok(())
}

/// Takes the keys of sessions out of `keys`. It can miss a session that changes meanwhile.
async fn remove_session_keys(core: &Core, keys: &mut HashSet<&str>) -> StoreResult<()> {
    let mut query = SessionQuery::in_large_pages();
    while !keys.is_empty() {
        let page = core.store.sessions(&query).await?;
        for session in &page {
            keys.remove(super::key(session.session_id.as_str()).as_str());
        }
        if !query.advance_past(&page) {
            break;
        }
    }
    Ok(())
}

struct RecordId {
    kind: &'static str,
    key: String,
}

impl RecordId {
    fn owner_key(&self) -> &str {
        match self.key.split_once('-') {
            Some((owner, _name)) => owner,
            None => &self.key,
        }
    }
}

/// Every record whose key names its owner.
async fn owned_by_key(records: &Records) -> StoreResult<Vec<RecordId>> {
    let mut found = Vec::new();
    for kind in records.kinds() {
        if !matches!(kind.sweep_rule(), SweepRule::WithOwnerInKey) {
            continue;
        }
        let kind = kind.name();
        for key in records.store.record_keys(kind).await? {
            found.push(RecordId { kind, key });
        }
    }
    Ok(found)
}

/// Removes a record and those that depend on it. They go first, so that a crash leaves none that
/// the next sweep cannot find.
async fn remove(records: &Records, kind: &str, key: &str) -> StoreResult<()> {
    for dependent in records.kinds() {
        let SweepRule::WithRecords(parents) = dependent.sweep_rule() else {
            continue;
        };
        if !parents.contains(&kind) {
            continue;
        }
        let mut has_other_parent = false;
        for other in parents.iter().filter(|parent| **parent != kind) {
            has_other_parent |= records.store.record(other, key).await?.is_some();
        }
        if !has_other_parent {
            records.store.remove_record(dependent.name(), key).await?;
        }
    }
    records.store.remove_record(kind, key).await.map(drop)
}
