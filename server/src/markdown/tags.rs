//! Splits an agent's HTML into text and tags. Unlike an HTML parser it keeps each piece as it was
//! written, so that a tag which is not allowed can be shown.

use std::borrow::Cow;

pub(super) enum Piece<'a> {
    Text(&'a str),
    Tag(Tag<'a>),
    Comment(&'a str),
}

pub(super) struct Tag<'a> {
    pub source: &'a str,
    pub name: &'a str,
    pub is_end: bool,
    /// Names and values, as written.
    pub attributes: Vec<(&'a str, &'a str)>,
}

impl Piece<'_> {
    pub fn source(&self) -> &str {
        match self {
            Piece::Text(source) | Piece::Comment(source) => source,
            Piece::Tag(tag) => tag.source,
        }
    }
}

impl Tag<'_> {
    /// An attribute's value, with its entities decoded.
    pub fn value(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut attributes = self.attributes.iter();
        let (_, value) = attributes.find(|(own, _)| own.eq_ignore_ascii_case(name))?;
        Some(htmlize::unescape_attribute(*value))
    }

    /// Whether this could be a parameter of a type, as in `Box<S>`.
    pub fn may_be_type(&self) -> bool {
        matches!(self.source.as_bytes(), [b'<', b'A'..=b'Z', b'>'])
    }
}

pub(super) fn pieces(html: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = html;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let piece = if rest.starts_with("<!--") {
            let end = rest.find("-->").map_or(rest.len(), |end| end + "-->".len());
            Piece::Comment(&rest[..end])
        } else if let Some(tag) = read_tag(rest) {
            Piece::Tag(tag)
        } else {
            let start = first.len_utf8();
            let end = rest[start..]
                .find('<')
                .map_or(rest.len(), |end| start + end);
            Piece::Text(&rest[..end])
        };
        rest = &rest[piece.source().len()..];
        Some(piece)
    })
}

/// Reads the tag that `html` begins with. It never reads past another `<`, which keeps the time
/// for a whole text linear.
fn read_tag(html: &str) -> Option<Tag<'_>> {
    let inside = html.strip_prefix('<')?;
    let inside = &inside[..inside.find('<').unwrap_or(inside.len())];
    let is_end = inside.starts_with('/');
    let (name, mut rest) = split_at(&inside[usize::from(is_end)..], |c| "/>".contains(c));
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let mut attributes = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '/');
        if let Some(after) = rest.strip_prefix('>') {
            return Some(Tag {
                source: &html[..1 + inside.len() - after.len()],
                name,
                is_end,
                attributes,
            });
        }
        let (key, after_key) = split_at(rest, |c| "=/>".contains(c));
        if key.is_empty() {
            return None;
        }
        let (value, after_value) = match after_key.trim_start().strip_prefix('=') {
            Some(value) => read_value(value.trim_start())?,
            None => ("", after_key),
        };
        attributes.push((key, value));
        rest = after_value;
    }
}

/// Returns an attribute's value, and what follows it.
fn read_value(text: &str) -> Option<(&str, &str)> {
    match text.chars().next()? {
        quote @ ('"' | '\'') => text[1..].split_once(quote),
        _ => Some(split_at(text, |c| c == '>')),
    }
}

/// Splits before the first space, or the first character that `is_end`.
fn split_at(text: &str, is_end: impl Fn(char) -> bool) -> (&str, &str) {
    let end = text.find(|c: char| c.is_whitespace() || is_end(c));
    text.split_at(end.unwrap_or(text.len()))
}
