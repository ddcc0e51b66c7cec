//! Turns an agent's content into HTML on the server, which keeps parsers out of the pane's WASM.

mod json;
pub(crate) mod preview;
mod rows;

use ask_user_shared::{Review, ReviewPage, Tab};

use self::rows::Table;
use crate::markdown;

/// What one tab of a review shows.
pub(crate) struct Request {
    pub tab: Tab,
    pub page: usize,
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
    request: &Request,
) -> ReviewPage {
    let path = request.is_highlighted.then_some(review.file_path.as_str());
    let table = Table {
        old,
        new,
        path,
        takes_comments: request.tab != Tab::Edits,
        request,
    };
    match (request.tab, old) {
        (Tab::Rendered, _) => ReviewPage {
            html: markdown::document_html(new, &|_| None),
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
                takes_comments: false,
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
