//! This browser's copies of a draft, in `localStorage`, which all of its tabs share. Each
//! person who signs in here has their own.
//!
//! If the storage is full or blocked, the tab keeps that question's copies in memory. It then hears
//! of other tabs' typing through the server, as another device would.

use std::cell::RefCell;
use std::collections::BTreeMap;

use ask_user_shared::{Identity, QuestionId, escape_url_part};
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Draft, Edits};
use crate::browser::storage::storage;
use crate::json;
use crate::viewer;

const PREFIX: &str = "ask-user:draft:";
const MAX_AGE_MS: f64 = 30.0 * 24.0 * 3_600_000.0;

/// A draft, and when it was saved in milliseconds since 1970. `restore-draft.js` reads this too.
type Saved = (f64, Draft);

thread_local! {
    /// By storage key. `None` hides whatever the storage has under that key.
    static IN_MEMORY: RefCell<BTreeMap<String, Option<Saved>>> = RefCell::default();
}

/// One of the copies that a browser has of a question's draft.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    /// With all the typing that this browser knows of.
    Open,
    /// As the server last had it.
    Synced,
    /// As it was when the question ended without it. The tab that answered discards the other two,
    /// but not this.
    Unsent,
}

impl Slot {
    fn key(self, id: &QuestionId) -> String {
        self.key_for(&viewer::name_in_browser(), id)
    }

    pub fn key_for(self, person: &str, id: &QuestionId) -> String {
        let name = match self {
            Self::Open => "open",
            Self::Synced => "synced",
            Self::Unsent => "unsent",
        };
        format!("{}{name}:{id}", prefix_for(person))
    }

    pub fn read(self, id: &QuestionId) -> Option<Draft> {
        read(&self.key(id)).map(|(_, draft)| draft)
    }

    pub fn saved_at(self, id: &QuestionId) -> Option<f64> {
        read(&self.key(id)).map(|(saved_at, _)| saved_at)
    }

    pub fn write(self, id: &QuestionId, draft: &Draft) {
        let now = js_sys::Date::now();
        if is_stored(id) {
            let json = serde_json::to_string(&(now, draft)).unwrap_or_default();
            if storage().is_some_and(|storage| storage.set_item(&self.key(id), &json).is_ok()) {
                return;
            }
            move_to_memory(id);
        }
        IN_MEMORY.with_borrow_mut(|memory| memory.insert(self.key(id), Some((now, draft.clone()))));
    }
}

fn prefix_for(person: &str) -> String {
    match person {
        Identity::OPERATOR => PREFIX.into(),
        name => format!("{PREFIX}by-{}:", escape_url_part(name)),
    }
}

/// Whether the question's draft is in the storage, and not only in this tab's memory.
pub(crate) fn is_stored(id: &QuestionId) -> bool {
    IN_MEMORY.with_borrow(|memory| !memory.contains_key(&Slot::Open.key(id)))
}

/// The two copies move together, because what differs between them counts as new typing.
fn move_to_memory(id: &QuestionId) {
    for slot in [Slot::Open, Slot::Synced] {
        let key = slot.key(id);
        let saved = read(&key);
        remove(&key);
        IN_MEMORY.with_borrow_mut(|memory| memory.insert(key, saved));
    }
}

fn unconfirmed_key(id: &QuestionId) -> String {
    format!("{}unconfirmed:{id}", prefix_for(&viewer::name_in_browser()))
}

/// The edits that were sent with no reply, as those of a closing tab are. The server may or may not
/// have them.
pub(super) fn unconfirmed(id: &QuestionId) -> Vec<Edits> {
    read_stored(&unconfirmed_key(id))
        .map(|(_, sent)| sent)
        .unwrap_or_default()
}

/// If there is no room for this, the edits may later pass for another device's, which costs only a
/// warning.
pub(super) fn add_unconfirmed(id: &QuestionId, edits: &Edits) {
    let earlier = unconfirmed(id)
        .into_iter()
        .rfind(|earlier| earlier != edits);
    let sent: Vec<&Edits> = earlier.iter().chain([edits]).collect();
    let json = serde_json::to_string(&(js_sys::Date::now(), sent)).unwrap_or_default();
    if let Some(storage) = storage() {
        let _ = storage.set_item(&unconfirmed_key(id), &json);
    }
}

pub(super) fn clear_unconfirmed(id: &QuestionId) {
    remove(&unconfirmed_key(id));
}

/// Leaves a different draft alone: it holds another tab's typing.
pub(crate) fn discard(id: &QuestionId, own: &Draft) {
    if Slot::Open.read(id).as_ref() == Some(own) {
        remove(&Slot::Open.key(id));
        remove(&Slot::Synced.key(id));
        clear_unconfirmed(id);
    }
}

pub(crate) fn discard_old() {
    let Some(storage) = storage() else { return };
    let keys: Vec<String> = (0..storage.length().unwrap_or(0))
        .filter_map(|index| storage.key(index).ok()?)
        .collect();
    for key in keys.iter().filter(|key| key.starts_with(PREFIX)) {
        if read_stored(key)
            .is_some_and(|(saved_at, IgnoredAny)| js_sys::Date::now() - saved_at > MAX_AGE_MS)
        {
            remove(key);
        }
    }
}

fn read(key: &str) -> Option<Saved> {
    if let Some(saved) = IN_MEMORY.with_borrow(|memory| memory.get(key).cloned()) {
        return saved;
    }
    read_stored(key)
}

fn read_stored<T: DeserializeOwned>(key: &str) -> Option<(f64, T)> {
    json::parse(&storage()?.get_item(key).ok()??)
}

fn remove(key: &str) {
    IN_MEMORY.with_borrow_mut(|memory| memory.remove(key));
    if let Some(storage) = storage() {
        let _ = storage.remove_item(key);
    }
}
