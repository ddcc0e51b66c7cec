//! Controls that are typed into. None has `maxlength`, which would cut a paste silently.

use ask_user_shared::{
    DateField, Field, Limits, MAX_REMARK_LENGTH, NumberField, TextField, TextFormat, text_length,
};
use leptos::ev::MouseEvent;
use leptos::html::{Details, Textarea};

use super::FormState;
use super::field::{Control, error_message};
use crate::draft::number;
use crate::markup::prelude::*;
use crate::words::{pluralize, printable, textarea_html};

pub(super) fn line(control: &Control, settings: &TextField, limits: &Limits) -> AnyView {
    let keyboard = settings.format.map(|format| match format {
        TextFormat::Email => "email",
        TextFormat::Uri => "url",
        _ => "text",
    });
    let input = input(control, "input", settings.placeholder.as_deref(), keyboard);
    (
        input,
        counter(
            control.state,
            control.name.clone(),
            settings.longest(limits),
        ),
    )
        .erase()
}

/// Not `type="number"`, which discards what it cannot read and changes under the scroll wheel.
pub(super) fn number(control: &Control, settings: &NumberField) -> AnyView {
    // A phone's number pad has no minus.
    let is_never_negative = settings
        .min
        .as_ref()
        .or(settings.exclusive_min.as_ref())
        .and_then(|min| min.as_f64())
        .is_some_and(|min| min >= 0.0);
    let keyboard = is_never_negative.then_some(if settings.is_integer() {
        "numeric"
    } else {
        "decimal"
    });
    let draft = control.state.draft.values;
    let name = control.name.clone();
    let is_integer = settings.is_integer();
    // Someone who writes 1.500 for fifteen hundred sees the misunderstanding before it is sent.
    let reading = move || {
        let draft = draft.read();
        let typed = draft.text(&name).trim();
        let read = number::parse(typed, is_integer).ok()?.to_string();
        (read != typed).then(|| format!("Read as {read}"))
    };
    let input = input(
        control,
        "input input--number",
        settings.placeholder.as_deref(),
        keyboard,
    );
    view! { {input} <p class="field__help" aria-live="polite">{reading}</p> }
}

pub(super) fn date(control: &Control, settings: &DateField) -> AnyView {
    view! {
        <input
            type="date"
            id=control.name.clone()
            name=control.name.clone()
            class="input input--number"
            min=settings.min.clone()
            // Without a last day, browsers take years of six digits.
            max=settings.max.clone().unwrap_or("9999-12-31".into())
            value=control.initial().concat()
            required=control.is_required
            aria-invalid=control.invalid()
            aria-describedby=control.described_by()
        />
    }
}

fn input(
    control: &Control,
    class: &'static str,
    placeholder: Option<&str>,
    keyboard: Option<&'static str>,
) -> AnyView {
    view! {
        <input
            type="text"
            id=control.name.clone()
            name=control.name.clone()
            class=class
            dir="auto"
            inputmode=keyboard
            autocapitalize=keyboard.map(|_| "off")
            spellcheck=keyboard.map(|_| "false")
            value=control.initial().concat()
            placeholder=placeholder.map(printable)
            required=control.is_required
            aria-invalid=control.invalid()
            aria-describedby=control.described_by()
        />
    }
}

pub(super) fn area(control: &Control, settings: &TextField, limits: &Limits) -> AnyView {
    let content = textarea_html(&control.initial().concat());
    view! {
        <textarea
            id=control.name.clone()
            name=control.name.clone()
            class="input"
            rows="4"
            dir="auto"
            placeholder=settings.placeholder.as_deref().map(printable)
            required=control.is_required
            aria-invalid=control.invalid()
            aria-describedby=control.described_by()
            inner_html=content
        ></textarea>
        {counter(control.state, control.name.clone(), settings.longest(limits))}
    }
}

/// A box for text that a phone must not correct: a list, or JSON.
pub(super) fn exact_area(control: &Control, class: &'static str) -> AnyView {
    view! {
        <textarea
            id=control.name.clone()
            name=control.name.clone()
            class=class
            rows="3"
            dir="auto"
            spellcheck="false"
            autocapitalize="off"
            required=control.is_required
            aria-invalid=control.invalid()
            aria-describedby=control.described_by()
            inner_html=textarea_html(&control.initial().concat())
        ></textarea>
    }
}

/// A folded box for the person's own words about `field`, or about the whole question.
pub(super) fn remark(
    state: FormState,
    name: String,
    path: String,
    prompt: &'static str,
    field: Option<&Field>,
) -> AnyView {
    let subject = field.map(|field| format!(" on {}", printable(field.caption())));
    let label = subject
        .as_ref()
        .map_or_else(|| "Comment".to_owned(), |subject| format!("Note{subject}"));
    let error = state.error(path);
    let text = state.draft.initial.read_value().text(&name).to_owned();
    let details = NodeRef::<Details>::new();
    let text_box = NodeRef::<Textarea>::new();
    // Opened by hand, so that the box has the focus before the next key arrives.
    let on_click = move |event: MouseEvent| {
        let Some((details, text_box)) = details.get_untracked().zip(text_box.get_untracked())
        else {
            return;
        };
        if !details.has_attribute("open") {
            event.prevent_default();
            let _ = details.set_attribute("open", "");
            let _ = text_box.focus();
        }
    };
    view! {
        <details class="remark" open=!text.is_empty() node_ref=details>
            <summary on:click=on_click>
                {prompt}
                <span class="visually-hidden">{subject}</span>
            </summary>
            {error_message(error)}
            <textarea
                id=name.clone()
                name=name.clone()
                class="input"
                rows="2"
                dir="auto"
                aria-label=label
                node_ref=text_box
                inner_html=textarea_html(&text)
            ></textarea>
            {counter(state, name, MAX_REMARK_LENGTH as u64)}
        </details>
    }
}

pub(super) fn counter(state: FormState, name: String, limit: u64) -> AnyView {
    let length = Memo::new(move |_| text_length(state.draft.values.read().text(&name)) as u64);
    let is_over = move || length.get() > limit;
    let words = move || {
        let length = length.get();
        let side = if is_over() { "too many" } else { "left" };
        let is_near = length > 0 && length * 5 >= limit * 4;
        is_near.then(|| {
            format!(
                "{} {side}",
                pluralize(length.abs_diff(limit), "character", "characters")
            )
        })
    };
    view! {
        <p class="field__count" class:field__count--over=is_over aria-live="polite">{words}</p>
    }
}
