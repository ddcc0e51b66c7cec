//! Highlights the passages that comments quote, without changing the page's elements.

use js_sys::{Array, Function, Reflect};
use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{HtmlElement, Node, Range};

/// `NodeFilter.SHOW_TEXT`.
const TEXT_NODES: u32 = 4;

/// The first place within these elements where the passage stands. White space does not count, since
/// a selection's text has line breaks where the page has none.
pub(super) fn find(elements: &[HtmlElement], passage: &str) -> Option<Range> {
    let wanted: Vec<u16> = passage
        .split_whitespace()
        .flat_map(str::encode_utf16)
        .collect();
    let nodes = text_nodes(elements)?;
    // The text without its white space, and for each unit its node and its offset in that.
    let mut units = Vec::new();
    let mut positions = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let text = node.text_content().unwrap_or_default();
        for (offset, unit) in text.encode_utf16().enumerate() {
            if !char::from_u32(unit.into()).is_some_and(char::is_whitespace) {
                units.push(unit);
                positions.push((index, offset as u32));
            }
        }
    }
    let start = units
        .windows(wanted.len().max(1))
        .position(|window| window == wanted)?;
    let (first_node, first_offset) = positions[start];
    let (last_node, last_offset) = positions[start + wanted.len() - 1];
    let range = Range::new().ok()?;
    range.set_start(&nodes[first_node], first_offset).ok()?;
    range.set_end(&nodes[last_node], last_offset + 1).ok()?;
    Some(range)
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
