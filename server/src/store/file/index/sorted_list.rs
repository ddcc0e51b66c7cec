//! A sorted list of entries, by number.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Number;

/// Entries mostly come and go near the end, so a list is as quick as a tree, and far smaller.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Shelf(pub SmallVec<[Number; 4]>);

impl Shelf {
    /// `place` must not change for an entry while it is on the shelf.
    pub fn set<P: Ord>(&mut self, entry: Number, is_present: bool, place: impl Fn(Number) -> P) {
        match (
            self.0
                .binary_search_by_key(&place(entry), |other| place(*other)),
            is_present,
        ) {
            (Err(at), true) => self.0.insert(at, entry),
            (Ok(at), false) => drop(self.0.remove(at)),
            _ => {}
        }
    }
}
