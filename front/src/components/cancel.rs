//! Asks why before it cancels a question.

use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html::Textarea;
use leptos::prelude::*;

use super::sender::Sender;
use crate::browser::dom;
use crate::draft::REASON;

/// The button that opens a [`CancelPanel`].
#[component]
pub(super) fn CancelButton(is_open: RwSignal<bool>) -> impl IntoView {
    view! {
        <button
            type="button"
            id="cancel-button"
            class="button"
            aria-controls="cancel-panel"
            aria-expanded=move || is_open.get().to_string()
            on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)
        >
            "Cancel"
        </button>
    }
}

#[component]
pub(super) fn CancelPanel(sender: Sender, is_open: RwSignal<bool>) -> impl IntoView {
    let reason = NodeRef::<Textarea>::new();
    let confirm =
        move || sender.cancel(reason.get_untracked().map(|reason| reason.value()).unwrap_or_default());
    let close = move || {
        is_open.set(false);
        dom::focus("#cancel-button");
    };
    // After the frame, since what is hidden cannot take the focus.
    Effect::new(move |_| is_open.get().then(|| request_animation_frame(|| dom::focus("#reason"))));
    let on_key = move |event: KeyboardEvent| {
        // In here the shortcut must not reach the form and send its answers.
        event.stop_propagation();
        if dom::is_send_shortcut(&event) {
            event.prevent_default();
            confirm();
        } else if event.key() == "Escape" && !dom::is_composing(&event) {
            close();
        }
    };
    let on_confirm = move |event: MouseEvent| {
        if !dom::is_repeat_click(&event) {
            confirm();
        }
    };
    view! {
        <div id="cancel-panel" class="cancel" hidden=move || !is_open.get() on:keydown=on_key>
            <label class="field__label" for=REASON>
                "Why are you cancelling?" <span class="field__optional">" (optional)"</span>
            </label>
            <p id="cancel-help" class="field__help">"The agent is told that nobody decided, and reads what you write here."</p>
            <textarea id=REASON name=REASON class="input" rows="2" dir="auto" aria-describedby="cancel-help" node_ref=reason></textarea>
            <div class="actions">
                <button type="button" class="button button--danger" on:click=on_confirm>"Cancel question"</button>
                <button type="button" class="button" on:click=move |_| close()>"Keep it open"</button>
            </div>
        </div>
    }
}
