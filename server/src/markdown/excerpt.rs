//! Reads the start of some Markdown as plain text.

use comrak::arena_tree::NodeEdge;
use comrak::nodes::NodeValue;
use comrak::{Arena, Node};

use super::parse::parse;
use super::source::Source;
use super::tags::{Piece, pieces};
use super::{formula, harmless};

/// About three lines of a row in a list.
const MAX_EXCERPT_CHARS: usize = 200;

/// No more than this is parsed, however long the text is.
const MAX_READ_BYTES: usize = 4_000;

/// The first words, in one line and without markup.
pub(crate) fn excerpt(markdown: &str) -> String {
    let start = &markdown[..markdown.floor_char_boundary(MAX_READ_BYTES)];
    let arena = Arena::new();
    let source = Source::new(start);
    let text = match parse(&arena, &source) {
        Some(root) => words(root),
        None => start.into(),
    };
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = line.trim_end_matches([' ', '·']);
    match line.char_indices().nth(MAX_EXCERPT_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.into(),
    }
}

fn words(root: Node) -> String {
    let mut text = String::new();
    for edge in root.traverse() {
        match edge {
            NodeEdge::Start(node) => match &node.data().value {
                NodeValue::Text(words) => text += words,
                NodeValue::Code(code) => text += &code.literal,
                NodeValue::CodeBlock(block) => text += &block.literal,
                NodeValue::HtmlBlock(block) => text += &without_layout(&block.literal),
                NodeValue::HtmlInline(html) => text += &without_layout(html),
                NodeValue::Math(math) => text += &formula::as_written(math),
                NodeValue::SoftBreak | NodeValue::LineBreak => text.push(' '),
                NodeValue::Subscript => text.push('~'),
                _ => {}
            },
            NodeEdge::End(node) => match &node.data().value {
                NodeValue::Heading(_)
                | NodeValue::Item(_)
                | NodeValue::TaskItem(_)
                | NodeValue::TableRow(_) => text += " · ",
                NodeValue::Paragraph | NodeValue::TableCell => text.push(' '),
                NodeValue::Subscript => text.push('~'),
                _ => {}
            },
        }
    }
    text
}

/// Leaves out the harmless tags. One of a single capital, as in `Box<S>`, is kept.
fn without_layout(html: &str) -> String {
    let mut text = String::new();
    for piece in pieces(html) {
        match piece {
            Piece::Tag(tag) if harmless::name(&tag).is_some() && !tag.may_be_type() => {
                text.push(' ');
            }
            other => text += other.source(),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_left_out() {
        let markdown = "## Done\n\n- **Fixed** `login`\n- See [the PR](https://example.com)";
        assert_eq!(excerpt(markdown), "Done · Fixed login · See the PR");
        let table = "| file | failed |\n|---|---|\n| a.js | 3 |";
        assert_eq!(excerpt(table), "file failed · a.js 3");
    }

    #[test]
    fn harmless_tags_are_left_out_and_other_signs_are_kept() {
        let markdown = "a<br>Box<S> in ~5~ days, for $x$";
        assert_eq!(excerpt(markdown), "a Box<S> in ~5~ days, for $x$");
    }

    #[test]
    fn a_long_text_is_cut_between_characters() {
        assert_eq!(excerpt(&"é".repeat(9_000)), "é".repeat(200) + "…");
    }
}
