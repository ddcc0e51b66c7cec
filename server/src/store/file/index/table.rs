//! Lists that are cheap to clone, and that never move all their entries at once.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Number;
use super::sorted_list::SparseMap;

const CHUNK_LENGTH: usize = 4096;

/// A list in chunks. Clones share each chunk until one of them changes it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Table<T>(Vec<Arc<Vec<T>>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> Table<T> {
    pub fn count(&self) -> Number {
        let Some(last) = self.0.last() else {
            return 0;
        };
        ((self.0.len() - 1) * CHUNK_LENGTH + last.len()) as Number
    }

    /// Returns the new entry's number.
    pub fn push(&mut self, entry: T) -> Number {
        let number = self.count();
        match self.0.last_mut() {
            Some(last) if last.len() < CHUNK_LENGTH => {
                let chunk = Arc::make_mut(last);
                chunk.reserve_exact(CHUNK_LENGTH - chunk.len());
                chunk.push(entry);
            }
            _ => self.0.push(Arc::new(vec![entry])),
        }
        number
    }
}

impl<T> Index<Number> for Table<T> {
    type Output = T;

    fn index(&self, number: Number) -> &T {
        let number = number as usize;
        &self.0[number / CHUNK_LENGTH][number % CHUNK_LENGTH]
    }
}

impl<T: Clone> IndexMut<Number> for Table<T> {
    fn index_mut(&mut self, number: Number) -> &mut T {
        let number = number as usize;
        &mut Arc::make_mut(&mut self.0[number / CHUNK_LENGTH])[number % CHUNK_LENGTH]
    }
}

/// A list of numbers, most of which fit in two bytes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SmallNumbers {
    /// `u16::MAX` stands for a value that is in `large`.
    small: Table<u16>,
    large: SparseMap<u64>,
}

impl SmallNumbers {
    pub fn count(&self) -> Number {
        self.small.count()
    }

    pub fn push(&mut self, value: u64) {
        let small = u16::try_from(value).unwrap_or(u16::MAX);
        let number = self.small.push(small);
        if small == u16::MAX {
            self.large.set(number, Some(value));
        }
    }

    pub fn get(&self, number: Number) -> u64 {
        match self.small[number] {
            u16::MAX => self.large.get(number).copied().unwrap_or_default(),
            small => small.into(),
        }
    }
}

/// The few different values that many entries share, such as a session's owner. An entry holds its
/// value's number. There is about one for each agent token, so a linear search is enough.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SharedValues<T>(Arc<Vec<T>>);

impl<T> Default for SharedValues<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T: Clone + PartialEq> SharedValues<T> {
    /// The value's number. It is added if it is new.
    pub fn add(&mut self, value: &T) -> Number {
        if let Some(position) = self.0.iter().rposition(|known| known == value) {
            return position as Number;
        }
        Arc::make_mut(&mut self.0).push(value.clone());
        self.0.len() as Number - 1
    }

    pub fn get(&self, number: Number) -> &T {
        &self.0[number as usize]
    }

    /// For each value's number, whether it passes `test`.
    pub fn test_each(&self, test: impl Fn(&T) -> bool) -> Vec<bool> {
        self.0.iter().map(test).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_does_not_see_later_changes() {
        let mut table = Table::default();
        for value in 0..5_000 {
            table.push(value);
        }
        let clone = table.clone();
        table[4_500] = 0;
        table.push(1);
        assert_eq!((clone[4_500], clone.count()), (4_500, 5_000));
        assert_eq!((table[4_500], table.count()), (0, 5_001));
    }

    #[test]
    fn numbers_on_both_sides_of_two_bytes_are_kept() {
        let values = [0, 65_534, 65_535, 65_536, u64::MAX, 7];
        let mut numbers = SmallNumbers::default();
        for value in values {
            numbers.push(value);
        }
        assert_eq!([0, 1, 2, 3, 4, 5].map(|number| numbers.get(number)), values);
    }
}
