//! Controls that are chosen from.

use ask_user_shared::{Choice, Field};

use super::field::{Control, SUGGESTION};
use super::previews::Previews;
use super::text::counter;
use crate::browser::dom;
use crate::draft::{OTHER, TICKED, option_at, other_control};
use crate::markup::prelude::*;
use crate::plain_text::{inline_html, lines_html, split_label};
use crate::words::{printable, textarea_html};

/// A longer list gets a filter.
const MAX_UNFILTERED_OPTIONS: usize = 10;

/// What a closed menu shows in full on a phone.
const MAX_MENU_LABEL_BYTES: usize = 32;

/// A native menu cannot wrap, describe or filter its options. A `select` that needs that becomes
/// radio buttons.
pub(super) fn fits_a_menu(field: &Field) -> bool {
    let is_brief = |option: &Choice| {
        let has_extras =
            option.description.is_some() || option.preview.is_some() || option.is_recommended();
        let has_code = option.caption().contains('`');
        !has_extras && !has_code && option.caption().len() <= MAX_MENU_LABEL_BYTES
    };
    !field.allows_other()
        && field.options().len() <= MAX_UNFILTERED_OPTIONS
        && field.options().iter().all(is_brief)
}

pub(super) fn menu(control: &Control, options: &[Choice]) -> AnyView {
    let initial = control.initial();
    let options = options.iter().enumerate().map(|(position, option)| {
        let value = position.to_string();
        let is_selected = initial.contains(&value);
        view! { <option value=value selected=is_selected>{printable(option.caption())}</option> }
    });
    view! {
        <select
            id=control.name.clone()
            name=control.name.clone()
            class="input input--menu"
            required=control.is_required
            aria-invalid=control.invalid()
            aria-describedby=control.described_by()
        >
            <option value="">{if control.is_required { "Choose…" } else { "No answer" }}</option>
            {options.collect_view()}
        </select>
    }
}

pub(super) fn one(control: &Control, field: &Field) -> AnyView {
    let state = control.state;
    let name = StoredValue::new(control.name.clone());
    let clear = move |_| {
        state.draft.set(&name.read_value(), &[]);
        dom::focus_control(&name.read_value());
    };
    let is_empty = move || state.draft.values.read().all(&name.read_value()).is_empty();
    let clear_button = (!control.is_required).then(|| {
        view! {
            <button type="button" class="text-button choices__clear" hidden=is_empty on:click=clear>
                "Clear choice"
            </button>
        }
    });
    (list(control, field, "radio"), clear_button).erase()
}

pub(super) fn many(control: &Control, field: &Field) -> AnyView {
    list(control, field, "checkbox")
}

pub(super) fn checkbox(control: &Control, field: &Field) -> AnyView {
    let is_suggested = !control.suggested().is_empty();
    view! {
        <label class="choice-box choice choice--lone">
            <input
                type="checkbox"
                id=control.name.clone()
                name=control.name.clone()
                value=TICKED
                checked=!control.initial().is_empty()
                required=control.is_required
                aria-invalid=control.invalid()
                aria-describedby=control.described_by()
            />
            <span class="choice__label">
                <bdi inner_html=inline_html(split_label(field.caption()).0)></bdi>
                {control
                    .is_required
                    .then(|| view! { <span class="field__optional">" (required)"</span> })}
            </span>
            {suggestion(is_suggested)}
        </label>
    }
}

fn list(control: &Control, field: &Field, kind: &'static str) -> AnyView {
    let draft = control.state.draft.values;
    let suggested = control.suggested();
    let initial = control.initial();
    let filter = RwSignal::new(String::new());
    let searchable = |option: &Choice| {
        format!(
            "{}\n{}",
            option.caption(),
            option.description.as_deref().unwrap_or_default()
        )
    };
    let texts = StoredValue::new(
        field
            .options()
            .iter()
            .map(|option| searchable(option).to_lowercase())
            .collect::<Vec<_>>(),
    );
    let matches = Memo::new(move |_| {
        texts
            .read_value()
            .iter()
            .map(|text| text.contains(&*filter.read()))
            .collect::<Vec<_>>()
    });

    let previews = Previews::of(control, field);
    let is_grid = previews.are_pictures();
    let row = |(position, option): (usize, &Choice)| {
        let name = control.name.clone();
        let value = position.to_string();
        let is_suggested = suggested.contains(&value);
        let input = view! {
            <input
                type=kind
                name=name.clone()
                value=value.clone()
                checked=initial.contains(&value)
            />
        };
        // What is chosen stays in view, so that nothing is sent unseen.
        let is_hidden = move || {
            matches.read().get(position) != Some(&true) && !draft.read().all(&name).contains(&value)
        };
        let description = option
            .description
            .as_deref()
            .filter(|text| !text.trim().is_empty())
            .map(lines_html);
        let preview = previews.view(option);
        view! {
            <div class="choice-box" hidden=is_hidden>
                <label class="choice">
                    {input}
                    <span class="choice__label" dir="auto">
                        <span inner_html=inline_html(option.caption())></span>
                        {
                            option.is_recommended().then(
                                || view! { " " <span class="choice__badge">"Recommended"</span> },
                            )
                        }
                    </span>
                    {suggestion(is_suggested)}
                    {description.map(
                        |html| view! { <span class="choice__description" inner_html=html></span> },
                    )}
                </label>
                {preview}
            </div>
        }
    };
    let rows = field.options().iter().enumerate().map(row).collect_view();
    let other = field.allows_other().then(|| other(control, field, kind));
    let total = field.options().len();
    if total <= MAX_UNFILTERED_OPTIONS {
        return view! { <div class="choices" class:choices--grid=is_grid>{rows} {other}</div> };
    }
    let match_count = move || match matches.read().iter().filter(|is_match| **is_match).count() {
        count if count == total => format!("{total} options"),
        count => format!("{count} of {total} options match"),
    };
    let name = control.name.clone();
    let options = field.options().to_vec();
    // A choice may be scrolled out of view, and the agent's default may never have been seen at
    // all.
    let chosen = move || {
        let draft = draft.read();
        let describe = |position: &String| {
            let caption = match position.as_str() {
                OTHER => "Other".into(),
                _ => printable(option_at(&options, position)?.caption()),
            };
            Some(if suggested.contains(position) {
                format!("{caption} ({SUGGESTION})")
            } else {
                caption
            })
        };
        let chosen: Vec<String> = draft.all(&name).iter().filter_map(describe).collect();
        if chosen.is_empty() {
            "Chosen: nothing".into()
        } else {
            format!("Chosen: {}", chosen.join(", "))
        }
    };
    view! {
        <div class="choices__filter">
            <input
                type="search"
                class="input"
                placeholder="Filter"
                aria-label=format!("Filter the options of {}", printable(field.caption()))
                on:input=move |event| filter.set(event_target_value(&event).trim().to_lowercase())
            />
            <span aria-live="polite">{match_count}</span>
        </div>
        <div class="choices choices--long" class:choices--grid=is_grid>{rows}</div>
        {other.map(|other| view! { <div class="choices">{other}</div> })}
        <p class="choices__chosen">{chosen}</p>
    }
}

/// The box for the person's own text shows only while Other is chosen, so that no text seems to
/// count and does not.
fn other(control: &Control, field: &Field, kind: &'static str) -> AnyView {
    let name = other_control(&control.name);
    let limit = control.state.schema.read_value().limits().text;
    let box_name = name.clone();
    let is_chosen = control.initial().iter().any(|value| value == OTHER);
    let text = textarea_html(control.state.draft.initial.read_value().text(&name));
    // Arrow keys pass over the option without a click of the pointer, and must be able to go on.
    let on_click = move |event: leptos::ev::MouseEvent| {
        let name = box_name.clone();
        if event.detail() > 0 {
            request_animation_frame(move || dom::focus_control(&name));
        }
    };
    view! {
        <div class="choice-box">
            <label class="choice" on:click=on_click>
                <input type=kind name=control.name.clone() value=OTHER checked=is_chosen />
                <span class="choice__label">"Other"</span>
            </label>
            <div class="choice__other">
                <textarea
                    name=name.clone()
                    class="input"
                    rows="2"
                    dir="auto"
                    inner_html=text
                    aria-label=format!("Your own answer to {}", printable(field.caption()))
                ></textarea>
                {counter(control.state, name, limit as u64)}
            </div>
        </div>
    }
}

fn suggestion(is_suggested: bool) -> Option<AnyView> {
    is_suggested.then(|| view! { <span class="suggestion">{SUGGESTION}</span> })
}
