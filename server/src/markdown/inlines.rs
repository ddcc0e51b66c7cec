//! Writes what is inside a paragraph: text, emphasis, code and formulas.

use comrak::Node;
use comrak::nodes::{NodeMath, NodeValue, Sourcepos};

use super::formula;
use super::writer::{Kind, Writer};

impl Writer<'_> {
    pub fn inline(&mut self, node: Node) {
        let data = node.data();
        let line = data.sourcepos.start.line;
        match &data.value {
            NodeValue::Text(text) => self.text(&text.replace('\n', " "), line),
            NodeValue::SoftBreak if self.kind != Kind::Short => self.html.push('\n'),
            NodeValue::SoftBreak | NodeValue::LineBreak => {
                self.tag("br", "");
                self.html.push('\n');
            }
            NodeValue::Code(code) => self.code_span(&code.literal, data.sourcepos),
            NodeValue::Emph(_) => self.wrap("em", "", node),
            NodeValue::Strong(_) => self.wrap("strong", "", node),
            NodeValue::Strikethrough(_) => self.wrap("del", "", node),
            // A single tilde nearly always means "about", or a home folder.
            NodeValue::Subscript => {
                self.text("~", line);
                self.children(node);
                self.text("~", data.sourcepos.end.line);
            }
            NodeValue::Link(link) => {
                self.start_link(&link.url, &link.title, &plain_text(node), "");
                self.children(node);
                if node.first_child().is_none() {
                    self.text(&link.url, line);
                }
                self.end();
            }
            NodeValue::Image(image) => {
                self.picture(&image.url, &plain_text(node), &image.title, "")
            }
            NodeValue::HtmlInline(html) => self.html_inline(html, line),
            NodeValue::FootnoteReference(reference) => self.footnote_mark(&reference.name, line),
            NodeValue::Math(math) => self.inline_formula(node, math),
            NodeValue::EscapedTag(sign) => {
                self.text(sign, line);
                self.children(node);
                self.text(sign, data.sourcepos.end.line);
            }
            _ => self.children(node),
        }
    }

    /// Writes only the text of what is nested too deeply.
    pub fn flattened(&mut self, parent: Node) {
        for node in parent.descendants() {
            let data = node.data();
            match &data.value {
                NodeValue::HtmlInline(html) => self.text(html, data.sourcepos.start.line),
                NodeValue::Link(link) | NodeValue::Image(link) => {
                    self.text(&format!("({}) ", link.url), data.sourcepos.start.line);
                }
                other => self.text(own_text(other), data.sourcepos.start.line),
            }
            if self.is_full() {
                break;
            }
        }
    }

    /// The parser has joined the lines of a span, so each word is looked up in the source.
    fn code_span(&mut self, code: &str, position: Sourcepos) {
        self.start("code", "");
        let mut line = position.start.line;
        if self.kind != Kind::TextRuns || line == position.end.line {
            self.text(code, line);
        } else {
            let first = self.source.line(line);
            let mut rest = first.get(position.start.column..).unwrap_or(first);
            for word in code.split_inclusive(' ') {
                while line < position.end.line && !rest.contains(word.trim()) {
                    line += 1;
                    rest = self.source.line(line);
                }
                rest = rest.split_once(word.trim()).map_or("", |(_, after)| after);
                self.text(word, line);
            }
        }
        self.end();
    }

    fn inline_formula(&mut self, node: Node, math: &NodeMath) {
        let line = node.data().sourcepos.start.line;
        let written = formula::as_written(math);
        if !formula::is_meant(node) {
            self.text(&written, line);
        } else if !self.formula(&math.literal, math.display_math) {
            self.start("code", "");
            self.text(&written, line);
            self.end();
        }
    }
}

/// The words of a heading, a link or a picture's description.
pub(super) fn plain_text(parent: Node) -> String {
    let mut text = String::new();
    for node in parent.descendants() {
        text += own_text(&node.data().value);
    }
    text
}

fn own_text(value: &NodeValue) -> &str {
    match value {
        NodeValue::Text(text) => text,
        NodeValue::Code(code) => &code.literal,
        NodeValue::Math(math) => &math.literal,
        NodeValue::CodeBlock(block) => &block.literal,
        NodeValue::HtmlBlock(block) => &block.literal,
        NodeValue::SoftBreak | NodeValue::LineBreak | NodeValue::Paragraph => " ",
        _ => "",
    }
}
