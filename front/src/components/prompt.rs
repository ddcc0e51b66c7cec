//! What is particular to a prompt that was relayed from an agent's terminal.

use ask_user_shared::{Asked, Choice, Ending, Question};

use super::icon::Icon;
use super::status::StatusText;
use crate::draft::open::OpenDraft;
use crate::draft::{Draft, EXTRA_FIELD, value_control};
use crate::markup::prelude::*;
use crate::words::printable;

/// The pane learns late, or never, that the terminal was quicker.
pub(super) const TERMINAL_COUNTS: &str = "If it was answered in the terminal first, that counts.";

/// Says where else a pending prompt can be answered.
pub(super) fn whereabouts(asked: &Asked) -> Option<AnyView> {
    let text = if asked.prompt.as_ref()?.is_hidden {
        "The terminal may not show this prompt while it waits here."
    } else {
        "The terminal shows this too. The first answer counts."
    };
    Some(view! { <p class="field__help">{text}</p> })
}

/// The choice of what an approval grants beyond the one action. Nothing is chosen at first.
pub(super) fn extras(asked: &Asked, draft: OpenDraft) -> Option<AnyView> {
    let choices = choices(offered(asked)?, draft);
    let is_empty = move || picked(draft).is_empty();
    let clear = move |_| draft.set(&value_control(EXTRA_FIELD), &[]);
    let view = view! {
        <fieldset class="extras">
            <legend class="field__label">
                "If you agree, also" <span class="field__optional">" (optional)"</span>
            </legend>
            <button type="button" class="text-button" hidden=is_empty on:click=clear>
                "Clear choice"
            </button>
            {choices}
        </fieldset>
    };
    Some(view)
}

/// The choice of how to go on after a plan. Its bar covers the content, so it is folded for as
/// long as the first way stays picked.
pub(super) fn ways_to_go_on(asked: &Asked, draft: OpenDraft) -> Option<AnyView> {
    let ways = offered(asked)?;
    let first = format!("If you accept: {}", printable(&ways.first()?.label));
    let is_changed = Memo::new(move |_| picked(draft) != "0");
    let view = view! {
        <details class="remark" open=is_changed>
            <summary hidden=is_changed>{first}</summary>
            <fieldset class="extras" aria-label="If you accept">{choices(ways, draft)}</fieldset>
        </details>
    };
    Some(view)
}

fn offered(asked: &Asked) -> Option<&[Choice]> {
    asked.prompt.as_ref()?;
    Some(asked.form.schema.fields.get(EXTRA_FIELD)?.options())
}

fn choices(options: &[Choice], draft: OpenDraft) -> AnyView {
    let name = value_control(EXTRA_FIELD);
    let initial = draft.initial.read_value().text(&name).to_owned();
    let mut rows = Vec::new();
    for (position, option) in options.iter().enumerate() {
        let value = position.to_string();
        rows.push(view! {
            <label class="choice-box choice">
                <input type="radio" name=name.clone() checked=initial == value value=value.clone() />
                <bdi>{printable(&option.label)}</bdi>
            </label>
        });
    }
    view! { <div class="choices">{rows}</div> }
}

/// The position of the picked extra. Empty if there is none.
fn picked(draft: OpenDraft) -> String {
    draft.values.read().text(&value_control(EXTRA_FIELD)).into()
}

/// The draft as a refusal sends it, since an extra goes only with an approval.
pub(super) fn without_extra(draft: Draft) -> Draft {
    draft.with(&value_control(EXTRA_FIELD), &[])
}

/// How a prompt ended, where that differs from any other question. `usual` is the other's status.
pub(super) fn status(question: &Question, usual: StatusText) -> StatusText {
    let is_by_person = question
        .settlement
        .as_ref()
        .is_some_and(|end| end.by.is_some());
    let plain = |heading, detail| StatusText::new(Icon::Stop, "plain", heading, detail);
    let with_detail = |detail| StatusText { detail, ..usual };
    match question.ending() {
        None => usual,
        Some(Ending::InTerminal) if is_by_person => {
            let detail = "It had already ended in the terminal, so this answer had no effect.";
            StatusText::new(Icon::Note, "warning", "Too late", detail)
        }
        Some(Ending::InTerminal) => {
            let detail = "It was allowed, refused or closed there. Nothing was decided here.";
            StatusText::new(Icon::Slash, "plain", "Ended in the terminal", detail)
        }
        Some(Ending::LeftToTerminal) if is_by_person => plain(
            "Left to the terminal",
            "Nothing was decided here. Answer it there.",
        ),
        Some(Ending::LeftToTerminal) => plain(
            "Left to the terminal",
            "The link to the agent ended, and nothing was decided here.",
        ),
        Some(_) if !question.phase().is_delivered() => {
            with_detail("It is not passed on yet. If that lasts, answer in the terminal.")
        }
        Some(Ending::Cancelled) => with_detail("The agent is refused, and gets this reason."),
        Some(Ending::AskedBack) => usual,
        Some(_) => with_detail(TERMINAL_COUNTS),
    }
}
