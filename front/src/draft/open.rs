//! The draft of a question that is visible. Forms, reviews and the blocker all go through this.
//!
//! The rule: a view shows the newest draft that the browser knows of. It sends only after checking
//! with the server, and after the person has been told of each change that came from elsewhere.

use ask_user_shared::Question;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::Element;

use super::local::{self, Slot};
use super::merge::changed_controls;
use super::revision::{REVISION, refers_to_revision};
use super::sync::{DraftKey, DraftSync};
use super::{Draft, Edits, Names, controls, displaced_control};
use crate::browser::dom;
use crate::effect::effect;
use crate::json;
use crate::response::Failure;

#[derive(Clone, Copy)]
pub(crate) struct OpenDraft {
    sync: DraftSync,
    pub key: StoredValue<DraftKey>,
    /// How many times approvers had edited the question that the view shows.
    pub question_revision: u32,
    /// What the controls were rendered with.
    pub initial: StoredValue<Draft>,
    /// What the view shows.
    pub values: RwSignal<Draft>,
    /// Fires when `values` has changed other than by typing, and the controls must catch up.
    pub revision: Trigger,
    /// Fires when the person has restored their version of a file over another approver's edit.
    pub content_restored: Trigger,
    /// Whether the browser's storage has the draft.
    pub is_stored: RwSignal<bool>,
    /// The controls that were changed elsewhere. They may be out of sight, so they are listed by
    /// the send button.
    pub unseen: RwSignal<Names>,
    /// What that list held when a button beside it was pressed. Any other change stops one send.
    listed_at_press: StoredValue<Names>,
    /// While it is being sent, the view must go on showing what is sent.
    is_sending: Signal<bool>,
    /// The count of changes from outside when the view last caught up.
    known_outside_changes: StoredValue<u64>,
}

impl OpenDraft {
    pub fn new(sync: DraftSync, question: &Question, is_sending: Signal<bool>) -> Self {
        let key = DraftKey::of(question);
        let initial = sync.rendered(&key);
        Self {
            sync,
            key: StoredValue::new(key),
            question_revision: question.revision(),
            values: RwSignal::new(initial.clone()),
            initial: StoredValue::new(initial),
            revision: Trigger::new(),
            content_restored: Trigger::new(),
            is_stored: RwSignal::new(true),
            unseen: RwSignal::default(),
            listed_at_press: StoredValue::default(),
            is_sending,
            known_outside_changes: StoredValue::default(),
        }
    }

    /// Goes in the `data-draft-key` of the element that has the controls, for `restore-draft.js`.
    pub fn storage_key(self) -> String {
        Slot::Open.key_for(&self.sync.api.viewer.name(), &self.key.read_value().id)
    }

    /// Keeps the named controls within `container` current, for as long as the calling component
    /// lives.
    pub fn bind(self, container: impl Fn() -> Option<Element> + 'static) {
        Effect::new(move |has_run: Option<()>| {
            self.revision.track();
            let Some(container) = untrack(&container) else {
                return;
            };
            if has_run.is_none() {
                self.restore(&container);
            }
            controls::write(&container, &self.values.read_untracked());
        });
        effect(move || {
            self.sync.changed.track();
            if !self.is_sending.get() {
                self.catch_up();
            }
        });
        effect(move || {
            let set_aside = self
                .values
                .read()
                .edits_for_revision(self.question_revision);
            if !set_aside.is_empty() {
                self.record(&set_aside);
                self.revision.notify();
            }
        });
        effect(move || {
            self.sync.reread.track();
            if !self.is_sending.get_untracked() {
                let key = self.key.get_value();
                // After a failure, the next reread or the check before sending tries again.
                spawn_local(async move {
                    let _ = self.sync.pull(&key).await;
                });
            }
        });
        effect(move || {
            let storage_key = Some(self.storage_key());
            let other_tabs = window_event_listener(ev::storage, move |event| {
                if event.key() == storage_key {
                    self.sync.note_outside_change();
                }
            });
            on_cleanup(|| other_tabs.remove());
        });
        effect(move || {
            // Not `click`: a press that focuses the window also reads the draft, too late for
            // anybody to see.
            let presses = window_event_listener(ev::pointerdown, move |event| {
                if dom::target_matches(&event, ".actions *") {
                    self.listed_at_press.set_value(self.unseen.get_untracked());
                }
            });
            on_cleanup(|| presses.remove());
        });
    }

    fn restore(self, container: &Element) {
        self.sync.merge_page_draft(&self.key.read_value());
        // A page from the server could be typed in before hydration.
        if let Some(restored) = container.get_attribute("data-restored") {
            let restored: Edits = json::parse(&restored).unwrap_or_default();
            self.record(&controls::edits(
                container,
                &self.initial.get_value().with_edits(&restored),
            ));
        }
        self.known_outside_changes
            .set_value(self.sync.outside_changes.get_value());
        self.catch_up();
        if is_send_held() {
            let initial = self.initial.get_value();
            let typed = controls::edits(container, &initial);
            let at_press = initial.with_edits(&typed);
            let not_shown = changed_controls(&at_press, &self.values.read_untracked());
            self.unseen.write().extend(not_shown);
        }
        self.unseen
            .write()
            .extend(self.values.read_untracked().conflicts());
    }

    fn catch_up(self) {
        let outside_changes = self.sync.outside_changes.get_value();
        let is_from_outside = outside_changes != self.known_outside_changes.get_value();
        self.known_outside_changes.set_value(outside_changes);
        let Some(newest) = Slot::Open.read(&self.key.read_value().id) else {
            return;
        };
        let changed = changed_controls(&self.values.read_untracked(), &newest);
        if newest != *self.values.read_untracked() {
            self.values.set(newest);
            self.revision.notify();
        }
        if is_from_outside {
            self.listed_at_press
                .write_value()
                .retain(|name| !changed.contains(name));
            self.unseen.write().extend(changed);
        }
    }

    /// Sends the draft to the server now.
    pub fn flush(self) -> impl Future<Output = Result<(), Failure>> {
        let key = self.key.get_value();
        async move { self.sync.exchange(&key).await }
    }

    /// Reads the server's draft again.
    pub fn refresh(self) {
        self.sync.reread.notify();
    }

    /// Saves whatever the controls within `container` show that the draft lacks.
    pub fn read_controls(self, container: &Element) {
        let edits = controls::edits(container, &self.values.read_untracked());
        self.record(&edits);
    }

    /// Saves values that their control already shows.
    pub fn save_typed(self, name: &str, values: &[String]) {
        self.record(&Edits::from([(name.to_owned(), values.to_vec())]));
    }

    /// Saves values, and shows them in their control.
    pub fn set(self, name: &str, values: &[String]) {
        self.save_typed(name, values);
        self.revision.notify();
    }

    /// Saves only the controls that changed, so that two tabs on one question keep each other's
    /// typing.
    fn record(self, edits: &Edits) {
        if edits.is_empty() {
            return;
        }
        let mut edits = edits.clone();
        if self.question_revision > 0 && edits.keys().any(|name| refers_to_revision(name)) {
            edits.insert(REVISION.into(), vec![self.question_revision.to_string()]);
        }
        let edits = &edits;
        let key = self.key.read_value();
        self.values
            .update(|values| *values = std::mem::take(values).with_edits(edits));
        self.unseen.write().retain(|name| !edits.contains_key(name));
        self.sync
            .edit(&key, &self.values.read_untracked(), |stored| {
                stored.with_edits(edits)
            });
        self.is_stored.set(local::is_stored(&key.id));
    }

    /// Ends a control's conflict, and leaves its value as it is.
    pub fn discard_displaced(self, control: &str) {
        self.save_typed(&displaced_control(control), &[]);
        self.unseen.write().remove(control);
    }

    /// The changes from elsewhere that must stop a send: in any control, or `only` in that one. The
    /// caller tells the person, so they then count as seen. The view may be gone by the time that
    /// the answer is known.
    pub fn take_unseen(
        self,
        only: Option<&'static str>,
    ) -> impl Future<Output = Result<Names, Failure>> {
        let key = self.key.get_value();
        let at_press = self.values.get_untracked();
        let mut unseen = &*self.unseen.read_untracked() - &*self.listed_at_press.read_value();
        async move {
            self.sync.pull(&key).await?;
            let shown = self.values.try_get_untracked().unwrap_or(at_press);
            if let Some(newest) = Slot::Open.read(&key.id) {
                unseen.extend(changed_controls(&shown, &newest));
            }
            unseen.retain(|name| only.is_none_or(|only| only == name));
            if !unseen.is_empty() && !self.key.is_disposed() {
                self.catch_up();
                self.unseen.write().retain(|name| !unseen.contains(name));
            }
            Ok(unseen)
        }
    }
}

/// Whether the person pressed a button that sends before hydration. `before-wasm.js` is about to
/// press it again, and they agreed only to what the page showed then.
fn is_send_held() -> bool {
    dom::find::<Element>("[data-held]").is_some()
}
