//! Lines of source as HTML: escaped, with what is invisible made visible, and highlighted while there is time.

use std::fmt::Write;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use two_face::re_exports::syntect::easy::ScopeRegionIterator;
use two_face::re_exports::syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

/// A grammar's time can grow with the square of a line's length.
const LONGEST_HIGHLIGHTED_LINE: usize = 1_000;
const HIGHLIGHT_WITHIN: Duration = Duration::from_secs(4);

/// Past this much HTML, the rest of a page gets no markup that is larger than its text.
const MAX_MARKED_UP_BYTES: usize = 6 * 1024 * 1024;

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// The stylesheet's classes, with the scopes that each colours. The first that fits wins.
static COLOURS: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let classes = [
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
    let scopes = |(class, names): (&'static str, &'static str)| {
        names
            .split(' ')
            .filter_map(move |name| Some((Scope::new(name).ok()?, class)))
    };
    classes.into_iter().flat_map(scopes).collect()
});

/// Highlights the lines of one text in order. Any may be skipped, but none repeated.
pub(super) struct Painter<'a> {
    lines: &'a [&'a str],
    /// The next line that the grammar has not seen.
    next: usize,
    grammar: Option<(ParseState, ScopeStack)>,
    started_at: Instant,
    shows_endings: bool,
}

impl<'a> Painter<'a> {
    /// `path` chooses the grammar. Without it nothing is highlighted.
    pub fn new(lines: &'a [&'a str], path: Option<&str>, shows_endings: bool) -> Self {
        let grammar = path.and_then(|path| {
            let name = path.rsplit('/').next()?;
            // The JavaScript grammar has no JSX.
            let extension = name
                .rsplit('.')
                .next()
                .map(|extension| if extension == "jsx" { "tsx" } else { extension })?;
            GRAMMARS
                .find_syntax_by_extension(name)
                .or_else(|| GRAMMARS.find_syntax_by_extension(extension))
        });
        let grammar = grammar.map(|syntax| (ParseState::new(syntax), ScopeStack::new()));
        Self {
            lines,
            next: 0,
            grammar,
            started_at: Instant::now(),
            shows_endings,
        }
    }

    pub fn write(&mut self, index: usize, html: &mut String) {
        if html.len() > MAX_MARKED_UP_BYTES {
            self.grammar = None;
        }
        while self.next < index && self.grammar.is_some() {
            self.pieces(self.next);
        }
        let line = self.lines.get(index).copied().unwrap_or_default();
        let body = line
            .strip_suffix("\r\n")
            .filter(|_| !self.shows_endings)
            .or(line.strip_suffix('\n'))
            .unwrap_or(line);
        let mut start = 0;
        for (class, end) in self
            .pieces(index)
            .unwrap_or_default()
            .into_iter()
            .chain([("", body.len())])
        {
            let Some(piece) = body
                .get(start..end.min(body.len()))
                .filter(|piece| !piece.is_empty())
            else {
                continue;
            };
            start += piece.len();
            if class.is_empty() {
                escape(piece, html);
            } else {
                let _ = write!(html, "<span class=\"code-{class}\">");
                escape(piece, html);
                html.push_str("</span>");
            }
        }
    }

    /// Each run of one class in the line, with where it ends.
    fn pieces(&mut self, index: usize) -> Option<Vec<(&'static str, usize)>> {
        self.next = index + 1;
        self.grammar
            .take_if(|_| self.started_at.elapsed() > HIGHLIGHT_WITHIN);
        let (parser, scopes) = self.grammar.as_mut()?;
        let line = self
            .lines
            .get(index)
            .filter(|line| line.len() <= LONGEST_HIGHLIGHTED_LINE)?;
        let (steps, mut pieces, mut end) =
            (parser.parse_line(line, &GRAMMARS).ok()?, Vec::new(), 0);
        for (text, step) in ScopeRegionIterator::new(&steps, line) {
            scopes.apply(step).ok()?;
            end += text.len();
            let fits = |wanted: &Scope| {
                scopes
                    .as_slice()
                    .iter()
                    .any(|scope| wanted.is_prefix_of(*scope))
            };
            let class = COLOURS
                .iter()
                .find(|(scope, _)| fits(scope))
                .map_or("", |(_, class)| class);
            if !text.is_empty() {
                pieces.pop_if(|(last, _)| *last == class);
                pieces.push((class, end));
            }
        }
        Some(pieces)
    }
}

fn escape(text: &str, html: &mut String) {
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '&' => html.push_str("&amp;"),
            '<' => html.push_str("&lt;"),
            hidden if is_hidden(hidden) && html.len() > MAX_MARKED_UP_BYTES => {
                html.push('\u{fffd}')
            }
            hidden if is_hidden(hidden) => {
                let more = std::iter::from_fn(|| characters.next_if_eq(&hidden)).count();
                let times = if more == 0 {
                    String::new()
                } else {
                    format!("×{}", more + 1)
                };
                let _ = write!(html, "<mark>U+{:04X}{times}</mark>", u32::from(hidden));
            }
            plain => html.push(plain),
        }
    }
}

/// What draws nothing, passes for a space, or changes the direction of what follows.
fn is_hidden(character: char) -> bool {
    let is_format = matches!(
        u32::from(character),
        0xad | 0x34f | 0x61c | 0x115f | 0x1160 | 0x17b4 | 0x17b5 | 0x180b..=0x180f | 0x200b..=0x200f | 0x202a..=0x202e
            | 0x2060..=0x206f | 0x2800 | 0x3164 | 0xfe00..=0xfe0d | 0xfeff | 0xffa0 | 0xfff0..=0xfffb | 0x1bca0..=0x1bca3
            | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff
    );
    is_format
        || (!matches!(character, ' ' | '\t')
            && (character.is_control() || character.is_whitespace()))
}

#[cfg(test)]
mod tests {
    use super::Painter;

    fn paint(path: &str, text: &str, index: usize) -> String {
        let (lines, mut html) = (
            text.split_inclusive('\n').collect::<Vec<_>>(),
            String::new(),
        );
        Painter::new(&lines, Some(path), false).write(index, &mut html);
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
                paint(path, text, 0).contains("<span class=\"code-string\">'b'</span>"),
                "{path}"
            );
        }
        assert!(paint("x/Dockerfile", "FROM a\n", 0).contains("<span class=\"code-keyword\">FROM"));
        assert_eq!(
            paint("a.rs", "/*\nlet <a>\r\n*/", 1),
            "<span class=\"code-comment\">let &lt;a></span>"
        );
    }

    #[test]
    fn a_flood_of_hidden_characters_is_shown_without_swelling() {
        let html = paint("a", &"\u{1}\u{2}".repeat(1 << 20), 0);
        assert!(html.len() < 12 << 20 && html.ends_with('\u{fffd}'));
    }

    #[test]
    fn nothing_is_hidden_and_a_long_line_is_left_plain() {
        assert_eq!(
            paint("a", "a\u{202e}b\0\0\u{a0}é\n", 0),
            "a<mark>U+202E</mark>b<mark>U+0000×2</mark><mark>U+00A0</mark>é"
        );
        let long = "'a'+(".repeat(400_000);
        assert!(paint("a.ts", &long, 0) == long);
    }
}
