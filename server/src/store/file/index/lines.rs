//! Where each line of the journal is, and which line comes before it in its session.

use std::iter;

use serde::{Deserialize, Serialize};

use super::renumbering::Renumbering;
use super::sorted_list::SparseMap;
use super::table::{SmallNumbers, Table};
use super::{Number, Span};

/// One line in this many has its offset stored. Those of the others are sums of lengths.
const LINES_PER_OFFSET: Number = 32;

/// Line 0 is the journal's header.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Lines {
    lengths: SmallNumbers,
    offsets: Table<u64>,
    /// How many lines earlier its session's previous line is. It is 0 for a session's first line.
    distances: SmallNumbers,
    /// Only for the lines that do not hold exactly one event.
    event_counts: SparseMap<u32>,
    total_bytes: u64,
}

impl Lines {
    pub fn count(&self) -> Number {
        self.lengths.count()
    }

    pub fn total_bytes(&self) -> u64 {
        self.total_bytes
    }

    /// Returns the new line's number.
    pub fn push(&mut self, bytes: u64, previous: Option<Number>, events: u32) -> Number {
        let number = self.count();
        if number.is_multiple_of(LINES_PER_OFFSET) {
            self.offsets.push(self.total_bytes);
        }
        self.lengths.push(bytes);
        self.total_bytes += bytes;
        let distance = previous.map_or(0, |previous| number - previous);
        self.distances.push(distance.into());
        if events != 1 {
            self.event_counts.set(number, Some(events));
        }
        number
    }

    pub fn span(&self, line: Number) -> Span {
        let mut start = self.offsets[line / LINES_PER_OFFSET];
        for earlier in line - line % LINES_PER_OFFSET..line {
            start += self.lengths.get(earlier);
        }
        start..start + self.lengths.get(line)
    }

    pub fn event_count(&self, line: Number) -> u32 {
        self.event_counts.get(line).copied().unwrap_or(1)
    }

    /// The line before this one in its session.
    pub fn previous(&self, line: Number) -> Option<Number> {
        match self.distances.get(line) {
            0 => None,
            distance => Some(line - distance as Number),
        }
    }

    /// This line and all earlier ones of its session, newest first.
    pub fn back_from(&self, line: Number) -> impl Iterator<Item = Number> {
        iter::successors(Some(line), |line| self.previous(*line))
    }

    pub fn renumbered(&self, numbers: &Renumbering) -> Self {
        let mut kept = Self::default();
        for line in numbers.kept() {
            let previous = self.previous(line).map(|line| numbers.of_kept(line));
            kept.push(self.lengths.get(line), previous, 1);
        }
        kept.event_counts = self.event_counts.renumbered(|line| numbers.get(line));
        kept
    }

    /// The byte ranges of the lines that `numbers` deletes, in order. Neighbours are joined.
    pub fn deleted_spans(&self, numbers: &Renumbering) -> Vec<Span> {
        let mut spans: Vec<Span> = Vec::new();
        let mut start = 0;
        for line in 0..self.count() {
            let end = start + self.lengths.get(line);
            if numbers.get(line).is_none() {
                match spans.last_mut() {
                    Some(last) if last.end == start => last.end = end,
                    _ => spans.push(start..end),
                }
            }
            start = end;
        }
        spans
    }
}
