//! One conversation of an agent's, as a relay reports it to the server.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use ask_user_shared::QuestionId;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{RelayError, RelayResult, Server, describe, now};
use crate::prompts::wire::{
    Decision, Fate, FateReport, Happening, Heard, Listen, NewPrompt, PromptAsked, PromptState,
    Receipt, Report, Wake,
};
use crate::tools::CallOptions;

/// How long a request may take while the agent is not held up. A server may have to start.
const UNHURRIED: Duration = Duration::from_secs(20);

/// Shorter than the idle timeout of common proxies.
const POLL_WAIT: Duration = Duration::from_secs(25);

const RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// Gives whoever killed a server time to start their own in its place.
const REVIVE_DELAY: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(crate) struct Conversation {
    server: Arc<dyn Server>,
    call: CallOptions,
    /// How long a request may take while the agent waits for this process.
    max_delay: Duration,
    /// How long to keep trying to put a prompt in the inbox.
    max_time_to_ask: Duration,
    /// How long to keep trying to say what became of it.
    max_time_for_fate: Duration,
}

/// A person's decision on a prompt. Say what became of it with [`Conversation::report_fate`].
pub(crate) struct Decided {
    pub question_id: QuestionId,
    pub decision: Decision,
}

impl Conversation {
    pub(super) fn new(server: Arc<dyn Server>, call: CallOptions, max_delay: Duration) -> Self {
        Self {
            server,
            call,
            max_delay,
            // The terminal may answer without telling this process, so a late prompt could be stale.
            max_time_to_ask: UNHURRIED,
            max_time_for_fate: max_delay,
        }
    }

    /// The same, for a process that never holds its agent up, and that hears when a prompt ends.
    pub(super) fn unhurried(self) -> Self {
        Self {
            max_delay: UNHURRIED,
            max_time_to_ask: Duration::MAX,
            max_time_for_fate: Duration::MAX,
            ..self
        }
    }

    /// Puts a prompt in the inbox, and waits. `None` means that the terminal decides. Cancel
    /// `ended` when the prompt has ended there.
    pub async fn ask(
        &self,
        new: &NewPrompt,
        ended: &CancellationToken,
    ) -> RelayResult<Option<Decided>> {
        let limit = if new.prompt.is_hidden {
            self.max_delay
        } else {
            self.max_time_to_ask
        };
        loop {
            let call = self.call.clone().with_call_id();
            let asking = within(limit, self.start_and_post(&["prompts"], new, &call));
            let question_id = match self.until(ended, asking).await {
                Ok(Some(PromptAsked { question_id })) => question_id,
                Ok(None) => return Ok(None),
                Err(outage @ RelayError::Outage(_)) => return Err(outage),
                Err(refusal) => return self.leave_to_terminal(refusal).await,
            };
            if new.prompt.is_hidden {
                self.server.show(&question_id);
            }
            // This request stays open during the report, or the server would take it for a crash.
            let mut waiting = pin!(self.wait(question_id.clone()));
            let state = tokio::select! {
                biased;
                () = ended.cancelled() => {
                    self.report_fate(&question_id, Fate::EndedInTerminal).await?;
                    return Ok(None);
                }
                state = &mut waiting => state?,
            };
            match state {
                PromptState::Decided { decision } => {
                    return Ok(Some(Decided {
                        question_id,
                        decision,
                    }));
                }
                // The connection was lost, and the terminal still waits.
                PromptState::Unattended => sleep(RETRY_INTERVAL).await,
                PromptState::Pending | PromptState::Undecided => return Ok(None),
            }
        }
    }

    /// Tells the person of a prompt that the inbox cannot show, and fails with the `cause`.
    pub async fn leave_to_terminal<T>(&self, cause: RelayError) -> RelayResult<T> {
        // The cause says more than a failure to send the notice would.
        let _ = self.notify(describe::ONLY_IN_TERMINAL).await;
        Err(cause)
    }

    async fn wait(&self, id: QuestionId) -> RelayResult<PromptState> {
        loop {
            match self.poll(&["prompts", id.as_str(), "wait"], &()).await? {
                PromptState::Pending => {}
                state => return Ok(state),
            }
        }
    }

    pub async fn report_fate(&self, id: &QuestionId, fate: Fate) -> RelayResult<()> {
        let path = ["prompts", id.as_str(), "fate"];
        let report = FateReport { fate };
        let IgnoredAny = within(self.max_time_for_fate, self.poll(&path, &report)).await?;
        Ok(())
    }

    /// Reports something that matters only to a server that already runs.
    pub async fn report(&self, at: u64, event: Happening) -> RelayResult<()> {
        let report = Report { at, event };
        let IgnoredAny = within(self.max_delay, self.post(&["turns"], &report, &self.call)).await?;
        Ok(())
    }

    /// For an agent that waits for this process, and that cannot be woken.
    pub async fn report_turn_end(&self, message: String) -> RelayResult<()> {
        let event = Happening::TurnEnded {
            message: Some(message),
        };
        let report = Report { at: now(), event };
        let IgnoredAny = within(
            self.max_delay,
            self.start_and_post(&["turns"], &report, &self.call),
        )
        .await?;
        Ok(())
    }

    /// For an agent that this process will [`listen`](Self::listen) for. It outlasts an outage,
    /// unless `ended` is cancelled.
    pub async fn report_idle(
        &self,
        at: u64,
        message: Option<String>,
        ended: &CancellationToken,
    ) -> RelayResult<()> {
        let mut call = self.call.clone();
        call.asker.reports_presence = true;
        let report = Report {
            at,
            event: Happening::TurnEnded { message },
        };
        let request = self.start_and_post::<IgnoredAny>(&["turns"], &report, &call);
        self.until(ended, request).await.map(drop)
    }

    /// Tells the person of something that only the terminal can answer.
    pub async fn notify(&self, text: &str) -> RelayResult<()> {
        let input = json!({"text": text});
        let call = self.call.clone().with_call_id();
        let path = ["tools", "notify_user"];
        let IgnoredAny = within(self.max_delay, self.start_and_post(&path, &input, &call)).await?;
        Ok(())
    }

    /// Waits for something to wake the agent with. `None` once it is no longer idle.
    pub async fn listen(&self, listener: &Listen) -> RelayResult<Option<Wake>> {
        loop {
            match self.poll(&["turns", "listen"], listener).await? {
                Heard::Nothing => {}
                Heard::Superseded => return Ok(None),
                Heard::Wake(wake) => return Ok(Some(wake)),
            }
        }
    }

    /// Without this, the next listener would wake the agent with the same text.
    pub async fn confirm(&self, receipt: &Receipt, stop: &CancellationToken) -> RelayResult<()> {
        let request = self.poll::<IgnoredAny>(&["turns", "woken"], receipt);
        self.until(stop, request).await.map(drop)
    }

    /// Gives up a little after `ended`, since a request that is under way may still be stored.
    async fn until<T>(
        &self,
        ended: &CancellationToken,
        request: impl Future<Output = RelayResult<T>>,
    ) -> RelayResult<Option<T>> {
        let given_up = async {
            ended.cancelled().await;
            sleep(self.max_delay).await;
        };
        tokio::select! {
            reply = request => reply.map(Some),
            () = given_up => Ok(None),
        }
    }

    async fn start_and_post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
        call: &CallOptions,
    ) -> RelayResult<T> {
        loop {
            self.server.start().await?;
            match self.post(path, body, call).await {
                Err(RelayError::Outage(_)) => sleep(RETRY_INTERVAL).await,
                reply => return reply,
            }
        }
    }

    /// Sends a request that the server may hold, again and again for as long as an outage lasts.
    async fn poll<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> RelayResult<T> {
        let call = self.call.clone().wait(POLL_WAIT);
        let mut outage_began = None;
        loop {
            match self.post(path, body, &call).await {
                Err(RelayError::Outage(_)) => {}
                reply => return reply,
            }
            if outage_began.get_or_insert_with(Instant::now).elapsed() > REVIVE_DELAY {
                self.server.revive().await;
                outage_began = None;
            }
            sleep(RETRY_INTERVAL).await;
        }
    }

    async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
        call: &CallOptions,
    ) -> RelayResult<T> {
        let reply = self.server.post(path, &json!(body), call).await?;
        Ok(serde_json::from_value(reply)?)
    }
}

async fn within<T>(
    limit: Duration,
    request: impl Future<Output = RelayResult<T>>,
) -> RelayResult<T> {
    let too_slow = |_| RelayError::Outage("the server did not reply in time".into());
    timeout(limit, request).await.map_err(too_slow)?
}
