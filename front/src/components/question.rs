//! One question: who asks and what, then its form, its buttons or its outcome.

use ask_user_shared::{Presence, Question, RenderedQuestion, RequestKind, Route};

use super::approver::Approver;
use super::form::Form;
use super::icon::Icon;
use super::link::Link;
use super::outcome::{NextQuestion, OutcomeView};
use super::review::ReviewView;
use super::sender::Sender;
use super::who::{task, who};
use super::{action, agent_files, audience, decision, exchanges, hand_over, presence, prompt};
use crate::boot::Content;
use crate::draft::local::Slot;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::plain_text::inline_html;
use crate::words;

/// A question as the server last gave it.
#[derive(Clone, Copy)]
pub(super) struct LiveQuestion {
    pub question: Memo<Question>,
    pub presence: Memo<Option<Presence>>,
    /// The reviewed files that have changed on disk.
    pub stale: Memo<Vec<String>>,
}

impl LiveQuestion {
    pub fn new(latest: Signal<RenderedQuestion>) -> Self {
        Self {
            question: Memo::new(move |_| latest.read().question.clone()),
            presence: Memo::new(move |_| latest.read().presence),
            stale: Memo::new(move |_| latest.read().stale.clone()),
        }
    }

    pub fn is_pending(self) -> bool {
        self.question.read().settlement.is_none()
    }
}

#[component]
pub(super) fn QuestionView(pane: Pane, first: RenderedQuestion) -> AnyView {
    let latest = Memo::new({
        let first = first.clone();
        move |before: Option<&RenderedQuestion>| match &*pane.content.read() {
            Content::Question(current) if current.question.id() == first.question.id() => {
                (**current).clone()
            }
            _ => before.unwrap_or(&first).clone(),
        }
    });
    let live = LiveQuestion::new(latest.into());
    let question = &first.question;
    let asker = &question.asked.asker;
    let created_at = question.created_at;
    let conversation = Route::Session(question.conversation_id().clone());
    let session_link = pane
        .viewer
        .may_see_sessions_of(&question.asked.party())
        .then(|| view! { <Link pane to=conversation>"View session"</Link> });
    let credential = pane.credential(&question.asked.agent_principal_id);
    let hand_over = pane
        .viewer
        .has_team()
        .then(|| hand_over::view(pane, live.question));
    let approver = Approver::new(pane.viewer, live.question);
    // Controls are built for one revision, and send that, so none can approve a later one.
    let revision = Memo::new(move |_| live.question.read().revision());
    let response = move |_| response(pane, &latest.get_untracked(), live, approver, true);
    view! {
        <article class="page" class:page--wide=question.asked.review.is_some()>
            <header class="question__head">
                <div class="meta">
                    {who(asker, credential, true)}
                    <time datetime=created_at.to_string()>{move || words::ago(created_at, pane.now.get())}</time>
                    {presence::badge(live.presence.into())}
                    <div class="question__links">{hand_over} {session_link}</div>
                </div>
                {task(asker)}
                <h1 tabindex="-1" dir="auto" inner_html=inline_html(&question.asked.form.title)></h1>
                {deadline(pane, live)}
                {move || live.is_pending().then(|| prompt::whereabouts(&live.question.read().asked))}
            </header>
            {context(pane, &first)}
            {audience::view(pane, live.question)}
            <For each=move || [revision.get()] key=|revision| *revision children=response />
        </article>
    }
}

pub(super) fn deadline(pane: Pane, live: LiveQuestion) -> AnyView {
    let deadline = Memo::new(move |_| {
        live.question
            .read()
            .asked
            .expires_at
            .filter(|_| live.is_pending())
    });
    let line = move || {
        let deadline = deadline.get()?;
        let words = move || words::time_left(deadline, pane.now.get());
        Some(view! { <p class="question__deadline">{Icon::Clock.view()} {words}</p> })
    };
    line.erase()
}

/// Whether several people must approve what the agent asks again after somebody asked back.
pub(super) fn is_new_round(rendered: &RenderedQuestion) -> bool {
    rendered.question.approvals_needed() > 1 && !rendered.exchanges.is_empty()
}

/// What was said before this question, and what the agent says with it.
pub(super) fn context(pane: Pane, rendered: &RenderedQuestion) -> AnyView {
    let html = rendered.context_html.clone();
    let context =
        html.map(|html| view! { <div class="markdown" dir="auto" inner_html=html></div> });
    let exchanges = exchanges::view(pane, rendered.exchanges.clone());
    let new_round = is_new_round(rendered).then(|| {
        view! {
            <p class="field__help">
                "Approvals and edits of the earlier question do not carry over. Its link above shows them."
            </p>
        }
    });
    (
        exchanges,
        new_round,
        context,
        agent_files::view(pane, &rendered.question),
    )
        .erase()
}

/// The means to answer, and afterwards the outcome. `is_page` is whether the question has the page
/// to itself, so that the next one can take its place.
pub(super) fn response(
    pane: Pane,
    first: &RenderedQuestion,
    live: LiveQuestion,
    approver: Approver,
    is_page: bool,
) -> AnyView {
    let question = live.question;
    let is_pending = Memo::new(move |_| live.is_pending());
    let was_open = first.question.settlement.is_none();
    let sender = Sender::new(pane, first.question.clone());
    let draft = sender.draft.values;
    if !was_open {
        let id = first.question.id().clone();
        effect(move || {
            if let Some(saved) = Slot::Unsent.read(&id).or_else(|| Slot::Open.read(&id)) {
                draft.set(saved);
            }
        });
    }
    let previews = first.previews_html.clone();
    let controls = move || {
        if !is_pending.get() {
            return None;
        }
        let question = sender.question.get_value();
        Some(match question.asked.kind() {
            RequestKind::Review => return None,
            RequestKind::Approval | RequestKind::Confirmation => {
                decision::view(question, sender, approver)
            }
            _ => view! { <Form question previews=previews.clone() sender /> },
        })
    };
    let outcome = move || {
        if is_pending.get() {
            return None;
        }
        let ended = question.get_untracked();
        let edited = action::edited_arguments(&ended);
        let action = ended
            .asked
            .approval
            .as_deref()
            .map(|approval| action::view(approval, Signal::stored(edited)));
        let next = is_page.then(|| view! { <NextQuestion pane live was_open /> });
        Some(view! { {action} <OutcomeView pane live draft was_open /> {next} })
    };
    let review = first
        .question
        .current_review()
        .map(|review| view! { <ReviewView pane live review sender approver /> });
    // This goes below the controls, which must not move when the agent exits.
    let is_prompt = first.question.asked.prompt.is_some();
    let is_unattended = Memo::new(move |_| {
        !is_prompt && is_pending.get() && live.presence.get() == Some(Presence::Gone)
    });
    let gone = move || {
        let lead = "You can still answer, and the answer is kept.";
        let question = question.read_untracked();
        is_unattended
            .get()
            .then(|| presence::gone_notice(&question.asked.asker, lead, Some(question.id())))
    };
    (controls, outcome, review, gone).erase()
}
