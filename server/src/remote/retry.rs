//! Sends requests that outlast an outage: a call, its wait for the answer, and its confirmation.
//! Each is repeated while the server cannot be reached, and a crashed server is started again.

use std::sync::atomic::Ordering;
use std::time::Duration;

use ask_user_shared::{ApiError, ErrorCode};
use serde::Serialize;
use tokio::time::{Instant, sleep};

use super::Remote;
use super::error::ClientError;
use crate::daemon::background;
use crate::daemon::discovery::{self, ServerState};
use crate::daemon::failure::Failure;
use crate::tools::{Awaited, CallOptions, Delivered, ToolResult};

/// How long one request may wait. Shorter than the idle timeout of common proxies.
const MAX_POLL_WAIT: Duration = Duration::from_secs(50);

const RETRY_INTERVAL: Duration = Duration::from_millis(200);

/// Gives whoever killed a server time to start their own in its place.
const RESTART_DELAY: Duration = Duration::from_secs(3);

/// How long to try to tell the server that a result or a message has arrived.
pub(super) const CONFIRM_TIMEOUT: Duration = Duration::from_secs(5);

impl Remote {
    /// Sends a call's first request. Starts a server if there is none, and retries for
    /// `options.connect_timeout`. That is safe, because a repeat returns the existing question.
    pub(super) async fn post_first(
        &self,
        path: &[&str],
        body: &impl Serialize,
        names_approvers: bool,
        options: &CallOptions,
    ) -> Result<ToolResult, ClientError> {
        let post = || async {
            if names_approvers || options.asker.lapse_seconds.is_some() {
                self.client()?.check_knows_approvers().await?;
            }
            self.post(path, body, options).await
        };
        self.wait_for_confirmations().await;
        let timeout = options.connect_timeout;
        let started_at = Instant::now();
        loop {
            // A server that was there a moment ago may be in the middle of a restart.
            let may_be_restarting = self.has_connected.load(Ordering::Relaxed)
                && started_at.elapsed() < RESTART_DELAY.min(timeout)
                && matches!(self.server_state(), Some(ServerState::Crashed(_)));
            if self.is_local() && !may_be_restarting {
                background::find_or_start(&self.options.server, &self.folders).await?;
            }
            match post().await {
                Err(ClientError::Unreachable(_))
                    if may_be_restarting || started_at.elapsed() < timeout => {}
                result => return result,
            }
            sleep(RETRY_INTERVAL).await;
        }
    }

    /// Confirms a delivery. A lost reply is retried here because the server may have stored the
    /// mark, and then a new call would no longer find the result.
    pub(super) async fn post_confirmation(
        &self,
        path: &[&str],
        receipt: &impl Serialize,
        options: &CallOptions,
    ) -> Result<Delivered, ClientError> {
        let timeout = options.connect_timeout.max(CONFIRM_TIMEOUT);
        let started_at = Instant::now();
        loop {
            match self.post(path, receipt, &CallOptions::default()).await {
                Err(ClientError::Unreachable(_)) if started_at.elapsed() < timeout => {}
                reply => return reply,
            }
            if started_at.elapsed() > CONFIRM_TIMEOUT {
                self.restart_if_crashed().await?;
            }
            sleep(RETRY_INTERVAL).await;
        }
    }

    /// Polls until the wait ends or `options.wait` runs out, across restarts of the server.
    /// Returns the last result received.
    pub(super) async fn poll_until_done(
        &self,
        mut awaited: Awaited,
        options: &CallOptions,
    ) -> Result<Option<ToolResult>, ClientError> {
        let max_wait = options.wait.unwrap_or(Duration::MAX);
        let started_at = Instant::now();
        let time_left = || max_wait.saturating_sub(started_at.elapsed());
        let mut last = None;
        // During an outage, when it was first seen or a restart was last tried.
        let mut outage_handled_at: Option<Instant> = None;
        loop {
            // During an outage, a request that does not wait shows at once that the server is back.
            let wait = match outage_handled_at {
                Some(_) => Duration::ZERO,
                None => time_left().min(MAX_POLL_WAIT),
            };
            match self.poll(&awaited, &options.clone().wait(wait)).await {
                Ok(result) => {
                    let Some(still_awaited) = result.awaited() else {
                        return Ok(Some(result));
                    };
                    awaited = still_awaited;
                    last = Some(result);
                    if outage_handled_at.take().is_some() {
                        (self.notify)("The server is back.");
                    }
                }
                Err(_) if self.is_local() && !self.folders.data.exists() => {
                    return Err(self.data_folder_gone().into());
                }
                Err(ClientError::Unreachable(_)) => {
                    self.handle_outage(&mut outage_handled_at).await
                }
                Err(error) => return Err(error),
            }
            if time_left().is_zero() {
                return Ok(last);
            }
            sleep(RETRY_INTERVAL).await;
        }
    }

    /// Reports a new outage, or tries a restart if it has lasted for `RESTART_DELAY`.
    async fn handle_outage(&self, outage_handled_at: &mut Option<Instant>) {
        match outage_handled_at {
            None => {
                let mut notice = "The server has gone. The question is saved, and this command \
                    keeps waiting."
                    .to_owned();
                if self.is_local() {
                    notice += " `ask-user open` starts it again.";
                }
                (self.notify)(&notice);
            }
            Some(since) if since.elapsed() > RESTART_DELAY => {
                if let Err(failure) = self.restart_if_crashed().await {
                    (self.notify)(&failure.message);
                }
            }
            Some(_) => return,
        }
        *outage_handled_at = Some(Instant::now());
    }

    /// Does not restart a server that was stopped on purpose, or that somebody runs by hand.
    pub async fn restart_if_crashed(&self) -> Result<(), Failure> {
        if self.is_local()
            && let Some(ServerState::Crashed(server)) = self.server_state()
            && server.background
        {
            background::find_or_start(&self.options.server, &self.folders).await?;
        }
        Ok(())
    }

    /// Whether the server is the data folder's own, and not one named with `--url`.
    pub(super) fn is_local(&self) -> bool {
        self.options.url.is_none()
    }

    fn server_state(&self) -> Option<ServerState> {
        discovery::server_state(&self.folders.data).ok()
    }

    fn data_folder_gone(&self) -> ApiError {
        let advice = if self.folders.data.starts_with(&self.folders.workspace) {
            "If git stashed it, pop the stash before anything else; if the project has moved, go \
             there. Then call wait_for_answer. Otherwise ask again."
        } else {
            "If it is put back, call wait_for_answer. Otherwise ask again."
        };
        let data = self.folders.data.display();
        let message = format!(
            "The data folder {data} was deleted or moved, so no decision is known. {advice}"
        );
        ApiError::new(ErrorCode::RuntimeUnavailable, message)
    }
}
