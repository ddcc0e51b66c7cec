//! The list of sessions that wait, oldest first, so that an arrival moves no row.

use ask_user_shared::QuestionSummary;
use leptos::ev::PointerEvent;
use leptos::prelude::*;

use super::link::Link;
use crate::browser::dom;
use crate::pane::{LONGEST_LIST, Pane};
use crate::{Route, words};

#[component]
pub(super) fn InboxList(pane: Pane) -> impl IntoView {
    let (is_pointed_at, has_focus) = (RwSignal::new(false), RwSignal::new(false));
    // A row that has ended stays while the list is in use, or the next would slide under a click.
    let rows = Memo::new(move |before: Option<&Vec<QuestionSummary>>| {
        let mut rows = if is_pointed_at.get() || has_focus.get() {
            before.cloned().unwrap_or_default()
        } else {
            Vec::new()
        };
        let arrivals: Vec<_> =
            pane.inbox.read().questions.iter().filter(|row| !rows.contains(row)).cloned().collect();
        rows.extend(arrivals);
        rows
    });
    let unlisted = Memo::new(move |_| {
        pane.inbox.with(|inbox| inbox.pending.saturating_sub(inbox.questions.len() as u64))
    });
    view! {
        <nav
            class="inbox"
            aria-label="Waiting questions"
            on:pointerenter=move |event: PointerEvent| is_pointed_at.set(event.pointer_type() == "mouse")
            on:focusin=move |event| {
                has_focus.set(dom::target(&event).is_some_and(|target| target.matches(":focus-visible") == Ok(true)));
            }
            on:focusout=move |_| has_focus.set(false)
            on:pointerleave=move |_| is_pointed_at.set(false)
        >
            <p class="inbox__none" hidden=move || !rows.read().is_empty()>"Nothing is waiting."</p>
            <ul>
                <For each=move || rows.get() key=|row| row.question_id.clone() children=move |row| inbox_row(pane, row) />
            </ul>
            <button
                type="button"
                class="text-button inbox__more"
                hidden=move || unlisted.get() == 0
                disabled=move || pane.inbox.read().questions.len().ge(&LONGEST_LIST)
                on:click=move |_| pane.show_more_pending()
            >
                {move || format!("{} more waiting", unlisted.get())}
            </button>
        </nav>
    }
}

fn inbox_row(pane: Pane, row: QuestionSummary) -> impl IntoView {
    let QuestionSummary { question_id, title, asker, created_at, expires_at, .. } = row;
    let to = Route::Question(question_id.clone());
    let is_waiting =
        Memo::new(move |_| pane.inbox.read().questions.iter().any(|row| row.question_id == question_id));
    let deadline = expires_at.map(|deadline| {
        view! { <span class="inbox__deadline">{move || words::time_left(deadline, pane.now.get())}</span> }
    });
    view! {
        <li class:inbox__ended=move || !is_waiting.get()>
            <Link pane to class="inbox__row">
                <span class="inbox__badge"></span>
                <span class="inbox__who" dir="auto">{words::asker(&asker)}</span>
                <span class="inbox__age">
                    {move || if is_waiting.get() { words::ago(created_at, pane.now.get()) } else { "ended".into() }}
                </span>
                <span class="inbox__title" dir="auto">{words::shown(&title)}</span>
                {deadline}
            </Link>
        </li>
    }
}
