//! Which of an agent's tags and attributes take effect.

use super::tags::{Piece, Tag, pieces};
use super::writer::attribute;

pub(super) const BLOCK_TAGS: &str = "blockquote caption center dd details div dl dt figcaption \
    figure h1 h2 h3 h4 h5 h6 hr li ol p pre summary table tbody td tfoot th thead tr ul";

pub(super) const INLINE_TAGS: &str = "a abbr b br cite code del dfn em i img ins kbd mark picture \
    q rp rt ruby s samp small source span strike strong sub sup tt u var wbr";

/// Elements of a page or a form, which prose has no use for.
const PAGE_TAGS: &str = "article aside body button footer form head header html input label main \
    nav section select style svg textarea";

/// The largest width, height, span or start of a list that is kept.
const MAX_NUMBER: u16 = 2_000;

fn find(names: &'static str, name: &str) -> Option<&'static str> {
    let mut names = names.split(' ');
    names.find(|known| known.eq_ignore_ascii_case(name))
}

/// The tag's name in lower case, if it is harmless. A tag with a script in it is not, so that the
/// reader sees the script.
pub(super) fn name(tag: &Tag) -> Option<&'static str> {
    let is_handler = |key: &str| key.get(..2).is_some_and(|on| on.eq_ignore_ascii_case("on"));
    // Words without a value are more likely prose, as in `a <b and c> d`.
    let has_values = tag.source.contains('=');
    let is_word = |key: &str| !has_values && !key.eq_ignore_ascii_case("open");
    let mut attributes = tag.attributes.iter();
    if attributes.any(|(key, _)| is_handler(key) || is_word(key)) {
        return None;
    }
    find(BLOCK_TAGS, tag.name).or_else(|| find(INLINE_TAGS, tag.name))
}

pub(super) fn is_block(name: &str) -> bool {
    find(BLOCK_TAGS, name).is_some()
}

/// Whether the element has no end tag.
pub(super) fn is_void(name: &str) -> bool {
    matches!(name, "br" | "hr" | "img" | "source" | "wbr")
}

/// The elements that this one must be directly inside. Empty if it can be anywhere.
pub(super) fn parents(name: &str) -> &'static [&'static str] {
    match name {
        "caption" | "tbody" | "tfoot" | "thead" => &["table"],
        "tr" => &["table", "tbody", "tfoot", "thead"],
        "td" | "th" => &["tr", "table", "tbody", "thead"],
        "li" => &["ol", "ul"],
        "dd" | "dt" => &["dl"],
        "source" => &["picture"],
        "summary" => &["details"],
        _ => &[],
    }
}

/// The attributes that lay an element out, written anew from their checked values.
pub(super) fn layout(tag: &Tag, name: &str) -> String {
    let mut kept = String::new();
    for (key, allowed) in [("align", "left center right"), ("dir", "ltr rtl auto")] {
        if let Some(value) = tag.value(key).and_then(|value| find(allowed, &value)) {
            kept += &attribute(key, value);
        }
    }
    let numbers: &[&str] = match name {
        "img" => &["width", "height"],
        "td" | "th" => &["colspan", "rowspan"],
        "ol" => &["start"],
        _ => &[],
    };
    for key in numbers {
        let value = tag.value(key).unwrap_or_default();
        let number = value.trim_end_matches("px").parse::<u16>();
        if let Ok(number @ 1..=MAX_NUMBER) = number {
            kept += &attribute(key, &number.to_string());
        }
    }
    if name == "details" && tag.value("open").is_some() {
        kept += " open";
    }
    kept
}

/// Whether a whole text is a piece of a web page. Without its styles and controls it would mislead,
/// so it is shown as code.
pub(super) fn is_mock_up(text: &str) -> bool {
    let text = text.trim();
    if !text.starts_with('<') || !text.ends_with('>') || text.contains("```") {
        return false;
    }
    if text.starts_with("<details") {
        return false;
    }
    pieces(text).any(|piece| match piece {
        Piece::Tag(tag) if !tag.name.eq_ignore_ascii_case("img") => {
            let is_styled = tag.value("style").is_some() || tag.value("class").is_some();
            is_styled || find(PAGE_TAGS, tag.name).is_some()
        }
        _ => false,
    })
}
