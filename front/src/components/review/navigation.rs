//! Goes to the next or the previous change of a diff.

use js_sys::Array;
use wasm_bindgen::JsCast;
use web_sys::Element;

use super::sheet::Sheet;
use crate::browser::dom;
use crate::components::icon::Icon;
use crate::markup::prelude::*;

/// The first row of each run of changed lines, and each file that has none.
const CHANGES: &str =
    ":is([data-change], .change__body:not(:has([data-change]))):not([hidden], [hidden] *)";

/// The bars that stay at the top of the window are less high than this, in CSS pixels.
const TOP_MARGIN: f64 = 96.0;

/// A JavaScript array, so that a long list costs no call for each item.
pub(super) fn matching(sheet: Sheet, selector: &str) -> Array {
    let found = sheet
        .root()
        .and_then(|root| root.query_selector_all(selector).ok());
    found.map(|found| Array::from(&found)).unwrap_or_default()
}

fn top_of(elements: &Array, index: u32) -> f64 {
    elements
        .get(index)
        .unchecked_into::<Element>()
        .get_bounding_client_rect()
        .top()
}

/// The position of the first element that has not scrolled out at the top. It measures only a few,
/// since measuring one makes the browser lay out its group.
pub(super) fn first_in_view(elements: &Array) -> u32 {
    let mut low = 0;
    let mut high = elements.length();
    while low < high {
        let middle = low.midpoint(high);
        if top_of(elements, middle) < TOP_MARGIN {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

/// Steps from the change that was last gone to, unless the person has scrolled away from it.
fn go(sheet: Sheet, by: i32) -> Option<()> {
    let changes = matching(sheet, CHANGES);
    let last = sheet.find_all("[data-current]").pop();
    let window_height = window().inner_height().ok()?.as_f64()?;
    let current = last
        .as_ref()
        .and_then(|last| u32::try_from(changes.index_of(last, 0)).ok())
        .filter(|index| (0.0..window_height).contains(&top_of(&changes, *index)));
    let index = match current {
        Some(index) => index.checked_add_signed(by)?,
        None => first_in_view(&changes).checked_add_signed(by.min(0))?,
    };
    let change: Element = changes.get(index).dyn_into().ok()?;
    if let Some(last) = last {
        last.remove_attribute("data-current").ok()?;
    }
    change.set_attribute("data-current", "").ok()?;
    dom::scroll_to_top(&change);
    Some(())
}

pub(super) fn buttons(sheet: Sheet) -> AnyView {
    let button = move |label: &'static str, icon: Icon, by: i32| {
        view! {
            <button
                type="button"
                class="review__step"
                aria-label=label
                title=label
                on:click=move |_| {
                    go(sheet, by);
                }
            >
                {icon.view()}
            </button>
        }
    };
    view! {
        <div class="review__steps">
            {button("Previous change", Icon::Up, -1)} {button("Next change", Icon::Down, 1)}
        </div>
    }
}
