//! Renders a text, or the difference between two texts, as rows of HTML.

use std::fmt::Write;
use std::ops::Range;

use ask_user_shared::ReviewPage;
use similar::DiffTag;

use super::Request;
use crate::highlight::Highlighter;
use crate::reviews::diff;

/// A browser lays out this many rows in well under a second.
const ROWS_PER_PAGE: usize = 10_000;
/// The browser skips a group that is out of view.
const ROWS_PER_GROUP: usize = 100;
/// How many unchanged lines are shown on each side of a change.
const CONTEXT_LINES: usize = 3;

/// One row, with the indexes of its lines in the old and the new text.
enum Row {
    Same {
        old: usize,
        new: usize,
    },
    Changed {
        old: Option<usize>,
        new: Option<usize>,
    },
    /// This many unchanged lines, hidden.
    Folded(usize),
}

/// What to render. Without `old`, it is one text and no diff.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub old: Option<&'a str>,
    pub new: &'a str,
    /// Chooses the highlighting.
    pub path: Option<&'a str>,
    /// Whether a person can comment on the lines of `new`.
    pub takes_comments: bool,
    pub request: &'a Request,
}

impl Table<'_> {
    pub fn page(self) -> ReviewPage {
        let old = diff::lines(self.old.unwrap_or_default());
        let new = diff::lines(self.new);
        let rows = match self.old {
            Some(_) => self.diff_rows(&old, &new),
            None => unchanged_rows(0..new.len(), 0..new.len()).collect(),
        };
        let shows_endings = has_mixed_endings(&old, &new);
        let mut sides = [&old, &new].map(|lines| Side {
            lines,
            highlighter: Highlighter::new(lines, self.path, shows_endings),
        });

        let mut pages = rows.chunks(ROWS_PER_PAGE);
        let page_count = pages.len();
        let page = pages.nth(self.request.page).unwrap_or_default();
        let mut html = format!("<div class=\"code code--{}\">", self.layout());
        for group in page.chunks(ROWS_PER_GROUP) {
            if group.len() == ROWS_PER_GROUP {
                html.push_str("<div class=\"code__group\">");
            } else {
                html.push_str("<div>");
            }
            for row in group {
                self.write_row(row, &mut sides, &mut html);
            }
            html.push_str("</div>");
        }
        html.push_str("</div>");
        ReviewPage {
            html,
            pages: page_count,
            notice: self.notice().map(String::from),
        }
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

    fn diff_rows(&self, old: &[&str], new: &[&str]) -> Vec<Row> {
        let steps = diff::steps(old, new);
        let mut rows = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let (tag, mut old, mut new) = step.as_tag_tuple();
            if tag == DiffTag::Equal {
                let is_first = index == 0;
                let is_last = index + 1 == steps.len();
                let leading = if is_first { 0 } else { CONTEXT_LINES };
                let trailing = if is_last { 0 } else { CONTEXT_LINES };
                let foldable = new.len().saturating_sub(leading + trailing);
                let mut unchanged = unchanged_rows(old, new);
                // Folding a single line would save no space.
                if foldable > 1 && !self.request.is_whole {
                    rows.extend(unchanged.by_ref().take(leading));
                    rows.push(Row::Folded(foldable));
                    rows.extend(unchanged.skip(foldable));
                } else {
                    rows.extend(unchanged);
                }
            } else if self.request.is_split {
                for _ in 0..old.len().max(new.len()) {
                    rows.push(Row::Changed {
                        old: old.next(),
                        new: new.next(),
                    });
                }
            } else {
                rows.extend(old.map(|old| Row::Changed {
                    old: Some(old),
                    new: None,
                }));
                rows.extend(new.map(|new| Row::Changed {
                    old: None,
                    new: Some(new),
                }));
            }
        }
        rows
    }

    fn write_row(&self, row: &Row, [old_side, new_side]: &mut [Side; 2], html: &mut String) {
        let (old, new, is_changed) = match *row {
            Row::Same { old, new } => (Some(old), Some(new), false),
            Row::Changed { old, new } => (old, new, true),
            Row::Folded(count) => {
                html.push_str("<button type=\"button\" class=\"code__fold\">");
                let _ = write!(html, "Show {count} unchanged lines</button>");
                return;
            }
        };
        let old_tag = if is_changed { "del" } else { "code" };
        let new_tag = if is_changed { "ins" } else { "code" };
        let is_split = self.old.is_some() && self.request.is_split;

        html.push_str("<div class=\"code__row\"");
        if self.takes_comments
            && let Some(new) = new
        {
            let _ = write!(html, " data-line=\"{}\"", new + 1);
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

fn unchanged_rows(old: Range<usize>, new: Range<usize>) -> impl Iterator<Item = Row> {
    old.zip(new).map(|(old, new)| Row::Same { old, new })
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
        self.highlighter.write(index, html);
        let is_changed = tag != "code";
        let line = self.lines.get(index);
        if is_changed && line.is_some_and(|line| !line.ends_with('\n')) {
            html.push_str("<mark>no line break</mark>");
        }
        let _ = write!(html, "</{tag}>");
    }
}
