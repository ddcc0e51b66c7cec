//! Parses Markdown in GitHub's dialect, within limits on time and memory.

use std::time::{Duration, Instant};

use comrak::nodes::NodeValue;
use comrak::{Arena, Node, Options};

use super::formula;
use super::source::Source;

/// A node takes about 200 bytes. Two megabytes of ordinary Markdown have about a third of this.
const MAX_NODES: usize = 400_000;

/// The largest review takes a small part of this.
const PARSE_TIMEOUT: Duration = Duration::from_secs(10);

/// How often a text is parsed again because something in it was mistaken for a formula.
const MAX_CORRECTIONS: usize = 3;

/// Returns `None` if the text is too complex.
pub(super) fn parse<'a>(arena: &'a Arena<'a>, source: &Source) -> Option<Node<'a>> {
    // The parser can be stopped only between lines, and one line can open any number of cells or
    // quotes. So those are counted beforehand.
    let text = source.text;
    if table_cells(text) + text.matches('>').count() > MAX_NODES {
        return None;
    }
    let options = options(text);
    let deadline = Instant::now() + PARSE_TIMEOUT;
    let is_too_much = || arena.len() > MAX_NODES || Instant::now() > deadline;
    let mut root = comrak::try_parse_document(arena, text, &options, &is_too_much).ok()?;
    let mut text = text.to_owned();
    for _ in 0..MAX_CORRECTIONS {
        let Some(corrected) = escape_false_formulas(root, &text) else {
            break;
        };
        text = corrected;
        match comrak::try_parse_document(arena, &text, &options, &is_too_much) {
            Ok(parsed) => root = parsed,
            Err(_) => break,
        }
    }
    Some(root)
}

fn options(text: &str) -> Options<'static> {
    let mut options = Options::default();
    let extension = &mut options.extension;
    extension.alerts = true;
    extension.autolink = true;
    extension.cjk_friendly_emphasis = true;
    extension.footnotes = true;
    extension.front_matter_delimiter = front_matter_delimiter(text).map(String::from);
    extension.math_code = true;
    extension.math_dollars = true;
    extension.math_latex = true;
    extension.strikethrough = true;
    // This tells `~one~` from `~~two~~`. The writer puts the single tildes back.
    extension.subscript = true;
    extension.table = true;
    extension.tasklist = true;
    // Otherwise a definition that nothing refers to would vanish.
    options.parse.leave_footnote_definitions = true;
    options.parse.leave_link_reference_definitions = true;
    options
}

/// A text may also begin with a rule, so front matter must begin with a key or a TOML table.
fn front_matter_delimiter(text: &str) -> Option<&'static str> {
    let mut lines = text.lines();
    match lines.next()?.trim_end() {
        "+++" => Some("+++"),
        "---" => {
            let first = lines.find(|line| !line.starts_with('#'))?;
            let (key, _) = first.split_once(':')?;
            let is_in_key = |c: char| c.is_alphanumeric() || "_-.\"' ".contains(c);
            key.chars().all(is_in_key).then_some("---")
        }
        _ => None,
    }
}

/// The parser takes the start of "$5 for `$HOME`" for a formula, and so misses the markup in it.
/// Returns the text with each such opening sign as an entity, or `None` if there is none.
fn escape_false_formulas(root: Node, text: &str) -> Option<String> {
    let source = Source::new(text);
    let mut signs = Vec::new();
    for node in root.descendants() {
        let data = node.data();
        if matches!(data.value, NodeValue::Math(_)) && !formula::is_meant(node) {
            let start = data.sourcepos.start;
            signs.push(source.offset(start.line) + start.column.saturating_sub(1));
        }
    }
    signs.sort_unstable();
    let mut corrected = String::new();
    let mut copied = 0;
    for offset in signs {
        for (sign, entity) in [("$", "&#36;"), ("\\(", "&#40;"), ("\\[", "&#91;")] {
            if let Some(before) = text.get(copied..offset)
                && text[offset..].starts_with(sign)
            {
                corrected += before;
                corrected += entity;
                copied = offset + sign.len();
            }
        }
    }
    (copied > 0).then(|| corrected + &text[copied..])
}

/// An upper bound on the cells that the parser will build. It pads a short row to the width of the
/// table's header.
fn table_cells(markdown: &str) -> usize {
    let mut cells: usize = 0;
    let mut columns = 0;
    for line in markdown.replace("\r\n", "\n").split(['\n', '\r']) {
        if line.trim_matches([' ', '\t']).is_empty() {
            columns = 0;
        } else if line.contains('|') && line.chars().all(|c| "|-:> \t".contains(c)) {
            // This may be the row of dashes under a header.
            columns = columns.max(line.matches('|').count() + 1);
        }
        cells = cells.saturating_add(columns);
    }
    cells
}
