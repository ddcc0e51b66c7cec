//! The person's own version of the content. The server gives it back the original's line endings.

use leptos::ev::Event;
use leptos::html::Textarea;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::ReviewState;
use crate::draft::CONTENT;
use crate::review::is_markdown;

pub(super) fn view(state: ReviewState) -> AnyView {
    let control = NodeRef::<Textarea>::new();
    let original = RwSignal::new(None::<String>);
    let has_failed = RwSignal::new(false);
    Effect::new(move || {
        let id = state.id.get_value();
        spawn_local(async move {
            let pane = state.pane;
            let Ok(text) = pane.connection.observe(pane.api.review_content(&id).await) else {
                has_failed.try_set(true);
                return;
            };
            // A text box reports every line break as `\n`.
            original.try_set(Some(text.replace("\r\n", "\n").replace('\r', "\n")));
        });
    });
    Effect::new(move || {
        state.draft.revision.track();
        if let Some((control, original)) = control.get().zip(original.get()) {
            let text = state
                .draft
                .values
                .read_untracked()
                .all(CONTENT)
                .first()
                .cloned()
                .unwrap_or(original);
            if control.value() != text {
                control.set_value(&text);
            }
        }
    });
    let on_input = move |event: Event| {
        let edited = Some(event_target_value(&event))
            .filter(|text| Some(text) != original.read_untracked().as_ref());
        state.draft.save_typed(CONTENT, edited.as_slice());
    };
    let discard = move |_| {
        if window().confirm_with_message("Discard your edits?") == Ok(true) {
            state.draft.set(CONTENT, &[]);
        }
    };
    // A paragraph of Markdown is often one line, while code is easier to read unwrapped.
    let wraps = is_markdown(&state.review.read_value());
    view! {
        <div class="review__tools">
            <p class="field__help">
                {move || {
                    if has_failed.get() {
                        "This could not be loaded."
                    } else if state.is_plan {
                        "The agent gets your whole version."
                    } else {
                        "The agent gets your changes as a diff."
                    }
                }}
            </p>
            <button
                type="button"
                class="text-button"
                hidden=move || state.draft.values.read().all(CONTENT).is_empty()
                on:click=discard
            >
                "Discard edits"
            </button>
        </div>
        <textarea
            class="input review__editor"
            aria-label="Your version"
            spellcheck="false"
            autocapitalize="off"
            wrap=if wraps { "soft" } else { "off" }
            disabled=move || original.read().is_none()
            node_ref=control
            on:input=on_input
        ></textarea>
    }
    .into_any()
}
