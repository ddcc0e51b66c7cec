//! The form of a pending question.

mod choices;
mod error_summary;
mod field;
mod hint;
mod text;

use ask_user_shared::{FormSchema, Issue, Question, QuestionId};
use leptos::ev::{KeyboardEvent, MouseEvent, SubmitEvent};
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Element;

use self::error_summary::ErrorSummary;
use super::cancel::{CancelButton, CancelPanel};
use super::sender::Sender;
use crate::browser::{controls, dom, storage};
use crate::draft::{COMMENT, Draft, REASON};
use crate::words::shown;

/// What the parts of one form share.
#[derive(Clone, Copy)]
struct FormState {
    id: StoredValue<QuestionId>,
    schema: StoredValue<FormSchema>,
    suggested: StoredValue<Draft>,
    element: NodeRef<html::Form>,
    /// Follows the controls.
    draft: RwSignal<Draft>,
    is_draft_kept: RwSignal<bool>,
    /// The faults at the last submit. They stay until the next, so that nothing moves while they are mended.
    issues: RwSignal<Vec<Issue>>,
}

impl FormState {
    fn read_controls(self) {
        let Some(form) = self.element.get_untracked() else { return };
        let draft = controls::read(&form);
        if draft != *self.draft.read_untracked() {
            self.is_draft_kept.set(storage::save_draft(&self.id.read_value(), &draft));
            self.draft.set(draft);
        }
    }

    fn edit(self, change: impl FnOnce(Draft) -> Draft) {
        if let Some(form) = self.element.get_untracked() {
            controls::write(&form, &change(controls::read(&form)));
            self.read_controls();
        }
    }

    fn set_control(self, name: &str, values: &[String]) {
        self.edit(|mut draft| {
            draft.set(name, values);
            draft
        });
    }

    /// Brings back the saved draft, under whatever was typed before hydration.
    fn restore(self) {
        self.edit(|typed| match storage::draft(&self.id.read_value()) {
            Some(saved) => saved.with_edits(&self.suggested.read_value(), &typed),
            None => typed,
        });
    }

    fn submit(self, sender: Sender) {
        self.read_controls();
        let verdict = self.draft.read_untracked().check(&self.schema.read_value());
        self.issues.set(verdict.map(|reply| sender.submit(reply)).err().unwrap_or_default());
    }

    fn fault(self, path: String) -> Memo<Option<String>> {
        Memo::new(move |_| {
            self.issues.read().iter().find(|issue| issue.path == path).map(|issue| shown(&issue.message))
        })
    }
}

#[component]
pub(super) fn Form(question: Question, draft: RwSignal<Draft>, sender: Sender) -> impl IntoView {
    let schema = question.asked.form.schema.clone();
    let label = shown(
        schema.submit_label.as_deref().filter(|label| !label.trim().is_empty()).unwrap_or("Send answers"),
    );
    let state = FormState {
        id: StoredValue::new(question.id().clone()),
        suggested: StoredValue::new(Draft::suggested(&schema)),
        schema: StoredValue::new(schema.clone()),
        element: NodeRef::new(),
        draft,
        is_draft_kept: RwSignal::new(true),
        issues: RwSignal::default(),
    };
    Effect::new(move |_| state.element.get().map(|_| state.restore()));
    let is_open = RwSignal::new(false);
    // A comment such as "I need more information" is as good a reason to cancel, and must not be dropped.
    Effect::new(move || {
        let typed = draft.get_untracked();
        if is_open.get() && typed.text(REASON).is_empty() {
            state.set_control(REASON, typed.all(COMMENT));
        }
    });
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        state.submit(sender);
    };
    let on_key = move |event: KeyboardEvent| {
        if dom::is_send_shortcut(&event) {
            event.prevent_default();
            state.submit(sender);
        } else if is_stray_enter(&event) {
            event.prevent_default();
        }
    };
    let on_send_click = |event: MouseEvent| {
        if dom::is_repeat_click(&event) {
            event.prevent_default();
        }
    };
    view! {
        // With this method, a submit before hydration goes nowhere and loses nothing.
        <form
            class="form"
            method="dialog"
            novalidate
            autocomplete="off"
            node_ref=state.element
            on:input=move |_| state.read_controls()
            on:submit=on_submit
            on:keydown=on_key
        >
            <ErrorSummary state />
            {schema.fields.iter().enumerate().map(|(index, field)| field::view(state, index, field)).collect_view()}
            <div class="form__end">
                {text::remark(state, COMMENT.into(), "comment".into(), "Add a comment", None)}
                <p class="failure" hidden=move || state.is_draft_kept.get()>
                    "This browser is not keeping your draft, so a reload would lose it."
                </p>
                {sender.failure()}
                <div class="actions">
                    <button type="submit" class="button button--primary" aria-busy=move || sender.is_busy().to_string() on:click=on_send_click>
                        {label}
                    </button>
                    <CancelButton is_open />
                    <span class="form__shortcut"><kbd>"Ctrl"</kbd> "/" <kbd>"⌘"</kbd> <kbd>"Enter"</kbd></span>
                </div>
                <CancelPanel sender is_open />
            </div>
        </form>
    }
}

/// Browsers submit on Enter in any input. Only a deliberate one, in a line of text, should.
fn is_stray_enter(event: &KeyboardEvent) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let Some(target) = target.filter(|_| event.key() == "Enter") else { return false };
    match target.tag_name().as_str() {
        "INPUT" => {
            target.get_attribute("type").as_deref() != Some("text")
                || event.repeat()
                || dom::is_composing(event)
        }
        "BUTTON" => event.repeat(),
        _ => false,
    }
}
