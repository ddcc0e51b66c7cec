//! Lets a keyboard select text, which browsers otherwise allow only with caret browsing.

use js_sys::Array;
use leptos::ev::{self, KeyboardEvent};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, Selection};

use super::navigation::{first_in_view, matching};
use super::selection::{unit_of, units};
use super::sheet::Sheet;
use crate::browser::dom;
use crate::markup::prelude::*;

const HELP: &str = "Arrow keys move the selection, Shift extends it, Enter comments, Escape stops.";

/// A button that selects the first text in view, and gives the arrow keys to the sheet.
pub(super) fn select_button(sheet: Sheet) -> AnyView {
    let is_selecting = RwSignal::new(false);
    let start = move |_| {
        let Some(root) = sheet.root() else {
            return;
        };
        let steps = steps(sheet);
        dom::focus_in_place(&root);
        is_selecting.set(true);
        select(
            &steps,
            first_in_view(&steps).min(steps.length().saturating_sub(1)),
            false,
        );
    };
    effect(move || {
        let on_key = window_event_listener(ev::keydown, move |event| {
            if is_selecting.get_untracked() && on_key(sheet, &event).is_none() {
                is_selecting.set(false);
            }
        });
        let on_press = window_event_listener(ev::pointerdown, move |_| is_selecting.set(false));
        on_cleanup(|| {
            on_key.remove();
            on_press.remove();
        });
    });
    view! {
        <button
            type="button"
            class="text-button review__wide"
            hidden=move || !sheet.takes_comments()
            on:click=start
        >
            "Select by keyboard"
        </button>
        <p class="review__keys" role="status">{move || is_selecting.get().then_some(HELP)}</p>
    }
}

/// What the up and down keys step through: every line, or every block that has text of its own.
fn steps(sheet: Sheet) -> Array {
    let units = units(sheet);
    matching(
        sheet,
        &format!("{units}:not(:has(> [data-lines]), [hidden] *)"),
    )
}

/// Returns `None` once the person has stopped selecting.
fn on_key(sheet: Sheet, event: &KeyboardEvent) -> Option<()> {
    let selection = window().get_selection().ok()??;
    let extends = event.shift_key();
    match event.key().as_str() {
        _ if sheet.root()?.matches(":focus") != Ok(true) => return None,
        "Escape" => {
            selection.remove_all_ranges().ok()?;
            return None;
        }
        "Enter" | "Tab" => return None,
        "ArrowDown" => step(sheet, &selection, 1, extends),
        "ArrowUp" => step(sheet, &selection, -1, extends),
        "ArrowRight" => step_by_word(&selection, "forward", extends),
        "ArrowLeft" => step_by_word(&selection, "backward", extends),
        _ => return Some(()),
    };
    event.prevent_default();
    Some(())
}

fn step(sheet: Sheet, selection: &Selection, by: i32, extends: bool) -> Option<()> {
    let steps = steps(sheet);
    let current = unit_of(sheet, &selection.focus_node()?)?;
    let index = u32::try_from(steps.index_of(&current, 0) + by).ok()?;
    select(&steps, index, extends)
}

fn select(steps: &Array, index: u32, extends: bool) -> Option<()> {
    let unit: HtmlElement = steps.get(index).dyn_into().ok()?;
    if let Ok(Some(folded)) = unit.closest("details:not([open]) > :not(summary)") {
        folded.parent_element()?.set_attribute("open", "").ok()?;
    }
    let selection = window().get_selection().ok()??;
    if extends {
        selection
            .extend_with_offset(&unit, unit.child_nodes().length())
            .ok()?;
    } else {
        selection.select_all_children(&unit).ok()?;
    }
    dom::bring_into_view(&unit);
    Some(())
}

fn step_by_word(selection: &Selection, direction: &str, extends: bool) -> Option<()> {
    if extends {
        return selection.modify("extend", direction, "word").ok();
    }
    // The first step into a whole block or line selects its first word.
    let is_whole = selection.anchor_node()?.has_type::<web_sys::Element>();
    if direction == "forward" && !is_whole {
        selection.collapse_to_end().ok()?;
        selection.modify("move", "forward", "word").ok()?;
        selection.modify("move", "backward", "word").ok()?;
    } else {
        selection.collapse_to_start().ok()?;
        if !is_whole {
            selection.modify("move", "backward", "word").ok()?;
        }
    }
    selection.modify("extend", "forward", "word").ok()
}
