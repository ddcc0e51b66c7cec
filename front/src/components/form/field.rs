//! One field: its label, help, error and control, in that order, then its note.

use ask_user_shared::{Field, FieldKind, Group};

use super::hint::hint;
use super::{FormState, choices, files, text, time};
use crate::draft::{note_control, value_control};
use crate::markup::prelude::*;
use crate::plain_text::{inline_html, lines_html, split_label};
use crate::words::printable;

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

/// Every field, with each run of fields that share a group under its heading.
pub(super) fn all(state: FormState) -> Vec<AnyView> {
    let fields = state.schema.read_value().fields.clone();
    let mut positions = state.first..;
    let mut views = Vec::new();
    for run in fields.chunk_by(|one, next| one.group == next.group) {
        let members = run
            .iter()
            .zip(&mut positions)
            .map(|(field, index)| view(state, index, field));
        match run.first().and_then(|field| field.group.as_ref()) {
            Some(heading) => views.push(group(heading, members.collect())),
            None => views.extend(members),
        }
    }
    views
}

fn group(heading: &Group, members: Vec<AnyView>) -> AnyView {
    let help = heading.help_text.as_deref().map(lines_html);
    view! {
        <fieldset class="field-group">
            <legend class="field-group__label"><bdi inner_html=inline_html(&heading.label)></bdi></legend>
            {help.map(|html| view! { <p class="field__help" inner_html=html></p> })}
            <div class="field-group__fields">{members}</div>
        </fieldset>
    }
}

fn view(state: FormState, index: usize, field: &Field) -> AnyView {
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
        FieldKind::Datetime(settings) => labelled(
            &control,
            field,
            about,
            time::moment(&control, field, settings),
        ),
        FieldKind::Time(_) => labelled(&control, field, about, time::clock(&control)),
        FieldKind::List(_) => labelled(&control, field, about, text::exact_area(&control, "input")),
        FieldKind::Json(_) => labelled(
            &control,
            field,
            about,
            text::exact_area(&control, "input input--code"),
        ),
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
        FieldKind::Checkbox(_) => (choices::checkbox(&control, field), about).erase(),
        _ => view! { <p class="failure">"This page cannot show this field. Reload it."</p> },
    };
    // An approval has one reason, and no notes on its arguments.
    let note = (state.first == 0).then(|| {
        let path = format!("notes.{}", field.name);
        text::remark(state, note_control(index), path, "Add a note", Some(field))
    });
    view! {
        <div class="field" class:field--invalid=move || error.read().is_some()>{body} {note}</div>
    }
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
}

fn grouped(control: &Control, field: &Field, about: AnyView, inputs: AnyView) -> AnyView {
    view! {
        <fieldset id=control.name.clone() aria-describedby=control.described_by()>
            <legend class="field__label">{caption(control, field)}</legend>
            {about}
            {inputs}
        </fieldset>
    }
}

pub(super) const SUGGESTION: &str = "Agent’s suggestion";

fn caption(control: &Control, field: &Field) -> AnyView {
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
    let outline = match &field.kind {
        FieldKind::Json(settings) => settings.outline.as_deref().map(printable),
        _ => None,
    };
    view! {
        <div id=control.described_by()>
            {lines.collect_view()}
            {outline.map(|outline| view! { <p class="field__help field__outline">{outline}</p> })}
            {error_message(control.error)}
        </div>
    }
}

/// An error that is fixed keeps its room, so that no control moves under the pointer.
pub(super) fn error_message(error: Memo<Option<String>>) -> AnyView {
    let last = Memo::new(move |before: Option<&Option<String>>| {
        error.get().or_else(|| before.cloned().flatten())
    });
    let message = move || {
        last.get().map(|message| {
            view! {
                <p class="field__error" class:field__error--fixed=move || error.read().is_none()>
                    <span class="visually-hidden">"Error: "</span>
                    {message}
                </p>
            }
        })
    };
    message.erase()
}
