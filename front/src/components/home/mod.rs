//! The home page: what waits, in a form in which it can be dealt with there and then.

mod follow;
mod footer;
mod notices;
mod request;
mod two_buttons;

use ask_user_shared::{QuestionId, RenderedQuestion, RequestKind};

use super::empty::AllClear;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::single_flight::SingleFlight;
use crate::{inbox, words};

/// The sidebar has the rest, and each one that is dealt with makes room for another.
const MAX_OPEN_CARDS: usize = 12;

#[component]
pub(super) fn Home(pane: Pane) -> AnyView {
    let count = Memo::new(move |_| match *pane.project.read() {
        Some(_) => pane.waiting().len() as u64,
        None => pane.inbox.read().pending,
    });
    let has_questions = Memo::new(move |_| pane.inbox.read().pending > 0);
    let has_updates = Memo::new(move |_| !inbox::updates(&pane.inbox.read()).is_empty());
    // Once there has been work, the page stays, so that what was just decided can still be read.
    let has_work = Memo::new(move |before: Option<&bool>| {
        // A question that arrives in an empty pane opens on its own page.
        // It must not show here first.
        let is_leaving = before.is_some() && pane.is_loading.get();
        before == Some(&true) || (!is_leaving && (has_questions.get() || has_updates.get()))
    });
    let heading = move || match count.get() {
        0 if pane.project.read().is_some() => "No questions are waiting in this project".into(),
        0 => "No questions are waiting".into(),
        count => format!(
            "{} waiting",
            words::pluralize(count, "question is", "questions are")
        ),
    };
    let page = move || {
        if !has_work.get() {
            return view! { <AllClear pane /> };
        }
        view! {
            <section class="page home">
                <h1 tabindex="-1">{heading}</h1>
                <For each=move || [pane.project.get()] key=Clone::clone children=move |_| cards(pane) />
                {notices::view(pane)}
            </section>
        }
    };
    page.erase()
}

/// Cards are only ever added at the end, and stay once their question has ended. So none moves
/// under the pointer.
fn cards(pane: Pane) -> AnyView {
    let cards = RwSignal::new(Vec::<RenderedQuestion>::new());
    // Only one form is open at a time, since a form's controls have fixed ids.
    let open_form = RwSignal::new(None::<QuestionId>);
    let loader = SingleFlight::default();
    let wanted = Memo::new(move |_| {
        let waiting = pane.waiting().into_iter().take(MAX_OPEN_CARDS);
        waiting
            .map(|question| question.question_id)
            .collect::<Vec<_>>()
    });
    let load = async move || {
        for id in wanted.try_get_untracked().unwrap_or_default() {
            let is_missing = cards
                .try_with_untracked(|cards| cards.iter().all(|card| *card.question.id() != id));
            if is_missing != Some(true) {
                continue;
            }
            let Ok(card) = pane.connection.observe(pane.api.question(&id).await) else {
                return;
            };
            if card.question.asked.kind() == RequestKind::Question
                && open_form.try_get_untracked() == Some(None)
            {
                open_form.set(Some(id));
            }
            cards.try_update(|cards| cards.push(card));
        }
    };
    effect(move || {
        wanted.track();
        // A card that could not be loaded is tried again once the server is back.
        pane.drafts.reread.track();
        loader.run(load);
    });
    view! {
        <For
            each=move || cards.get()
            key=|card| card.question.id().clone()
            children=move |card| request::view(pane, card, open_form)
        />
    }
}
