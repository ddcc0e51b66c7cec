//! Writes an agent's own HTML. A harmless tag is written anew, with only its checked attributes.
//! Anything else is shown as text.

use comrak::Node;
use comrak::nodes::{NodeValue, Sourcepos};

use super::harmless;
use super::tags::{Piece, Tag, pieces};
use super::writer::{MAX_DEPTH, Writer, attribute};

/// An agent's tag counts as this many elements. If it is badly nested, the sanitiser repairs that
/// with copies of the tags around it.
const RAW_TAG_COST: usize = 8;

impl Writer<'_> {
    pub fn html_block(&mut self, html: &str, position: Sourcepos) {
        let first_line = position.start.line;
        let lines = self.lines(position);
        if !self.begins_harmlessly(html) {
            self.close_raw_paragraph();
            self.html_source(html, first_line, &lines);
            return;
        }
        self.end_tags = end_tags(html).collect();
        let is_block = |piece| matches!(piece, Piece::Tag(tag) if harmless::is_block(tag.name));
        // A lone tag, such as `<sub>`, may be meant for the blocks that follow.
        let is_lone_tag = pieces(html.trim()).count() == 1 && !html.contains("<img");
        let is_paragraph = !is_lone_tag && !pieces(html).any(is_block);
        if is_paragraph {
            self.close_raw_paragraph();
            self.start("p", &format!(" dir=\"auto\"{lines}"));
        }
        let (_, last) = self.source.span(position);
        let mut line = first_line;
        for piece in pieces(html) {
            if self.is_full() {
                break;
            }
            let rest = self.lines_between(self.source.number(line), last);
            self.piece(&piece, line, Some(&rest));
            line += piece.source().matches('\n').count();
        }
        if is_paragraph {
            self.end();
        }
    }

    pub fn html_inline(&mut self, html: &str, line: usize) {
        match pieces(html).next() {
            Some(piece @ Piece::Tag(_)) if piece.source() == html => self.piece(&piece, line, None),
            _ => self.as_source(html, line),
        }
    }

    /// Notes the end tags in a paragraph, a heading or a cell, before it is written.
    pub fn note_end_tags(&mut self, parent: Node) {
        self.end_tags.clear();
        for node in parent.descendants() {
            if let NodeValue::HtmlInline(html) = &node.data().value {
                self.end_tags.extend(end_tags(html));
            }
        }
    }

    /// As in a browser, a block ends the paragraph before it.
    pub fn close_raw_paragraph(&mut self) {
        if let Some(index) = self.find_raw(|open| open.name == "p") {
            self.close_from(index);
        }
    }

    /// A comment may stand before harmless tags, or between those of an open element.
    fn begins_harmlessly(&self, html: &str) -> bool {
        let mut tags = pieces(html.trim_start()).filter(|piece| match piece {
            Piece::Text(text) => !text.trim().is_empty(),
            Piece::Comment(_) => false,
            Piece::Tag(_) => true,
        });
        match tags.next() {
            Some(Piece::Tag(tag)) => harmless::name(&tag).is_some(),
            Some(_) => html.trim_start().starts_with("<!--"),
            None => true,
        }
    }

    /// If the piece is in a block of HTML, `block` is the attribute with that block's remaining lines.
    fn piece(&mut self, piece: &Piece, line: usize, block: Option<&str>) {
        match piece {
            Piece::Text(text) => self.text(&htmlize::unescape(*text), line),
            Piece::Comment(comment) => {
                let lines = block.unwrap_or_default();
                self.start("span", &format!(" class=\"markdown-source\"{lines}"));
                self.text(comment, line);
                self.end();
            }
            Piece::Tag(tag) => {
                let is_written = match harmless::name(tag) {
                    Some(name) if tag.is_end && name != "br" => self.end_raw(name),
                    Some(name) => self.start_raw(tag, name, block),
                    None => false,
                };
                if !is_written {
                    self.text(tag.source, line);
                }
            }
        }
    }

    fn as_source(&mut self, html: &str, line: usize) {
        self.start("span", " class=\"markdown-source\"");
        self.text(html, line);
        self.end();
    }

    /// Returns whether the tag took effect.
    fn start_raw(&mut self, tag: &Tag, name: &'static str, block: Option<&str>) -> bool {
        if !self.is_markup(tag, name, block.is_some()) || !self.make_place_for(name) {
            return false;
        }
        self.elements += RAW_TAG_COST;
        let mut attributes = harmless::layout(tag, name);
        attributes += block.unwrap_or_default();
        if let Some(anchor) = tag.value("id").or_else(|| tag.value("name")) {
            attributes += &attribute("id", &self.id(&anchor));
        }
        let value = |key| tag.value(key).unwrap_or_default();
        match name {
            "img" => self.picture(&value("src"), &value("alt"), &value("title"), &attributes),
            // This offers another file for the `img` beside it.
            "source" => {}
            "br" | "hr" | "wbr" => self.tag(name, &attributes),
            "a" => self.start_link(&value("href"), &value("title"), "", &attributes),
            "abbr" => self.start(name, &(attribute("title", &value("title")) + &attributes)),
            "center" => self.start("div", &format!(" align=\"center\"{attributes}")),
            // The pane has a `mark` of its own, for invisible characters.
            "mark" => self.start("span", &format!(" class=\"markdown-mark\"{attributes}")),
            "picture" => self.start("span", &attributes),
            "pre" | "table" => self.start(name, &format!(" tabindex=\"0\"{attributes}")),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                let level = name.as_bytes()[1] - b'0';
                self.start(self.heading_name(level), &(attributes + " dir=\"auto\""));
            }
            "p" | "summary" => self.start(name, &(attributes + " dir=\"auto\"")),
            _ => self.start(name, &attributes),
        }
        if !harmless::is_void(name)
            && let Some(element) = self.open.last_mut()
        {
            element.raw_name = Some(name);
        }
        if name == "a" && tag.source.ends_with("/>") {
            self.end_raw(name);
        }
        true
    }

    /// Tells markup from a mention, as in "wrap it in a <div>" or `Box<S>`.
    fn is_markup(&self, tag: &Tag, name: &str, is_in_block: bool) -> bool {
        match name {
            "img" => tag.value("src").is_some(),
            "a" if !tag.attributes.is_empty() => true,
            _ if harmless::is_void(name) || !harmless::parents(name).is_empty() => true,
            _ => self.end_tags.contains(name) || (is_in_block && !tag.may_be_type()),
        }
    }

    /// Closes what the new element ends, as one `<li>` ends another. Returns whether it can be here.
    fn make_place_for(&mut self, name: &str) -> bool {
        let parents = harmless::parents(name);
        if !parents.is_empty() {
            let is_parent =
                |raw_name: Option<&str>| parents.contains(&raw_name.unwrap_or_default());
            let Some(parent) = self.find_raw(|open| is_parent(open.raw_name)) else {
                return false;
            };
            self.close_from(parent + 1);
        } else if harmless::is_block(name) {
            self.close_raw_paragraph();
        }
        self.open.len() < MAX_DEPTH
    }

    /// Returns whether the tag took effect.
    fn end_raw(&mut self, name: &'static str) -> bool {
        if let Some(index) = self.find_raw(|open| open.raw_name == Some(name)) {
            self.close_from(index);
            return true;
        }
        let mut outwards = self.open.iter_mut().rev();
        if let Some(outer) = outwards.find(|open| open.raw_name == Some(name)) {
            outer.is_ended = true;
            return true;
        }
        // These may have been closed already, by what came after them.
        matches!(name, "a" | "img" | "p" | "source")
    }
}

fn end_tags(html: &str) -> impl Iterator<Item = &'static str> {
    pieces(html).filter_map(|piece| match piece {
        Piece::Tag(tag) if tag.is_end => harmless::name(&tag),
        _ => None,
    })
}
