//! Leptos's keyed list, compiled once for all kinds of item.

use std::hash::{Hash, Hasher};

use leptos::prelude::{AnyView, IntoAny, component};

use super::Erase;

/// Shows each item, and keeps its view for as long as its key is in the list.
#[component]
pub(crate) fn For<Each, Items, Item, GetKey, K, Children, V>(
    /// Gives the items. It is run again whenever a signal that it reads changes.
    each: Each,
    /// Gives an item's key, whose `Hash` must cover all that tells it from another.
    key: GetKey,
    /// Gives an item's view.
    children: Children,
) -> AnyView
where
    Each: Fn() -> Items + Send + 'static,
    Items: IntoIterator<Item = Item>,
    Item: Send + 'static,
    GetKey: Fn(&Item) -> K + Send + 'static,
    K: Hash,
    Children: Fn(Item) -> V + Clone + Send + 'static,
    V: Erase,
{
    keyed_list(Box::new(move || {
        let mut rows = Vec::new();
        for item in each() {
            let children = children.clone();
            rows.push(Row {
                key: Key::of(key(&item)),
                view: Box::new(move || children(item).erase()),
            });
        }
        rows
    }))
}

struct Row {
    key: Key,
    view: Box<dyn FnOnce() -> AnyView + Send>,
}

fn keyed_list(rows: Box<dyn Fn() -> Vec<Row> + Send>) -> AnyView {
    let props = leptos::prelude::ForProps::builder()
        .each(rows)
        .key(|row: &Row| row.key.0.clone())
        .children(|row: Row| (row.view)())
        .build();
    leptos::prelude::For(props).into_any()
}

/// All the bytes that a key gives to a hasher. Unlike their hash, they differ for every two keys.
#[derive(Debug, Default, PartialEq)]
struct Key(Vec<u8>);

impl Key {
    fn of(key: impl Hash) -> Self {
        let mut bytes = Self::default();
        key.hash(&mut bytes);
        bytes
    }
}

impl Hasher for Key {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    /// Nothing calls this.
    fn finish(&self) -> u64 {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::Key;

    #[test]
    fn keys_with_the_same_letters_in_other_parts_differ() {
        assert_eq!(Key::of(("ab", "c")), Key::of(("ab", "c")));
        assert_ne!(Key::of(("ab", "c")), Key::of(("a", "bc")));
    }
}
