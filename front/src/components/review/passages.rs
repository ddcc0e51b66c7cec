//! Highlights the passages that comments quote, without changing the page's elements.

use js_sys::{Array, Function, Reflect};
use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{HtmlElement, Node, Range};

/// `NodeFilter.SHOW_TEXT`.
const TEXT_NODES: u32 = 4;

/// Each place within these elements where the passage stands. White space does not count, since a
/// selection's text has line breaks where the page has none.
pub(super) fn find(elements: &[HtmlElement], passage: &str) -> Vec<Range> {
    let wanted: String = passage.split_whitespace().collect();
    if wanted.is_empty() {
        return Vec::new();
    }
    let nodes = text_nodes(elements).unwrap_or_default();
    // The text without its white space, and for each byte its character's node and offsets in that.
    let mut text = String::new();
    let mut positions = Vec::new();
    for node in &nodes {
        let mut offset = 0;
        for character in node.text_content().unwrap_or_default().chars() {
            let end = offset + character.len_utf16() as u32;
            if !character.is_whitespace() {
                text.push(character);
                positions.resize(text.len(), (node, offset, end));
            }
            offset = end;
        }
    }
    let range_at = |(start, _): (usize, &str)| {
        let (first_node, first_offset, _) = positions.get(start)?;
        let (last_node, _, last_end) = positions.get(start + wanted.len() - 1)?;
        let range = Range::new().ok()?;
        range.set_start(first_node, *first_offset).ok()?;
        range.set_end(last_node, *last_end).ok()?;
        Some(range)
    };
    text.match_indices(&wanted).filter_map(range_at).collect()
}

/// Which of several places is the selected one, from 1. `None` if there is only one.
pub(super) fn occurrence(places: &[Range], selected: &Range) -> Option<u32> {
    let is_before = |place: &&Range| {
        let order = place.compare_boundary_points(Range::START_TO_START, selected);
        order == Ok(-1)
    };
    (places.len() > 1).then(|| places.iter().filter(is_before).count() as u32 + 1)
}

/// Leaves out the text of comments' boxes.
fn text_nodes(elements: &[HtmlElement]) -> Option<Vec<Node>> {
    let mut nodes = Vec::new();
    for element in elements {
        let walker = document()
            .create_tree_walker_with_what_to_show(element, TEXT_NODES)
            .ok()?;
        while let Ok(Some(node)) = walker.next_node() {
            if node.parent_element()?.closest("[data-place]") == Ok(None) {
                nodes.push(node);
            }
        }
    }
    Some(nodes)
}

/// Replaces all the highlights. In a browser without `CSS.highlights`, only a box's label quotes its
/// passage.
pub(super) fn highlight(ranges: &[Range]) {
    let _ = set_highlight(&ranges.iter().collect());
}

fn set_highlight(ranges: &Array) -> Result<JsValue, JsValue> {
    let get = |object: &JsValue, name: &str| Reflect::get(object, &name.into());
    let constructor: Function = get(&window(), "Highlight")?.dyn_into()?;
    let highlight = Reflect::construct(&constructor, ranges)?;
    let registry = get(&get(&window(), "CSS")?, "highlights")?;
    let set: Function = get(&registry, "set")?.dyn_into()?;
    set.call2(&registry, &"commented".into(), &highlight)
}
