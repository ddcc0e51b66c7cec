//! Finds the words that differ between a removed line and the line that replaces it.

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

/// Room for a paragraph of Markdown on one line.
const MAX_LINE_BYTES: usize = 4_000;

/// After this, the remaining lines have no marked words.
const TIMEOUT: Duration = Duration::from_millis(500);

/// A removed line is compared with this many added ones, in case lines were inserted before it.
const MAX_CANDIDATES: usize = 4;

/// Byte ranges within one line.
type Words = Vec<Range<usize>>;

/// The changed words of each side, by the index of their line.
#[derive(Default)]
pub(super) struct ChangedWords {
    pub old: HashMap<usize, Words>,
    pub new: HashMap<usize, Words>,
}

impl ChangedWords {
    pub fn find(old: &[&str], new: &[&str], steps: &[DiffOp]) -> Self {
        let deadline = Instant::now() + TIMEOUT;
        let mut found = Self::default();
        for step in steps.iter().filter(|step| step.tag() == DiffTag::Replace) {
            let mut unpaired = step.new_range();
            for old_index in step.old_range() {
                if Instant::now() > deadline {
                    return found;
                }
                for new_index in unpaired.clone().take(MAX_CANDIDATES) {
                    if let Some((removed, added)) =
                        compare(old[old_index], new[new_index], deadline)
                    {
                        found.old.insert(old_index, removed);
                        found.new.insert(new_index, added);
                        unpaired.start = new_index + 1;
                        break;
                    }
                }
            }
        }
        found
    }
}

/// `None` if the lines have so little in common that marks would only be noise.
fn compare(old: &str, new: &str, deadline: Instant) -> Option<(Words, Words)> {
    if old.len().max(new.len()) > MAX_LINE_BYTES {
        return None;
    }
    let old_words = split_words(old);
    let new_words = split_words(new);
    let steps = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &old_words,
        &new_words,
        Some(deadline),
    );
    let mut removed = Marker::default();
    let mut added = Marker::default();
    for step in steps {
        let is_changed = step.tag() != DiffTag::Equal;
        removed.pass(&old_words[step.old_range()], is_changed);
        added.pass(&new_words[step.new_range()], is_changed);
    }
    let is_alike = 2 * removed.kept_bytes >= removed.visible_bytes.min(added.visible_bytes).max(1);
    is_alike.then_some((removed.words, added.words))
}

/// Each run of letters or of white space is a word, and so is any other single character. That
/// suits code, and scripts that have no spaces.
fn split_words(line: &str) -> Vec<&str> {
    // Below this are the alphabets of Europe and the Middle East.
    const FIRST_UNSPACED: char = '\u{e00}';
    let is_letter = |c: char| (c.is_alphanumeric() && c < FIRST_UNSPACED) || c == '_';
    let mut words = Vec::new();
    let mut rest = line.trim_end_matches('\n');
    while let Some(first) = rest.chars().next() {
        let length = if is_letter(first) {
            rest.find(|c| !is_letter(c))
        } else if first.is_whitespace() {
            rest.find(|c: char| !c.is_whitespace())
        } else {
            Some(first.len_utf8())
        };
        let (word, after) = rest.split_at(length.unwrap_or(rest.len()));
        words.push(word);
        rest = after;
    }
    words
}

/// Walks along one line, and collects its changed ranges.
#[derive(Default)]
struct Marker {
    words: Words,
    offset: usize,
    /// Whether only white space has come since the last changed range.
    is_adjacent: bool,
    /// These two do not count white space.
    visible_bytes: usize,
    kept_bytes: usize,
}

impl Marker {
    fn pass(&mut self, words: &[&str], is_changed: bool) {
        let start = self.offset;
        let visible: usize = words.iter().map(|word| word.trim().len()).sum();
        self.offset += words.iter().map(|word| word.len()).sum::<usize>();
        self.visible_bytes += visible;
        if !is_changed {
            self.kept_bytes += visible;
            self.is_adjacent &= visible == 0;
        } else if start < self.offset {
            match self.words.last_mut() {
                Some(last) if self.is_adjacent => last.end = self.offset,
                _ => self.words.push(start..self.offset),
            }
            self.is_adjacent = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ChangedWords;
    use crate::reviews::diff;

    /// The marked words of the new side, line by line.
    fn marked<'a>(old: &str, new: &'a str) -> Vec<Vec<&'a str>> {
        let old = diff::lines(old);
        let new = diff::lines(new);
        let found = ChangedWords::find(&old, &new, &diff::steps(&old, &new));
        let words_of = |index: usize| {
            let ranges = found.new.get(&index).cloned().unwrap_or_default();
            ranges.into_iter().map(|range| &new[index][range]).collect()
        };
        (0..new.len()).map(words_of).collect()
    }

    #[test]
    fn neighbouring_words_are_marked_together() {
        assert_eq!(
            marked(
                "we stop the old worker now\n",
                "we stop the größere queue now\n"
            ),
            [["größere queue"]]
        );
        assert_eq!(
            marked("这一步会删除数据\n", "这一步会保留数据\n"),
            [["保留"]]
        );
    }

    #[test]
    fn a_line_is_paired_with_its_like_and_with_no_other() {
        let found = marked("let total = 1;\n", "// Why\nlet total = 2;\n");
        assert_eq!(found, [vec![], vec!["2"]]);
        assert_eq!(marked("let total = 1;\n", "panic!()\n"), [[""; 0]]);
    }
}
