//! Finds the elements of a sheet that a comment is about, and the comment that an element stands for.
//!
//! A row of code has its line in `data-line`, and in a diff its old line in `data-old`. A block of
//! rendered Markdown has its lines in `data-lines`. A change set's file has its `data-path`, and
//! `data-closed` if it takes no comments.

use ask_user_shared::{LineComment, Side, Tab, escape_url_part};
use leptos::prelude::*;
use web_sys::{Element, HtmlElement};

use super::sheet::Sheet;
use crate::browser::dom;

pub(super) const BLOCKS: &str = "[data-lines]";
pub(super) const CELLS: &str = ".code__row > :is(code, ins, del):not([data-closed] *)";

fn line_attribute(side: Side) -> &'static str {
    match side {
        Side::New => "data-line",
        Side::Old => "data-old",
    }
}

pub(super) fn line_of(row: &Element, side: Side) -> Option<u64> {
    row.get_attribute(line_attribute(side))?.parse().ok()
}

pub(super) fn lines_of(block: &Element) -> Option<(u64, u64)> {
    let lines = block.get_attribute("data-lines")?;
    let (from, to) = lines.split_once('-')?;
    from.parse().ok().zip(to.parse().ok())
}

/// The path of the change set's file that `element` is in.
fn path_of(element: &Element) -> Option<String> {
    let escaped = element
        .closest("[data-path]")
        .ok()??
        .get_attribute("data-path")?;
    js_sys::decode_uri_component(&escaped)
        .ok()
        .map(String::from)
}

/// An empty comment on these lines of the file that `element` is in.
pub(super) fn place_at(element: &Element, side: Side, from: u64, to: u64) -> LineComment {
    let mut place = LineComment::new(from, to, String::new());
    place.path = path_of(element);
    place.side = side;
    place
}

impl Sheet {
    /// What holds the lines of a comment's file.
    fn scope_of(self, place: &LineComment) -> Option<Element> {
        let root = self
            .root()
            .filter(|_| self.shows_comments() && self.has_side(place.side))?;
        match &place.path {
            Some(path) if self.state.review.read_value().changes.is_some() => {
                let selector = format!(":scope > [data-path=\"{}\"]", escape_url_part(path));
                root.query_selector(&selector).ok()?
            }
            _ => Some(root.into()),
        }
    }

    /// The rows or the blocks that a comment is about, in order.
    pub fn elements_of(self, place: &LineComment) -> Vec<HtmlElement> {
        let Some(scope) = self.scope_of(place) else {
            return Vec::new();
        };
        if self.tab == Tab::Rendered {
            return blocks_at(&scope, place);
        }
        let attribute = line_attribute(place.side);
        if place.from == place.to {
            return dom::all(&scope, &format!("[{attribute}='{}']", place.to));
        }
        let mut rows = dom::all(&scope, &format!("[{attribute}]"));
        rows.retain(|row| {
            line_of(row, place.side).is_some_and(|line| (place.from..=place.to).contains(&line))
        });
        rows
    }

    /// The element that a comment's box goes after. `None` if its last line is not shown.
    pub fn element_before_box(self, place: &LineComment) -> Option<Element> {
        let scope = self.scope_of(place)?;
        if place.is_on_whole_file() {
            return scope.query_selector(".change__head").ok()?;
        }
        if self.tab != Tab::Rendered {
            let selector = format!("[{}='{}']", line_attribute(place.side), place.to);
            return scope.query_selector(&selector).ok()?;
        }
        let block: Element = blocks_at(&scope, place).pop()?.into();
        // These can hold no box between their own parts.
        Some(block.closest("pre, summary").ok()?.unwrap_or(block))
    }

    /// The fold that hides a comment's last line, and how many of its lines come before that one.
    pub fn fold_with(self, place: &LineComment) -> Option<(Element, u64)> {
        let index = place.to.checked_sub(1)?;
        for fold in dom::all(&self.scope_of(place)?, "[data-fold]") {
            let numbers = fold.get_attribute("data-fold")?;
            let numbers: Vec<u64> = numbers
                .split(',')
                .filter_map(|text| text.parse().ok())
                .collect();
            let [old, new, count] = numbers[..] else {
                continue;
            };
            let first = if place.side.is_new() { new } else { old };
            if (first..first + count).contains(&index) {
                return Some((fold.into(), index - first));
            }
        }
        None
    }
}

/// The fewest blocks that hold a comment's lines, none of them within another. For blank lines, it is
/// the block before them.
fn blocks_at(scope: &Element, place: &LineComment) -> Vec<HtmlElement> {
    let mut blocks: Vec<HtmlElement> = Vec::new();
    let mut before = None;
    for block in dom::all(scope, BLOCKS) {
        match lines_of(&block) {
            Some((_, to)) if to < place.from => before = Some(block),
            Some((from, _)) if from <= place.to => {
                let outer = blocks.last().filter(|outer| outer.contains(Some(&block)));
                match outer.and_then(|outer| lines_of(outer)) {
                    Some((from, to)) if from >= place.from && to <= place.to => continue,
                    Some(_) => drop(blocks.pop()),
                    None => {}
                }
                blocks.push(block);
            }
            _ => {}
        }
    }
    if blocks.is_empty() {
        blocks.extend(before);
    }
    blocks
}
