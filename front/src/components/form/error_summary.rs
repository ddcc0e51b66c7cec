//! Lists the errors of a submit, each a link to its control.

use ask_user_shared::Issue;
use leptos::ev::MouseEvent;
use leptos::html::Div;

use super::FormState;
use crate::browser::dom;
use crate::draft::{COMMENT, OTHER, note_control, other_control, value_control};
use crate::keys;
use crate::markup::prelude::*;
use crate::words::printable;

#[component]
pub(super) fn ErrorSummary(state: FormState) -> AnyView {
    let summary = NodeRef::<Div>::new();
    effect(move || {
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
            .map(|issue| item(state, issue))
            .collect_view()
    };
    let has_issues = Memo::new(move |_| !state.issues.read().is_empty());
    let list = move || {
        view! {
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
        }
    };
    (move || has_issues.get().then(list)).erase()
}

fn item(state: FormState, issue: &Issue) -> AnyView {
    let schema = state.schema.read_value();
    let error = state.error(issue.path.clone());
    let field_at = |index: usize| Some((index, schema.fields.get(index - state.first)?));
    let (control, label) = match state.position_of(&issue.path).and_then(field_at) {
        Some((index, field)) if issue.path.starts_with("notes.") => (
            note_control(index),
            format!("Note on {}", field.full_caption()),
        ),
        Some((index, field)) => (value_control(index), field.full_caption()),
        None if issue.path == "values" => (value_control(state.first), "All together".into()),
        None => (COMMENT.into(), "Comment".into()),
    };
    let href = format!("#{control}");
    let go_there = move |event: MouseEvent| {
        event.prevent_default();
        let draft = state.draft.values.get_untracked();
        let own_text = other_control(&control);
        let lacks_own_text = draft.all(&control).iter().any(|value| value == OTHER)
            && draft.text(&own_text).trim().is_empty();
        dom::focus_control(if lacks_own_text { &own_text } else { &control });
    };
    view! {
        <li class:error-summary__fixed=move || error.read().is_none()>
            <a href=href on:click=go_there>
                <bdi>{printable(&label)}</bdi>
                ": "
                {printable(&issue.message)}
            </a>
        </li>
    }
}
