//! Lets an AI agent stop and ask a person a typed question.
//!
//! [`AskUser`] is a plugin for a host that runs an agent. It gives the host an axum router with the Questions
//! pane and its API, the tools to offer the model, and a system prompt:
//!
//! ```no_run
#![doc = include_str!("../examples/host.rs")]
//! ```
//!
//! To keep questions somewhere other than in files, see [`store`].

// Leptos's view types nest deeply.
#![recursion_limit = "512"]

mod agent;
#[path = "http/app.rs"]
mod app;
mod auth;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod clients;
#[cfg(feature = "cli")]
mod daemon;
mod http;
mod mcp;
#[path = "core/metrics.rs"]
mod metrics;
mod plugin;
#[cfg(feature = "cli")]
mod remote;
mod reviews;
#[path = "core/mod.rs"]
mod service;
#[path = "core/site.rs"]
mod site;
pub mod store;
pub mod telemetry;
mod tools;
mod transfer;
#[path = "telemetry/user_id.rs"]
mod user_id;
mod util;
#[cfg(feature = "webhook")]
#[path = "outbox/webhook/mod.rs"]
mod webhook;

use std::fmt;
use std::sync::Arc;

/// Forms, answers and the other wire types.
pub use ask_user_shared as shared;
pub use ask_user_shared::{ApiError, ErrorCode, Identity, QuestionId, SessionId};
pub use auth::Authenticator;
pub use plugin::builder::{BuildError, Builder};
pub use plugin::manifest::{Manifest, Panel};
pub use service::{FeedbackReceipt, Message, QuotedComment};
#[cfg(feature = "postgres")]
pub use store::PostgresAskUserStore;
pub use store::{AskUserStore, FileAskUserStore};
pub use tools::{
    CallOptions, ReceivedFile, ReviewResult, ToolDefinition, ToolOutcome, ToolResult, Tools,
};
#[cfg(feature = "webhook")]
pub use webhook::Webhook;

/// The plugin. Clones share one store, which closes soon after the last clone and router are dropped.
#[derive(Clone)]
pub struct AskUser(Arc<app::App>);

impl AskUser {
    /// Starts configuring one.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The pane and the HTTP API. Nest it at the builder's base path, or merge it if there is none.
    pub fn router<S: Clone + Send + Sync + 'static>(&self) -> axum::Router<S> {
        http::router(self.0.clone())
    }

    /// The tools to offer the model.
    pub fn tools(&self) -> &Tools {
        &self.0.tools
    }

    /// What the plugin contributes, for a host that registers plugins by description.
    pub fn manifest(&self) -> Manifest {
        Manifest::new(&self.0.site.base_path)
    }

    /// Tells a model when to ask and how to read a result. Add it to the host's own system prompt.
    pub fn system_prompt(&self) -> &str {
        tools::SYSTEM_PROMPT
    }

    /// A link that signs one browser in as the operator, once, within 15 minutes, and then opens `question` or the inbox.
    /// Whoever has it can answer, so never show it to the agent.
    pub async fn sign_in_link(&self, question: Option<QuestionId>) -> Result<String, ApiError> {
        self.0.sign_in_link(None, question).await
    }

    /// Records a person's remark about a session, as `/feedback` does but with no command around it. The text is
    /// trimmed, and must not be empty. No agent ever sees it.
    pub async fn record_feedback(
        &self,
        session: &SessionId,
        text: &str,
    ) -> Result<FeedbackReceipt, ApiError> {
        self.0
            .service
            .record_feedback(session, text, service::Via::Library)
            .await
    }

    /// Makes every waiting call return `pending` and ends the event streams, so that a graceful shutdown of the
    /// host's server can finish. The questions stay in the store.
    pub fn shutdown(&self) {
        self.0.service.stopping.cancel();
    }
}

impl fmt::Debug for AskUser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AskUser")
            .field("site", &self.0.site)
            .finish_non_exhaustive()
    }
}
