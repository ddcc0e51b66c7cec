//! The data that a page is rendered from. The browser hydrates from the very same data.

use ask_user_shared::{Question, QuestionPage, QuestionSummary, RenderedQuestion, SessionId, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Route;

/// How many questions a session's page shows at first.
pub const SESSION_PAGE_SIZE: usize = 20;

pub(crate) type Inbox = QuestionPage<QuestionSummary>;

/// One page's data.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Boot {
    /// Empty, or a path such as `/ask`.
    pub base_path: String,
    /// The server's clock, which deadlines go by.
    pub now: Timestamp,
    /// The page that was asked for.
    pub route: Route,
    /// The pending questions and the route's content. A browser that is not signed in gets neither.
    pub signed_in: Option<(Inbox, Content)>,
}

/// What the centre of the pane shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Content {
    /// No question is open.
    Inbox,
    /// One question.
    Question(Box<RenderedQuestion>),
    /// A session's questions, newest first.
    Session(SessionId, QuestionPage<Question>),
    /// The address names nothing.
    Missing,
    /// The content could not be fetched.
    Unreachable,
}

impl Content {
    /// The route whose content this is.
    pub(crate) fn route(&self) -> Option<Route> {
        match self {
            Self::Inbox => Some(Route::Inbox),
            Self::Question(rendered) => Some(Route::Question(rendered.question.id().clone())),
            Self::Session(id, _) => Some(Route::Session(id.clone())),
            Self::Missing => Some(Route::Unknown),
            Self::Unreachable => None,
        }
    }
}
