//! What the pane keeps in its origin's `localStorage`, which, unlike a cookie, no other port can see.

use ask_user_shared::QuestionId;
use leptos::prelude::window;
use web_sys::Storage;

use crate::draft::Draft;

const DRAFT_PREFIX: &str = "ask-user:draft:";
const DRAFT_LIFETIME_MS: f64 = 30.0 * 24.0 * 3_600_000.0;

fn storage() -> Option<Storage> {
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

pub(crate) fn draft_key(id: &QuestionId) -> String {
    format!("{DRAFT_PREFIX}open:{id}")
}

/// A key of its own, so that the tab which answered cannot race this one by discarding its draft.
fn unsent_key(id: &QuestionId) -> String {
    format!("{DRAFT_PREFIX}unsent:{id}")
}

fn synced_key(id: &QuestionId) -> String {
    format!("{DRAFT_PREFIX}synced:{id}")
}

/// The draft as the server had it at the last exchange.
pub(crate) fn synced_draft(id: &QuestionId) -> Option<Draft> {
    read_draft(&storage()?, &synced_key(id)).map(|(_, draft)| draft)
}

pub(crate) fn keep_synced_draft(id: &QuestionId, draft: &Draft) {
    write_draft(&synced_key(id), draft);
}

/// Any small thing under a name, such as a setting. Empty text stands for none.
pub(crate) fn text(name: &str) -> String {
    storage().and_then(|storage| storage.get_item(&format!("ask-user:{name}")).ok()?).unwrap_or_default()
}

pub(crate) fn keep_text(name: &str, text: &str) {
    let key = format!("ask-user:{name}");
    let _ =
        storage().map(
            |storage| if text.is_empty() { storage.remove_item(&key) } else { storage.set_item(&key, text) },
        );
}

pub(crate) fn draft(id: &QuestionId) -> Option<Draft> {
    read_draft(&storage()?, &draft_key(id)).map(|(_, draft)| draft)
}

/// Changes the stored draft, which all tabs share. Returns false if the browser will not keep it.
pub(crate) fn edit_draft(id: &QuestionId, untouched: &Draft, edit: impl FnOnce(Draft) -> Draft) -> bool {
    write_draft(&draft_key(id), &edit(draft(id).unwrap_or_else(|| untouched.clone())))
}

/// Leaves a different draft alone: it holds another tab's typing.
pub(crate) fn discard_draft(id: &QuestionId, own: &Draft) {
    if let Some(storage) = storage().filter(|_| draft(id).as_ref() == Some(own)) {
        let _ = storage.remove_item(&draft_key(id));
        let _ = storage.remove_item(&synced_key(id));
    }
}

/// The draft of a question that has ended.
pub(crate) fn unsent_draft(id: &QuestionId) -> Option<Draft> {
    read_draft(&storage()?, &unsent_key(id)).map(|(_, draft)| draft).or_else(|| draft(id))
}

pub(crate) fn keep_unsent_draft(id: &QuestionId, draft: &Draft) {
    write_draft(&unsent_key(id), draft);
}

pub(crate) fn discard_old_drafts() {
    let Some(storage) = storage() else { return };
    let keys: Vec<String> =
        (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?).collect();
    for key in keys.iter().filter(|key| key.starts_with(DRAFT_PREFIX)) {
        if read_draft(&storage, key)
            .is_some_and(|(saved_at, _)| js_sys::Date::now() - saved_at > DRAFT_LIFETIME_MS)
        {
            let _ = storage.remove_item(key);
        }
    }
}

fn read_draft(storage: &Storage, key: &str) -> Option<(f64, Draft)> {
    serde_json::from_str(&storage.get_item(key).ok()??).ok()
}

fn write_draft(key: &str, draft: &Draft) -> bool {
    let json = serde_json::to_string(&(js_sys::Date::now(), draft)).unwrap_or_default();
    storage().is_some_and(|storage| storage.set_item(key, &json).is_ok())
}
