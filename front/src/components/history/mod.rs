//! Every question, a page at a time, narrowed by words, status and project.

mod messages;
mod row;

use ask_user_shared::{Route, Search, Status};
use leptos::ev::Event;

use super::project_menu;
use crate::boot::{Content, SummaryPage};
use crate::browser::dom;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::words;

#[component]
pub(super) fn History(pane: Pane, search: Search, first: SummaryPage) -> AnyView {
    let typed = search.words.clone();
    let shown =
        Memo::new(
            move |before: Option<&(Search, SummaryPage)>| match &*pane.content.read() {
                Content::History(search, page) => (search.clone(), page.clone()),
                _ => before
                    .cloned()
                    .unwrap_or_else(|| (search.clone(), first.clone())),
            },
        );
    let current_search = move || {
        if let Route::History(search) = pane.route.get() {
            search
        } else {
            shown.read().0.clone()
        }
    };
    let on_input = move |event: Event| {
        pane.replace_route(Route::History(Search {
            words: event_target_value(&event),
            after: None,
            ..current_search()
        }))
    };
    let tab = move |status: Option<Status>, label: &'static str| {
        let choose = move |_| {
            pane.navigate(Route::History(Search {
                status,
                after: None,
                ..current_search()
            }))
        };
        view! {
            <button
                type="button"
                aria-pressed=move || (current_search().status == status).to_string()
                on:click=choose
            >
                {label}
            </button>
        }
    };
    let tabs = [(None, "All")]
        .into_iter()
        .chain(Search::STATUSES.map(|(status, _, label)| (Some(status), label)));
    let go_to_page = move |after| {
        pane.navigate(Route::History(Search {
            after,
            ..current_search()
        }));
        dom::focus("main h1");
    };
    let chosen_project = Signal::derive(move || current_search().project);
    let projects = project_menu::view(pane, "Project to search", chosen_project, move |project| {
        pane.navigate(Route::History(Search {
            project,
            after: None,
            ..current_search()
        }))
    });
    let result_count = move || {
        let (_, page) = &*shown.read();
        match (page.questions.len(), page.next.is_some()) {
            (0, false) => "No questions found.".into(),
            (0, true) => "Nothing found so far. There are more questions to search.".into(),
            (count, has_more) => {
                words::pluralize(count as u64, "question", "questions")
                    + if has_more { ", and more" } else { "" }
            }
        }
    };
    let search_box = NodeRef::<leptos::html::Input>::new();
    // Back changes the search without a key being pressed, and typing may have begun before
    // hydration.
    Effect::new(move |has_run: Option<()>| {
        let words = current_search().words;
        let input = search_box.get_untracked();
        match input.filter(|input| input.value() != words) {
            Some(input) if has_run.is_some() => input.set_value(&words),
            Some(input) => pane.replace_route(Route::History(Search {
                words: input.value(),
                after: None,
                ..current_search()
            })),
            None => {}
        }
    });
    view! {
        <section class="page history">
            <h1 tabindex="-1">"History"</h1>
            <div role="search">
                <input
                    id="search"
                    type="search"
                    class="input"
                    maxlength="500"
                    aria-label="Search questions, answers and messages"
                    placeholder="Search words, paths or “a phrase”"
                    value=typed
                    node_ref=search_box
                    on:input=on_input
                />
                <div class="history__filters">
                    <div class="tabs" role="group" aria-label="Status">
                        {tabs.map(|(status, label)| tab(status, label)).collect_view()}
                    </div>
                    {projects}
                </div>
            </div>
            <p class="meta" role="status">{result_count}</p>
            <ul class="history__list">
                <For
                    each=move || shown.get().1.questions
                    key=|row| (row.question_id.clone(), row.status)
                    children=move |question| row::question(pane, question)
                />
            </ul>
            <div class="actions">
                <button
                    type="button"
                    class="button"
                    hidden=move || shown.read().0.after.is_none()
                    on:click=move |_| go_to_page(None)
                >
                    "First page"
                </button>
                <button
                    type="button"
                    class="button"
                    hidden=move || shown.read().1.next.is_none()
                    on:click=move |_| go_to_page(shown.get().1.next)
                >
                    "Next page"
                </button>
            </div>
            {messages::view(pane)}
        </section>
    }
}
