//! The two buttons of an approval or a confirmation, with its reason and its editable arguments.

use ask_user_shared::{Approval, Question, Values};
use leptos::ev::{Event, MouseEvent};
use leptos::html::Section;
use serde_json::{Map, Value};

use super::approver::Approver;
use super::cancel::{CancelButton, CancelPanel, CancelState};
use super::draft_notices::draft_notices;
use super::form::ArgumentFields;
use super::sender::{Progress, Sender};
use super::{action, prompt};
use crate::approval::{current_value, edit_of, edit_values, editable_text, edited_arguments};
use crate::browser::dom;
use crate::draft::open::OpenDraft;
use crate::draft::{COMMENT, argument_control, value_control};
use crate::edits;
use crate::markup::prelude::*;
use crate::words::{printable, textarea_html};

/// The positions of the two options in the form's first field.
pub(super) const YES: usize = 0;
pub(super) const NO: usize = 1;

/// The words on the two buttons.
pub(super) fn button_labels(question: &Question) -> [&'static str; 2] {
    match question.asked.approval {
        Some(_) => ["Approve", "Deny"],
        None => ["Yes", "No"],
    }
}

pub(super) fn view(question: Question, sender: Sender, approver: Approver) -> AnyView {
    let draft = sender.draft;
    let section = NodeRef::<Section>::new();
    draft.bind(move || section.get().map(Into::into));
    let read_controls = move || {
        if let Some(section) = section.get_untracked() {
            draft.read_controls(&section);
        }
    };
    let cancelling = CancelState::new(sender);
    let [yes, no] = button_labels(&question);
    let extras = prompt::extras(&question.asked, draft);
    let reason_control = match question.asked.approval {
        Some(_) => value_control(1),
        None => COMMENT.into(),
    };
    let reason = textarea_html(draft.initial.read_value().text(&reason_control));
    let approval = current_approval(&question);
    let colleagues_edit = question.last_edit().and(approval.arguments.clone());
    let last_edit_notes = edits::last_edit_notes(&question);
    let is_revised = question.revision() > 0;
    let as_asked = question.asked.approval.unwrap_or_default();
    let editable = StoredValue::new(editable_arguments(&approval));
    let fields = approval
        .arguments_form
        .clone()
        .map(|form| ArgumentFields::new(sender, approval.clone(), form));
    let edited = Memo::new(move |_| match fields {
        // These show their errors themselves.
        Some(fields) => fields
            .edited(&draft.values.read())
            .map_err(|_| String::new()),
        None => edited_arguments(&draft.values.read(), &editable.read_value()),
    });
    let has_edits = Signal::derive(move || *edited.read() != Ok(None));
    let has_later_comments = move || approver.has_later_comments(&draft.values.read());
    let may_approve = move || approver.may_approve(has_edits.get() || has_later_comments());
    let current = approval.arguments.clone().unwrap_or_default();
    let notes = Signal::derive(move || {
        let mut notes = last_edit_notes.clone();
        let lead = if approver.has_approved() {
            "Your edit is not sent. You approved: "
        } else if is_revised {
            "Your edit is not sent. It would replace: "
        } else {
            return notes;
        };
        if let Ok(Some(edited)) = edited.get() {
            notes.extend(edits::notes(lead, &current, &edited));
        }
        notes
    });
    let shown = Signal::derive(move || edited.get().ok().flatten().or(colleagues_edit.clone()));
    let decide = move |option: usize, event: MouseEvent| {
        if !dom::is_repeat_click(&event) && !untrack(|| sender.is_busy()) {
            read_controls();
            if option == YES
                && (!untrack(may_approve) || fields.is_some_and(|fields| !fields.check()))
            {
                return;
            }
            let arguments = if option == YES {
                edited.get_untracked()
            } else {
                Ok(None)
            };
            if let Err(message) =
                arguments.and_then(|arguments| send(sender, approver, option, arguments))
            {
                sender.progress.set(Progress::Failed(message));
            }
        }
    };
    let yes_label = move || {
        if has_edits.get() {
            "Approve with edits"
        } else if has_later_comments() {
            "Send comment"
        } else {
            yes
        }
    };
    view! {
        <section
            class="decision"
            aria-label="Decision"
            data-draft-key=draft.storage_key()
            node_ref=section
            on:input=move |_| read_controls()
        >
            {action::view_with_notes(&as_asked, shown, notes)}
            {fields.map_or_else(|| editor(draft, approval.in_order(&editable.read_value())), ArgumentFields::view)}
            {extras}
            <div hidden=move || cancelling.is_open()>
                <label class="field__label" for="decision-reason">
                    "Reason"
                    <span class="field__optional">" (optional)"</span>
                </label>
                <textarea
                    id="decision-reason"
                    class="input"
                    rows="1"
                    dir="auto"
                    name=reason_control
                    inner_html=reason
                ></textarea>
            </div>
            <div>{draft_notices(sender)} {approver.notice(has_edits)} {sender.failure()}</div>
            <div
                class="actions decision__actions"
                hidden=move || cancelling.is_open()
                aria-busy=move || sender.is_busy().to_string()
            >
                <button
                    type="button"
                    class="button button--primary"
                    aria-disabled=move || (!may_approve()).then_some("true")
                    data-decides=""
                    on:click=move |event| decide(YES, event)
                >
                    {yes_label}
                </button>
                <button
                    type="button"
                    class="button button--danger"
                    data-decides=""
                    on:click=move |event| decide(NO, event)
                >
                    {no}
                </button>
                <CancelButton cancelling />
            </div>
            <CancelPanel cancelling />
        </section>
    }
}

/// The action as the last approver to edit it left it.
fn current_approval(question: &Question) -> Approval {
    let mut approval = *question.asked.approval.clone().unwrap_or_default();
    if question.revision() > 0 {
        approval.arguments = question.current_arguments().cloned();
        // Its fields would start from the agent's values.
        approval.arguments_form = None;
    }
    approval
}

fn editable_arguments(approval: &Approval) -> Values {
    approval
        .arguments
        .clone()
        .filter(|_| approval.editable)
        .unwrap_or_default()
}

/// The error is for the person.
fn send(
    sender: Sender,
    approver: Approver,
    option: usize,
    arguments: Option<Values>,
) -> Result<(), String> {
    sender
        .draft
        .save_typed(&value_control(0), &[option.to_string()]);
    let mut draft = sender.draft.values.get_untracked();
    if option == NO {
        draft = prompt::without_extra(draft);
    } else {
        draft = untrack(|| approver.without_sent_comments(draft));
    }
    let checked = draft.check(&sender.question.read_value().asked.form.schema);
    let mut reply = checked.map_err(|issues| {
        issues
            .into_iter()
            .map(|issue| issue.message)
            .collect::<String>()
    })?;
    reply.arguments = arguments;
    sender.submit(reply, None);
    Ok(())
}

fn editor(draft: OpenDraft, arguments: Map<String, Value>) -> AnyView {
    if arguments.is_empty() {
        return ().erase();
    }
    let names: Vec<String> = arguments.keys().cloned().collect();
    let has_been_edited = Memo::new(move |before: Option<&bool>| {
        before == Some(&true)
            || names
                .iter()
                .any(|name| edit_of(&draft.values.read(), name).is_some())
    });
    let boxes = arguments
        .into_iter()
        .map(|(name, value)| argument_box(draft, name, value));
    view! {
        <details class="remark decision__editor" open=has_been_edited>
            <summary>"Edit the arguments"</summary>
            {boxes.collect_view()}
        </details>
    }
}

/// The box has no name, since the draft holds its text only once that differs from the agent's.
fn argument_box(draft: OpenDraft, name: String, original: Value) -> AnyView {
    let label = printable(&name);
    let argument = StoredValue::new((name, original));
    let text = move || {
        draft.revision.track();
        let (name, original) = &*argument.read_value();
        edit_of(&draft.values.read_untracked(), name).unwrap_or_else(|| editable_text(original))
    };
    let on_input = move |event: Event| {
        let (name, original) = &*argument.read_value();
        draft.save_typed(
            &argument_control(name),
            &edit_values(original, &event_target_value(&event)),
        );
    };
    let error = move || {
        let (name, original) = &*argument.read_value();
        current_value(&draft.values.read(), name, original)
            .err()
            .map(|message| printable(&message))
    };
    view! {
        <label>
            <span class="field__label">{label}</span>
            <textarea
                class="input"
                rows="1"
                spellcheck="false"
                autocapitalize="off"
                inner_html=textarea_html(&untrack(text))
                prop:value=text
                on:input=on_input
            ></textarea>
        </label>
        <p class="field__error" aria-live="polite">{error}</p>
    }
}
