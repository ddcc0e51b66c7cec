//! Renders a text, or the difference between two texts, as rows of HTML.
//!
//! The pane finds a row by `data-line` and `data-old`, its numbers in the new and the old text.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;
use std::time::Instant;

use ask_user_shared::ReviewPage;

use super::Request;
use super::layout::{self, Fold, MAX_UNFOLDED_LINES, Row};
use super::words::ChangedWords;
use crate::highlight::Highlighter;
use crate::reviews::diff;

/// A browser lays out this many rows in well under a second.
pub(super) const ROWS_PER_PAGE: usize = 10_000;
/// The browser skips a group that is out of view.
const ROWS_PER_GROUP: usize = 100;
/// A long fold also opens by this many lines at either end.
const UNFOLD_STEP: usize = 20;

/// What to render. Without `old`, it is one text and no diff.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub old: Option<&'a str>,
    pub new: &'a str,
    /// Chooses the highlighting.
    pub path: Option<&'a str>,
    pub rows_per_page: usize,
    /// When to settle for a longer diff, and to stop highlighting.
    pub deadline: Instant,
    pub request: &'a Request,
}

impl Table<'_> {
    pub fn page(self) -> ReviewPage {
        let old = diff::lines(self.old.unwrap_or_default());
        let new = diff::lines(self.new);
        let request = self.request;
        let mut words = ChangedWords::default();
        let rows = match (self.old, request.unfold) {
            (None, _) => layout::unchanged(0..new.len(), 0..new.len()).collect(),
            (Some(_), Some(unfold)) => unfold.rows(old.len(), new.len()),
            (Some(_), None) => {
                let steps = diff::steps_until(&old, &new, self.deadline);
                if Instant::now() < self.deadline {
                    words = ChangedWords::find(&old, &new, &steps);
                }
                layout::diff_rows(&steps, request.is_split, request.is_whole)
            }
        };
        let shows_endings = has_mixed_endings(&old, &new);
        let mut sides = [(&old, words.old), (&new, words.new)].map(|(lines, words)| Side {
            lines,
            words,
            highlighter: Highlighter::new(lines, self.path, shows_endings).until(self.deadline),
        });

        let page = self.page_number(&rows);
        let mut pages = rows.chunks(self.rows_per_page);
        let page_count = pages.len();
        let mut html = format!("<div class=\"code code--{}\">", self.layout());
        for group in pages.nth(page).unwrap_or_default().chunks(ROWS_PER_GROUP) {
            let count = group.len();
            let _ = write!(html, "<div class=\"code__group\" data-rows=\"{count}\">");
            for row in group {
                self.write_row(row, &mut sides, &mut html);
            }
            html.push_str("</div>");
        }
        html.push_str("</div>");
        ReviewPage {
            html,
            page,
            pages: page_count,
            notice: self.notice().map(String::from),
        }
    }

    fn page_number(&self, rows: &[Row]) -> usize {
        let Some(line) = self.request.line else {
            return self.request.page;
        };
        let row = rows
            .iter()
            .position(|row| row.has_new_line(line.saturating_sub(1)));
        row.unwrap_or_default() / self.rows_per_page
    }

    fn layout(&self) -> &'static str {
        match self.old {
            None => "plain",
            Some(_) if self.request.is_split => "split",
            Some(_) => "unified",
        }
    }

    fn notice(&self) -> Option<&'static str> {
        if self.old == Some(self.new) {
            Some("There is no difference.")
        } else if self.new.is_empty() {
            Some("The file is empty.")
        } else {
            None
        }
    }

    fn write_row(&self, row: &Row, [old_side, new_side]: &mut [Side; 2], html: &mut String) {
        let (old, new, is_changed) = match *row {
            Row::Same { old, new } => (self.old.map(|_| old), Some(new), false),
            Row::Changed { old, new, .. } => (old, new, true),
            Row::Folded(fold) => return write_fold(fold, html),
        };
        let old_tag = if is_changed { "del" } else { "code" };
        let new_tag = if is_changed { "ins" } else { "code" };
        let is_split = self.old.is_some() && self.request.is_split;

        html.push_str("<div class=\"code__row\"");
        for (name, index) in [("line", new), ("old", old)] {
            if let Some(index) = index {
                let _ = write!(html, " data-{name}=\"{}\"", index + 1);
            }
        }
        if matches!(row, Row::Changed { is_first: true, .. }) {
            html.push_str(" data-change");
        }
        html.push('>');
        if self.old.is_some() {
            write_line_number(old, "code__old", html);
        }
        if is_split {
            old_side.write(old, old_tag, html);
        }
        write_line_number(new, "code__new", html);
        if is_split || new.is_some() {
            new_side.write(new, new_tag, html);
        } else {
            old_side.write(old, old_tag, html);
        }
        html.push_str("</div>");
    }
}

/// Each button's `data-unfold` completes the fold's `data-fold` to an [`Unfold`](super::Unfold).
fn write_fold(Fold { old, new, count }: Fold, html: &mut String) {
    let _ = write!(
        html,
        "<div class=\"code__fold\" data-fold=\"{old},{new},{count}\">"
    );
    let mut button = |skip: usize, take: usize, label: String| {
        let _ = write!(
            html,
            "<button type=\"button\" data-unfold=\"{skip},{take}\">{label}</button>"
        );
    };
    let is_long = count > 3 * UNFOLD_STEP;
    if is_long {
        button(0, UNFOLD_STEP, format!("↓ First {UNFOLD_STEP}"));
    }
    if count <= MAX_UNFOLDED_LINES {
        button(0, count, format!("Show {count} unchanged lines"));
    } else {
        let label = format!("Show {MAX_UNFOLDED_LINES} of {count} unchanged lines");
        button(0, MAX_UNFOLDED_LINES, label);
    }
    if is_long {
        button(
            count - UNFOLD_STEP,
            UNFOLD_STEP,
            format!("↑ Last {UNFOLD_STEP}"),
        );
    }
    html.push_str("</div>");
}

/// Whether some lines end in CRLF and others in LF. Only then are the endings worth showing.
fn has_mixed_endings(old: &[&str], new: &[&str]) -> bool {
    let lines = || old.iter().chain(new);
    let has_crlf = lines().any(|line| line.ends_with("\r\n"));
    let has_lf = lines().any(|line| line.ends_with('\n') && !line.ends_with("\r\n"));
    has_crlf && has_lf
}

fn write_line_number(index: Option<usize>, class: &str, html: &mut String) {
    let _ = write!(html, "<span class=\"{class}\">");
    if let Some(index) = index {
        let _ = write!(html, "{}", index + 1);
    }
    html.push_str("</span>");
}

/// The old or the new text.
struct Side<'a> {
    lines: &'a [&'a str],
    /// The changed words, by the index of their line.
    words: HashMap<usize, Vec<Range<usize>>>,
    highlighter: Highlighter<'a>,
}

impl Side<'_> {
    /// Writes the line at `index`, or an empty cell.
    fn write(&mut self, index: Option<usize>, tag: &str, html: &mut String) {
        let Some(index) = index else {
            html.push_str("<span class=\"code__none\"></span>");
            return;
        };
        let _ = write!(html, "<{tag}>");
        let words = self.words.get(&index).map_or(&[][..], Vec::as_slice);
        self.highlighter.write_with_words(index, words, html);
        let is_changed = tag != "code";
        let line = self.lines.get(index);
        if is_changed && line.is_some_and(|line| !line.ends_with('\n')) {
            html.push_str("<mark>no line break</mark>");
        }
        let _ = write!(html, "</{tag}>");
    }
}
