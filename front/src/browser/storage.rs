//! What the pane keeps in its origin's `localStorage`, which, unlike a cookie, no other port can
//! see.

use leptos::prelude::window;
use web_sys::Storage;

pub(crate) fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

fn csrf_key(base_path: &str) -> String {
    format!("ask-user:csrf:{base_path}")
}

pub(crate) fn csrf_token(base_path: &str) -> Option<String> {
    storage()?.get_item(&csrf_key(base_path)).ok()?
}

/// Returns false if the browser will not keep it.
pub(crate) fn save_csrf_token(base_path: &str, token: &str) -> bool {
    storage().is_some_and(|storage| storage.set_item(&csrf_key(base_path), token).is_ok())
}

/// Reads a small value, such as a setting. A missing one is empty.
pub(crate) fn load(name: &str) -> String {
    storage()
        .and_then(|storage| storage.get_item(&format!("ask-user:{name}")).ok()?)
        .unwrap_or_default()
}

/// Saves a small value. An empty one is removed.
pub(crate) fn save(name: &str, text: &str) {
    let Some(storage) = storage() else { return };
    let key = format!("ask-user:{name}");
    let _ = if text.is_empty() {
        storage.remove_item(&key)
    } else {
        storage.set_item(&key, text)
    };
}
