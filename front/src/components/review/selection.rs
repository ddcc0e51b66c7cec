//! Offers a comment on whatever the person selects, with a mouse, a finger or the keyboard.

use ask_user_shared::{LineComment, MAX_PASSAGE_LENGTH, Side, Tab};
use leptos::ev::{self, KeyboardEvent, MouseEvent};
use leptos::html::Button;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, Node, Range};

use super::passages;
use super::places::{BLOCKS, CELLS, line_of, lines_of, place_at};
use super::sheet::Sheet;
use crate::browser::dom;
use crate::keys;
use crate::markup::prelude::*;

/// The height of the button with its gap, in CSS pixels.
const BUTTON_ROOM: f64 = 76.0;

thread_local! {
    /// Fires when the page's selection changes. One listener serves every sheet.
    static SELECTION_CHANGED: ArcTrigger = {
        let trigger = ArcTrigger::new();
        let notifier = trigger.clone();
        dom::listen(&document(), "selectionchange", move |_| notifier.notify());
        trigger
    };
}

/// What is selected, if anything.
pub(super) fn current() -> Option<Range> {
    let selection = window().get_selection().ok()??;
    selection
        .get_range_at(0)
        .ok()
        .filter(|range| !range.collapsed())
}

/// What a selection is counted in.
pub(super) fn units(sheet: Sheet) -> &'static str {
    if sheet.tab == Tab::Rendered {
        BLOCKS
    } else {
        CELLS
    }
}

/// The block or the line that a node is in, if that is within this sheet.
pub(super) fn unit_of(sheet: Sheet, node: &Node) -> Option<Element> {
    let element = match node.dyn_ref::<Element>() {
        Some(element) => element.clone(),
        None => node.parent_element()?,
    };
    let is_in_box = element.closest("[data-place]") != Ok(None);
    let unit = element.closest(units(sheet)).ok()??;
    (!is_in_box && sheet.root()?.contains(Some(&unit))).then_some(unit)
}

/// The units that the selection touches. In a change set they end with the first one's file.
fn selected_units(sheet: Sheet, range: &Range) -> Option<Vec<HtmlElement>> {
    let first = unit_of(sheet, &range.start_container().ok()?)?;
    let scope = first
        .closest("[data-path]")
        .ok()?
        .or(sheet.root().map(Into::into))?;
    let all = dom::all(&scope, units(sheet)).into_iter();
    let mut selected: Vec<HtmlElement> = all
        .skip_while(|unit| !unit.is_same_node(Some(&first)))
        .take_while(|unit| range.intersects_node(unit) == Ok(true))
        .collect();
    // A triple click selects up to the very start of the next unit.
    let end = range.end_container().ok()?;
    while selected.len() > 1
        && range.end_offset() == Ok(0)
        && selected.pop_if(|last| last.contains(Some(&end))).is_some()
    {}
    Some(selected)
}

fn selected_place(sheet: Sheet) -> Option<LineComment> {
    let range = current()?;
    let selected = selected_units(sheet, &range)?;
    let first = selected.first()?;
    let last = selected.last()?;
    if sheet.tab == Tab::Rendered {
        let (from, first_end) = lines_of(first)?;
        let (last_start, to) = lines_of(last)?;
        let mut place = LineComment::new(from.min(last_start), to.max(first_end), String::new());
        place.passage = selected_words();
        if let Some(passage) = &place.passage {
            let places = passages::find(&sheet.elements_of(&place), passage);
            place.occurrence = passages::occurrence(&places, &range);
        }
        return Some(place);
    }
    let has = |tag: &str| selected.iter().any(|cell| cell.tag_name() == tag);
    // Side by side, a selection of removed lines also crosses the added ones beside them.
    let is_within_removed = first.tag_name() == "DEL" && last.tag_name() == "DEL";
    let is_removed = is_within_removed || (has("DEL") && !has("INS"));
    let side = if is_removed { Side::Old } else { Side::New };
    let rows = selected.iter().filter_map(|cell| cell.parent_element());
    let lines: Vec<u64> = rows.filter_map(|row| line_of(&row, side)).collect();
    sheet
        .has_side(side)
        .then_some(place_at(first, side, *lines.first()?, *lines.last()?))
}

/// `None` if the selection has no text, or so much that its lines say more than a quote would.
fn selected_words() -> Option<String> {
    let text = String::from(window().get_selection().ok()??.to_string());
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let length = ask_user_shared::text_length(&words);
    (1..=MAX_PASSAGE_LENGTH).contains(&length).then_some(words)
}

/// A button that appears under a selection.
pub(super) fn comment_button(sheet: Sheet) -> AnyView {
    let button = NodeRef::<Button>::new();
    let place = RwSignal::new(None::<LineComment>);
    // A tap can clear the selection before its click arrives.
    let is_pressed = StoredValue::new(false);
    effect(move || {
        SELECTION_CHANGED.with(ArcTrigger::track);
        let found = sheet
            .takes_comments()
            .then(|| selected_place(sheet))
            .flatten();
        if found.is_none() && is_pressed.get_value() {
            return;
        }
        if found.is_some() {
            keys::pause_shortcuts();
            move_under_selection(sheet, button.get_untracked());
        }
        place.set(found);
    });
    let start = move || {
        is_pressed.set_value(false);
        // The browser tells of a new selection only after a moment, so look again.
        let last_known = place.try_update(Option::take).flatten();
        if let Some(place) = selected_place(sheet).or(last_known) {
            if let Ok(Some(selection)) = window().get_selection() {
                let _ = selection.remove_all_ranges();
            }
            sheet.start_comment(&place);
        }
    };
    effect(move || {
        let on_key = window_event_listener(ev::keydown, move |event: KeyboardEvent| {
            let is_on_control =
                dom::target_matches(&event, "a, input, textarea, select, button, summary");
            if is_on_control || place.read_untracked().is_none() {
                return;
            }
            if event.key() == "Enter" {
                event.prevent_default();
                start();
            } else if keys::is_text(&event) {
                // The new box takes the focus at once, so the browser types the character into it.
                start();
            }
        });
        on_cleanup(|| on_key.remove());
    });
    view! {
        <button
            type="button"
            class="button button--primary selection-button"
            hidden=move || place.read().is_none()
            node_ref=button
            on:pointerdown=move |_| is_pressed.set_value(true)
            on:pointercancel=move |_| is_pressed.set_value(false)
            on:mousedown=|event: MouseEvent| event.prevent_default()
            on:click=move |_| start()
        >
            "Comment on this"
        </button>
    }
}

/// If the verdict's bar would hide it there, it goes above the selection.
fn move_under_selection(sheet: Sheet, button: Option<web_sys::HtmlButtonElement>) -> Option<()> {
    let selected = current()?.get_bounding_client_rect();
    let frame = sheet.root()?.parent_element()?.get_bounding_client_rect();
    let style = HtmlElement::style(&button?.unchecked_into());
    let middle = (selected.left() + selected.right()) / 2.0;
    style
        .set_property("--x", &format!("{}px", middle - frame.left()))
        .ok()?;
    let verdict_bar = dom::find::<Element>(".verdict")?;
    let lowest = verdict_bar.get_bounding_client_rect().top() - BUTTON_ROOM;
    let mut y = selected.bottom();
    if y > lowest {
        y = (selected.top() - BUTTON_ROOM).max(BUTTON_ROOM).min(lowest);
    }
    style
        .set_property("--y", &format!("{}px", y - frame.top()))
        .ok()
}
