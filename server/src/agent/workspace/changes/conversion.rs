//! Turns a working file into what git would store, where that takes no other program.

use std::borrow::Cow;

use encoding_rs::Encoding;

use super::ChangesError;
use super::git::{Git, fields};
use super::listing::Entry;
use super::settings::Settings;

/// Asked for in this order, which is also the order of the answers.
const ATTRIBUTES: [&str; 6] = [
    "text",
    "crlf",
    "eol",
    "ident",
    "working-tree-encoding",
    "filter",
];

/// When git stores CRLF as LF.
#[derive(Clone, Copy, Default, PartialEq)]
enum Normalise {
    #[default]
    Never,
    IfText,
    Always,
}

/// What a path's attributes and the settings make git do when it stores the file.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Conversion {
    line_endings: Normalise,
    has_ident: bool,
    encoding: Option<&'static Encoding>,
    /// The name of a program that git would run, and that is not run here.
    pub filter: Option<String>,
}

/// One for each entry.
pub(super) fn look_up(git: &Git, entries: &[Entry]) -> Result<Vec<Conversion>, ChangesError> {
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    let mut input = Vec::new();
    for entry in entries {
        input.extend(&entry.path.0);
        input.push(0);
    }
    let mut arguments = vec!["check-attr", "--stdin", "-z"];
    arguments.extend(ATTRIBUTES);
    let output = git.run(&arguments, input)?;
    // Each answer is a path, an attribute and a value.
    let mut values = fields(&output).skip(2).step_by(3);
    let mut conversions = Vec::new();
    for _ in entries {
        let values = ATTRIBUTES.map(|_| values.next().unwrap_or_default());
        conversions.push(Conversion::new(values, &git.settings));
    }
    Ok(conversions)
}

impl Conversion {
    fn new(values: [&[u8]; 6], settings: &Settings) -> Self {
        let [text, crlf, eol, ident, encoding, filter] = values;
        // `crlf` is the older name of `text`.
        let text = if text == b"unspecified" { crlf } else { text };
        let line_endings = match text {
            b"unset" => Normalise::Never,
            b"set" | b"input" => Normalise::Always,
            b"auto" => Normalise::IfText,
            _ if eol == b"lf" || eol == b"crlf" => Normalise::Always,
            _ if settings.has_autocrlf => Normalise::IfText,
            _ => Normalise::Never,
        };
        let has_filter = settings.filters.contains(filter);
        Self {
            line_endings,
            has_ident: ident == b"set",
            encoding: Encoding::for_label(encoding.strip_suffix(b"-BOM").unwrap_or(encoding)),
            filter: has_filter.then(|| String::from_utf8_lossy(filter).into()),
        }
    }

    pub fn changes_nothing(&self) -> bool {
        *self == Self::default()
    }

    /// If the `old` version was stored with CRLF, line endings are left as they are.
    pub fn apply(&self, mut bytes: Vec<u8>, old: Option<&[u8]>) -> Vec<u8> {
        if let Some(encoding) = self.encoding
            && encoding != encoding_rs::UTF_8
            && let (Cow::Owned(text), _, false) = encoding.decode(&bytes)
        {
            bytes = text.into();
        }
        let normalises = match self.line_endings {
            Normalise::Never => false,
            Normalise::IfText => looks_like_text(&bytes),
            Normalise::Always => true,
        };
        if normalises && has_crlf(&bytes) && !old.is_some_and(has_crlf) {
            bytes = without_crlf(&bytes);
        }
        if self.has_ident {
            bytes = without_ident_values(&bytes);
        }
        bytes
    }
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n')
}

fn has_crlf(bytes: &[u8]) -> bool {
    bytes.contains(&b'\r') && lines(bytes).any(|line| line.ends_with(b"\r\n"))
}

/// Git takes a NUL, or a CR that ends no line, as the sign of a binary file.
fn looks_like_text(bytes: &[u8]) -> bool {
    let has_lone_cr = |line: &[u8]| line.strip_suffix(b"\r\n").unwrap_or(line).contains(&b'\r');
    !bytes.contains(&0) && !lines(bytes).any(has_lone_cr)
}

fn without_crlf(bytes: &[u8]) -> Vec<u8> {
    let mut result = Vec::with_capacity(bytes.len());
    for line in lines(bytes) {
        match line.strip_suffix(b"\r\n") {
            Some(start) => {
                result.extend(start);
                result.push(b'\n');
            }
            None => result.extend(line),
        }
    }
    result
}

/// Replaces each `$Id: ... $` with `$Id$`.
fn without_ident_values(bytes: &[u8]) -> Vec<u8> {
    let mut result = Vec::with_capacity(bytes.len());
    for part in bytes.split_inclusive(|byte| *byte == b'$') {
        let is_between_dollars = !result.is_empty() && part.ends_with(b"$");
        if is_between_dollars && part.starts_with(b"Id:") && !part.contains(&b'\n') {
            result.extend(b"Id$");
        } else {
            result.extend(part);
        }
    }
    result
}
