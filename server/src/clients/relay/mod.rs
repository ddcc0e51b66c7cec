//! What all hooks share: the way to the server, and the conversations that they relay.
//!
//! A hook translates between one product and a [`Conversation`]. Whatever goes wrong here, the
//! product gets no decision, and its own prompt stays.

mod conversation;
pub(super) mod describe;
mod live;
pub(super) mod peer;

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ask_user_shared::{QuestionId, SessionId};
use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::io::AsyncReadExt;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub(super) use self::conversation::{Conversation, Decided};
pub(super) use self::live::LiveConversation;
use crate::tools::CallOptions;
use crate::util::{json_text, terminal};

#[derive(Debug, thiserror::Error)]
pub(crate) enum RelayError {
    /// The server cannot be reached now, so trying again may help.
    #[error("{0}")]
    Outage(String),
    #[error("{0}")]
    Failed(String),
    #[error("this version does not know that payload: {0}")]
    UnknownPayload(#[from] serde_json::Error),
}

pub(crate) type RelayResult<T> = Result<T, RelayError>;

/// One workspace's server. `remote` implements this.
#[async_trait]
pub(crate) trait Server: Send + Sync {
    /// Sends one request to an agent's route.
    async fn post(&self, path: &[&str], body: &Value, call: &CallOptions) -> RelayResult<Value>;

    /// Starts the server unless it runs.
    async fn start(&self) -> RelayResult<()>;

    /// Starts the server only if it has crashed.
    async fn revive(&self);

    /// Opens a question in a browser, unless a pane is open.
    fn show(&self, id: &QuestionId);
}

/// Finds the server for an agent that works in a folder. By default that is the current one.
pub(crate) type Connect = dyn Fn(Option<&Path>) -> RelayResult<Arc<dyn Server>> + Send + Sync;

/// What a hook is run with.
pub(crate) struct Relay {
    pub connect: Box<Connect>,
    /// The agent's name in the pane.
    pub agent: String,
    /// Takes the place of the product's own id, if the user has fixed the session.
    pub session: Option<SessionId>,
    /// If false, requests for permission stay in the terminal.
    pub relays_permissions: bool,
    /// Whether a hook that reports a turn's end goes on to wait for a wake.
    pub rings_doorbell: bool,
    /// How long a hook may hold its agent up for the server's sake.
    pub max_delay: Duration,
    /// Cancelled when the product ends this process, or has gone.
    pub stop: CancellationToken,
    /// The requests that should be finished before the process exits.
    pub tasks: TaskTracker,
}

/// How a hook's process ends.
#[derive(Default)]
pub(crate) enum HookExit {
    #[default]
    Quietly,
    /// With this text on standard error and status 2, which wakes Claude Code.
    Ringing(String),
}

impl Relay {
    /// Reads the payload of a hook that is run once for each event.
    pub(super) async fn read_payload<T: DeserializeOwned>(&self) -> RelayResult<T> {
        let mut bytes = Vec::new();
        let mut input = tokio::io::stdin().take(peer::MAX_MESSAGE_BYTES as u64);
        let read = self
            .stop
            .run_until_cancelled(input.read_to_end(&mut bytes))
            .await;
        read.ok_or_else(|| failed("stopped before the payload had come"))?
            .map_err(failed)?;
        let payload =
            json_text::parse(&bytes).map_err(|fault| failed(format!("the payload {fault}")))?;
        Ok(serde_json::from_value(payload)?)
    }

    /// The conversation that the product calls `id`, of an agent that works in `folder`.
    pub(super) fn conversation(
        &self,
        id: &str,
        folder: Option<&Path>,
    ) -> RelayResult<Conversation> {
        let session = match &self.session {
            Some(fixed) => fixed.clone(),
            None => id.parse().map_err(failed)?,
        };
        let call = CallOptions::default()
            .session_id(session)
            .agent(&self.agent);
        Ok(Conversation::new(
            (self.connect)(folder)?,
            call,
            self.max_delay,
        ))
    }
}

pub(super) fn failed(cause: impl ToString) -> RelayError {
    RelayError::Failed(cause.to_string())
}

/// Says on standard error what went wrong. A product shows that only to somebody who looks for it.
pub(crate) fn log(error: &RelayError) {
    terminal::print_notice(format_args!("ask-user: {error}"));
}

/// The time of a report.
pub(super) fn now() -> u64 {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
    since_epoch.map_or(0, |time| time.as_micros() as u64)
}

/// Prints one line of JSON for the product.
pub(super) fn print(reply: &Value) -> RelayResult<()> {
    writeln!(std::io::stdout(), "{reply}").map_err(failed)
}
