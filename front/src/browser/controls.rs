//! Copies between a form's controls and a [`Draft`].
//!
//! The controls own their values and no view is bound to them, so nothing can overwrite what a person types.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlFormElement, HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement};

use crate::draft::Draft;

pub(crate) fn read(form: &HtmlFormElement) -> Draft {
    let entries =
        named_controls(form).filter(|(_, control)| tick_box(control).is_none_or(|input| input.checked()));
    entries.map(|(name, control)| (name, value(&control))).collect()
}

/// Touches only what differs, which leaves the caret where it is.
pub(crate) fn write(form: &HtmlFormElement, draft: &Draft) {
    for (name, control) in named_controls(form) {
        if let Some(input) = tick_box(&control) {
            input.set_checked(draft.all(&name).contains(&input.value()));
            continue;
        }
        let text = draft.text(&name);
        if value(&control) != text {
            let _ = js_sys::Reflect::set(&control, &"value".into(), &text.into());
        }
        if let Some(folded) = control.closest("details").ok().flatten().filter(|_| !text.is_empty()) {
            let _ = folded.set_attribute("open", "");
        }
    }
}

/// The element, if it is a radio button or a checkbox.
fn tick_box(element: &Element) -> Option<&HtmlInputElement> {
    element
        .dyn_ref::<HtmlInputElement>()
        .filter(|input| matches!(input.type_().as_str(), "radio" | "checkbox"))
}

fn named_controls(form: &HtmlFormElement) -> impl Iterator<Item = (String, Element)> {
    let controls = form.elements();
    (0..controls.length()).filter_map(move |index| {
        let control = controls.item(index)?;
        Some((control.get_attribute("name")?, control))
    })
}

fn value(control: &Element) -> String {
    // A half-filled date has no value, and must not pass for one that was left empty.
    let of_input = |input: &HtmlInputElement| {
        if input.validity().bad_input() { "Incomplete".into() } else { input.value() }
    };
    (control.dyn_ref().map(of_input))
        .or_else(|| control.dyn_ref().map(HtmlTextAreaElement::value))
        .or_else(|| control.dyn_ref().map(HtmlSelectElement::value))
        .unwrap_or_default()
}
