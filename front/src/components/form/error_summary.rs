//! Lists the errors of a submit, each a link to its control.

use ask_user_shared::{FormSchema, Issue};
use leptos::ev::MouseEvent;
use leptos::html::Div;
use leptos::prelude::*;

use super::FormState;
use crate::browser::dom;
use crate::draft::{COMMENT, note_control, value_control};
use crate::keys;
use crate::words::printable;

#[component]
pub(super) fn ErrorSummary(state: FormState) -> impl IntoView {
    let summary = NodeRef::<Div>::new();
    Effect::new(move || {
        if summary.get().is_some() && !state.issues.read().is_empty() {
            keys::pause_shortcuts();
            dom::focus("#error-summary");
        }
    });
    let items = move || {
        state
            .issues
            .read()
            .iter()
            .map(|issue| item(&state.schema.read_value(), issue))
            .collect_view()
    };
    view! {
        <Show when=move || !state.issues.read().is_empty()>
            <div
                id="error-summary"
                class="error-summary"
                role="group"
                aria-labelledby="error-heading"
                tabindex="-1"
                node_ref=summary
            >
                <h2 id="error-heading">"Check your answers"</h2>
                <ul>{items}</ul>
            </div>
        </Show>
    }
}

fn item(schema: &FormSchema, issue: &Issue) -> impl IntoView + use<> {
    let (part, name) = issue.path.split_once('.').unwrap_or_default();
    let (control, label) = match schema
        .fields
        .iter()
        .enumerate()
        .find(|(_, field)| field.name == name)
    {
        Some((index, field)) if part == "notes" => {
            (note_control(index), format!("Note on {}", field.caption()))
        }
        Some((index, field)) => (value_control(index), field.caption().into()),
        None => (COMMENT.into(), "Comment".into()),
    };
    let href = format!("#{control}");
    let go_there = move |event: MouseEvent| {
        event.prevent_default();
        dom::focus_control(&control);
    };
    view! {
        <li>
            <a href=href on:click=go_there>
                <bdi>{printable(&label)}</bdi>
                ": "
                {printable(&issue.message)}
            </a>
        </li>
    }
}
