//! The HTML as it is written, with its open elements and its limits. The neighbouring files add a
//! method to `Writer` for each kind of content.

use std::collections::HashSet;

use comrak::Anchorizer;
use comrak::nodes::Sourcepos;

use super::PictureUrls;
use super::budget::Budget;
use super::deceptive::split_at_deceptive;
use super::footnotes::Footnotes;
use super::source::Source;

/// HTML may be this many times as large as its Markdown, apart from what the budget pays for.
pub(super) const MAX_GROWTH: usize = 12;

/// Room for the tags of a short text that is nearly all markup.
const SMALL_HTML_BYTES: usize = 16 * 1024;

/// The sanitiser needs a few hundred bytes for each element.
const MAX_ELEMENTS: usize = 200_000;

/// Markup that is nested deeper is dropped, and its text is kept. The sanitiser's time grows with
/// the square of the depth.
pub(super) const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Keeps single line breaks.
    Short,
    /// Gives each block its lines in the source.
    Document,
    /// A document, of which the runs of text are wanted too.
    TextRuns,
}

/// An element whose end tag is not written yet.
pub(super) struct Element {
    pub name: &'static str,
    /// The name in the agent's own tag, if that is what opened it.
    pub raw_name: Option<&'static str>,
    /// Whether the agent's end tag has come, inside a block of Markdown that is still open.
    pub is_ended: bool,
    /// HTML that goes just before the end tag.
    pub ending: String,
}

pub(super) struct Written {
    pub html: String,
    pub max_bytes: usize,
    pub runs: Vec<(u64, String)>,
}

pub(super) struct Writer<'a> {
    pub source: &'a Source<'a>,
    pub kind: Kind,
    pub pictures: PictureUrls<'a>,
    pub budget: Budget,
    pub html: String,
    pub open: Vec<Element>,
    /// How many nodes of the tree are being written, each inside the last.
    pub depth: usize,
    pub anchors: Anchorizer,
    pub footnotes: Footnotes,
    /// The labels of the link definitions that are used, in lower case.
    pub used_labels: HashSet<String>,
    /// The agent's end tags in the current paragraph, heading, cell or block of HTML.
    pub end_tags: HashSet<&'static str>,
    pub elements: usize,
    /// Starts every id, so that none is the pane's own, a global's or another text's.
    id_prefix: String,
    max_bytes: usize,
    runs: Vec<(u64, String)>,
}

impl<'a> Writer<'a> {
    pub fn new(source: &'a Source, kind: Kind, pictures: PictureUrls<'a>, budget: Budget) -> Self {
        Self {
            source,
            kind,
            pictures,
            budget,
            html: String::new(),
            open: Vec::new(),
            depth: 0,
            anchors: Anchorizer::new(),
            footnotes: Footnotes::default(),
            used_labels: HashSet::new(),
            end_tags: HashSet::new(),
            elements: 0,
            id_prefix: format!("md-{:08x}", crc32fast::hash(source.text.as_bytes())),
            max_bytes: MAX_GROWTH * source.text.len() + SMALL_HTML_BYTES,
            runs: Vec::new(),
        }
    }

    pub fn is_full(&self) -> bool {
        self.elements > MAX_ELEMENTS || self.html.len() > self.max_bytes
    }

    /// Returns `None` if the HTML is too large, or has too many elements.
    pub fn finish(self) -> Option<Written> {
        if self.is_full() {
            return None;
        }
        Some(Written {
            html: self.html,
            max_bytes: self.max_bytes,
            runs: self.runs,
        })
    }

    /// Writes a tag that has no end tag. `attributes` is escaped, and each begins with a space.
    pub fn tag(&mut self, name: &str, attributes: &str) {
        self.elements += 1;
        self.html.extend(["<", name, attributes, ">"]);
    }

    /// Opens an element, which `end` closes.
    pub fn start(&mut self, name: &'static str, attributes: &str) {
        self.tag(name, attributes);
        self.open.push(Element {
            name,
            raw_name: None,
            is_ended: false,
            ending: String::new(),
        });
    }

    /// Closes the last element of ours, and any that the agent left open inside it.
    pub fn end(&mut self) {
        let ours = self.open.iter().rposition(|open| open.raw_name.is_none());
        self.close_from(ours.unwrap_or(0));
        if let Some(ended) = self.find_raw(|open| open.is_ended) {
            self.close_from(ended);
        }
    }

    /// Closes the open element at `index`, and those inside it.
    pub fn close_from(&mut self, index: usize) {
        for element in self.open.drain(index..).rev() {
            self.html.extend([&element.ending, "</", element.name, ">"]);
        }
    }

    /// The innermost match among the agent's elements that are open inside the last one of ours.
    pub fn find_raw(&self, matches: impl Fn(&Element) -> bool) -> Option<usize> {
        let inwards = self.open.iter().enumerate();
        let mut raw = inwards
            .rev()
            .take_while(|(_, open)| open.raw_name.is_some());
        raw.find(|(_, open)| matches(open)).map(|(index, _)| index)
    }

    pub fn is_inside(&self, name: &str) -> bool {
        self.open.iter().any(|open| open.name == name)
    }

    /// Writes an element that holds words of ours, which are not part of the agent's text.
    pub fn label(&mut self, name: &'static str, attributes: &str, words: &str) {
        self.tag(name, attributes);
        self.html += &htmlize::escape_text(words);
        self.html.extend(["</", name, ">"]);
    }

    /// Writes the agent's text, which begins on the parser's line `line`.
    pub fn text(&mut self, text: &str, line: usize) {
        let mut rest = text;
        while let Some((before, count, after)) = split_at_deceptive(rest) {
            self.html += &htmlize::escape_text(before);
            let plural = if count == 1 { "" } else { "s" };
            self.html += &format!("<mark>{count} invisible character{plural}</mark>");
            self.elements += 1;
            rest = after;
        }
        self.html += &htmlize::escape_text(rest);
        self.note_runs(text, line);
    }

    pub fn note_runs(&mut self, text: &str, line: usize) {
        if self.kind != Kind::TextRuns {
            return;
        }
        for (number, run) in (self.source.number(line)..).zip(text.lines()) {
            if !run.is_empty() {
                self.runs.push((number, run.into()));
            }
        }
    }

    /// Pays from the budget for HTML that is much larger than its source. Returns whether it could.
    pub fn afford(&mut self, bytes: usize) -> bool {
        let is_paid = self.budget.take(bytes);
        if is_paid {
            self.max_bytes += bytes;
        }
        is_paid
    }

    /// The attribute with a block's lines, if this kind of text has it.
    pub fn lines(&self, position: Sourcepos) -> String {
        let (from, to) = self.source.span(position);
        self.lines_between(from, to)
    }

    pub fn lines_between(&self, from: u64, to: u64) -> String {
        if self.kind == Kind::Short {
            return String::new();
        }
        format!(" data-lines=\"{from}-{to}\"")
    }

    /// The id of what the text calls `name`.
    pub fn id(&self, name: &str) -> String {
        let name = name.to_lowercase().replace(char::is_whitespace, "-");
        format!("{}-{name}", self.id_prefix)
    }
}

/// One escaped attribute, with a space before it.
pub(super) fn attribute(name: &str, value: &str) -> String {
    format!(" {name}=\"{}\"", htmlize::escape_attribute(value))
}
