//! The boxes for comments, which stand under the lines that they are about.
//!
//! This keeps the boxes in step with the draft. A box has its comment's place in `data-place`, as
//! JSON, and its text box has the name of the draft's control as its id.

use ask_user_shared::{LineComment, Side};
use leptos::ev::Event;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlTextAreaElement};

use super::passages;
use super::places::{line_of, place_at};
use super::sheet::{Sheet, parse};
use crate::browser::dom;
use crate::draft::{comment_control, comment_values};
use crate::json;
use crate::words::{comment_place, printable};

const BOX: &str = "<div class=line-comment><label></label>\
    <button type=button class=text-button>Remove</button>\
    <textarea class=input rows=2 dir=auto></textarea></div>";

const EARLIER_BOX: &str = "<div class='line-comment line-comment--earlier'>\
    <b></b><p dir=auto></p></div>";

impl Sheet {
    fn text_boxes(self) -> Vec<HtmlTextAreaElement> {
        let found = self.find_all(".line-comment textarea").into_iter();
        found.map(JsCast::unchecked_into).collect()
    }

    /// Shows each of the draft's comments and those of the round before, and removes any other box.
    pub fn sync_comments(self) {
        if self.root().is_none() || !self.shows_comments() {
            return;
        }
        let is_pending = self.state.is_pending.get_untracked();
        let draft = self.state.draft.values;
        let mut comments = draft.read_untracked().named_comments();
        comments.retain(|_| is_pending);
        for text_box in self.text_boxes() {
            let name = text_box.id();
            if comments.iter().any(|(other, _)| *other == name) {
                continue;
            }
            // A box that has the focus stays, or the next keys would go nowhere.
            if is_pending && text_box.matches(":focus") == Ok(true) {
                text_box.set_value(draft.read_untracked().text(&name));
            } else {
                remove_box(&text_box);
            }
        }
        self.show_earlier_comments();
        for (name, comment) in comments {
            match self.find_or_insert_box(&name, &comment) {
                Some(text_box) if text_box.value() != comment.text => {
                    text_box.set_value(&comment.text)
                }
                Some(_) => {}
                None => self.reveal_soon(comment),
            }
        }
        self.mark_places();
    }

    /// Unfolding its line syncs the comments again.
    fn reveal_soon(self, place: LineComment) {
        if self.fold_with(&place).is_some() {
            spawn_local(async move {
                self.reveal(&place).await;
            });
        }
    }

    fn show_earlier_comments(self) {
        let earlier = self.state.earlier.read_untracked();
        let comments = earlier.iter().flat_map(|earlier| &earlier.line_comments);
        for (index, earlier) in comments.enumerate() {
            let id = format!("earlier-comment-{index}");
            if earlier.is_outdated || !self.find_all(&format!("#{id}")).is_empty() {
                continue;
            }
            let comment = &earlier.comment;
            let Some(parts) = self.insert_box(EARLIER_BOX, comment) else {
                self.reveal_soon(comment.clone());
                continue;
            };
            if let [holder, heading, text] = &parts[..] {
                holder.set_id(&id);
                heading
                    .set_text_content(Some(&format!("In the last review · {}", label_of(comment))));
                text.set_text_content(Some(&printable(&comment.text)));
            }
        }
    }

    /// Returns the box and then its parts. `None` if the comment's last line is not shown.
    fn insert_box(self, html: &str, place: &LineComment) -> Option<Vec<web_sys::HtmlElement>> {
        let mut before = self.element_before_box(place)?;
        let parts = dom::all(&parse(html)?, "*");
        let holder = parts.first()?;
        holder
            .set_attribute("data-place", &serde_json::to_string(place).ok()?)
            .ok()?;
        if before.tag_name() == "TR" {
            before = row_for_boxes(&before)?;
        }
        if before.matches("li, td") == Ok(true) {
            before.append_child(holder).ok()?;
            return Some(parts);
        }
        while let Some(next) = before.next_element_sibling()
            && next.has_attribute("data-place")
        {
            before = next;
        }
        before.after_with_node_1(holder).ok()?;
        Some(parts)
    }

    fn find_or_insert_box(self, name: &str, place: &LineComment) -> Option<HtmlTextAreaElement> {
        if let Some(found) = self
            .text_boxes()
            .into_iter()
            .find(|text_box| text_box.id() == name)
        {
            return Some(found);
        }
        let parts = self.insert_box(BOX, place)?;
        let [_, label, remove, text_box] = &parts[..] else {
            return None;
        };
        let words = label_of(place);
        label.set_text_content(Some(&words));
        label.set_attribute("for", name).ok()?;
        remove
            .set_attribute("aria-label", &format!("Remove the comment on {words}"))
            .ok()?;
        text_box.set_id(name);
        text_box.clone().dyn_into().ok()
    }

    /// Focuses a box for this place, in place of any empty one. Returns false if the place is not
    /// shown.
    pub fn start_comment(self, place: &LineComment) -> bool {
        for text_box in self.text_boxes() {
            if text_box.value().is_empty() {
                remove_box(&text_box);
            }
        }
        let text_box = self.find_or_insert_box(&comment_control(place), place);
        if let Some(text_box) = &text_box {
            let _ = text_box.focus();
        }
        self.mark_places();
        text_box.is_some()
    }

    /// Highlights what each box is about.
    fn mark_places(self) {
        for attribute in [mark_attribute(Side::New), mark_attribute(Side::Old)] {
            for element in self.find_all(&format!("[{attribute}]")) {
                let _ = element.remove_attribute(attribute);
            }
        }
        let mut passages = Vec::new();
        for holder in self.find_all("[data-place]") {
            let Some(place) = place_of(&holder) else {
                continue;
            };
            let elements = self.elements_of(&place);
            let found = passages::find(&elements, place.passage.as_deref().unwrap_or_default());
            // An earlier comment counts within its own lines, which a block does not show.
            let is_earlier = holder.class_list().contains("line-comment--earlier");
            let index = match place.occurrence {
                _ if found.len() == 1 => Some(0),
                Some(number) if !is_earlier => (number as usize).checked_sub(1),
                _ => None,
            };
            if let Some(range) = index.and_then(|index| found.get(index)) {
                passages.push(range.clone());
                continue;
            }
            for element in elements {
                let _ = element.set_attribute(mark_attribute(place.side), "");
            }
        }
        passages::highlight(&passages);
    }

    /// A click on a line's number starts a comment, and one on a box's button removes its comment.
    pub fn on_comment_click(self, target: &Element, extends: bool) {
        if !untrack(|| self.takes_comments()) {
            return;
        }
        if let Some(mut place) = self.place_of_number(target) {
            match self.anchor.get_value() {
                Some(anchor)
                    if extends && anchor.path == place.path && anchor.side == place.side =>
                {
                    place.from = place.from.min(anchor.from);
                    place.to = place.to.max(anchor.to);
                }
                _ => self.anchor.set_value(Some(place.clone())),
            }
            self.start_comment(&place);
        } else if target.matches(".line-comment button") == Ok(true)
            && let Some(text_box) = target.next_element_sibling()
        {
            self.state.draft.set(&text_box.id(), &[]);
        }
    }

    /// A removed line is on the old side, and any other on the new.
    fn place_of_number(self, number: &Element) -> Option<LineComment> {
        if number.matches(":is(.code__old, .code__new):not([data-closed] *)") != Ok(true) {
            return None;
        }
        let row = number.parent_element()?;
        let is_removed = number.matches(":has(+ del), :has(+ .code__new + del)") == Ok(true);
        let side = if is_removed { Side::Old } else { Side::New };
        let line = line_of(&row, side).filter(|_| self.has_side(side))?;
        Some(place_at(&row, side, line, line))
    }

    pub fn on_comment_input(self, event: &Event) {
        if let Some(text_box) = dom::target(event)
            && let Some(mut comment) = text_box
                .parent_element()
                .and_then(|holder| place_of(&holder))
        {
            comment.text = event_target_value(event);
            self.state
                .draft
                .save_typed(&text_box.id(), &comment_values(comment));
        }
    }
}

fn mark_attribute(side: Side) -> &'static str {
    match side {
        Side::New => "data-marked",
        Side::Old => "data-marked-old",
    }
}

/// A box stands within its file, so it does not name that.
fn label_of(place: &LineComment) -> String {
    if place.is_on_whole_file() {
        return "This file".into();
    }
    let mut place = place.clone();
    place.path = None;
    comment_place(&place)
}

fn place_of(holder: &Element) -> Option<LineComment> {
    json::parse(&holder.get_attribute("data-place")?)
}

fn remove_box(text_box: &Element) {
    if let Some(holder) = text_box.parent_element() {
        holder.remove();
    }
}

/// The wide cell under a table's row that holds its boxes. It is added if there is none.
fn row_for_boxes(row: &Element) -> Option<Element> {
    let is_for_boxes = |next: &Element| next.class_name() == "line-comments";
    if !row
        .next_element_sibling()
        .is_some_and(|next| is_for_boxes(&next))
    {
        let columns = row.child_element_count();
        let html = format!("<tr class=line-comments><td colspan={columns}></td></tr>");
        row.insert_adjacent_html("afterend", &html).ok()?;
    }
    row.next_element_sibling()?.first_element_child()
}
