//! One field: its label, help, error and control, in that order, then its note.

use ask_user_shared::{Field, FieldKind};
use leptos::prelude::*;

use super::hint::hint;
use super::{FormState, choices, files, text};
use crate::draft::{note_control, value_control};
use crate::plain_text::{inline_html, lines_html, split_label};

/// What any control needs to know of its field.
#[derive(Clone)]
pub(super) struct Control {
    pub state: FormState,
    /// Also its element's id.
    pub name: String,
    pub is_required: bool,
    pub error: Memo<Option<String>>,
}

impl Control {
    pub fn described_by(&self) -> String {
        format!("{}-about", self.name)
    }

    pub fn invalid(&self) -> impl Fn() -> Option<&'static str> + Send + use<> {
        let error = self.error;
        move || error.read().is_some().then_some("true")
    }

    pub fn suggested(&self) -> Vec<String> {
        self.state
            .draft
            .key
            .read_value()
            .defaults
            .all(&self.name)
            .to_vec()
    }

    /// What it is rendered with: the saved draft's values, else the agent's suggestion.
    pub fn initial(&self) -> Vec<String> {
        self.state
            .draft
            .initial
            .read_value()
            .all(&self.name)
            .to_vec()
    }
}

pub(super) fn view(state: FormState, index: usize, field: &Field) -> AnyView {
    let error = state.error(format!("values.{}", field.name));
    let control = Control {
        state,
        name: value_control(index),
        is_required: field.is_required(),
        error,
    };
    let about = about(&control, field);
    let limits = state.schema.read_value().limits();
    let body = match &field.kind {
        FieldKind::Text(settings) => labelled(
            &control,
            field,
            about,
            text::line(&control, settings, limits),
        ),
        FieldKind::Textarea(settings) => labelled(
            &control,
            field,
            about,
            text::area(&control, settings, limits),
        ),
        FieldKind::Number(settings) => {
            labelled(&control, field, about, text::number(&control, settings))
        }
        FieldKind::Date(settings) => {
            labelled(&control, field, about, text::date(&control, settings))
        }
        FieldKind::File(_) => labelled(&control, field, about, files::picker(&control)),
        FieldKind::Select(_) if choices::fits_a_menu(field) => labelled(
            &control,
            field,
            about,
            choices::menu(&control, field.options()),
        ),
        FieldKind::Select(_) | FieldKind::Radio(_) => {
            grouped(&control, field, about, choices::one(&control, field))
        }
        FieldKind::Multiselect(_) => {
            grouped(&control, field, about, choices::many(&control, field))
        }
        FieldKind::Checkbox(_) => (choices::checkbox(&control, field), about).into_any(),
        _ => view! { <p class="failure">"This page cannot show this field. Reload it."</p> }
            .into_any(),
    };
    let note = text::remark(
        state,
        note_control(index),
        format!("notes.{}", field.name),
        "Add a note",
        Some(field),
    );
    view! {
        <div class="field" class:field--invalid=move || error.read().is_some()>{body} {note}</div>
    }
    .into_any()
}

fn labelled(control: &Control, field: &Field, about: AnyView, input: AnyView) -> AnyView {
    let name = control.name.clone();
    let suggested = control.suggested();
    let draft = control.state.draft.values;
    let is_suggested =
        Memo::new(move |_| !suggested.is_empty() && draft.read().all(&name) == suggested);
    view! {
        <div class="field__top">
            <label class="field__label" for=control.name.clone()>{caption(control, field)}</label>
            <span class="suggestion" hidden=move || !is_suggested.get()>{SUGGESTION}</span>
        </div>
        {about}
        {input}
    }
    .into_any()
}

fn grouped(control: &Control, field: &Field, about: AnyView, inputs: AnyView) -> AnyView {
    view! {
        <fieldset id=control.name.clone() aria-describedby=control.described_by()>
            <legend class="field__label">{caption(control, field)}</legend>
            {about}
            {inputs}
        </fieldset>
    }
    .into_any()
}

pub(super) const SUGGESTION: &str = "Agent’s suggestion";

fn caption(control: &Control, field: &Field) -> impl IntoView + use<> {
    let (name, _) = split_label(field.caption());
    // The heading just above says it already.
    let is_title = control.state.schema.read_value().fields.len() == 1
        && control.state.title.read_value().trim() == name;
    let optional = (!field.is_required())
        .then(|| view! { <span class="field__optional">" (optional)"</span> });
    view! {
        <span class:visually-hidden=is_title>
            <bdi inner_html=inline_html(name)></bdi>
            {optional}
        </span>
    }
}

fn about(control: &Control, field: &Field) -> AnyView {
    let (_, rest_of_label) = split_label(field.caption());
    let hint = hint(field);
    let texts = [
        ("field__more", Some(rest_of_label)),
        ("field__help", field.help_text.as_deref()),
        ("field__help", hint.as_deref()),
    ];
    let lines = texts.into_iter().filter_map(|(class, text)| {
        let html = lines_html(text.filter(|text| !text.trim().is_empty())?);
        Some(view! { <p class=class inner_html=html></p> })
    });
    view! {
        <div id=control.described_by()>{lines.collect_view()} {error_message(control.error)}</div>
    }
    .into_any()
}

/// An error that is fixed keeps its room, so that no control moves under the pointer.
pub(super) fn error_message(error: Memo<Option<String>>) -> impl IntoView {
    let last = Memo::new(move |before: Option<&Option<String>>| {
        error.get().or_else(|| before.cloned().flatten())
    });
    move || {
        last.get().map(|message| {
            view! {
                <p class="field__error" class:field__error--fixed=move || error.read().is_none()>
                    <span class="visually-hidden">"Error: "</span>
                    {message}
                </p>
            }
        })
    }
}
