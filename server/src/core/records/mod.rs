//! Typed records: what is stored beside the logs, such as drafts, files and sign-ins.
//!
//! A feature declares each [`Kind`] of record once, with its type, its lifetime and what an
//! import does with it, and lists it in its `RECORD_KINDS`. The sweep, deletion, export and import
//! all work from those declarations.

pub(crate) mod cleanup;
mod kind;
pub(crate) mod sweep;
mod value;

use std::sync::Arc;

pub(crate) use self::kind::{AnyKind, Kind, Lifetime, Owner, Transfer};
pub(crate) use self::value::{ForQuestion, Json, RecordValue};
use crate::store::{AskUserStore, StoreResult};
use crate::util::secret;

/// The record key for an id. An id can be any text, but a key cannot, so this is its hash.
pub(crate) fn key(id: &str) -> String {
    secret::hash(id)
}

/// Reads and writes records by their kind.
#[derive(Clone)]
pub(crate) struct Records {
    store: Arc<dyn AskUserStore>,
    kinds: Arc<[&'static dyn AnyKind]>,
}

impl Records {
    pub(super) fn new(store: Arc<dyn AskUserStore>, mut kinds: Vec<&'static dyn AnyKind>) -> Self {
        kinds.sort_by_key(|kind| kind.name());
        Self {
            store,
            kinds: kinds.into(),
        }
    }

    /// Every kind, in the order of their names.
    pub fn kinds(&self) -> &[&'static dyn AnyKind] {
        &self.kinds
    }

    /// A record that cannot be decoded counts as missing, so a damaged token grants nothing.
    pub async fn get<T: RecordValue>(&self, kind: &Kind<T>, key: &str) -> StoreResult<Option<T>> {
        let name = self.name_of(kind);
        let Some(bytes) = self.store.record(name, key).await? else {
            return Ok(None);
        };
        let value = T::decode(bytes);
        if value.is_none() {
            tracing::warn!("ignoring a record of kind \"{name}\" that cannot be read");
        }
        Ok(value)
    }

    /// Creates or replaces the record.
    pub async fn put<T: RecordValue>(
        &self,
        kind: &Kind<T>,
        key: &str,
        value: T,
    ) -> StoreResult<()> {
        let bytes = value.encode()?;
        self.store.put_record(self.name_of(kind), key, bytes).await
    }

    /// Creates the record unless it exists. Of any number of callers, exactly one gets true.
    pub async fn insert<T: RecordValue>(
        &self,
        kind: &Kind<T>,
        key: &str,
        value: T,
    ) -> StoreResult<bool> {
        let bytes = value.encode()?;
        self.store
            .insert_record(self.name_of(kind), key, bytes)
            .await
    }

    /// Of any number of callers, at most one gets true.
    pub async fn remove<T: RecordValue>(&self, kind: &Kind<T>, key: &str) -> StoreResult<bool> {
        self.store.remove_record(self.name_of(kind), key).await
    }

    /// In any order.
    pub async fn keys<T: RecordValue>(&self, kind: &Kind<T>) -> StoreResult<Vec<String>> {
        self.store.record_keys(self.name_of(kind)).await
    }

    /// A kind that is not listed would be neither swept nor exported, so tests stop at its first
    /// use.
    fn name_of(&self, kind: &dyn AnyKind) -> &'static str {
        let name = kind.name();
        debug_assert!(
            self.kinds.iter().any(|listed| listed.name() == name),
            "add the record kind \"{name}\" to its feature's RECORD_KINDS"
        );
        name
    }
}
