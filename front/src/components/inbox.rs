//! The sidebar: the questions that wait, the notices that are new, and then the other sessions.

use ask_user_shared::{Route, Search, Status};
use leptos::ev::{FocusEvent, PointerEvent};

use super::icon::Icon;
use super::link::Link;
use super::{project_menu, row};
use crate::browser::dom;
use crate::inbox::lines::{self, Line};
use crate::inbox::projects::{self, Project};
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::{inbox, words};

/// The sidebar's lists, from the top down.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum List {
    Waiting,
    Updates,
    Recent,
}

#[derive(Clone, Copy)]
struct Sidebar {
    pane: Pane,
    projects: Memo<Vec<Project>>,
    hovered: RwSignal<Option<List>>,
    focused: RwSignal<Option<List>>,
}

impl Sidebar {
    /// The lowest list that a person is using. Nothing in it or above it may move, or a row would
    /// slide under a click.
    fn active(self) -> Option<List> {
        let hovered = self.hovered.get();
        let focused = self.focused.get();
        if hovered > focused { hovered } else { focused }
    }

    /// The lines of a list, which stay as they are while that could move what is in use.
    fn lines(self, list: List) -> Memo<Vec<Line>> {
        let project = StoredValue::new(None);
        Memo::new(move |shown: Option<&Vec<Line>>| {
            let inbox = self.pane.inbox.read();
            let chosen = self.pane.project.get();
            let is_same_filter = project
                .try_update_value(|before| std::mem::replace(before, chosen.clone()))
                == Some(chosen.clone());
            let chosen = chosen.as_deref();
            let active = self.active();
            match (
                shown.filter(|_| is_same_filter && active >= Some(list)),
                list,
            ) {
                (Some(shown), List::Waiting) if active == Some(list) => {
                    lines::with_arrivals(shown.clone(), &inbox, chosen)
                }
                (Some(shown), _) => shown.clone(),
                (None, List::Waiting) => lines::waiting_lines(&inbox, chosen),
                (None, List::Updates) => lines::update_lines(&inbox, chosen),
                (None, List::Recent) => lines::recent_lines(&inbox, chosen),
            }
        })
    }

    fn section(
        self,
        list: List,
        label: &'static str,
        head: AnyView,
        lines: Memo<Vec<Line>>,
    ) -> AnyView {
        let on_enter = move |event: PointerEvent| {
            self.hovered
                .set((event.pointer_type() == "mouse").then_some(list))
        };
        let on_focus = move |event: FocusEvent| {
            self.focused
                .set(dom::target_matches(&event, "a:focus-visible").then_some(list))
        };
        view! {
            <nav
                aria-label=label
                hidden=move || list != List::Waiting && lines.read().is_empty()
                on:pointerenter=on_enter
                on:pointerleave=move |_| self.hovered.set(None)
                on:focusin=on_focus
                on:focusout=move |_| self.focused.set(None)
            >
                {head}
                <ul>
                    <For
                        each=move || lines.get()
                        key=Line::key
                        children=move |line| row::view(self.pane, self.projects, line)
                    />
                </ul>
            </nav>
        }
    }
}

#[component]
pub(super) fn InboxList(pane: Pane) -> AnyView {
    let sidebar = Sidebar {
        pane,
        projects: Memo::new(move |_| projects::all(&pane.inbox.read())),
        hovered: RwSignal::default(),
        focused: RwSignal::default(),
    };
    let waiting = sidebar.lines(List::Waiting);
    let heading = |text: &'static str| view! { <h2>{text}</h2> };
    let filter = project_menu::view(pane, "Project", pane.project.into(), move |path| {
        pane.project.set(path)
    });
    view! {
        <div class="inbox">
            <nav class="inbox__tools" aria-label="Search and filter">
                <Link pane to=Route::History(Search::default()) class="inbox__search" focus="#search">
                    {Icon::Search.view()}
                    "Search history"
                </Link>
                {filter}
            </nav>
            {sidebar.section(List::Waiting, "Waiting questions", waiting_head(pane, waiting), waiting)}
            {sidebar.section(List::Updates, "New notices", heading("Notices"), sidebar.lines(List::Updates))}
            {sidebar.section(List::Recent, "Recent sessions", heading("Recent"), sidebar.lines(List::Recent))}
            <button
                type="button"
                class="text-button inbox__older"
                hidden=move || pane.inbox.read().next.is_none()
                on:click=move |_| pane.show_older_sessions()
            >
                "Older sessions"
            </button>
        </div>
    }
}

/// The heading's line also names the questions that have no row. It never changes its height.
fn waiting_head(pane: Pane, shown: Memo<Vec<Line>>) -> AnyView {
    let without_row = Memo::new(move |_| {
        let inbox = pane.inbox.read();
        let held_back = lines::held_back(&shown.read(), &inbox, pane.project.read().as_deref());
        let unlisted = inbox::unlisted_count(&inbox);
        let filtered_out = inbox::waiting(&inbox).len() - pane.waiting().len();
        (held_back + filtered_out) as u64 + unlisted
    });
    let all_waiting = Route::History(Search {
        status: Some(Status::Ready),
        ..Search::default()
    });
    let more = move || match (without_row.get(), shown.read().is_empty()) {
        (count, true) if pane.project.read().is_none() => {
            words::pluralize(count, "new question", "new questions")
        }
        (count, _) => format!("{count} more waiting"),
    };
    view! {
        <div class="inbox__head">
            <h2>"Waiting"</h2>
            <p hidden=move || !shown.read().is_empty() || without_row.get() != 0>"Nothing is waiting."</p>
            <p hidden=move || without_row.get() == 0><Link pane to=all_waiting>{more}</Link></p>
        </div>
    }
}
