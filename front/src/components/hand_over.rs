//! Hands a question to a colleague or a group.

use ask_user_shared::wire::HandOver;
use ask_user_shared::{Question, QuestionSummary};
use leptos::html::{Select, Textarea};
use leptos::task::spawn_local;

use super::{dialogs, people};
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::response::Failure;
use crate::team;
use crate::words::{OUT_OF_DATE, printable};

const DIALOG_ID: &str = "hand-over";

#[derive(Clone, Copy)]
struct State {
    pane: Pane,
    question: Memo<Question>,
    /// The people and the groups that can be chosen.
    colleagues: RwSignal<[Vec<String>; 2]>,
    failure: RwSignal<Option<String>>,
    is_sending: RwSignal<bool>,
}

impl State {
    fn open(self) {
        self.failure.set(None);
        dialogs::open(DIALOG_ID);
        let pane = self.pane;
        let question = self.question.get_untracked();
        spawn_local(async move {
            let people = match pane.connection.observe(pane.api.team().await) {
                Ok(team) => team.people,
                Err(failure) => return self.fail(explain(failure)),
            };
            let colleagues = team::colleagues(&question, &people, &pane.viewer.name());
            if colleagues[0].is_empty() {
                self.fail(
                    "Nobody can take this from you: everybody who may answer it has it already."
                        .into(),
                );
            }
            self.colleagues.try_set(colleagues);
        });
    }

    fn send(self, to: String, note: String) {
        if self.is_sending.get_untracked() {
            return;
        }
        if to.is_empty() {
            return self.fail("Choose a person or a group.".into());
        }
        self.is_sending.set(true);
        let pane = self.pane;
        let question = QuestionSummary::from(&*self.question.read_untracked());
        let request = HandOver {
            to,
            note: Some(note).filter(|note| !note.trim().is_empty()),
        };
        spawn_local(async move {
            let sent = pane.api.hand_over(&question.question_id, &request).await;
            match pane.connection.observe(sent) {
                Ok(()) => pane.leave_handed(&question, &request.to),
                Err(failure) => self.fail(explain(failure)),
            }
            self.is_sending.try_set(false);
        });
    }

    fn fail(self, why: String) {
        self.failure.try_set(Some(why));
    }
}

fn explain(failure: Failure) -> String {
    match failure {
        Failure::Refused(error) | Failure::SignedOut(error) => error.to_string(),
        Failure::Unreadable => OUT_OF_DATE.into(),
        Failure::Unreachable => "The server did not reply. Try again.".into(),
    }
}

/// Only the button is ever hidden. A dialog that was hidden while open would leave the page dead.
pub(super) fn view(pane: Pane, question: Memo<Question>) -> AnyView {
    let state = State {
        pane,
        question,
        colleagues: RwSignal::default(),
        failure: RwSignal::default(),
        is_sending: RwSignal::default(),
    };
    let needs_several = question.read_untracked().approvals_needed() > 1;
    let is_pending = Memo::new(move |_| question.read().settlement.is_none());
    let people = people::load(pane, is_pending);
    // Neither the operator nor somebody who has approved has an approver's place to give away.
    let is_offered = move || {
        let question = question.read();
        let has_no_place = (needs_several && pane.viewer.is_operator())
            || question.approved_by().contains(&pane.viewer.name());
        let [takers, _] = team::colleagues(&question, &people.read(), &pane.viewer.name());
        is_pending.get() && !has_no_place && !takers.is_empty()
    };
    let help = if needs_several {
        "They take your place as an approver. Approvals so far still count."
    } else {
        "It moves to their inbox, without your draft."
    };
    let options = move |label: &'static str, index: usize| {
        let names = move || state.colleagues.read()[index].clone();
        let option =
            |name: String| view! { <option value=name.clone()>{printable(&name)}</option> };
        view! {
            <optgroup label=label hidden=move || names().is_empty()>
                {move || names().into_iter().map(option).collect_view()}
            </optgroup>
        }
    };
    let to = NodeRef::<Select>::new();
    let note = NodeRef::<Textarea>::new();
    let send = move |_| {
        if let Some((to, note)) = to.get_untracked().zip(note.get_untracked()) {
            state.send(to.value(), note.value());
        }
    };
    let body = view! {
        <p class="field__help">{help}</p>
        <div>
            <label class="field__label" for="hand-over-to">"To"</label>
            <select id="hand-over-to" class="input input--menu" autofocus node_ref=to>
                <option value="">"Choose…"</option>
                {options("People", 0)}
                {options("Groups", 1)}
            </select>
        </div>
        <div>
            <label class="field__label" for="hand-over-note">
                "Note for them"
                <span class="field__optional">" (optional)"</span>
            </label>
            <p id="hand-over-readers" class="field__help">
                "Everybody who has this question, now or later, can read it. The agent cannot."
            </p>
            <textarea
                id="hand-over-note"
                class="input"
                rows="2"
                dir="auto"
                aria-describedby="hand-over-readers"
                node_ref=note
            ></textarea>
        </div>
        <div role="alert">
            {move || state.failure.get().map(|why| view! { <p class="failure">{why}</p> })}
        </div>
        <div class="actions">
            <button
                type="button"
                class="button button--primary"
                aria-busy=move || state.is_sending.get().to_string()
                on:click=send
            >
                "Hand it over"
            </button>
        </div>
    };
    view! {
        <div class="hand-over">
            <button
                type="button"
                class="text-button"
                hidden=move || !is_offered()
                on:click=move |_| state.open()
            >
                "Hand over"
            </button>
            {dialogs::sheet(DIALOG_ID, "Hand this question over", body)}
        </div>
    }
}
