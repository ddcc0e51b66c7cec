//! What is particular to a prompt that was relayed from an agent's terminal.

use ask_user_shared::{Asked, Ending, Question};
use leptos::prelude::*;

use super::icon::Icon;
use super::status::StatusText;
use crate::draft::open::OpenDraft;
use crate::draft::{EXTRA_FIELD, value_control};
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
    Some(view! { <p class="field__help">{text}</p> }.into_any())
}

/// The choice of what an approval grants beyond the one action. Nothing is chosen at first.
pub(super) fn extras(asked: &Asked, draft: OpenDraft) -> Option<AnyView> {
    asked.prompt.as_ref()?;
    let field = asked.form.schema.fields.get(EXTRA_FIELD)?;
    let name = value_control(EXTRA_FIELD);
    let initial = draft.initial.read_value().text(&name).to_owned();
    let mut rows = Vec::new();
    for (position, option) in field.options().iter().enumerate() {
        let value = position.to_string();
        rows.push(view! {
            <label class="choice-box choice">
                <input type="radio" name=name.clone() checked=initial == value value=value.clone() />
                <bdi>{printable(&option.label)}</bdi>
            </label>
        });
    }
    let is_empty = move || !has_extra(draft);
    let clear = move |_| clear_extra(draft);
    let view = view! {
        <fieldset class="extras">
            <legend class="field__label">
                "If you agree, also" <span class="field__optional">" (optional)"</span>
            </legend>
            <button type="button" class="text-button" hidden=is_empty on:click=clear>
                "Clear choice"
            </button>
            <div class="choices">{rows}</div>
        </fieldset>
    };
    Some(view.into_any())
}

/// The same for a bar that covers the content. It is open for as long as an extra is picked.
pub(super) fn folded_extras(asked: &Asked, draft: OpenDraft) -> Option<AnyView> {
    let extras = extras(asked, draft)?;
    let is_picked = Memo::new(move |_| has_extra(draft));
    let view = view! {
        <details class="remark" open=is_picked>
            <summary hidden=is_picked>"Allow more than this"</summary>
            {extras}
        </details>
    };
    Some(view.into_any())
}

fn has_extra(draft: OpenDraft) -> bool {
    !draft
        .values
        .read()
        .text(&value_control(EXTRA_FIELD))
        .is_empty()
}

/// An extra goes only with an approval.
pub(super) fn clear_extra(draft: OpenDraft) {
    if untrack(|| has_extra(draft)) {
        draft.set(&value_control(EXTRA_FIELD), &[]);
    }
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
