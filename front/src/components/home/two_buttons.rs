//! The body of a card that decides an approval or a confirmation in one click.

use ask_user_shared::{Asked, Command, Outcome, Question, QuestionSummary, Reply, Route, Status};
use leptos::ev::MouseEvent;
use leptos::task::spawn_local;

use super::footer::footer;
use crate::browser::dom;
use crate::components::action;
use crate::components::approver::Approver;
use crate::components::decision::{NO, YES, button_labels};
use crate::components::link::Link;
use crate::components::question::LiveQuestion;
use crate::components::sender::Progress;
use crate::draft::local::Slot;
use crate::draft::{Draft, value_control};
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::response::Failure;
use crate::{edits, keys};

/// Whether the person has typed a reason or edited an argument, here or on another device.
async fn check_for_draft(pane: Pane, asked: &Asked) -> Result<bool, Failure> {
    let typed_here = Slot::Open.read(&asked.question_id);
    if typed_here.is_some_and(|draft| draft.has_reason_or_edit(asked)) {
        return Ok(true);
    }
    let controls = pane.api.draft(&asked.question_id).await?;
    let draft = Draft::suggested(asked).with_edits(&controls);
    Ok(draft.has_reason_or_edit(asked))
}

/// Checks now, and whenever the server may have more.
fn has_draft(pane: Pane, question: &Question) -> RwSignal<bool> {
    let has_draft = RwSignal::new(false);
    let asked = question.asked.clone();
    effect(move || {
        pane.drafts.reread.track();
        let asked = asked.clone();
        spawn_local(async move {
            if let Ok(is_found) = check_for_draft(pane, &asked).await {
                has_draft.try_set(is_found);
            }
        });
    });
    has_draft
}

/// Sends a card's decision, unless a draft has appeared on another device.
async fn send(
    pane: Pane,
    question: &Question,
    reply: Reply,
    has_draft: RwSignal<bool>,
) -> Progress {
    let checked = check_for_draft(pane, &question.asked).await;
    match pane.connection.observe(checked) {
        Ok(false) => {}
        Ok(true) => {
            has_draft.try_set(true);
            return Progress::Failed("Not sent: your draft has an edit or a reason.".into());
        }
        Err(failure) => return Progress::after(failure),
    }
    pane.attempts
        .write_value()
        .push((question.id().clone(), Outcome::Answered(reply.clone())));
    let sent = pane.api.send(&Command::submit(question, reply)).await;
    let sent = pane.connection.observe(sent);
    let summary = QuestionSummary::from(question);
    pane.after_sending(&summary, &sent);
    pane.reread_question(&summary);
    match sent {
        Ok(Status::Ready) => Progress::Idle,
        Ok(_) => Progress::Done,
        Err(failure) => Progress::after(failure),
    }
}

/// Decides on exactly what the agent asked. So if there is a draft, an approver's edit or an
/// earlier round that may have had one, it leads to the question's page instead.
pub(super) fn view(pane: Pane, live: LiveQuestion, is_new_round: bool) -> AnyView {
    let first = live.question.get_untracked();
    let progress = RwSignal::new(Progress::Idle);
    let approver = Approver::new(pane.viewer, live.question);
    let as_asked = StoredValue::new(first.clone().at_revision(0));
    let has_draft = has_draft(pane, &first);
    let decide = move |option: usize, event: MouseEvent| {
        let is_barred = option == YES && !untrack(|| approver.may_approve(false));
        if is_barred || dom::is_repeat_click(&event) || progress.read_untracked().is_busy() {
            return;
        }
        let question = as_asked.get_value();
        let choice = Draft::default().with(&value_control(0), &[option.to_string()]);
        let Ok(reply) = choice.check(&question.asked.form.schema) else {
            return;
        };
        if let Err(why) = keys::check_not_interrupted() {
            return progress.set(Progress::Failed(why.into()));
        }
        progress.set(Progress::Sending);
        spawn_local(async move {
            let next = send(pane, &question, reply, has_draft).await;
            if let Some(Progress::Failed(_)) = progress.try_set(next) {
                pane.unconfirmed.set(Some(QuestionSummary::from(&question)));
            }
        });
    };
    let [yes, no] = button_labels(&first);
    let is_editable = first
        .asked
        .approval
        .as_ref()
        .is_some_and(|approval| approval.editable);
    let more = if first.asked.prompt.is_some() {
        "More choices"
    } else if is_editable {
        "Edit, give a reason or ask back"
    } else {
        "Give a reason or ask back"
    };
    let id = first.id().clone();
    let link_label = Memo::new(move |_| {
        if live.question.read().revision() > 0 {
            Some("Open the edited version")
        } else if has_draft.get() {
            Some("Open your draft")
        } else {
            is_new_round.then_some("Open the question")
        }
    });
    let buttons = move || {
        let to = Route::Question(id.clone());
        if let Some(label) = link_label.get() {
            return view! { <Link pane to class="button button--primary">{label}</Link> };
        }
        let on_yes = move |event| decide(YES, event);
        let on_no = move |event| decide(NO, event);
        view! {
            <button
                type="button"
                class="button button--primary"
                aria-disabled=move || (!approver.may_approve(false)).then_some("true")
                on:click=on_yes
            >
                {yes}
            </button>
            <button type="button" class="button button--danger" on:click=on_no>{no}</button>
            <Link pane to class="card__more">{more}</Link>
        }
    };
    let edited = Signal::derive(move || action::edited_arguments(&live.question.read()));
    let notes = Signal::derive(move || edits::last_edit_notes(&live.question.read()));
    let failure = move || match progress.get() {
        Progress::Failed(message) if live.is_pending() => {
            Some(view! { <p class="failure">{message}</p> })
        }
        _ => None,
    };
    view! {
        {first.asked.approval.as_deref().map(|approval| action::view_with_notes(approval, edited, notes))}
        <div>
            <div class="card__state" hidden=move || !live.is_pending()>{approver.state(Signal::stored(false))}</div>
            {footer(pane, live, buttons.erase())}
            <div role="alert">{failure}</div>
        </div>
    }
}
