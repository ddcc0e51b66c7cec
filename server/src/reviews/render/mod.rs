//! Turns an agent's content into HTML on the server, which keeps parsers out of the pane's WASM.

mod code;
mod json;
mod markdown;
pub(crate) mod preview;
mod rows;

use ask_user_shared::{Review, ReviewPage, Tab};

pub(crate) use self::markdown::render_question;
use self::rows::Table;

/// What one tab of a review shows.
pub(crate) struct Request {
    pub tab: Tab,
    pub page: usize,
    pub is_split: bool,
    /// Also the unchanged lines of a diff.
    pub is_whole: bool,
    pub is_highlighted: bool,
}

/// `old` is what `new` is compared with, if the tab compares. This can take seconds, so run it off the runtime.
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
            html: markdown::document_html(new),
            ..ReviewPage::default()
        },
        (Tab::Formatted, _) => match json::indent(new) {
            Ok(indented) => Table {
                new: &indented,
                path: path.map(|_| "a.json"),
                takes_comments: false,
                ..table
            }
            .page(),
            Err(why) => ReviewPage {
                notice: Some(why),
                ..Table {
                    path: None,
                    ..table
                }
                .page()
            },
        },
        (Tab::Diff, None) => {
            let notice =
                Some("This replaces a file that is too large to compare, or is not text.".into());
            ReviewPage {
                notice,
                ..table.page()
            }
        }
        _ => table.page(),
    }
}
