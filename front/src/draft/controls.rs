//! Copies between the named controls within an element and a [`Draft`].
//!
//! The controls own their values and no view is bound to them, so no rerender can overwrite what a
//! person types.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement};

use super::{Draft, Edits};
use crate::browser::dom;

const NAMED_CONTROLS: &str = ":is(input, textarea, select)[name]";

/// A half-filled date has no value, and must not pass for one that was left empty.
const INCOMPLETE: &str = "Incomplete";

/// The controls that differ from `draft`, with the values that they show.
pub(crate) fn edits(within: &Element, draft: &Draft) -> Edits {
    let mut shown = Edits::new();
    for control in dom::all(within, NAMED_CONTROLS) {
        let values = shown.entry(name(&control)).or_default();
        let value = value(&control);
        if !value.is_empty() && checkable(&control).is_none_or(|input| input.checked()) {
            values.push(value);
        }
    }
    shown.retain(|name, values| draft.all(name) != values.as_slice());
    shown
}

/// Touches only what differs, which leaves the caret where it is.
pub(crate) fn write(within: &Element, draft: &Draft) {
    for control in dom::all(within, NAMED_CONTROLS) {
        let name = name(&control);
        if let Some(input) = checkable(&control) {
            input.set_checked(draft.all(&name).contains(&input.value()));
            continue;
        }
        let text = draft.text(&name);
        let shown = value(&control);
        // A date fires no input event until it is complete, so the draft may not know of it yet.
        let is_half_typed = shown == INCOMPLETE
            && text.is_empty()
            && control.matches("[type^=date], [type=time]") == Ok(true);
        if shown == text || is_half_typed {
            continue;
        }
        dom::set_value(&control, text);
        if let Ok(Some(folded)) = control.closest("details") {
            let _ = folded.set_attribute("open", "");
        }
    }
}

/// The element, if it is a radio button or a checkbox.
fn checkable(element: &Element) -> Option<&HtmlInputElement> {
    element
        .dyn_ref::<HtmlInputElement>()
        .filter(|input| matches!(input.type_().as_str(), "radio" | "checkbox"))
}

fn name(control: &Element) -> String {
    control.get_attribute("name").unwrap_or_default()
}

fn value(control: &Element) -> String {
    if let Some(input) = control.dyn_ref::<HtmlInputElement>() {
        if input.validity().bad_input() {
            INCOMPLETE.into()
        } else {
            input.value()
        }
    } else if let Some(textarea) = control.dyn_ref::<HtmlTextAreaElement>() {
        textarea.value()
    } else if let Some(select) = control.dyn_ref::<HtmlSelectElement>() {
        select.value()
    } else {
        String::new()
    }
}
