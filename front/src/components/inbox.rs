//! The sidebar: the sessions that wait, oldest first, and below them the rest, latest first.

use ask_user_shared::{QuestionSummary, Route, Search, SessionSummary, Status};
use leptos::ev::{FocusEvent, PointerEvent};
use leptos::prelude::*;

use super::icon::Icon;
use super::link::Link;
use super::row;
use crate::browser::dom;
use crate::list_order::{self, ActiveList};
use crate::pane::Pane;

/// Whether a person is using a list. Its rows then stay where they are, or one would slide under a
/// click.
#[derive(Clone, Copy, Default)]
struct Activity {
    is_hovered: RwSignal<bool>,
    has_focus: RwSignal<bool>,
}

impl Activity {
    fn is_active(self) -> bool {
        self.is_hovered.get() || self.has_focus.get()
    }

    fn watch(self, label: &'static str, list: AnyView) -> AnyView {
        let on_focus = move |event: FocusEvent| {
            self.has_focus.set(
                dom::target(&event)
                    .is_some_and(|target| target.matches("a:focus-visible") == Ok(true)),
            );
        };
        view! {
            <nav
                aria-label=label
                on:pointerenter=move |event: PointerEvent| {
                    self.is_hovered.set(event.pointer_type() == "mouse")
                }
                on:pointerleave=move |_| self.is_hovered.set(false)
                on:focusin=on_focus
                on:focusout=move |_| self.has_focus.set(false)
            >
                {list}
            </nav>
        }
        .into_any()
    }
}

#[component]
pub(super) fn InboxList(pane: Pane) -> impl IntoView {
    let above = Activity::default();
    let below = Activity::default();
    view! {
        <div class="inbox">
            <nav aria-label="History">
                <Link
                    pane
                    to=Route::History(Search::default())
                    class="inbox__search"
                    focus="#search"
                >
                    {Icon::Search.view()}
                    "Search history"
                </Link>
            </nav>
            {above.watch("Waiting questions", waiting(pane, above, below))}
            {below.watch("Recent sessions", recent(pane, below))}
        </div>
    }
}

fn waiting(pane: Pane, own: Activity, below: Activity) -> AnyView {
    let rows = Memo::new(move |shown: Option<&Vec<QuestionSummary>>| {
        let active = if below.is_active() {
            Some(ActiveList::Recent)
        } else {
            own.is_active().then_some(ActiveList::Waiting)
        };
        let shown = shown.map_or(&[][..], Vec::as_slice);
        list_order::waiting_rows(shown, &pane.inbox.read().questions, active)
    });
    let unlisted = Memo::new(move |before: Option<&u64>| match before {
        Some(before) if below.is_active() => *before,
        _ => list_order::unlisted_count(&pane.inbox.read()),
    });
    let all_waiting = Route::History(Search {
        status: Some(Status::Ready),
        ..Search::default()
    });
    view! {
        <h2>"Waiting"</h2>
        <p class="inbox__none" hidden=move || !rows.read().is_empty()>"Nothing is waiting."</p>
        <ul>
            <For
                each=move || rows.get()
                key=|row| row.question_id.clone()
                children=move |row| row::waiting(pane, row)
            />
        </ul>
        <p class="inbox__more" hidden=move || unlisted.get() == 0>
            <Link pane to=all_waiting>{move || format!("{} more waiting", unlisted.get())}</Link>
        </p>
    }
    .into_any()
}

fn recent(pane: Pane, own: Activity) -> AnyView {
    let is_paging = StoredValue::new(false);
    let rows = Memo::new(move |before: Option<&Vec<SessionSummary>>| {
        let latest = pane.recent.read().sessions.clone();
        let is_frozen = own.is_active() && !is_paging.get_value();
        is_paging.set_value(false);
        match before {
            Some(before) if is_frozen => before.clone(),
            _ => latest,
        }
    });
    let go_to_page = move |after| {
        is_paging.set_value(true);
        pane.show_recent(after);
    };
    view! {
        <h2 hidden=move || rows.read().is_empty()>"Recent"</h2>
        <ul>
            <For
                each=move || rows.get()
                key=|session| (session.session_id.clone(), session.updated_at, session.unread)
                children=move |session| row::recent(pane, session)
            />
        </ul>
        <div class="inbox__pages">
            <button
                type="button"
                class="text-button"
                hidden=move || pane.recent_after.read().is_none()
                on:click=move |_| go_to_page(None)
            >
                "Latest sessions"
            </button>
            <button
                type="button"
                class="text-button"
                hidden=move || pane.recent.read().next.is_none()
                on:click=move |_| go_to_page(pane.recent.get_untracked().next)
            >
                "Older sessions"
            </button>
        </div>
    }
    .into_any()
}
