//! A text, or the difference between two, as rows of HTML.

use std::fmt::Write;

use ask_user_shared::ReviewPage;
use similar::DiffTag;

use super::Request;
use super::code::Painter;
use crate::reviews::diff;

/// A browser lays this many out in well under a second.
const ROWS_A_PAGE: usize = 10_000;
/// The browser skips a group that is out of view.
const ROWS_A_GROUP: usize = 100;
const CONTEXT_LINES: usize = 3;

/// Lines are counted from 0.
enum Row {
    Same {
        old: usize,
        new: usize,
    },
    Changed {
        old: Option<usize>,
        new: Option<usize>,
    },
    Folded(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub old: Option<&'a str>,
    pub new: &'a str,
    /// Chooses the highlighting.
    pub path: Option<&'a str>,
    /// Whether the numbers of `new` are those that line comments go by.
    pub takes_comments: bool,
    pub request: &'a Request,
}

impl Table<'_> {
    pub fn page(self) -> ReviewPage {
        let (old, new) = (
            diff::lines(self.old.unwrap_or_default()),
            diff::lines(self.new),
        );
        let rows = match self.old {
            Some(_) => self.compare(&old, &new),
            None => (0..new.len())
                .map(|new| Row::Same { old: new, new })
                .collect(),
        };
        // Where all lines end alike, their endings are no news.
        let ends_in_crlf = || {
            old.iter()
                .chain(&new)
                .filter(|line| line.ends_with('\n'))
                .map(|line| line.ends_with("\r\n"))
        };
        let shows_endings = ends_in_crlf().any(|is| is) && ends_in_crlf().any(|is| !is);
        let mut sides = [&old, &new].map(|lines| Side {
            lines,
            painter: Painter::new(lines, self.path, shows_endings),
        });

        let pages = rows.len().div_ceil(ROWS_A_PAGE);
        let shown = rows
            .chunks(ROWS_A_PAGE)
            .nth(self.request.page)
            .unwrap_or_default();
        let layout = if self.old.is_none() {
            "plain"
        } else if self.request.is_split {
            "split"
        } else {
            "unified"
        };
        let mut html = format!("<div class=\"code code--{layout}\">");
        for group in shown.chunks(ROWS_A_GROUP) {
            html += if group.len() == ROWS_A_GROUP {
                "<div class=\"code__group\">"
            } else {
                "<div>"
            };
            group
                .iter()
                .for_each(|row| self.write(row, &mut sides, &mut html));
            html += "</div>";
        }
        let notice = match self.old {
            Some(old) if old == self.new => Some("There is no difference."),
            _ if self.new.is_empty() => Some("The file is empty."),
            _ => None,
        };
        ReviewPage {
            html: html + "</div>",
            pages,
            notice: notice.map(String::from),
        }
    }

    fn compare(&self, old: &[&str], new: &[&str]) -> Vec<Row> {
        let (steps, mut rows) = (diff::steps(old, new), Vec::new());
        for (index, step) in steps.iter().enumerate() {
            let (tag, mut old, mut new) = step.as_tag_tuple();
            if tag == DiffTag::Equal {
                let context =
                    |has_change_beside: bool| if has_change_beside { CONTEXT_LINES } else { 0 };
                let (before, after) = (context(index > 0), context(index + 1 < steps.len()));
                let folded = Some(new.len().saturating_sub(before + after))
                    .filter(|folded| *folded > 1 && !self.request.is_whole);
                let mut same = old.zip(new).map(|(old, new)| Row::Same { old, new });
                rows.extend(same.by_ref().take(before));
                rows.extend(
                    folded
                        .map(Row::Folded)
                        .into_iter()
                        .chain(same.skip(folded.unwrap_or(0))),
                );
            } else if self.request.is_split {
                rows.extend((0..old.len().max(new.len())).map(|_| Row::Changed {
                    old: old.next(),
                    new: new.next(),
                }));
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

    fn write(&self, row: &Row, [left, right]: &mut [Side; 2], html: &mut String) {
        let (old, new, is_changed) = match *row {
            Row::Same { old, new } => (Some(old), Some(new), false),
            Row::Changed { old, new } => (old, new, true),
            Row::Folded(count) => {
                let _ = write!(
                    html,
                    "<button type=\"button\" class=\"code__fold\">Show {count} unchanged lines</button>"
                );
                return;
            }
        };
        let _ = match new.filter(|_| self.takes_comments) {
            Some(new) => write!(html, "<div class=\"code__row\" data-line=\"{}\">", new + 1),
            None => write!(html, "<div class=\"code__row\">"),
        };
        let tags = if is_changed {
            ["del", "ins"]
        } else {
            ["code", "code"]
        };
        if self.old.is_some() {
            number(old, "code__old", html);
        }
        let is_split = self.old.is_some() && self.request.is_split;
        if is_split {
            left.write(old, tags[0], html);
        }
        number(new, "code__new", html);
        match new {
            None if !is_split => left.write(old, tags[0], html),
            _ => right.write(new, tags[1], html),
        }
        html.push_str("</div>");
    }
}

fn number(index: Option<usize>, class: &str, html: &mut String) {
    let _ = write!(
        html,
        "<span class=\"{class}\">{}</span>",
        index
            .map(|index| (index + 1).to_string())
            .unwrap_or_default()
    );
}

struct Side<'a> {
    lines: &'a [&'a str],
    painter: Painter<'a>,
}

impl Side<'_> {
    fn write(&mut self, index: Option<usize>, tag: &str, html: &mut String) {
        let Some(index) = index else {
            return html.push_str("<span class=\"code__none\"></span>");
        };
        let _ = write!(html, "<{tag}>");
        self.painter.write(index, html);
        if tag != "code"
            && self
                .lines
                .get(index)
                .is_some_and(|line| !line.ends_with('\n'))
        {
            html.push_str("<mark>no line break</mark>");
        }
        let _ = write!(html, "</{tag}>");
    }
}
