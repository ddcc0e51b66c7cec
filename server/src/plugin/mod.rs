//! What a host uses: the plugin, its builder and its manifest.

pub(crate) mod builder;
pub(crate) mod manifest;
mod settings;

use std::fmt;
use std::sync::Arc;

use ask_user_shared::{ApiError, QuestionId, SessionId};

use self::builder::Builder;
use self::manifest::Manifest;
use crate::agent::Tools;
use crate::core::Core;
use crate::http::{self, App};
use crate::sessions::feedback::{self, FeedbackReceipt, Source};
use crate::tools::SYSTEM_PROMPT;

/// The plugin. Clones share one store, which closes soon after the last clone and router are
/// dropped.
#[derive(Clone)]
pub struct AskUser {
    pub(crate) core: Core,
    pub(crate) app: Arc<App>,
}

impl AskUser {
    /// Starts configuring one.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The pane and the HTTP API. Nest it at the builder's base path, or merge it if there is none.
    pub fn router<S: Clone + Send + Sync + 'static>(&self) -> axum::Router<S> {
        http::router(self.app.clone())
    }

    /// The tools to offer the model.
    pub fn tools(&self) -> &Tools {
        &self.app.tools
    }

    /// What the plugin contributes, for a host that registers plugins by description.
    pub fn manifest(&self) -> Manifest {
        Manifest::new(&self.app.site.base_path)
    }

    /// Tells a model when to ask and how to read a result. Add it to the host's own system prompt.
    pub fn system_prompt(&self) -> &str {
        SYSTEM_PROMPT
    }

    /// A link that signs one browser in as the operator, and then opens `question` or the inbox.
    /// It works once, within 15 minutes. Whoever has it can answer, so never show it to the agent.
    pub async fn sign_in_link(&self, question: Option<QuestionId>) -> Result<String, ApiError> {
        self.app.sign_in_link(None, question).await
    }

    /// Records a person's remark about a session, as `/feedback` does but without logging a
    /// command. The text is trimmed, and must not be empty. No agent ever sees it.
    pub async fn record_feedback(
        &self,
        session: &SessionId,
        text: &str,
    ) -> Result<FeedbackReceipt, ApiError> {
        let host = self.core.unrestricted_caller();
        feedback::record(&host, &self.app.sharing, session, text, Source::Library).await
    }

    /// Makes every waiting call return `pending` and ends the event streams, so that a graceful
    /// shutdown of the host's server can finish. The questions stay in the store.
    pub fn shutdown(&self) {
        self.core.tasks.stopping.cancel();
    }
}

impl fmt::Debug for AskUser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AskUser")
            .field("site", &self.app.site)
            .finish_non_exhaustive()
    }
}
