//! Renders a change set: its outline, and the diffs that the pane then puts into that.

use std::fmt::Write;
use std::ops::Range;
use std::time::Instant;

use ask_user_shared::{ReviewPage, Tab, byte_size, escape_url_part};

use super::Request;
use super::rows::Table;
use crate::highlight::escape_text;
use crate::reviews::changes::view::Entry;
use crate::reviews::changes::{Contents, FileChange, Stored, Version};
use crate::reviews::diff;

/// A longer list of files starts folded.
const MAX_OPEN_LIST: usize = 15;

/// More than any file within the limit on changed lines has in its first round.
const MAX_ROWS: usize = 400_000;

pub(crate) struct ChangesTab {
    pub entries: Vec<Entry>,
    /// The paths that are past the limit on the number of files.
    pub unlisted: Vec<String>,
    /// The texts of the entries whose diffs are wanted.
    pub contents: Contents,
    /// The address of this review's pictures, without its query.
    pub picture_url: String,
    /// The same for the round before.
    pub earlier_picture_url: String,
    pub request: Request,
}

impl ChangesTab {
    /// The list of files, and an empty section for each.
    pub fn outline(&self) -> ReviewPage {
        if self.entries.is_empty() {
            return ReviewPage {
                notice: Some("Nothing has changed since the last review.".into()),
                ..ReviewPage::default()
            };
        }
        let mut html = String::new();
        let open = if self.entries.len() <= MAX_OPEN_LIST {
            " open"
        } else {
            ""
        };
        let _ = write!(
            html,
            "<details class=\"change-list\"{open}><summary>Files</summary><ol>"
        );
        for entry in &self.entries {
            let path = escape_url_part(&entry.file.path);
            let _ = write!(html, "<li><button type=\"button\" data-jump=\"{path}\">");
            let _ = write!(html, "<bdi>{}</bdi>", escape_text(&entry.file.path));
            self.write_facts(entry, &mut html);
            html.push_str("</button></li>");
        }
        html.push_str("</ol></details>");
        self.write_unlisted(&mut html);
        for (index, entry) in self.entries.iter().enumerate() {
            self.write_section(index, entry, &mut html);
        }
        ReviewPage {
            html,
            ..ReviewPage::default()
        }
    }

    fn write_unlisted(&self, html: &mut String) {
        if self.unlisted.is_empty() {
            return;
        }
        let count = self.unlisted.len();
        let _ = write!(
            html,
            "<details class=\"change-list\"><summary>Not shown, because there are too many files: \
             {count} more</summary><pre tabindex=\"0\">"
        );
        for path in &self.unlisted {
            let _ = writeln!(html, "{}", escape_text(path));
        }
        html.push_str("</pre></details>");
    }

    fn write_section(&self, index: usize, entry: &Entry, html: &mut String) {
        let file = &entry.file;
        let path = escape_url_part(&file.path);
        // A file that has left the change set cannot be commented on.
        let closed = if entry.viewed_control.is_none() {
            " data-closed"
        } else {
            ""
        };
        let _ = write!(
            html,
            "<div class=\"change\" role=\"group\" aria-labelledby=\"change-{index}\" \
             data-path=\"{path}\" data-file=\"{index}\"{closed}><div class=\"change__head\">\
             <button type=\"button\" class=\"change__toggle\" aria-expanded=\"true\">\
             <bdi id=\"change-{index}\">{}</bdi>",
            escape_text(&file.path)
        );
        self.write_facts(entry, html);
        html.push_str("</button>");
        if let Some(control) = &entry.viewed_control {
            let _ = write!(
                html,
                "<button type=\"button\" class=\"change__comment\" \
                 aria-label=\"Comment on this file\" title=\"Comment on this file\"></button>\
                 <label class=\"change__viewed\">\
                 <input type=\"checkbox\" value=\"{control}\"> Viewed</label>",
            );
        }
        html.push_str("</div><div class=\"change__body\" data-loading></div></div>");
    }

    fn write_facts(&self, entry: &Entry, html: &mut String) {
        let file = &entry.file;
        html.push_str("<span class=\"change__facts\">");
        let status = match file.status() {
            "modified" => describe_modification(file),
            other => Some(other),
        };
        let left_out = file.left_out().map(|_| "not shown");
        for (tag, class) in [
            (entry.note, "note"),
            (left_out, "note"),
            (status, file.status()),
        ] {
            if let Some(tag) = tag {
                let _ = write!(
                    html,
                    " <span class=\"change__tag change__tag--{class}\">{tag}</span>"
                );
            }
        }
        // The counts are those against the base.
        if self.request.tab == Tab::Diff {
            for (count, sign, class) in [(file.added, '+', "added"), (file.removed, '−', "removed")]
            {
                if count > 0 {
                    let _ = write!(html, " <span class=\"count--{class}\">{sign}{count}</span>");
                }
            }
        }
        html.push_str("</span>");
    }

    /// One element for each of these entries. The pane moves its content into that file's section.
    pub fn diffs(&self, range: Range<usize>) -> ReviewPage {
        let deadline = diff::shared_deadline();
        let mut html = String::new();
        for index in range {
            let _ = write!(html, "<div data-body=\"{index}\">");
            self.write_body(&self.entries[index], deadline, &mut html);
            html.push_str("</div>");
        }
        ReviewPage {
            html,
            page: self.request.page,
            ..ReviewPage::default()
        }
    }

    fn write_body(&self, entry: &Entry, deadline: Instant, html: &mut String) {
        let file = &entry.file;
        if let Some(old_path) = &file.old_path {
            write_remark(&format!("Renamed from {old_path}"), html);
        }
        if let Some(remark) = describe_modes(file) {
            write_remark(&remark, html);
        }
        if file.has_same_content() {
            write_remark("The content is the same.", html);
        } else if let Some(reason) = file.left_out() {
            write_remark(&format!("Not shown, because {reason}."), html);
        } else if let Some((old, new)) = self.contents.texts(file) {
            self.write_diff(file, old, new, deadline, html);
        } else {
            html.push_str("<div class=\"change__pictures\">");
            self.write_version("Before", file.old.as_ref(), entry.is_old_earlier, html);
            self.write_version("After", file.new.as_ref(), entry.is_new_earlier, html);
            html.push_str("</div>");
        }
    }

    fn write_diff(
        &self,
        file: &FileChange,
        old: &str,
        new: &str,
        deadline: Instant,
        html: &mut String,
    ) {
        if old.is_empty() && new.is_empty() {
            return write_remark("The file is empty.", html);
        }
        // An added or a deleted file has nothing to put on its other side.
        let request = Request {
            page: 0,
            line: None,
            is_split: self.request.is_split && file.old.is_some() && file.new.is_some(),
            ..self.request
        };
        let table = Table {
            old: Some(old),
            new,
            path: request.is_highlighted.then_some(&file.path),
            rows_per_page: MAX_ROWS,
            deadline,
            request: &request,
        };
        let page = table.page();
        html.push_str(&page.html);
        if page.pages > 1 {
            write_remark("The rest of this diff is too long to show.", html);
        }
    }

    /// A version that has no diff: a picture, or only its size.
    fn write_version(
        &self,
        label: &str,
        version: Option<&Version>,
        is_earlier: bool,
        html: &mut String,
    ) {
        let Some(version) = version else {
            return;
        };
        html.push_str("<figure>");
        let kind = match version.content {
            Stored::Picture { .. } => "picture",
            Stored::Text { .. } => "text",
            _ => "binary file",
        };
        let _ = write!(
            html,
            "<figcaption>{label}: {kind}, {}</figcaption>",
            byte_size(version.size)
        );
        if matches!(version.content, Stored::Picture { .. }) {
            let url = if is_earlier {
                &self.earlier_picture_url
            } else {
                &self.picture_url
            };
            let hash = escape_url_part(&version.hash);
            let _ = write!(
                html,
                "<button type=\"button\" class=\"picture\" aria-label=\"Enlarge the picture: {label}\">\
                 <img alt=\"{label}\" src=\"{url}?hash={hash}\" loading=\"lazy\"></button>"
            );
        }
        html.push_str("</figure>");
    }
}

/// A tag for a change that the counts of lines would not show.
fn describe_modification(file: &FileChange) -> Option<&'static str> {
    let (old, new) = file.old.as_ref().zip(file.new.as_ref())?;
    match new.content {
        _ if old.mode != new.mode => Some("mode changed"),
        Stored::Picture { .. } => Some("picture"),
        Stored::Binary => Some("binary"),
        _ => None,
    }
}

fn write_remark(text: &str, html: &mut String) {
    let _ = write!(
        html,
        "<p class=\"change__remark\">{}</p>",
        escape_text(text)
    );
}

/// `None` for an ordinary file that stays one.
fn describe_modes(file: &FileChange) -> Option<String> {
    const ORDINARY: &str = "100644";
    let name = |mode: &str| match mode {
        ORDINARY => "an ordinary file",
        "100755" => "an executable file",
        "120000" => "a symbolic link",
        "160000" => "a submodule",
        _ => "an unknown kind of file",
    };
    let modes: Vec<&str> = file
        .versions()
        .map(|version| version.mode.as_str())
        .collect();
    match modes[..] {
        [old, new] if old != new => Some(format!(
            "Changed from {} ({old}) to {} ({new}).",
            name(old),
            name(new)
        )),
        [mode, ..] if mode != ORDINARY => Some(format!("This is {} ({mode}).", name(mode))),
        _ => None,
    }
}
