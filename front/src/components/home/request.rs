//! A pending question on the home page.

use ask_user_shared::{Approval, QuestionId, RenderedQuestion, RequestKind, Route};

use super::follow::follow;
use super::footer::footer;
use super::two_buttons;
use crate::browser::dom;
use crate::components::approver::Approver;
use crate::components::labels::Label;
use crate::components::link::Link;
use crate::components::question::{self, LiveQuestion};
use crate::components::who::{task, who};
use crate::components::{audience, presence};
use crate::draft::value_control;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::plain_text::inline_html;
use crate::words;

/// A longer diff would bury the cards below it, and a card must not decide on a part of one.
const MAX_DIFF_LINES: usize = 40;

pub(super) fn view(
    pane: Pane,
    first: RenderedQuestion,
    open_form: RwSignal<Option<QuestionId>>,
) -> AnyView {
    let is_lost = RwSignal::new(false);
    let latest = follow(pane, first.clone(), is_lost);
    let live = LiveQuestion::new(latest.into());
    let asked = &first.question.asked;
    let label = Label::of_kind(asked.kind());
    let created_at = first.question.created_at;
    let page = Route::Question(asked.question_id.clone());
    let title = inline_html(&asked.form.title);
    let link_to_page = |label: &'static str| {
        let to = page.clone();
        let link = view! { <Link pane to class="button button--primary">{label}</Link> };
        footer(pane, live, link)
    };
    let body = match asked.kind() {
        RequestKind::Approval if asked.approval.as_deref().is_some_and(has_long_diff) => {
            link_to_page("Open the approval")
        }
        RequestKind::Approval | RequestKind::Confirmation => {
            two_buttons::view(pane, live, question::is_new_round(&first))
        }
        RequestKind::Review => link_to_page("Open the review"),
        _ => form(pane, latest, live, open_form),
    };
    view! {
        <article class="card" class:card--lost=is_lost>
            <header>
                <p class="meta">
                    <span class="card__kind">{label.icon.view()} {label.word}</span>
                    {who(&asked.asker, pane.credential(&asked.agent_principal_id), true)}
                    <time datetime=created_at.to_string()>{move || words::ago(created_at, pane.now.get())}</time>
                    {presence::badge(live.presence.into())}
                </p>
                {task(&asked.asker)}
                <h2 dir="auto"><Link pane to=page><span inner_html=title></span></Link></h2>
                {question::deadline(pane, live)}
            </header>
            {question::context(pane, &first)}
            {audience::view(pane, live.question)}
            {body}
            <p class="card__lost">"This question is no longer yours."</p>
        </article>
    }
}

fn has_long_diff(approval: &Approval) -> bool {
    let changes = approval.changes.iter();
    changes.flat_map(|change| change.diff.lines()).count() > MAX_DIFF_LINES
}

fn form(
    pane: Pane,
    latest: RwSignal<RenderedQuestion>,
    live: LiveQuestion,
    open_form: RwSignal<Option<QuestionId>>,
) -> AnyView {
    let id = StoredValue::new(latest.read_untracked().question.id().clone());
    let is_open = Memo::new(move |_| open_form.read().as_ref() == Some(&id.read_value()));
    let open = move |_| {
        open_form.set(Some(id.get_value()));
        pane.click_guard.raise();
        request_animation_frame(|| dom::focus_control(&value_control(0)));
    };
    let approver = Approver::new(pane.viewer, live.question);
    let body = move || {
        if is_open.get() {
            return untrack(|| question::response(pane, &latest.get(), live, approver, false));
        }
        footer(
            pane,
            live,
            view! { <button type="button" class="button" on:click=open>"Answer"</button> },
        )
    };
    body.erase()
}
