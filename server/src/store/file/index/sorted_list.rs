//! A sorted list that is cheap to clone, and a map built on it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Number;

const MAX_CHUNK_LENGTH: usize = 1024;
/// A chunk grows by this many entries at a time. Doubling would waste much memory.
const GROWTH: usize = 32;

/// Entries in the order of a key that the caller supplies. It is as quick as a tree, and far
/// smaller. Clones share each chunk until one of them changes it. No chunk is empty.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SortedList<T = Number>(Vec<Arc<Vec<T>>>);

/// A place before an entry, or the end of the list.
#[derive(Clone, Copy)]
struct Position {
    chunk: usize,
    offset: usize,
}

impl<T> Default for SortedList<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> SortedList<T> {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.0.iter().flat_map(|chunk| chunk.iter())
    }

    /// The entries that are not before the start, but are before the end.
    pub fn range<'a>(
        &'a self,
        is_before_start: &dyn Fn(&T) -> bool,
        is_before_end: &dyn Fn(&T) -> bool,
    ) -> impl DoubleEndedIterator<Item = &'a T> + use<'a, T> {
        let start = self.position(is_before_start);
        let end = self.position(is_before_end);
        let chunks = start.chunk..self.0.len().min(end.chunk + 1);
        chunks.flat_map(move |number| {
            let chunk = &self.0[number];
            let mut offsets = 0..chunk.len();
            if number == start.chunk {
                offsets.start = start.offset;
            }
            if number == end.chunk {
                offsets.end = end.offset;
            }
            chunk.get(offsets).unwrap_or_default()
        })
    }

    /// The entry whose key is `wanted`.
    pub fn find<K: Ord>(&self, wanted: &K, key: impl Fn(&T) -> K) -> Option<&T> {
        let position = self.position(|entry| key(entry) < *wanted);
        self.get(position).filter(|entry| key(entry) == *wanted)
    }

    /// Adds `entry`, unless one has its key. That must not change while it is in the list.
    pub fn insert<K: Ord>(&mut self, entry: T, key: impl Fn(&T) -> K) {
        let wanted = key(&entry);
        let position = self.position(|other| key(other) < wanted);
        match self.get(position) {
            None => self.push(entry),
            Some(next) if key(next) == wanted => {}
            Some(_) => self.insert_at(position, entry),
        }
    }

    /// Removes the entry whose key is `wanted`, if there is one.
    pub fn remove<K: Ord>(&mut self, wanted: &K, key: impl Fn(&T) -> K) {
        let position = self.position(|entry| key(entry) < *wanted);
        if self.get(position).is_none_or(|entry| key(entry) != *wanted) {
            return;
        }
        let chunk = Arc::make_mut(&mut self.0[position.chunk]);
        chunk.remove(position.offset);
        if chunk.is_empty() {
            self.0.remove(position.chunk);
        } else if chunk.capacity() > chunk.len() + 2 * GROWTH {
            chunk.shrink_to_fit();
        }
    }

    /// What `convert` returns for each entry. It must keep their order.
    pub fn filter_map(&self, convert: impl Fn(&T) -> Option<T>) -> Self {
        let mut converted = Self::default();
        for entry in self.iter().filter_map(convert) {
            converted.push(entry);
        }
        converted
    }

    fn push(&mut self, entry: T) {
        match self.0.last_mut() {
            Some(last) if last.len() < MAX_CHUNK_LENGTH => with_room(last).push(entry),
            _ => self.0.push(Arc::new(vec![entry])),
        }
    }

    fn insert_at(&mut self, position: Position, entry: T) {
        let chunk = with_room(&mut self.0[position.chunk]);
        chunk.insert(position.offset, entry);
        if chunk.len() > MAX_CHUNK_LENGTH {
            let second_half = chunk.split_off(MAX_CHUNK_LENGTH / 2);
            chunk.shrink_to_fit();
            self.0.insert(position.chunk + 1, Arc::new(second_half));
        }
    }

    /// The place of the first entry that fails `is_before`.
    fn position(&self, is_before: impl Fn(&T) -> bool) -> Position {
        let is_all_before = |chunk: &Arc<Vec<T>>| chunk.last().is_some_and(&is_before);
        // New entries mostly belong at the end.
        if self.0.last().is_none_or(is_all_before) {
            return Position {
                chunk: self.0.len(),
                offset: 0,
            };
        }
        let chunk = self.0.partition_point(is_all_before);
        let offset = self.0[chunk].partition_point(&is_before);
        Position { chunk, offset }
    }

    fn get(&self, position: Position) -> Option<&T> {
        self.0.get(position.chunk)?.get(position.offset)
    }
}

/// The chunk, ready for one more entry.
fn with_room<T: Clone>(chunk: &mut Arc<Vec<T>>) -> &mut Vec<T> {
    let chunk = Arc::make_mut(chunk);
    if chunk.len() == chunk.capacity() {
        chunk.reserve_exact(GROWTH);
    }
    chunk
}

/// A value for the few entries of a table that need one.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SparseMap<V>(SortedList<(Number, V)>);

impl<V> Default for SparseMap<V> {
    fn default() -> Self {
        Self(SortedList::default())
    }
}

impl<V: Clone> SparseMap<V> {
    pub fn get(&self, number: Number) -> Option<&V> {
        let (_, value) = self.0.find(&number, |entry| entry.0)?;
        Some(value)
    }

    pub fn set(&mut self, number: Number, value: Option<V>) {
        self.0.remove(&number, |entry| entry.0);
        if let Some(value) = value {
            self.0.insert((number, value), |entry| entry.0);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Number, V)> {
        self.0.iter()
    }

    /// The values whose entries have a new number, under that number.
    pub fn renumbered(&self, new_number: impl Fn(Number) -> Option<Number>) -> Self {
        let convert = |(number, value): &(Number, V)| Some((new_number(*number)?, value.clone()));
        Self(self.0.filter_map(convert))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_agrees_with_a_tree_across_many_chunks() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut list = SortedList::<u32>::default();
        let mut tree = BTreeSet::new();
        for step in 0..40_000 {
            let value = random.u32(..6_000);
            // It first fills, and then nearly empties.
            if step < 10_000 || step % 50 == 0 {
                list.insert(value, |entry| *entry);
                tree.insert(value);
            } else {
                list.remove(&value, |entry| *entry);
                tree.remove(&value);
            }
            let other = random.u32(..6_000);
            assert_eq!(list.find(&other, |entry| *entry), tree.get(&other));
            if step % 200 == 0 {
                let found = list.range(&|entry| *entry < value, &|entry| *entry < other);
                let expected = tree.iter().filter(|entry| (value..other).contains(*entry));
                assert!(found.rev().eq(expected.rev()));
            }
        }
        assert!(list.iter().eq(&tree));
    }
}
