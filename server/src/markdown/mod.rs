//! Renders an agent's Markdown as GitHub shows it, as HTML that runs no script and loads nothing
//! from another host.
//!
//! `parse` builds a tree. A `Writer` turns it into HTML, from escaped text and a fixed set of tags.
//! `sanitise` then checks that HTML again, and makes sure that it is well nested.

mod blocks;
mod budget;
mod deceptive;
mod diagram;
mod excerpt;
mod fences;
mod footnotes;
mod formula;
mod harmless;
mod inlines;
mod links;
mod parse;
mod pictures;
mod raw_html;
mod sanitise;
mod source;
mod tags;
#[cfg(test)]
mod tests;
mod writer;

use std::cell::RefCell;
use std::collections::HashSet;

use comrak::Arena;

use self::budget::Budget;
pub(crate) use self::budget::with_one_budget;
pub(crate) use self::excerpt::excerpt;
use self::source::Source;
use self::writer::{Kind, Writer, Written};

/// Gives our URL for a local picture, from its path as `picture_paths` returns it.
pub(crate) type PictureUrls<'a> = &'a dyn Fn(&str) -> Option<String>;

const TOO_COMPLEX: &str =
    "<p><em>This Markdown is too complex to render, so here is its source.</em></p>\n";

/// Renders an agent's short text. It is often plain lines, so each line break is kept.
pub(crate) fn to_html(markdown: &str, pictures: PictureUrls) -> String {
    render(markdown, Kind::Short, pictures)
}

/// Whether the text is short prose, which is rendered in less time than a hop to another thread
/// takes. It then has no block of code, formula, diagram, table or HTML.
pub(crate) fn is_short_prose(markdown: &str) -> bool {
    const MAX_BYTES: usize = 1_024;
    const SLOW_SIGNS: [char; 6] = ['$', '\\', '<', '|', '~', '\t'];
    const SLOW_BLOCKS: [&str; 4] = ["```", "    ", "---", "+++"];
    markdown.len() <= MAX_BYTES
        && !markdown.contains(SLOW_SIGNS)
        && !SLOW_BLOCKS.iter().any(|start| markdown.contains(start))
}

/// Renders a whole file. Each block has `data-lines="FROM-TO"`, which are its lines in `markdown`,
/// counted from 1.
pub(crate) fn document_html(markdown: &str, pictures: PictureUrls) -> String {
    render(markdown, Kind::Document, pictures)
}

/// The local pictures that the text would show, once each and in order. The paths are
/// percent-decoded, and have no query or fragment.
pub(crate) fn picture_paths(markdown: &str) -> Vec<String> {
    let is_img = |start: &[u8]| start.eq_ignore_ascii_case(b"<img");
    if !markdown.contains("![") && !markdown.as_bytes().windows(4).any(is_img) {
        return Vec::new();
    }
    let paths = RefCell::new(Vec::new());
    let note_path = |path: &str| {
        paths.borrow_mut().push(path.to_owned());
        None
    };
    if write(markdown, Kind::Document, &note_path, Budget::none()).is_none() {
        return Vec::new();
    }
    let mut paths = paths.into_inner();
    let mut seen = HashSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    paths
}

/// The text that a reader of the file sees, in the order of the source. Each run lies on one line,
/// and comes with that line's number. A formula or a diagram counts as its source.
pub(crate) fn text_runs(markdown: &str) -> Vec<(u64, String)> {
    let Some(written) = write(markdown, Kind::TextRuns, &|_| None, Budget::none()) else {
        return (1..).zip(markdown.lines().map(String::from)).collect();
    };
    let mut runs = written.runs;
    // Footnotes are written last, wherever they are defined.
    runs.sort_by_key(|(line, _)| *line);
    runs
}

fn render(markdown: &str, kind: Kind, pictures: PictureUrls) -> String {
    if let Some(written) = write(markdown, kind, pictures, Budget::for_text()) {
        // The sanitiser adds tags where nesting calls for them, so the size is checked again.
        let html = sanitise::clean(&written.html);
        if html.len() <= written.max_bytes {
            return html;
        }
    }
    let lines = match kind {
        Kind::Short => String::new(),
        _ => format!(" data-lines=\"1-{}\"", markdown.lines().count()),
    };
    let source = htmlize::escape_text(markdown);
    format!("{TOO_COMPLEX}<pre tabindex=\"0\"{lines}><code>{source}</code></pre>\n")
}

/// Returns `None` if the text is too complex.
fn write(markdown: &str, kind: Kind, pictures: PictureUrls, budget: Budget) -> Option<Written> {
    let source = Source::new(markdown);
    let arena = Arena::new();
    let mut writer = Writer::new(&source, kind, pictures, budget);
    if kind == Kind::Short && harmless::is_mock_up(source.text) {
        writer.html_source(source.text, 1, "");
    } else {
        writer.document(parse::parse(&arena, &source)?);
    }
    writer.finish()
}
