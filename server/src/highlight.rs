//! Renders lines of source as HTML: escaped, highlighted, and with invisible characters marked.

use ask_user_shared::is_hidden;
use std::fmt::Write;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use two_face::re_exports::syntect::easy::ScopeRegionIterator;
use two_face::re_exports::syntect::parsing::{
    ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet,
};

/// A grammar's time can grow with the square of a line's length.
const MAX_HIGHLIGHTED_LINE_BYTES: usize = 1_000;
/// After this, the remaining lines are left plain.
const HIGHLIGHT_TIMEOUT: Duration = Duration::from_secs(4);

/// Past this much HTML, the rest of a page gets no markup that is larger than its text.
const MAX_MARKED_UP_BYTES: usize = 6 * 1024 * 1024;

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// The stylesheet's classes, with the grammar scopes that each colours. The first match wins.
const CLASSES: [(&str, &str); 6] = [
    ("comment", "comment"),
    (
        "name",
        "meta.mapping.key entity.name entity.other support.type support.class markup.heading",
    ),
    ("string", "string markup.raw"),
    ("value", "constant support.function markup.underline.link"),
    ("", "keyword.operator"),
    ("keyword", "keyword storage variable.language"),
];

static CLASS_BY_SCOPE: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let mut table = Vec::new();
    for (class, names) in CLASSES {
        for scope in names.split(' ').flat_map(Scope::new) {
            table.push((scope, class));
        }
    }
    table
});

/// Highlights the lines of one text in order. Any may be skipped, but none repeated.
pub(crate) struct Highlighter<'a> {
    lines: &'a [&'a str],
    /// The next line that the grammar has not seen.
    next: usize,
    grammar: Option<(ParseState, ScopeStack)>,
    deadline: Instant,
    /// Whether the CR of a CRLF is shown.
    shows_endings: bool,
    /// Which characters are shown by their number.
    is_marked: fn(char) -> bool,
}

impl<'a> Highlighter<'a> {
    /// `path` chooses the grammar. Without it nothing is highlighted.
    pub fn new(lines: &'a [&'a str], path: Option<&str>, shows_endings: bool) -> Self {
        let syntax = path.and_then(syntax_for);
        let grammar = syntax.map(|syntax| (ParseState::new(syntax), ScopeStack::new()));
        Self {
            lines,
            next: 0,
            grammar,
            deadline: Instant::now() + HIGHLIGHT_TIMEOUT,
            shows_endings,
            is_marked: is_hidden,
        }
    }

    /// For a block of code in Markdown. `language` is a name or an extension, such as `rust` or
    /// `rs`. Lines that are written after `deadline` are left plain.
    pub fn for_language(lines: &'a [&'a str], language: &str, deadline: Instant) -> Self {
        let syntax = syntax_named(language);
        Self {
            grammar: syntax.map(|syntax| (ParseState::new(syntax), ScopeStack::new())),
            deadline,
            // Drawings in text, such as the output of `tree`, are laid out with these spaces.
            is_marked: |character| {
                is_hidden(character) && !matches!(character, '\u{a0}' | '\u{3000}')
            },
            ..Self::new(lines, None, false)
        }
    }

    /// Lines that are written after `deadline` are left plain.
    pub fn until(mut self, deadline: Instant) -> Self {
        self.deadline = deadline;
        self
    }

    pub fn write(&mut self, index: usize, html: &mut String) {
        self.write_with_words(index, &[], html);
    }

    /// `words` are byte ranges of the line, in order, that get the class `code__word`.
    pub fn write_with_words(&mut self, index: usize, words: &[Range<usize>], html: &mut String) {
        if html.len() > MAX_MARKED_UP_BYTES {
            self.grammar = None;
        }
        // The grammar must see skipped lines too, since one may open a comment or a string.
        while self.next < index && self.grammar.is_some() {
            self.parse_line(self.next);
        }
        let line = self.lines.get(index).copied().unwrap_or_default();
        let body = match line.strip_suffix("\r\n") {
            Some(body) if !self.shows_endings => body,
            _ => line.strip_suffix('\n').unwrap_or(line),
        };
        let mut runs = self.parse_line(index).unwrap_or_default();
        // Whatever the grammar did not cover is plain.
        runs.push(("", body.len()));

        let mut words = words.iter().peekable();
        let mut start = 0;
        for (class, run_end) in runs {
            while start < run_end.min(body.len()) {
                while words.next_if(|word| word.end <= start).is_some() {}
                let is_word = words.peek().is_some_and(|word| word.start <= start);
                let boundary = words
                    .peek()
                    .map(|word| if is_word { word.end } else { word.start });
                let end = boundary.unwrap_or(run_end).min(run_end).min(body.len());
                self.write_piece(
                    body.get(start..end).unwrap_or_default(),
                    class,
                    is_word,
                    html,
                );
                start = end;
            }
        }
    }

    fn write_piece(&self, text: &str, class: &str, is_word: bool, html: &mut String) {
        let _ = match (class, is_word) {
            ("", false) => return escape(text, self.is_marked, html),
            ("", true) => write!(html, "<span class=\"code__word\">"),
            (_, true) => write!(html, "<span class=\"code-{class} code__word\">"),
            (_, false) => write!(html, "<span class=\"code-{class}\">"),
        };
        escape(text, self.is_marked, html);
        html.push_str("</span>");
    }

    /// Splits a line into runs of one class. Returns each run's class, and the offset of its end.
    fn parse_line(&mut self, index: usize) -> Option<Vec<(&'static str, usize)>> {
        self.next = index + 1;
        if Instant::now() >= self.deadline {
            self.grammar = None;
        }
        let (parser, scopes) = self.grammar.as_mut()?;
        let line = self.lines.get(index)?;
        if line.len() > MAX_HIGHLIGHTED_LINE_BYTES {
            return None;
        }
        let steps = parser.parse_line(line, &GRAMMARS).ok()?;
        let mut runs = Vec::new();
        let mut end = 0;
        for (text, step) in ScopeRegionIterator::new(&steps, line) {
            scopes.apply(step).ok()?;
            if text.is_empty() {
                continue;
            }
            end += text.len();
            let class = class_for(scopes.as_slice());
            match runs.last_mut() {
                Some((last_class, last_end)) if *last_class == class => *last_end = end,
                _ => runs.push((class, end)),
            }
        }
        Some(runs)
    }
}

fn syntax_for(path: &str) -> Option<&'static SyntaxReference> {
    let name = path.rsplit('/').next()?;
    let extension = match name.rsplit('.').next()? {
        // The JavaScript grammar has no JSX.
        "jsx" => "tsx",
        other => other,
    };
    GRAMMARS
        .find_syntax_by_extension(name)
        .or_else(|| GRAMMARS.find_syntax_by_extension(extension))
}

fn syntax_named(language: &str) -> Option<&'static SyntaxReference> {
    let language = language.to_ascii_lowercase();
    let token = match language.as_str() {
        "" => return None,
        "csharp" => "cs",
        "docker" => "dockerfile",
        "golang" => "go",
        "hcl" => "tf",
        "json5" | "jsonc" | "jsonl" => "json",
        "jsx" => "tsx",
        "shell" => "sh",
        other => other,
    };
    GRAMMARS.find_syntax_by_token(token)
}

fn class_for(scopes: &[Scope]) -> &'static str {
    for (wanted, class) in CLASS_BY_SCOPE.iter() {
        if scopes.iter().any(|scope| wanted.is_prefix_of(*scope)) {
            return class;
        }
    }
    ""
}

/// HTML for a name or a sentence, with its invisible characters marked.
pub(crate) fn escape_text(text: &str) -> String {
    let mut html = String::new();
    escape(text, is_hidden, &mut html);
    html
}

fn escape(text: &str, is_marked: fn(char) -> bool, html: &mut String) {
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '&' => html.push_str("&amp;"),
            '<' => html.push_str("&lt;"),
            _ if !is_marked(character) => html.push(character),
            _ if html.len() > MAX_MARKED_UP_BYTES => html.push(char::REPLACEMENT_CHARACTER),
            _ => {
                let mut count = 1;
                while characters.next_if_eq(&character).is_some() {
                    count += 1;
                }
                let _ = write!(html, "<mark>U+{:04X}", u32::from(character));
                if count > 1 {
                    let _ = write!(html, "×{count}");
                }
                html.push_str("</mark>");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Highlighter;

    fn highlight(path: &str, text: &str, index: usize) -> String {
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let mut html = String::new();
        Highlighter::new(&lines, Some(path), false).write(index, &mut html);
        html
    }

    #[test]
    fn the_usual_languages_are_known_by_name() {
        let cases = [
            ("a.ts", "const a = 'b';"),
            ("a.tsx", "<A b='b' />"),
            ("a.jsx", "<A b='b' />"),
            ("x/Cargo.toml", "a = 'b'"),
            ("A.PY", "'b'"),
        ];
        for (path, text) in cases {
            assert!(
                highlight(path, text, 0).contains("<span class=\"code-string\">'b'</span>"),
                "{path}"
            );
        }
        assert!(
            highlight("x/Dockerfile", "FROM a\n", 0).contains("<span class=\"code-keyword\">FROM")
        );
        assert_eq!(
            highlight("a.rs", "/*\nlet <a>\r\n*/", 1),
            "<span class=\"code-comment\">let &lt;a></span>"
        );
    }

    #[test]
    fn a_flood_of_hidden_characters_is_shown_without_swelling() {
        let html = highlight("a", &"\u{1}\u{2}".repeat(1 << 20), 0);
        assert!(html.len() < 12 << 20 && html.ends_with('\u{fffd}'));
    }

    #[test]
    fn nothing_is_hidden_and_a_long_line_is_left_plain() {
        assert_eq!(
            highlight("a", "a\u{202e}b\0\0\u{a0}é\n", 0),
            "a<mark>U+202E</mark>b<mark>U+0000×2</mark><mark>U+00A0</mark>é"
        );
        let long = "'a'+(".repeat(400_000);
        assert!(highlight("a.ts", &long, 0) == long);
    }
}
