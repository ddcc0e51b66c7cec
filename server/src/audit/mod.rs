//! The audit: one row for each decision, for the operator.
//!
//! A row is computed from its question for as long as that is stored. Before a session is deleted,
//! its rows are kept as records, which only a prune removes.

mod format;
mod kept;
mod row;
pub(crate) mod since;
mod step;

use std::collections::BTreeMap;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use tokio::task::coop;

pub(crate) use self::format::Format;
use self::kept::{KEPT_ROW, RowKey};
pub(crate) use self::kept::{delete_session, prune};
use self::row::Row;
use crate::core::Core;
use crate::core::records::AnyKind;
use crate::store::{Question, QuestionId, QuestionQuery, StoreResult, Timestamp};

pub(crate) const RECORD_KINDS: &[&dyn AnyKind] = &[&KEPT_ROW];

const MAX_CONCURRENT_READS: usize = 4;

/// The rows from `since` on, oldest first. Only their keys are held in memory all at once.
pub(crate) async fn rows(
    core: Core,
    since: Timestamp,
) -> StoreResult<impl Stream<Item = StoreResult<Row>> + Send + use<>> {
    let index = index(&core, since).await?;
    let reads = stream::iter(index).map(move |(key, id)| read(core.clone(), key, id));
    let rows = reads.buffered(MAX_CONCURRENT_READS);
    Ok(rows.try_filter_map(|row| std::future::ready(Ok(row))))
}

/// Each row's key, with its question if that is still stored. A row that is also kept appears once.
async fn index(core: &Core, since: Timestamp) -> StoreResult<BTreeMap<RowKey, Option<QuestionId>>> {
    let keys_of = |question: &Question| {
        let mut keys = Vec::new();
        for step in step::all(question) {
            if step.at >= since {
                keys.push((RowKey::of(question, &step), Some(question.id().clone())));
            }
        }
        (!keys.is_empty()).then_some(keys)
    };
    let mut query = QuestionQuery::default();
    query.prefilter.active_from = Some(since);
    let mut index = BTreeMap::new();
    for keys in core.scan_questions(query, keys_of).await? {
        index.extend(keys);
        coop::consume_budget().await;
    }
    // In this order, a question that is deleted during the scan is found among the kept rows.
    for key in kept::keys(core).await? {
        if key.at() >= since {
            index.entry(key).or_insert(None);
        }
    }
    Ok(index)
}

/// `None` if the row has been pruned since it was listed.
async fn read(core: Core, key: RowKey, id: Option<QuestionId>) -> StoreResult<Option<Row>> {
    if let Some(id) = id
        && let Some(question) = core.store.question(&id).await?
    {
        let mut steps = step::all(&question);
        steps.retain(|step| RowKey::of(&question, step) == key);
        if let Some(step) = steps.pop() {
            let row = Row::new(&core.unrestricted_caller(), &question, &step).await?;
            return Ok(Some(row));
        }
    }
    core.records.get(&KEPT_ROW, key.as_str()).await
}
