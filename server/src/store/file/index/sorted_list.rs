//! A sorted list of the numbers of index entries.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Number;

/// Entries mostly come and go near the end, so a list is as quick as a tree, and far smaller.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct SortedList(pub SmallVec<[Number; 4]>);

impl SortedList {
    /// Adds or removes `entry`. Its `sort_key` must not change while it is in the list.
    pub fn set<K: Ord>(&mut self, entry: Number, is_present: bool, sort_key: impl Fn(Number) -> K) {
        let key = sort_key(entry);
        match self.0.binary_search_by_key(&key, |other| sort_key(*other)) {
            Err(position) if is_present => self.0.insert(position, entry),
            Ok(position) if !is_present => {
                self.0.remove(position);
            }
            _ => {}
        }
    }
}
