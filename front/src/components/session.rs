//! One session: its questions in order, and the blocker while one is pending.

use ask_user_shared::{Question, QuestionPage, SessionId};
use leptos::prelude::*;

use super::blocker::Blocker;
use super::link::Link;
use super::outcome::particulars;
use super::verdict::{Verdict, verdict};
use crate::pane::{LONGEST_LIST, Pane};
use crate::{Content, Route, words};

#[component]
pub(super) fn SessionView(pane: Pane, id: SessionId, first: QuestionPage<Question>) -> impl IntoView {
    let name = words::shown(id.as_str());
    let page = Memo::new(move |before: Option<&QuestionPage<Question>>| match &*pane.content.read() {
        Content::Session(current, page) if *current == id => page.clone(),
        _ => before.unwrap_or(&first).clone(),
    });
    let heading = move || {
        page.read().questions.first().map_or("Session".into(), |last| words::asker(&last.asked.asker))
    };
    let pending =
        move || page.read().questions.iter().find(|question| question.settlement.is_none()).cloned();
    let has_earlier = move || page.with(|page| page.next.is_some() && page.questions.len() < LONGEST_LIST);
    view! {
        <article class="page session">
            <header>
                <p class="meta"><span>"Session " <span dir="auto">{name}</span></span></p>
                <h1 tabindex="-1" dir="auto">{heading}</h1>
            </header>
            <p class="session__none" hidden=move || !page.read().questions.is_empty()>"This session has not asked anything."</p>
            <button type="button" class="text-button" hidden=move || !has_earlier() on:click=move |_| pane.show_earlier_questions()>
                "Show earlier questions"
            </button>
            <ol class="session__list">
                <For
                    each=move || page.get().questions.into_iter().rev()
                    key=|question| (question.id().clone(), question.status(), question.phase().is_delivered())
                    children=move |question| entry(pane, &question)
                />
            </ol>
            <div class="session__dock">
                <For
                    each=pending
                    key=|question| question.id().clone()
                    children=move |question| view! { <Blocker pane question /> }
                />
            </div>
        </article>
    }
}

fn entry(pane: Pane, question: &Question) -> impl IntoView + use<> {
    let Verdict { icon, tone, heading, .. } = verdict(question, false);
    let (title, created_at) = (words::shown(&question.asked.form.title), question.created_at);
    view! {
        <li data-tone=tone>
            <span class="outcome__icon">{icon.view()}</span>
            <div>
                <h2 dir="auto"><Link pane to=Route::Question(question.id().clone())>{title}</Link></h2>
                <p class="meta">
                    <span>{heading}</span>
                    <time datetime=created_at.to_string()>{move || format!("asked {}", words::ago(created_at, pane.now.get()))}</time>
                </p>
                {particulars(pane, question)}
            </div>
        </li>
    }
}
