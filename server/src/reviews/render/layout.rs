//! Decides which rows a text or a diff has, and which unchanged lines are folded away.

use std::ops::Range;

use serde::Deserialize;
use similar::{DiffOp, DiffTag};

/// How many unchanged lines are shown on each side of a change.
const CONTEXT_LINES: usize = 3;

/// The most lines that one click unfolds.
pub(super) const MAX_UNFOLDED_LINES: usize = 2_000;

/// One row, with the indexes of its lines in the old and the new text.
pub(super) enum Row {
    Same {
        old: usize,
        new: usize,
    },
    Changed {
        old: Option<usize>,
        new: Option<usize>,
        /// Whether it is the first row of a run of changes.
        is_first: bool,
    },
    Folded(Fold),
}

impl Row {
    /// Whether it has the new text's line with this index, folded or not.
    pub fn has_new_line(&self, index: usize) -> bool {
        match self {
            Self::Same { new, .. } => *new == index,
            Self::Changed { new, .. } => *new == Some(index),
            Self::Folded(fold) => (fold.new..fold.new + fold.count).contains(&index),
        }
    }
}

/// Unchanged lines that are hidden, by the index of the first one on each side.
#[derive(Clone, Copy)]
pub(crate) struct Fold {
    pub(super) old: usize,
    pub(super) new: usize,
    pub(super) count: usize,
}

/// A request for some of a fold's lines. It is written `old,new,count,skip,take`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Unfold {
    fold: Fold,
    /// How many lines stay folded before them.
    skip: usize,
    take: usize,
}

impl TryFrom<String> for Unfold {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let numbers: Result<Vec<u32>, _> = text.split(',').map(str::parse).collect();
        let Ok(&[old, new, count, skip, take]) = numbers.as_deref() else {
            return Err("expected five numbers with commas between them");
        };
        let [old, new, count, skip, take] = [old, new, count, skip, take].map(|n| n as usize);
        Ok(Self {
            fold: Fold { old, new, count },
            skip,
            take,
        })
    }
}

impl Unfold {
    /// The wanted lines, between the folds that remain. The arguments are the two texts' numbers of
    /// lines.
    pub(super) fn rows(self, old_lines: usize, new_lines: usize) -> Vec<Row> {
        let Fold { old, new, count } = self.fold;
        let count = count
            .min(old_lines.saturating_sub(old))
            .min(new_lines.saturating_sub(new));
        let skip = self.skip.min(count);
        let end = count.min(skip + self.take.min(MAX_UNFOLDED_LINES));
        let mut rows = Vec::new();
        push_fold(old, new, skip, &mut rows);
        rows.extend(unchanged(old + skip..old + end, new + skip..new + end));
        push_fold(old + end, new + end, count - end, &mut rows);
        rows
    }
}

/// Folding a single line would save no space, so that one is shown.
fn push_fold(old: usize, new: usize, count: usize, rows: &mut Vec<Row>) {
    match count {
        0 => {}
        1 => rows.push(Row::Same { old, new }),
        _ => rows.push(Row::Folded(Fold { old, new, count })),
    }
}

pub(super) fn unchanged(old: Range<usize>, new: Range<usize>) -> impl Iterator<Item = Row> {
    old.zip(new).map(|(old, new)| Row::Same { old, new })
}

/// `is_whole` leaves nothing folded.
pub(super) fn diff_rows(steps: &[DiffOp], is_split: bool, is_whole: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let (tag, old, new) = step.as_tag_tuple();
        if tag != DiffTag::Equal {
            push_changed(old, new, is_split, &mut rows);
            continue;
        }
        let leading = if index == 0 { 0 } else { CONTEXT_LINES };
        let trailing = if index + 1 == steps.len() {
            0
        } else {
            CONTEXT_LINES
        };
        let foldable = new.len().saturating_sub(leading + trailing);
        if foldable == 0 || is_whole {
            rows.extend(unchanged(old, new));
            continue;
        }
        rows.extend(unchanged(old.clone(), new.clone()).take(leading));
        push_fold(
            old.start + leading,
            new.start + leading,
            foldable,
            &mut rows,
        );
        rows.extend(unchanged(
            old.end - trailing..old.end,
            new.end - trailing..new.end,
        ));
    }
    rows
}

fn push_changed(mut old: Range<usize>, mut new: Range<usize>, is_split: bool, rows: &mut Vec<Row>) {
    let mut is_first = true;
    while !old.is_empty() || !new.is_empty() {
        let old = old.next();
        // In one column, all the removed lines come first.
        let new = if is_split || old.is_none() {
            new.next()
        } else {
            None
        };
        rows.push(Row::Changed { old, new, is_first });
        is_first = false;
    }
}
