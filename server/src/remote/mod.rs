//! The tools of a server that is elsewhere, and that may go and come back.

pub(crate) mod client;
pub(crate) mod invite;
pub(crate) mod operator;
pub(crate) mod options;
pub(crate) mod stdio;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ask_user_shared::{FileId, QuestionId, Written};
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};

use self::client::{Client, ClientError};
use self::options::ClientOptions;
use crate::daemon::background;
use crate::daemon::discovery::{self, ServerState};
use crate::daemon::failure::Failure;
use crate::daemon::folders::Folders;
use crate::http::{Claim, Delivered};
use crate::reviews::claims::Grant;
use crate::store::async_trait;
use crate::tools::{Backend, Link, PreparedReview, call_in};
use crate::{ApiError, CallOptions, ErrorCode, ToolResult};

/// Shorter than the idle timeout of common proxies.
const LONGEST_REQUEST: Duration = Duration::from_secs(50);
const RETRY_EVERY: Duration = Duration::from_millis(200);

/// Leaves whoever killed a server time to start their own in its place.
const RESTART_AFTER: Duration = Duration::from_secs(3);

/// How long to try to tell the server that a result or a message has arrived.
const CONFIRM_WITHIN: Duration = Duration::from_secs(5);

pub(crate) struct Remote {
    pub options: ClientOptions,
    pub folders: Folders,
    has_connected: AtomicBool,
    /// Held from passing messages on until they are confirmed, so that the next call does not get them again.
    passing_on: Mutex<()>,
}

impl Remote {
    pub fn new(options: &ClientOptions, folders: &Folders) -> Self {
        Self {
            options: options.clone(),
            folders: folders.clone(),
            has_connected: AtomicBool::new(false),
            passing_on: Mutex::default(),
        }
    }

    /// Looks the server up each time, since it may have come back on another port.
    pub fn client(&self) -> Result<Client<'_>, ClientError> {
        let client = Client::existing(&self.options, &self.folders)?;
        client.ok_or_else(|| ClientError::Unreachable("the server is not running".into()))
    }

    /// Calls a tool without waiting for an answer. Starts a server if there is none, and tries for as long as
    /// `patience`. Repeating is safe, since the same input in the same session joins its question.
    pub async fn first_call(
        &self,
        name: &str,
        input: &Value,
        call: &CallOptions,
        patience: Duration,
    ) -> Result<ToolResult, ClientError> {
        drop(self.passing_on.lock().await);
        let started_at = Instant::now();
        loop {
            // A server that was there a moment ago may be in the middle of a restart.
            let is_awaited = self.has_connected.load(Ordering::Relaxed)
                && started_at.elapsed() < RESTART_AFTER.min(patience)
                && matches!(
                    discovery::server_state(&self.folders.data),
                    Ok(ServerState::Crashed(_))
                );
            if self.options.url.is_none() && !is_awaited {
                background::find_or_start(&self.options.server, &self.folders).await?;
            }
            match self
                .call(name, input, call.clone().wait(Duration::ZERO))
                .await
            {
                Err(ClientError::Unreachable(_))
                    if is_awaited || started_at.elapsed() < patience =>
                {
                    sleep(RETRY_EVERY).await
                }
                result => return result,
            }
        }
    }

    pub async fn call(
        &self,
        name: &str,
        input: &Value,
        call: CallOptions,
    ) -> Result<ToolResult, ClientError> {
        let call = call.with_call_id();
        let result = call_in(&self.folders.files(), self, name, input.clone(), &call).await?;
        self.confirm_result(result, &call).await
    }

    /// A result is confirmed before it is passed on, since that decides which of several callers may act on it.
    async fn confirm_result(
        &self,
        result: ToolResult,
        call: &CallOptions,
    ) -> Result<ToolResult, ClientError> {
        let Some(id) = result.completed_question() else {
            return Ok(result);
        };
        let path = ["questions", id.as_str(), "delivered"];
        let receipt = json!({"callId": call.call_id});
        let options = CallOptions::default();
        let confirm = || async {
            self.client()?
                .post_as_agent(&path, &receipt, &options)
                .await
        };
        let started_at = Instant::now();
        let mut reply = confirm().await;
        // The mark may have been stored, and then asking again would no longer find this result.
        while matches!(reply, Err(ClientError::Unreachable(_)))
            && started_at.elapsed() < CONFIRM_WITHIN
        {
            sleep(RETRY_EVERY).await;
            reply = confirm().await;
        }
        match reply {
            Ok(Delivered { duplicate: true }) => Ok(result.into_duplicate()),
            Ok(Delivered { duplicate: false }) => Ok(result),
            // An earlier version of the server has no such route, and has marked the result by itself.
            Err(ClientError::Refused(error)) if error.code == ErrorCode::NotFound => Ok(result),
            // The session was deleted a moment ago, and with it the record of who else has the result.
            Err(ClientError::Refused(error)) if error.code == ErrorCode::QuestionNotFound => {
                Ok(result.into_duplicate())
            }
            Err(error) => Err(error),
        }
    }

    /// Passes results on with `write`, and only then confirms the messages in them. If that fails they stay unread:
    /// a message may come twice, but is never lost.
    pub async fn pass_on<E>(
        &self,
        results: &[ToolResult],
        write: impl Future<Output = Result<(), E>>,
    ) -> Result<(), E> {
        let _passing_on = self.passing_on.lock().await;
        write.await?;
        for result in results {
            let seqs = result.message_seqs();
            if let Some(client) = self.client().ok().filter(|_| !seqs.is_empty()) {
                let in_session = CallOptions::default().session_id(result.session_id.clone());
                let receipt = json!({"seqs": seqs});
                let confirm = client.post_as_agent::<IgnoredAny>(
                    &["sessions", "-", "read"],
                    &receipt,
                    &in_session,
                );
                let _ = tokio::time::timeout(CONFIRM_WITHIN, confirm).await;
            }
        }
        Ok(())
    }

    /// Goes on with the wait that `first` stopped, across restarts of the server, and has `tell` say when it goes and
    /// comes back. Returns the last result heard when the wait ends or the call's own runs out.
    pub async fn wait(
        &self,
        first: &ToolResult,
        call: CallOptions,
        tell: impl Fn(&str),
    ) -> Result<Option<ToolResult>, ClientError> {
        let (mut last, started_at) = (None, Instant::now());
        let time_left = || {
            call.wait.map_or(Duration::MAX, |wait| {
                wait.saturating_sub(started_at.elapsed())
            })
        };
        let is_local = self.options.url.is_none();
        let mut lost_at: Option<Instant> = None;
        while let Some((name, input)) = last.as_ref().unwrap_or(first).next_call() {
            // After a loss, a call that returns at once shows that the server is back.
            let patience = if lost_at.is_some() {
                Duration::ZERO
            } else {
                time_left().min(LONGEST_REQUEST)
            };
            match self.call(name, &input, call.clone().wait(patience)).await {
                Ok(result) if result.next_call().is_none() => return Ok(Some(result)),
                Ok(result) => {
                    last = Some(result);
                    lost_at
                        .take()
                        .into_iter()
                        .for_each(|_| tell("The server is back."));
                }
                Err(_) if is_local && !self.folders.data.exists() => {
                    return Err(self.data_is_gone().into());
                }
                Err(ClientError::Unreachable(_)) => match lost_at {
                    None => {
                        lost_at = Some(Instant::now());
                        let remedy = if is_local {
                            " `ask-user open` starts it again."
                        } else {
                            ""
                        };
                        tell(&format!(
                            "The server has gone. The question is saved, and this command keeps waiting.{remedy}"
                        ));
                    }
                    Some(since) if since.elapsed() > RESTART_AFTER && is_local => {
                        self.restart_if_crashed()
                            .await
                            .unwrap_or_else(|failure| tell(&failure.message));
                        lost_at = Some(Instant::now());
                    }
                    Some(_) => {}
                },
                Err(error) => return Err(error),
            }
            if time_left().is_zero() {
                break;
            }
            sleep(RETRY_EVERY).await;
        }
        Ok(last)
    }

    fn data_is_gone(&self) -> ApiError {
        let message = format!(
            "The data folder {} was deleted or moved, so no decision is known. If git stashed it, pop the stash \
             before anything else; if the project has moved, go there. Then call wait_for_answer. Otherwise ask again.",
            self.folders.data.display()
        );
        ApiError::new(ErrorCode::RuntimeUnavailable, message)
    }

    /// A server that was stopped, or that somebody runs by hand, is not this client's to bring back.
    async fn restart_if_crashed(&self) -> Result<(), Failure> {
        if matches!(discovery::server_state(&self.folders.data), Ok(ServerState::Crashed(server)) if server.background)
        {
            background::find_or_start(&self.options.server, &self.folders).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl Link for Remote {
    type Error = ClientError;

    async fn run(
        &self,
        name: &str,
        input: Value,
        options: &CallOptions,
    ) -> Result<ToolResult, ClientError> {
        let result = self
            .client()?
            .post_as_agent(&["tools", name], &input, options)
            .await?;
        self.has_connected.store(true, Ordering::Relaxed);
        Ok(result)
    }

    async fn open_review(
        &self,
        review: PreparedReview,
        options: &CallOptions,
    ) -> Result<ToolResult, ClientError> {
        self.client()?
            .post_as_agent(&["reviews"], &review, options)
            .await
    }

    async fn claim_write(
        &self,
        id: &QuestionId,
        options: &CallOptions,
    ) -> Result<Option<Grant>, ClientError> {
        let claim: Claim = self
            .client()?
            .post_as_agent(&["reviews", id.as_str(), "claim"], &(), options)
            .await?;
        Ok(claim.grant)
    }

    async fn report_write(
        &self,
        id: &QuestionId,
        written: Written,
        options: &CallOptions,
    ) -> Result<(), ClientError> {
        let path = ["reviews", id.as_str(), "written"];
        self.client()?
            .post_as_agent(&path, &written, options)
            .await
            .map(|IgnoredAny| ())
    }

    async fn file(&self, id: &FileId) -> Result<Vec<u8>, ClientError> {
        self.client()?.file(id).await
    }
}

#[async_trait]
impl Backend for Remote {
    async fn begin(
        &self,
        name: &str,
        input: Value,
        call: CallOptions,
    ) -> Result<ToolResult, ApiError> {
        // A long slice is for a person to answer in, not for a server that may never come.
        let patience = call
            .wait
            .unwrap_or_default()
            .clamp(RESTART_AFTER, LONGEST_REQUEST / 2);
        Ok(self.first_call(name, &input, &call, patience).await?)
    }

    async fn resume(
        &self,
        first: &ToolResult,
        call: CallOptions,
    ) -> Result<Option<ToolResult>, ApiError> {
        if let Some((id, _)) = first.pending() {
            let (options, folders, question) =
                (self.options.clone(), self.folders.clone(), id.clone());
            // On a task of its own, since a short slice must not cut a launch in half.
            tokio::spawn(async move {
                if let Ok(Some(client)) = Client::existing(&options, &folders) {
                    // The result and the progress both give the address, so a launch that fails loses nothing.
                    let _ = invite::launch(&client, &question).await;
                }
            });
        }
        Ok(self
            .wait(first, call, |news| crate::util::terminal::tell(news))
            .await?)
    }

    async fn file(&self, id: &FileId) -> Result<Vec<u8>, ApiError> {
        Ok(Link::file(self, id).await?)
    }
}

impl From<ClientError> for ApiError {
    fn from(error: ClientError) -> Self {
        let ClientError::Refused(error) = error else {
            let message = format!(
                "The ask-user server cannot be used: {}. Nobody has decided, and any question that you asked is still \
                 open. Try again, and tell the user if this goes on.",
                Failure::from(error).message.trim_end_matches('.')
            );
            return Self::new(ErrorCode::RuntimeUnavailable, message);
        };
        error
    }
}
