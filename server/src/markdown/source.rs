//! A text and its lines. The parser also ends a line at a lone carriage return, and `str::lines`
//! does not, so this converts from the parser's numbers to the reader's.

use comrak::nodes::Sourcepos;

pub(super) struct Source<'a> {
    /// Without a byte order mark.
    pub text: &'a str,
    /// For each of the parser's lines, the offset of its start and the reader's number for it.
    lines: Vec<(usize, u64)>,
}

impl<'a> Source<'a> {
    pub fn new(markdown: &'a str) -> Self {
        let text = markdown.trim_start_matches('\u{feff}');
        let mut lines = vec![(0, 1)];
        let mut number = 1;
        for (offset, ending) in text.match_indices(['\n', '\r']) {
            if ending == "\n" {
                number += 1;
            }
            if !text[offset..].starts_with("\r\n") {
                lines.push((offset + 1, number));
            }
        }
        Self { text, lines }
    }

    /// Where one of the parser's lines starts. They are counted from 1.
    pub fn offset(&self, line: usize) -> usize {
        let found = self.lines.get(line.saturating_sub(1));
        found.map_or(self.text.len(), |(offset, _)| *offset)
    }

    /// One of the parser's lines, with its ending.
    pub fn line(&self, line: usize) -> &'a str {
        &self.text[self.offset(line)..self.offset(line + 1)]
    }

    /// The reader's number for one of the parser's lines.
    pub fn number(&self, line: usize) -> u64 {
        let found = self.lines.get(line.saturating_sub(1)).or(self.lines.last());
        found.map_or(1, |(_, number)| *number)
    }

    /// The reader's first and last line of a block, without the blank lines at its end.
    pub fn span(&self, position: Sourcepos) -> (u64, u64) {
        let first = position.start.line;
        let mut last = position.end.line.max(first);
        while last > first && self.line(last).trim().is_empty() {
            last -= 1;
        }
        (self.number(first), self.number(last))
    }
}
