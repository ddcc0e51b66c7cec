//! How a question ended, with any draft that was left unsent.

use ask_user_shared::{
    Ending, Identity, Outcome, Presence, Question, QuestionSummary, RequestKind, Route, Vote,
};

use super::answers::{answers, reason, remark};
use super::icon::Icon;
use super::labels::Label;
use super::link::Link;
use super::presence;
use super::question::LiveQuestion;
use super::status::{StatusText, status_text, write_detail};
use crate::browser::dom;
use crate::draft::local::{self, Slot};
use crate::draft::{CONTENT, Draft};
use crate::inbox::lines;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::{loading, words};

/// `was_open` is whether this view showed the form before the question ended.
#[component]
pub(super) fn OutcomeView(
    pane: Pane,
    live: LiveQuestion,
    draft: RwSignal<Draft>,
    was_open: bool,
) -> AnyView {
    let question = live.question;
    let ended = question.get_untracked();
    let is_own = loading::is_own_outcome(&ended, &pane.attempts.read_value());
    let left_over = Memo::new(move |_| {
        let question = question.read_untracked();
        draft.read().unsent(
            &question.asked,
            loading::outcome_as_sent(&question).as_ref(),
        )
    });
    let has_unsent = move || *left_over.read() != (None, None);
    let colleagues_heading = Memo::new(move |_| colleagues_heading(pane, &question.read()));
    let status = Memo::new(move |_| {
        if colleagues_heading.read().is_some() {
            let Label { icon, tone, .. } = Label::of(&QuestionSummary::from(&*question.read()));
            let usual = status_text(&question.read(), false, live.presence.get());
            return StatusText {
                icon,
                tone,
                ..usual
            };
        }
        let status = status_text(&question.read(), was_open && !is_own, live.presence.get());
        // After a reload it is not known who answered, but it is plain that it was not this draft.
        if !was_open
            && !is_own
            && left_over.read().0.is_some()
            && question.read().answer().is_some()
        {
            let detail = "This is the answer that counts. The draft is below it.";
            return StatusText {
                tone: "plain",
                heading: "Already answered",
                detail,
                ..status
            };
        }
        status
    });
    effect(move || {
        let question = question.read_untracked();
        let draft = draft.read();
        if has_unsent() {
            Slot::Unsent.write(question.id(), &draft);
        } else if was_open {
            local::discard(question.id(), &draft);
        }
    });
    // The form took the focus away with it. Focus that is anywhere else stays there.
    effect(move || {
        if was_open
            && document()
                .active_element()
                .is_none_or(|element| element.tag_name() == "BODY")
        {
            dom::focus("#outcome");
        }
    });
    let gone = move || {
        let question = question.read();
        let lead = "It has not got this, which is kept.";
        is_stranded(&question, live.presence.get())
            .then(|| presence::gone_notice(&question.asked.asker, lead, Some(question.id())))
    };
    let draft_heading = if ended.ending() == Some(Ending::AskedBack) && ended.asked.review.is_none()
    {
        "The draft, which is kept for the next question"
    } else {
        "Your draft, which was not sent"
    };
    let unsent = move || {
        if !has_unsent() {
            return None;
        }
        let (reply, why) = left_over.get();
        let reply = reply.map(|reply| answers(pane, &question.read_untracked().asked, &reply, &[]));
        let edited = draft.read().all(CONTENT).first().map(|edited| {
            view! {
                <details class="remark">
                    <summary>"Your edited version"</summary>
                    <pre>{words::printable(edited)}</pre>
                </details>
            }
        });
        Some(view! {
            <section class="outcome__draft">
                <h2>{draft_heading}</h2>
                {reply}
                {why.as_deref().map(reason)}
                {edited}
            </section>
        })
    };
    view! {
        <div
            id="outcome"
            class="outcome"
            data-tone=move || status.get().tone
            role="status"
            tabindex="-1"
        >
            <span class="outcome__icon">{move || status.get().icon.view()}</span>
            <h2>{move || colleagues_heading.get().unwrap_or_else(|| status.get().heading.into())}</h2>
            <p>
                {
                    move || {
                        write_detail(&question.read()).unwrap_or_else(|| status.get().detail.into())
                    }
                }
            </p>
        </div>
        {gone}
        {outcome_details(pane, &ended)}
        {unsent}
    }
}

/// Such as "Denied by lee", if one other person decided it and nothing went wrong afterwards.
fn colleagues_heading(pane: Pane, question: &Question) -> Option<String> {
    let by = question.settlement.as_ref()?.by.as_deref()?;
    let has_warning = status_text(question, false, None).tone == "warning";
    if pane.is_me(by) || has_warning || !question.joint_approvers().is_empty() {
        return None;
    }
    let word = Label::of(&QuestionSummary::from(question)).word;
    let by = words::person(by);
    match question.ending()? {
        Ending::Approved | Ending::Denied if question.asked.kind() == RequestKind::Confirmation => {
            Some(format!("Answered {word} by {by}"))
        }
        Ending::Answered
        | Ending::Approved
        | Ending::Denied
        | Ending::Accepted
        | Ending::Rejected
        | Ending::Cancelled => Some(format!("{word} by {by}")),
        _ => None,
    }
}

/// What the person said, if anything.
pub(super) fn outcome_details(pane: Pane, question: &Question) -> AnyView {
    let content = match question.outcome() {
        Some(Outcome::Answered(reply)) => {
            let defaults = question
                .answer()
                .map(|answer| answer.defaults)
                .unwrap_or_default();
            answers(pane, &question.asked, reply, &defaults)
        }
        Some(Outcome::Cancelled {
            comment: Some(comment),
            asked_back: true,
            ..
        }) => remark("Question", comment),
        Some(Outcome::Cancelled {
            comment: Some(comment),
            ..
        }) => reason(comment),
        _ => ().erase(),
    };
    let author = author(pane, question).map(|text| view! { <p class="field__help">{text}</p> });
    (content, author).erase()
}

/// Who ended the question, and where. The operator is not told that they did so themselves, here.
fn author(pane: Pane, question: &Question) -> Option<String> {
    let settlement = question.settlement.as_ref()?;
    let by = settlement.by.as_deref()?;
    let channel = words::via_channel(settlement.via.as_deref());
    if by == Identity::OPERATOR && pane.is_me(by) && channel.is_empty() {
        return None;
    }
    let verb = match question.ending() {
        Some(Ending::Approved | Ending::Accepted) if !question.votes.is_empty() => {
            let approver =
                |vote: &&Vote| words::person(&vote.by) + &words::via_channel(vote.via.as_deref());
            let approvers: Vec<String> = question.standing_votes().iter().map(approver).collect();
            return Some(format!("Approved by {}", words::people(&approvers, "and")));
        }
        Some(Ending::AskedBack) => "Asked back",
        _ if question.reply().is_some() => "Answered",
        _ => "Cancelled",
    };
    Some(format!("{verb} by {}{channel}", words::person(by)))
}

/// Whether a person has ended the question, and its agent has exited without the result.
pub(super) fn is_stranded(question: &Question, presence: Option<Presence>) -> bool {
    let is_by_person = question
        .settlement
        .as_ref()
        .is_some_and(|settlement| settlement.by.is_some());
    is_by_person
        && question.asked.prompt.is_none()
        && !question.phase().is_delivered()
        && presence == Some(Presence::Gone)
}

/// Opens the next question if the person has just ended this one here, and otherwise offers it.
#[component]
pub(super) fn NextQuestion(pane: Pane, live: LiveQuestion, was_open: bool) -> AnyView {
    let ended = StoredValue::new(QuestionSummary::from(&*live.question.read_untracked()));
    let next = Memo::new(move |_| {
        let me = pane.viewer.name();
        let mut inbox = pane.inbox.get();
        inbox.sessions.retain(|session| {
            let question = session.question.as_ref();
            question.is_none_or(|question| !question.approved_by.contains(&me))
        });
        lines::next_after(&inbox, pane.project.read().as_deref(), &ended.read_value()).cloned()
    });
    effect(move || {
        let question = live.question.read_untracked();
        let is_own = was_open && loading::is_own_outcome(&question, &pane.attempts.read_value());
        // The person must first read that the agent has gone, and how to resume it.
        let needs_attention = is_stranded(&question, live.presence.get_untracked());
        let is_shown = pane.route.get_untracked() == Route::Question(question.id().clone());
        if is_own
            && is_shown
            && !needs_attention
            && let Some(next) = next.get_untracked()
        {
            untrack(|| pane.move_on(ended.get_value(), Route::Question(next.question_id)));
        }
    });
    let link = move || {
        next.get().map(|row| {
            view! {
                <Link pane to=Route::Question(row.question_id) class="outcome__next">
                    <span class="outcome__next-label">"Next question"</span>
                    <span dir="auto">{words::printable(&row.title)}</span>
                    {Icon::Next.view()}
                </Link>
            }
        })
    };
    link.erase()
}
