//! Renders an agent's Markdown as HTML that runs no script and loads nothing.

use std::collections::HashSet;
use std::sync::LazyLock;

use ammonia::{Builder, UrlRelative};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

const TAGS: [&str; 24] = [
    "a",
    "blockquote",
    "br",
    "code",
    "del",
    "em",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "li",
    "ol",
    "p",
    "pre",
    "strong",
    "table",
    "tbody",
    "td",
    "th",
    "thead",
    "tr",
    "ul",
];

static SANITISER: LazyLock<Builder> = LazyLock::new(|| {
    let mut sanitiser = Builder::default();
    sanitiser
        .tags(HashSet::from(TAGS))
        .url_schemes(HashSet::from(["http", "https", "mailto"]))
        .url_relative(UrlRelative::Deny)
        .set_tag_attribute_value("a", "target", "_blank")
        // A wide table scrolls, which a keyboard can only do once it has the focus.
        .set_tag_attribute_value("table", "tabindex", "0");
    sanitiser
});

/// HTML may be this many times as large as its Markdown. A list of single letters comes to about
/// three.
const MAX_GROWTH: usize = 12;

/// Room for the tags around a text of a few letters.
const SMALL_HTML_BYTES: usize = 512;

/// The sanitiser needs a few hundred bytes for each element. Two megabytes of ordinary Markdown
/// have about a third of this.
const MAX_ELEMENTS: usize = 200_000;

const TOO_COMPLEX: &str =
    "<p><em>This Markdown is too complex to render, so here is its source.</em></p>\n";

/// Tags nested deeper are dropped, and their text is kept. The sanitiser's time grows with the
/// square of the depth.
const MAX_DEPTH: usize = 64;

/// Renders an agent's short text. It is often plain lines, so each line break is kept.
pub(crate) fn to_html(markdown: &str) -> String {
    render(markdown, |event| match event {
        Event::SoftBreak => Event::HardBreak,
        other => with_heading_level(other, |level| level.max(HeadingLevel::H2)),
    })
}

/// Renders a whole file. Each heading moves one level down, below the page's own.
pub(super) fn document_html(markdown: &str) -> String {
    let demote = |level: HeadingLevel| {
        HeadingLevel::try_from(level as usize + 1).unwrap_or(HeadingLevel::H6)
    };
    render(markdown.trim_start_matches('\u{feff}'), |event| {
        with_heading_level(event, demote)
    })
}

/// Changes a heading's level, since the question's title is the page's only `h1`.
fn with_heading_level(mut event: Event, change: impl Fn(HeadingLevel) -> HeadingLevel) -> Event {
    if let Event::Start(Tag::Heading { level, .. }) | Event::End(TagEnd::Heading(level)) =
        &mut event
    {
        *level = change(*level);
    }
    event
}

fn render(markdown: &str, adapt: impl Fn(Event) -> Event) -> String {
    render_within_bounds(markdown, adapt).unwrap_or_else(|| {
        let source = markdown.replace('&', "&amp;").replace('<', "&lt;");
        format!("{TOO_COMPLEX}<pre><code>{source}</code></pre>\n")
    })
}

/// Returns `None` if the HTML would be too large, or have too many elements.
fn render_within_bounds(markdown: &str, adapt: impl Fn(Event) -> Event) -> Option<String> {
    let max_bytes = MAX_GROWTH * markdown.len() + SMALL_HTML_BYTES;
    // The parser builds all of a table's cells before its first event, so count them beforehand.
    if table_cells(markdown) > MAX_ELEMENTS.min(max_bytes / "<td></td>".len()) {
        return None;
    }
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut depth = 0;
    let is_shallow = |event: &Event| match event {
        Event::Start(_) => {
            depth += 1;
            depth <= MAX_DEPTH
        }
        Event::End(_) => {
            depth -= 1;
            depth < MAX_DEPTH
        }
        _ => true,
    };
    let mut elements = 0;
    let events = Parser::new_ext(markdown, options)
        .filter(is_shallow)
        .map(make_inert)
        .map(adapt)
        .take_while(|event| {
            if !matches!(event, Event::End(_) | Event::Text(_) | Event::SoftBreak) {
                elements += 1;
            }
            elements <= MAX_ELEMENTS
        });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    if elements > MAX_ELEMENTS || html.len() > max_bytes {
        return None;
    }
    // The sanitiser adds attributes to each link, so the size is checked again.
    let clean = SANITISER.clean(&html).to_string();
    (clean.len() <= max_bytes).then_some(clean)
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

/// Turns raw HTML into text, and images into links, so that the person can still read them.
fn make_inert(event: Event) -> Event {
    match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
        Event::Start(Tag::Image {
            link_type,
            dest_url,
            title,
            id,
        }) => Event::Start(Tag::Link {
            link_type,
            dest_url,
            title,
            id,
        }),
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        Event::TaskListMarker(is_done) => Event::Text(if is_done { "☑ " } else { "☐ " }.into()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::{MAX_GROWTH, TOO_COMPLEX, document_html, to_html};

    #[test]
    fn markdown_that_would_swell_is_shown_as_its_source() {
        let table = |prefix: &str, ending: &str| {
            let lines = ["|a".repeat(512) + "|", "|-".repeat(512) + "|"]
                .into_iter()
                .chain(vec!["<a".into(); 512]);
            lines
                .map(|line| format!("{prefix}{line}{ending}"))
                .collect::<String>()
                + ending
        };
        let cases = [
            table("", "\n").repeat(80),
            table("> ", "\r\n").repeat(80),
            table("", "\r").repeat(80),
            "[a]: https://example.com\n\n".to_owned() + &"[a]".repeat(10_000),
            "- a\n".repeat(500_000),
        ];
        for markdown in cases {
            let html = document_html(&markdown);
            assert!(
                html.starts_with(TOO_COMPLEX) && html.len() < MAX_GROWTH * markdown.len(),
                "{html:.200}"
            );
            assert!(!html.contains("<a"));
        }
    }

    #[test]
    fn long_and_short_tables_are_rendered() {
        let long = "| a | b | c |\n|---|:-:|--:|\n".to_owned() + &"| 1 | 2 |\n".repeat(5_000);
        for markdown in [long.as_str(), "a|b\n-|-\n1|2", "|a|\r\n|-|\r\n"] {
            assert!(to_html(markdown).starts_with("<table"), "{markdown:.20}");
        }
    }

    #[test]
    fn markup_stays_readable_and_inert() {
        let link = |href: &str, text: &str| {
            format!("<p><a{href} target=\"_blank\" rel=\"noopener noreferrer\">{text}</a></p>\n")
        };
        let cases = [
            (
                "# Plan **now**",
                "<h2>Plan <strong>now</strong></h2>\n".into(),
            ),
            ("Use Vec<String>", "<p>Use Vec&lt;String&gt;</p>\n".into()),
            (
                "<script>x()</script>",
                "<pre><code>&lt;script&gt;x()&lt;/script&gt;</code></pre>\n".into(),
            ),
            ("- [x] done", "<ul>\n<li>☑ done</li>\n</ul>\n".into()),
            (
                "![chart](https://example.com/a.png)",
                link(" href=\"https://example.com/a.png\"", "chart"),
            ),
            ("[a](JaVaScRiPt:x())", link("", "a")),
            ("[a](/api/v1/questions)", link("", "a")),
        ];
        for (markdown, html) in cases {
            assert_eq!(to_html(markdown), html);
        }
        let deep = to_html(&(">".repeat(30_000) + " kept"));
        assert!(deep.contains("kept") && deep.len() < 3_000);
    }
}
