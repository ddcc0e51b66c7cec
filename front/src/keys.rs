//! Which keys may act, and where. A key that was meant for one thing must never act on another.
//!
//! - A single-key shortcut never fires from a control.
//! - Shortcuts are *paused* when the person types, in a text box or outside one, or selects text to
//!   comment on, and when the view changes without their asking. Their next keys are then probably
//!   meant for a control that does not have the focus. A click, Tab or Escape ends the pause.
//! - Ctrl+Enter sends only from a field, or from the button that would send.
//! - If such a change takes away the control that has the focus, the person is *interrupted*, and
//!   nothing may be sent. Only a click or Escape ends that. Tab does not, since it is part of
//!   filling in a form.

use std::cell::RefCell;
use std::time::Duration;

use leptos::prelude::{document, set_timeout, window};
use wasm_bindgen::JsCast;
use web_sys::KeyboardEvent;

use crate::browser::dom;
use crate::settings::Setting;

const CONTROLS: &str = "input, textarea, select, button, summary, dialog, dialog *";
const SENDING_CONTROLS: &str = "input, textarea, select, [data-sends]";

#[derive(Default)]
struct State {
    is_paused: bool,
    is_interrupted: bool,
    /// What has been typed for a text box that is still loading. `None` if no box is expected.
    typed_ahead: Option<String>,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

/// Starts to watch the page. These listeners run before any other.
pub(crate) fn watch() {
    dom::listen_first(&window(), "input", |event| {
        if dom::target_matches(
            &event,
            "textarea, input:not([type=radio], [type=checkbox], [type=file])",
        ) {
            pause_shortcuts();
        }
    });
    // Not `click`, which Enter and Space cause too.
    dom::listen_first(&window(), "pointerdown", |_| clear_interruption());
    dom::listen_first(&window(), "keydown", |event| {
        if let Some(event) = event.dyn_ref() {
            on_key(event);
        }
    });
}

fn on_key(event: &KeyboardEvent) {
    if has_modifier(event) || dom::is_composing(event) {
        return;
    }
    let key = event.key();
    match key.as_str() {
        "Escape" => return clear_interruption(),
        "Tab" => return resume_shortcuts(),
        _ => {}
    }
    STATE.with_borrow_mut(|state| {
        let Some(text) = &mut state.typed_ahead else {
            return;
        };
        if key == "Backspace" {
            text.pop();
        } else if key.chars().count() == 1 {
            text.push_str(&key);
            event.prevent_default();
        }
    });
}

/// Called on a click or Escape, which show that the person is looking at the page.
fn clear_interruption() {
    STATE.with_borrow_mut(|state| state.is_interrupted = false);
    resume_shortcuts();
}

/// Call this just before the view changes without the person's asking.
pub(crate) fn on_unrequested_change() {
    pause_shortcuts();
    let control = document()
        .active_element()
        .filter(|focused| focused.matches(CONTROLS) == Ok(true));
    let after_render = move || {
        if control.is_some() && control != document().active_element() {
            STATE.with_borrow_mut(|state| state.is_interrupted = true);
        }
    };
    set_timeout(after_render, Duration::ZERO);
}

/// Call this before anything is sent to an agent. The error is for the person.
pub(crate) fn check_not_interrupted() -> Result<(), &'static str> {
    if STATE.with_borrow(|state| state.is_interrupted) {
        return Err(
            "Not sent: the page changed while you were typing, so your keys may have been meant \
             for something else. To send this, press Escape and send again.",
        );
    }
    Ok(())
}

pub(crate) fn pause_shortcuts() {
    STATE.with_borrow_mut(|state| state.is_paused = true);
}

pub(crate) fn resume_shortcuts() {
    STATE.with_borrow_mut(|state| {
        state.is_paused = false;
        state.typed_ahead = None;
    });
}

/// The person has asked for a text box that is not there yet. What they type meanwhile is kept for
/// it.
pub(crate) fn start_typing_ahead() {
    pause_shortcuts();
    STATE.with_borrow_mut(|state| state.typed_ahead = Some(String::new()));
}

pub(crate) fn take_typed_ahead() -> String {
    STATE
        .with_borrow_mut(|state| state.typed_ahead.take())
        .unwrap_or_default()
}

/// Whether this key may act as a single-key shortcut.
pub(crate) fn is_shortcut(event: &KeyboardEvent) -> bool {
    Setting::Shortcuts.is_on()
        && !STATE.with_borrow(|state| state.is_paused)
        && !has_modifier(event)
        && !dom::is_composing(event)
        && !dom::target_matches(event, CONTROLS)
}

/// Whether this is Ctrl+Enter or Cmd+Enter from a control that may send. Listen for it on the thing
/// that it sends.
pub(crate) fn is_send(event: &KeyboardEvent) -> bool {
    event.key() == "Enter"
        && (event.ctrl_key() || event.meta_key())
        && !event.repeat()
        && !dom::is_composing(event)
        && dom::target_matches(event, SENDING_CONTROLS)
}

/// Whether this key would type a character. Space is left out, since it also scrolls.
pub(crate) fn is_text(event: &KeyboardEvent) -> bool {
    let key = event.key();
    key != " " && key.chars().count() == 1 && !has_modifier(event)
}

fn has_modifier(event: &KeyboardEvent) -> bool {
    event.ctrl_key() || event.meta_key() || event.alt_key()
}
