//! The numbers that a table's entries have once some of them are deleted.

use super::Number;

const DELETED: Number = Number::MAX;

/// The entries that stay keep their order.
pub(in crate::store::file) struct Renumbering(Vec<Number>);

impl Renumbering {
    /// For a table of `count` entries.
    pub(super) fn new(count: Number, deleted: impl Iterator<Item = Number>) -> Self {
        let mut numbers = vec![0; count as usize];
        for number in deleted {
            numbers[number as usize] = DELETED;
        }
        let kept = numbers.iter_mut().filter(|number| **number != DELETED);
        for (number, new_number) in kept.zip(0..) {
            *number = new_number;
        }
        Self(numbers)
    }

    /// `None` for an entry that is deleted.
    pub fn get(&self, old: Number) -> Option<Number> {
        let number = *self.0.get(old as usize)?;
        (number != DELETED).then_some(number)
    }

    /// The new number of an entry that is known to stay.
    pub(super) fn of_kept(&self, old: Number) -> Number {
        self.0[old as usize]
    }

    /// The old numbers of the entries that stay.
    pub(super) fn kept(&self) -> impl Iterator<Item = Number> {
        (0..self.0.len() as Number).filter(|old| self.get(*old).is_some())
    }
}
