//! Renders an agent's Markdown as HTML that can do nothing but be read.

use std::collections::HashSet;
use std::sync::LazyLock;

use ammonia::{Builder, UrlRelative};
use ask_user_shared::{Question, RenderedQuestion};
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

pub(crate) fn render_question(question: Question) -> RenderedQuestion {
    RenderedQuestion::new(question, to_html).with_previews(to_html)
}

/// Nobody writes deeper, and the sanitiser's time grows with the square of the depth.
const DEEPEST: usize = 64;

/// For an agent's remarks, which are plain lines as often as Markdown paragraphs.
fn to_html(markdown: &str) -> String {
    render(markdown, |event| match event {
        Event::SoftBreak => Event::HardBreak,
        other => with_level(other, |level| level.max(HeadingLevel::H2)),
    })
}

/// For a whole file, whose headings keep their ranks below the page's own.
pub(super) fn document_html(markdown: &str) -> String {
    let demote = |level: HeadingLevel| HeadingLevel::try_from(level as usize + 1).unwrap_or(HeadingLevel::H6);
    render(markdown.trim_start_matches('\u{feff}'), |event| with_level(event, demote))
}

/// The question's title is the page's one first-level heading.
fn with_level(mut event: Event, change: impl Fn(HeadingLevel) -> HeadingLevel) -> Event {
    if let Event::Start(Tag::Heading { level, .. }) | Event::End(TagEnd::Heading(level)) = &mut event {
        *level = change(*level);
    }
    event
}

fn render(markdown: &str, adapt: impl Fn(Event) -> Event) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut depth = 0;
    let is_shallow = |event: &Event| {
        depth += usize::from(matches!(event, Event::Start(_)));
        let is_kept = depth <= DEEPEST || !matches!(event, Event::Start(_) | Event::End(_));
        depth -= usize::from(matches!(event, Event::End(_)));
        is_kept
    };
    let mut html = String::new();
    pulldown_cmark::html::push_html(
        &mut html,
        Parser::new_ext(markdown, options).filter(is_shallow).map(tame).map(adapt),
    );
    SANITISER.clean(&html).to_string()
}

/// Turns what would be unsafe into something that the person can still read, rather than dropping it.
fn tame(event: Event) -> Event {
    match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
        Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Link { link_type, dest_url, title, id })
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        Event::TaskListMarker(is_done) => Event::Text(if is_done { "☑ " } else { "☐ " }.into()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::to_html;

    #[test]
    fn markup_stays_readable_and_inert() {
        let link = |href: &str, text: &str| {
            format!("<p><a{href} target=\"_blank\" rel=\"noopener noreferrer\">{text}</a></p>\n")
        };
        let cases = [
            ("# Plan **now**", "<h2>Plan <strong>now</strong></h2>\n".into()),
            ("Use Vec<String>", "<p>Use Vec&lt;String&gt;</p>\n".into()),
            ("<script>x()</script>", "<pre><code>&lt;script&gt;x()&lt;/script&gt;</code></pre>\n".into()),
            ("- [x] done", "<ul>\n<li>☑ done</li>\n</ul>\n".into()),
            ("![chart](https://example.com/a.png)", link(" href=\"https://example.com/a.png\"", "chart")),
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
