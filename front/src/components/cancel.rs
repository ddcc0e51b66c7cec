//! Asks why before it cancels a question.

use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html::Textarea;
use leptos::prelude::*;

use super::sender::Sender;
use crate::browser::dom;
use crate::draft::REASON;

/// The button that opens a [`CancelPanel`].
#[component]
pub(super) fn CancelButton(sender: Sender, is_open: RwSignal<bool>) -> impl IntoView {
    view! {
        <button
            type="button"
            id="cancel-button"
            class="button"
            disabled=move || sender.is_busy()
            aria-controls="cancel-panel"
            aria-expanded=move || is_open.get().to_string()
            on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)
        >
            "Cancel"
        </button>
    }
}

#[component]
pub(super) fn CancelPanel(
    sender: Sender,
    is_open: RwSignal<bool>,
    #[prop(optional)] reason: NodeRef<Textarea>,
) -> impl IntoView {
    let confirm =
        move || sender.cancel(reason.get_untracked().map(|reason| reason.value()).unwrap_or_default());
    // The focus moves after the frame, since what is still hidden cannot take it.
    let close = move || {
        is_open.set(false);
        request_animation_frame(|| dom::focus("#cancel-button"));
    };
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
            <p id="cancel-help" class="field__help">"The agent is told that nobody decided. It gets this reason, and nothing else that you typed."</p>
            <textarea id=REASON name=REASON class="input" rows="2" dir="auto" aria-describedby="cancel-help" node_ref=reason></textarea>
            <div class="actions">
                <button type="button" class="button button--danger" on:click=on_confirm>"Cancel question"</button>
                <button type="button" class="button" on:click=move |_| close()>"Keep it open"</button>
            </div>
        </div>
    }
}
