//! A row of the sidebar: one session, under its latest question.

use ask_user_shared::{QuestionSummary, Route, SessionSummary, Timestamp};
use leptos::prelude::*;

use super::link::Link;
use crate::pane::Pane;
use crate::{list_order, words};

pub(super) fn waiting(pane: Pane, row: QuestionSummary) -> AnyView {
    let QuestionSummary {
        question_id,
        title,
        asker,
        created_at,
        expires_at,
        ..
    } = row;
    let to = Route::Question(question_id.clone());
    let is_waiting = Memo::new(move |_| list_order::is_listed(&pane.inbox.read(), &question_id));
    let deadline = expires_at.map(|deadline| {
        view! {
            <span class="inbox__deadline">
                {move || words::time_left(deadline, pane.now.get())}
            </span>
        }
    });
    let since = Signal::derive(move || is_waiting.get().then_some(created_at));
    let asker = words::asker(&asker);
    let link = link(pane, to, asker, since, &title, deadline.into_any());
    view! { <li class:inbox__ended=move || !is_waiting.get()>{link}</li> }.into_any()
}

pub(super) fn recent(pane: Pane, session: SessionSummary) -> AnyView {
    let SessionSummary {
        session_id,
        asker,
        updated_at,
        unread,
        question,
        ..
    } = session;
    let title = question.map_or_else(
        || format!("Session {session_id}"),
        |question| question.title,
    );
    let unread = (unread > 0).then(|| {
        let count = words::pluralize(unread as u64, "message", "messages");
        view! { <span class="inbox__note">{format!("{count} not read yet")}</span> }
    });
    let link = link(
        pane,
        Route::Session(session_id),
        words::asker(&asker),
        Some(updated_at).into(),
        &title,
        unread.into_any(),
    );
    view! { <li class="inbox__ended">{link}</li> }.into_any()
}

/// `since` is `None` for a question that has just ended.
fn link(
    pane: Pane,
    to: Route,
    who: String,
    since: Signal<Option<Timestamp>>,
    title: &str,
    note: AnyView,
) -> AnyView {
    let title = words::printable(title);
    view! {
        <Link pane to class="inbox__row">
            <span class="inbox__badge"></span>
            <span class="inbox__who" dir="auto">{who}</span>
            <span class="inbox__age">
                {move || {
                    since
                        .get()
                        .map_or("ended".into(), |since| words::ago(since, pane.now.get()))
                }}
            </span>
            <span class="inbox__title" dir="auto">{title}</span>
            {note}
        </Link>
    }
    .into_any()
}
