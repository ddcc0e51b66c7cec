//! One question: what is asked, then its form or its outcome.

use ask_user_shared::{Question, RenderedQuestion, Route};
use leptos::prelude::*;

use super::form::Form;
use super::icon::Icon;
use super::link::Link;
use super::outcome::OutcomeView;
use super::review::ReviewView;
use super::sender::Sender;
use crate::boot::Content;
use crate::draft::local::Slot;
use crate::pane::Pane;
use crate::words;

#[component]
pub(super) fn QuestionView(pane: Pane, first: RenderedQuestion) -> impl IntoView {
    let RenderedQuestion {
        question: first,
        context_html,
        previews_html,
        ..
    } = first;
    let question = Memo::new({
        let first = first.clone();
        move |before: Option<&Question>| match &*pane.content.read() {
            Content::Question(current) if current.question.id() == first.id() => {
                current.question.clone()
            }
            _ => before.unwrap_or(&first).clone(),
        }
    });
    let is_pending = Memo::new(move |_| question.read().settlement.is_none());
    let was_open = first.settlement.is_none();
    let sender = Sender::new(pane, first.clone());
    let draft = sender.draft.values;
    if !was_open {
        let id = first.id().clone();
        Effect::new(move || {
            if let Some(saved) = Slot::Unsent.read(&id).or_else(|| Slot::Open.read(&id)) {
                draft.set(saved);
            }
        });
    }
    let review = first.asked.review.clone();
    let is_review = review.is_some();
    let form = move || {
        let is_shown = is_pending.get() && !is_review;
        is_shown.then(|| {
            let question = question.get_untracked();
            view! { <Form pane question previews=previews_html.clone() sender /> }
        })
    };
    let outcome =
        move || (!is_pending.get()).then(|| view! { <OutcomeView pane question draft was_open /> });
    let Question {
        session_id,
        created_at,
        asked,
        ..
    } = first;
    let deadline = move || {
        let deadline = asked.expires_at?;
        if !is_pending.get() {
            return None;
        }
        let words = move || words::time_left(deadline, pane.now.get());
        Some(view! { <p class="question__deadline">{Icon::Clock.view()} {words}</p> })
    };
    view! {
        <article class="page" class:page--wide=is_review>
            <header class="question__head">
                <p class="meta">
                    <span dir="auto">{words::asker(&asked.asker)}</span>
                    <time datetime=created_at.to_string()>
                        {move || words::ago(created_at, pane.now.get())}
                    </time>
                    <Link pane to=Route::Session(session_id)>"View session"</Link>
                </p>
                <h1 tabindex="-1" dir="auto">{words::printable(&asked.form.title)}</h1>
                {deadline}
            </header>
            {context_html
                .map(|html| view! { <div class="markdown" dir="auto" inner_html=html></div> })}
            {form}
            {outcome}
            {review.map(|review| {
                view! { <ReviewView pane question review=*review sender /> }.into_any()
            })}
        </article>
    }
}
