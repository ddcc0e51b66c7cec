//! The person's own version of the content. The server gives it back the original's line endings.

use ask_user_shared::{ReviewKind, Tab};
use leptos::ev::Event;
use leptos::html::{Div, Textarea};
use leptos::task::spawn_local;

use super::{ReviewState, frame, pages};
use crate::draft::CONTENT;
use crate::markup::prelude::*;
use crate::review::formatted_tab;
use crate::words::escape_html;

/// Numbering wrapped lines takes a hidden copy of the text, so a longer text is not wrapped.
const MAX_WRAPPED_LINES: u64 = 3_000;

pub(super) fn view(state: ReviewState) -> AnyView {
    let shown = state.edit_view;
    on_cleanup(move || {
        shown.try_set(Tab::Edit);
    });
    let preview = formatted_tab(&state.review.read_value()).map(|tab| ("Preview", tab));
    let choices = [
        Some(("Write", Tab::Edit)),
        preview,
        Some(("Your changes", Tab::Edits)),
    ];
    let choice = move |(label, tab): (&'static str, Tab)| {
        view! {
            <button
                type="button"
                aria-pressed=move || (shown.get() == tab).to_string()
                on:click=move |_| shown.set(tab)
            >
                {label}
            </button>
        }
    };
    let discard = move |_| {
        if window().confirm_with_message("Discard your edits?") == Ok(true) {
            state.draft.set(CONTENT, &[]);
            shown.set(Tab::Edit);
        }
    };
    let help = if state.is_plan {
        "The agent gets your whole version."
    } else if state.review.read_value().kind == ReviewKind::Component {
        "The agent gets your changes as a diff. They are not compiled or previewed."
    } else if state.draft.question_revision > 0 {
        "Your version replaces the last approver’s. Your changes are compared with that."
    } else {
        "The agent gets your changes as a diff."
    };
    let preview = move |tab| match tab {
        Tab::Edit => ().erase(),
        Tab::Preview => frame::view(state, true),
        tab => pages::view(state, tab, true),
    };
    view! {
        <div class="review__tools">
            <p class="field__help">{help}</p>
            <button
                type="button"
                class="text-button"
                hidden=move || state.draft.values.read().all(CONTENT).is_empty()
                on:click=discard
            >
                "Discard edits"
            </button>
            <div class="segments" role="group" aria-label="Your version’s view">
                {choices.into_iter().flatten().map(choice).collect_view()}
            </div>
        </div>
        // Hidden and not removed, so that it keeps its place and what can be undone.
        <div hidden=move || shown.get() != Tab::Edit>{text_box(state)}</div>
        <For each=move || [shown.get()] key=|tab| *tab children=preview />
    }
}

fn text_box(state: ReviewState) -> AnyView {
    // A paragraph of Markdown is often one line, while code is easier to read unwrapped.
    let wraps = {
        let review = state.review.read_value();
        formatted_tab(&review) == Some(Tab::Rendered) && review.lines <= MAX_WRAPPED_LINES
    };
    let numbers = NodeRef::<Div>::new();
    let numbered_html = StoredValue::new(String::new());
    let number_lines = move |text: &str| {
        let html = line_numbers(text, wraps);
        if let Some(numbers) = numbers.get_untracked()
            && *numbered_html.read_value() != html
        {
            numbers.set_inner_html(&html);
            numbered_html.set_value(html);
        }
    };
    let control = NodeRef::<Textarea>::new();
    let original = RwSignal::new(None::<String>);
    let has_failed = RwSignal::new(false);
    effect(move || {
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
    effect(move || {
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
            number_lines(&text);
        }
    });
    let on_input = move |event: Event| {
        let text = event_target_value(&event);
        number_lines(&text);
        let edited = Some(text).filter(|text| Some(text) != original.read_untracked().as_ref());
        state.draft.save_typed(CONTENT, edited.as_slice());
    };
    let on_scroll = move |_| {
        if let Some((control, numbers)) = control.get_untracked().zip(numbers.get_untracked()) {
            numbers.set_scroll_top(control.scroll_top());
        }
    };
    view! {
        <p class="review__notice" hidden=move || !has_failed.get()>"This could not be loaded."</p>
        <div class="editor">
            <textarea
                class="input"
                aria-label="Your version"
                spellcheck="false"
                autocapitalize="off"
                wrap=if wraps { "soft" } else { "off" }
                disabled=move || original.read().is_none()
                node_ref=control
                on:input=on_input
                on:scroll=on_scroll
            ></textarea>
            <div class="editor__numbers" aria-hidden="true" node_ref=numbers></div>
        </div>
    }
}

/// The HTML that lies over the text box. Where lines wrap, each number has an invisible copy of its
/// line, which wraps in the same way.
fn line_numbers(text: &str, wraps: bool) -> String {
    let mut html = String::new();
    for (index, line) in text.split('\n').enumerate() {
        let number = index + 1;
        html += &match wraps {
            true => format!("<div data-number={number}>{}</div>", escape_html(line)),
            false => format!("{number}\n"),
        };
    }
    if wraps {
        html
    } else {
        format!("<span>{html}</span>")
    }
}
