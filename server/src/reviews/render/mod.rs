//! Turns an agent's content into HTML on the server, which keeps parsers out of the pane's WASM.

pub(crate) mod changes;
mod json;
mod layout;
pub(crate) mod preview;
mod rows;
mod words;

use ask_user_shared::{Review, ReviewPage, Tab};

pub(crate) use self::layout::Unfold;
use self::rows::{ROWS_PER_PAGE, Table};
use super::diff;
use crate::markdown::{self, PictureUrls};

/// What one tab of a review shows.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub tab: Tab,
    pub page: usize,
    /// Chooses the page that has this line of the new text, counted from 1.
    pub line: Option<usize>,
    /// Gives only these unchanged lines of a diff.
    pub unfold: Option<Unfold>,
    /// Whether a diff shows old and new side by side.
    pub is_split: bool,
    /// Whether a diff shows all its unchanged lines.
    pub is_whole: bool,
    pub is_highlighted: bool,
}

/// `old` is what `new` is compared with, if the tab compares. This can take seconds, so run it off
/// the runtime.
pub(crate) fn review_page(
    review: &Review,
    old: Option<&str>,
    new: &str,
    pictures: PictureUrls,
    request: &Request,
) -> ReviewPage {
    let path = request.is_highlighted.then_some(review.file_path.as_str());
    let table = Table {
        old,
        new,
        path,
        rows_per_page: ROWS_PER_PAGE,
        deadline: diff::shared_deadline(),
        request,
    };
    match (request.tab, old) {
        (Tab::Rendered, _) => ReviewPage {
            html: markdown::document_html(new, pictures),
            ..ReviewPage::default()
        },
        (Tab::Formatted, _) => formatted_json_page(table),
        (Tab::Diff, None) => {
            let notice = "This replaces a file that is too large to compare, or is not text.";
            with_notice(table.page(), notice.into())
        }
        _ => table.page(),
    }
}

/// Shows the table's text as indented JSON, or as it is with the reason why not.
fn formatted_json_page(mut table: Table) -> ReviewPage {
    match json::indent(table.new) {
        Ok(indented) => {
            let formatted = Table {
                new: &indented,
                // Highlighted as JSON, whatever the file is called.
                path: table.path.and(Some("a.json")),
                ..table
            };
            formatted.page()
        }
        Err(reason) => {
            table.path = None;
            with_notice(table.page(), reason)
        }
    }
}

fn with_notice(mut page: ReviewPage, notice: String) -> ReviewPage {
    page.notice = Some(notice);
    page
}
