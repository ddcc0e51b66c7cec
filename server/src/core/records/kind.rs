//! How a kind of record is declared.

use super::RecordValue;
use crate::store::{Question, QuestionId, Timestamp};

/// One kind of record, whose values have type `T`.
pub(crate) struct Kind<T> {
    /// The name in the store and in exports. It must never change.
    pub name: &'static str,
    lifetime: Lifetime<T>,
    transfer: Transfer,
}

/// When the sweep removes a record.
pub(crate) enum Lifetime<T> {
    /// Never. Only its feature removes it.
    UntilRemoved,
    /// After the time that its value gives.
    Until(fn(T) -> Timestamp),
    /// Once the question that its value names is gone, or no longer needs it.
    WithOwner(fn(T) -> Owner),
    /// When its session or question is deleted. Its key is the [key](super::key) of that owner's
    /// id, which may be followed by `-` and a name.
    WithOwnerInKey,
    /// Together with the last record that has the same key and is of one of these kinds.
    WithRecords(&'static [&'static str]),
}

/// The question that a record belongs to. The record is kept while the question exists and
/// `is_needed` says so.
pub(crate) struct Owner {
    pub(super) question_id: QuestionId,
    pub(super) is_needed: Box<dyn FnOnce(&Question) -> bool + Send>,
}

impl Owner {
    pub fn question(
        id: QuestionId,
        is_needed: impl FnOnce(&Question) -> bool + Send + 'static,
    ) -> Self {
        Self {
            question_id: id,
            is_needed: Box::new(is_needed),
        }
    }

    /// The record is needed until the question ends.
    pub fn pending_question(id: QuestionId) -> Self {
        Self::question(id, |question| question.settlement.is_none())
    }
}

/// What export and import do with a kind.
#[derive(Clone, Copy)]
pub(crate) enum Transfer {
    Always,
    /// It is neither exported nor imported, because it is about a running server.
    Never,
    /// It is imported only into a store without sessions, because it may have been ended since
    /// the export.
    IntoEmptyStore,
    /// It is imported unless the store has a record with the same key and of this kind.
    UnlessIn(&'static str),
}

impl<T> Kind<T> {
    pub const fn new(name: &'static str, lifetime: Lifetime<T>) -> Self {
        Self {
            name,
            lifetime,
            transfer: Transfer::Always,
        }
    }

    pub const fn with_transfer(mut self, transfer: Transfer) -> Self {
        self.transfer = transfer;
        self
    }
}

/// A kind without its type, so that all kinds fit in one list.
pub(crate) trait AnyKind: Sync {
    fn name(&self) -> &'static str;
    fn transfer(&self) -> Transfer;
    fn sweep_rule(&self) -> SweepRule<'_>;
}

/// A [`Lifetime`] that works on stored bytes. Its functions return `None` for bytes that cannot be
/// decoded. Such a record is kept, because a newer version may have written it.
pub(crate) enum SweepRule<'a> {
    UntilRemoved,
    Until(Reader<'a, Timestamp>),
    WithOwner(Reader<'a, Owner>),
    WithOwnerInKey,
    WithRecords(&'static [&'static str]),
}

type Reader<'a, T> = Box<dyn Fn(Vec<u8>) -> Option<T> + Send + Sync + 'a>;

impl<T: RecordValue> AnyKind for Kind<T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn transfer(&self) -> Transfer {
        self.transfer
    }

    fn sweep_rule(&self) -> SweepRule<'_> {
        match &self.lifetime {
            Lifetime::UntilRemoved => SweepRule::UntilRemoved,
            Lifetime::Until(expiry) => {
                SweepRule::Until(Box::new(move |bytes| T::decode(bytes).map(expiry)))
            }
            Lifetime::WithOwner(owner) => {
                SweepRule::WithOwner(Box::new(move |bytes| T::decode(bytes).map(owner)))
            }
            Lifetime::WithOwnerInKey => SweepRule::WithOwnerInKey,
            Lifetime::WithRecords(kinds) => SweepRule::WithRecords(kinds),
        }
    }
}
