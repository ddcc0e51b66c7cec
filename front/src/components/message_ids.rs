//! Gives each message an id, so that sending it again after a lost reply cannot deliver it twice.

use ask_user_shared::SessionId;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::browser::storage;
use crate::json;

/// A message that the server may or may not have.
#[derive(Clone, Serialize, Deserialize)]
struct Unconfirmed {
    id: String,
    text: String,
}

/// Remembers one composer's last message until it is confirmed, also across a reload.
#[derive(Clone, Copy)]
pub(super) struct MessageIds {
    storage_name: StoredValue<String>,
    unconfirmed: StoredValue<Option<Unconfirmed>>,
}

fn storage_name(session: &SessionId) -> String {
    format!("unconfirmed-message:{session}")
}

impl MessageIds {
    pub fn new(session: &SessionId) -> Self {
        Self {
            storage_name: StoredValue::new(storage_name(session)),
            unconfirmed: StoredValue::default(),
        }
    }

    pub fn restore(self) {
        self.unconfirmed
            .set_value(json::parse(&storage::load(&self.storage_name.read_value())));
    }

    /// The same id as before if this is the same message.
    pub fn id_for(self, text: &str) -> String {
        if let Some(earlier) = self
            .unconfirmed
            .get_value()
            .filter(|earlier| earlier.text == text)
        {
            return earlier.id;
        }
        let message = Unconfirmed {
            id: new_id(),
            text: text.into(),
        };
        storage::save(
            &self.storage_name.read_value(),
            &serde_json::to_string(&message).unwrap_or_default(),
        );
        self.unconfirmed.set_value(Some(message.clone()));
        message.id
    }

    /// Once a message's text has left the composer, the same words typed again are a new message.
    pub fn forget_if_edited(self, typed: &str) {
        let has_left = self
            .unconfirmed
            .read_value()
            .as_ref()
            .is_some_and(|sent| !typed.starts_with(&sent.text));
        if has_left {
            self.unconfirmed.set_value(None);
            storage::save(&self.storage_name.read_value(), "");
        }
    }

    /// Forgets the message, which the server now has. The composer may be gone by now.
    pub fn confirm(self, session: &SessionId) {
        self.unconfirmed.try_set_value(None);
        storage::save(&storage_name(session), "");
    }
}

/// Not `crypto.randomUUID`, which a page on plain HTTP lacks. An id need only be unique, not
/// secret.
fn new_id() -> String {
    let random = (js_sys::Math::random() * u64::MAX as f64) as u64;
    format!("{:x}-{random:x}", js_sys::Date::now() as u64)
}
