//! A review: its tabs, what they show, and the verdict.

mod comments;
mod earlier;
mod editor;
mod frame;
mod pages;
mod verdict_bar;

use ask_user_shared::{Question, QuestionId, Review};
use leptos::ev::focus;
use leptos::prelude::*;

use super::sender::Sender;
use crate::Tab;
use crate::browser::storage;
use crate::draft::{CONTENT, Draft};
use crate::pane::Pane;
use crate::words::{counted, shown};

/// What the parts of one review share. Its controls come and go with the tabs, so here the draft owns the values.
#[derive(Clone, Copy)]
struct ReviewState {
    pane: Pane,
    id: StoredValue<QuestionId>,
    review: StoredValue<Review>,
    is_pending: Memo<bool>,
    tab: RwSignal<Tab>,
    draft: RwSignal<Draft>,
    is_draft_kept: RwSignal<bool>,
    /// Changes when the draft does so other than by typing, and the controls must catch up.
    revision: Trigger,
    /// Nothing can be accepted before some of it has been on show.
    has_been_shown: RwSignal<bool>,
    runtime_errors: RwSignal<Vec<String>>,
}

impl ReviewState {
    fn set(self, name: &str, values: &[String]) {
        self.draft.update(|draft| *draft = std::mem::take(draft).with(name, values));
        self.is_draft_kept.set(storage::edit_draft(&self.id.read_value(), &Draft::default(), |draft| {
            draft.with(name, values)
        }));
        self.pane.drafts.push(self.pane.api(), self.id.get_value(), Draft::default());
    }

    fn set_text(self, name: &str, text: String) {
        self.set(name, Some(text).filter(|text| !text.is_empty()).as_slice());
    }

    /// Takes in what was typed on another device.
    fn pull(self, sender: Sender) {
        self.pane.drafts.pull(self.pane.api(), self.id.get_value(), Draft::default(), move |edits| {
            if !self.id.is_disposed() && !untrack(|| sender.is_busy()) {
                self.draft.update(|draft| *draft = std::mem::take(draft).with_edits(&edits));
                self.revision.notify();
            }
        });
    }
}

#[component]
pub(super) fn ReviewView(
    pane: Pane,
    question: Memo<Question>,
    review: Review,
    draft: RwSignal<Draft>,
    sender: Sender,
) -> impl IntoView {
    let facts = format!(
        "{} · {} · {}",
        shown(&review.file_path),
        match review.base_hash {
            None => "new file",
            Some(_) if review.is_unchanged => "as it is on disk",
            Some(_) => "replaces the file",
        },
        counted(review.lines, "line", "lines")
    );
    let (earlier, review) = (review.previous.clone(), StoredValue::new(review));
    let tabs = Memo::new(move |_| Tab::all(&question.read(), &review.read_value()));
    let first_tab = move || tabs.read_untracked().first().copied().unwrap_or(Tab::Source);
    let state = ReviewState {
        pane,
        id: StoredValue::new(question.read_untracked().id().clone()),
        review,
        is_pending: Memo::new(move |_| question.read().settlement.is_none()),
        tab: RwSignal::new(first_tab()),
        draft,
        is_draft_kept: RwSignal::new(true),
        revision: Trigger::new(),
        has_been_shown: RwSignal::default(),
        runtime_errors: RwSignal::default(),
    };
    Effect::new(move || {
        if !tabs.read().contains(&state.tab.get_untracked()) {
            state.tab.set(first_tab());
        }
    });
    Effect::new(move || {
        if state.is_pending.get() {
            storage::draft(&state.id.read_value()).into_iter().for_each(|saved| draft.set(saved));
            state.revision.notify();
            state.pull(sender);
            let listener = window_event_listener(focus, move |_| state.pull(sender));
            on_cleanup(|| listener.remove());
        }
    });
    let tab_button = move |tab: Tab| {
        view! { <button type="button" aria-pressed=move || (state.tab.get() == tab).to_string() on:click=move |_| state.tab.set(tab)>{tab.label()}</button> }
    };
    let body = move |tab| match tab {
        Tab::Preview => frame::view(state),
        Tab::Edit => editor::view(state),
        tab => pages::view(state, tab),
    };
    let shows_the_unedited = move || {
        state.is_pending.get() && state.tab.get() != Tab::Edit && !draft.read().all(CONTENT).is_empty()
    };
    view! {
        {earlier.map(|id| earlier::view(pane, id))}
        <section class="review" aria-label="Content">
            <p class="meta"><bdi>{facts}</bdi> <a href=pane.api().review_url(&state.id.read_value(), "content") download=review.read_value().file_path.rsplit('/').next().map(String::from)>"Download"</a></p>
            <div class="tabs" role="group" aria-label="View">
                <For each=move || tabs.get() key=|tab| *tab children=tab_button />
            </div>
            <p class="review__notice" hidden=move || !shows_the_unedited()>"This is the agent’s version. Yours, under Edit, is the one that is sent."</p>
            <For each=move || [state.tab.get()] key=|tab| *tab children=body />
        </section>
        {move || state.is_pending.get().then(|| verdict_bar::view(state, question.get_untracked(), sender))}
    }
}
