//! A conversation that one long-lived process follows. Each request to the server is a task of its
//! own, so that a slow server never holds up the product's next event.

use std::collections::HashMap;

use ask_user_shared::Prompt;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::{Conversation, Decided, Relay, RelayResult, log, now};
use crate::prompts::wire::{Decision, Fate, Happening, Listen, NewPrompt, Request};

/// Dropping it withdraws its prompts, and reports that the agent has left.
pub(crate) struct LiveConversation {
    conversation: Conversation,
    tasks: TaskTracker,
    stop: CancellationToken,
    relays_permissions: bool,
    /// By the product's id for each open prompt, what ends its wait.
    prompts: HashMap<String, CancellationToken>,
    /// Ends the wait for a wake.
    idle: CancellationToken,
    /// The latest task that waited for a wake.
    waker: Option<JoinHandle<()>>,
}

impl LiveConversation {
    pub fn new(conversation: Conversation, relay: &Relay) -> Self {
        Self {
            conversation: conversation.unhurried(),
            tasks: relay.tasks.clone(),
            stop: relay.stop.clone(),
            relays_permissions: relay.relays_permissions,
            prompts: HashMap::new(),
            idle: CancellationToken::new(),
            waker: None,
        }
    }

    /// Relays the prompt that the product calls `id`. `pass_on` gives the product a decision.
    pub fn ask<F>(
        &mut self,
        id: String,
        request: Request,
        pass_on: impl FnOnce(Decision) -> F + Send + 'static,
    ) where
        F: Future<Output = RelayResult<Fate>> + Send,
    {
        self.prompts.retain(|_, ended| !ended.is_cancelled());
        let is_left_out = matches!(request, Request::Permission(_)) && !self.relays_permissions;
        if is_left_out || self.prompts.contains_key(&id) {
            return;
        }
        let ended = CancellationToken::new();
        self.prompts.insert(id.clone(), ended.clone());
        let mut prompt = Prompt::default();
        prompt.subject = id;
        // This process hears when the prompt ends, so the server need not go by the turn.
        prompt.outlives_turn = true;
        let conversation = self.conversation.clone();
        self.spawn(async move {
            let _done = ended.clone().drop_guard();
            let new = NewPrompt { prompt, request };
            let Some(Decided {
                question_id,
                decision,
            }) = conversation.ask(&new, &ended).await?
            else {
                return Ok(());
            };
            let fate = pass_on(decision).await?;
            conversation.report_fate(&question_id, fate).await
        });
    }

    /// The prompt that the product calls `id` has ended in the terminal.
    pub fn end_prompt(&mut self, id: &str) {
        if let Some(ended) = self.prompts.remove(id) {
            ended.cancel();
        }
    }

    /// Ends each prompt whose id `has_ended` picks.
    pub fn end_prompts(&mut self, has_ended: impl Fn(&str) -> bool) {
        for (_, ended) in self.prompts.extract_if(|id, _| has_ended(id)) {
            ended.cancel();
        }
    }

    pub fn notify(&self, text: String) {
        let conversation = self.conversation.clone();
        self.spawn(async move { conversation.notify(&text).await });
    }

    pub fn start_turn(&mut self) {
        self.report(Happening::TurnStarted);
    }

    /// Reports the agent's last message, if there is one to show. Then waits for something to wake
    /// the agent with, and gives that to `wake`.
    pub fn end_turn<F>(
        &mut self,
        message: Option<String>,
        wake: impl FnOnce(String) -> F + Send + 'static,
    ) where
        F: Future<Output = RelayResult<()>> + Send,
    {
        self.idle.cancel();
        self.idle = CancellationToken::new();
        let idle = self.idle.clone();
        let stop = self.stop.clone();
        let earlier_waker = self.waker.take();
        let conversation = self.conversation.clone();
        let listener = Listen {
            since: now(),
            is_doorbell: false,
        };
        self.waker = Some(self.spawn(async move {
            let reported = conversation
                .report_idle(listener.since, message, &idle)
                .await;
            // The last wake must be confirmed first, or this would find it again.
            if let Some(earlier) = earlier_waker {
                let _ = earlier.await;
            }
            reported?;
            let heard = idle
                .run_until_cancelled(conversation.listen(&listener))
                .await;
            if let Some(heard) = heard.transpose()?.flatten() {
                wake(heard.text).await?;
                conversation.confirm(&heard.receipt, &stop).await?;
            }
            Ok(())
        }));
    }

    fn report(&self, event: Happening) {
        self.idle.cancel();
        let conversation = self.conversation.clone();
        let at = now();
        self.spawn(async move { conversation.report(at, event).await });
    }

    fn spawn(
        &self,
        task: impl Future<Output = RelayResult<()>> + Send + 'static,
    ) -> JoinHandle<()> {
        self.tasks.spawn(async move {
            if let Err(error) = task.await {
                log(&error);
            }
        })
    }
}

impl Drop for LiveConversation {
    fn drop(&mut self) {
        self.end_prompts(|_| true);
        self.report(Happening::Closed);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::time::Duration;

    use ask_user_shared::QuestionId;
    use async_trait::async_trait;
    use parking_lot::Mutex;
    use serde_json::{Value, json};
    use tokio::time::Instant;

    use super::*;
    use crate::clients::relay::{RelayError, Server};
    use crate::prompts::wire::Permission;
    use crate::tools::CallOptions;

    const OUTAGE: Duration = Duration::from_secs(600);

    /// Cannot be reached for a while after each request that it takes. The person replies at once.
    struct Unsteady {
        back_at: Mutex<Instant>,
        taken: Mutex<Vec<String>>,
    }

    #[async_trait]
    impl Server for Unsteady {
        async fn post(&self, path: &[&str], _: &Value, _: &CallOptions) -> RelayResult<Value> {
            if Instant::now() < *self.back_at.lock() {
                return Err(RelayError::Outage("no route".into()));
            }
            *self.back_at.lock() = Instant::now() + OUTAGE;
            self.taken.lock().push(path.join("/"));
            Ok(match path {
                ["prompts"] => json!({"questionId": "q"}),
                [.., "wait"] => json!({"status": "decided", "decision": {"kind": "deny"}}),
                [.., "listen"] => json!({"status": "wake", "text": "Go on", "receipt": {}}),
                _ => json!({}),
            })
        }

        async fn start(&self) -> RelayResult<()> {
            Ok(())
        }

        async fn revive(&self) {}

        fn show(&self, _: &QuestionId) {}
    }

    /// Runs `act` as an outage begins. Returns the requests that the server took in the end.
    async fn requests_after(act: impl FnOnce(&mut LiveConversation)) -> Vec<String> {
        let server = Arc::new(Unsteady {
            back_at: Mutex::new(Instant::now() + OUTAGE),
            taken: Mutex::default(),
        });
        let connected: Arc<dyn Server> = server.clone();
        let relay = Relay {
            connect: Box::new(move |_| Ok(connected.clone())),
            agent: "An agent".into(),
            session: None,
            relays_permissions: true,
            rings_doorbell: false,
            max_delay: Duration::from_secs(1),
            stop: CancellationToken::new(),
            tasks: TaskTracker::new(),
        };
        let mut live = LiveConversation::new(relay.conversation("one", None).unwrap(), &relay);
        act(&mut live);
        relay.tasks.close();
        relay.tasks.wait().await;
        server.taken.lock().clone()
    }

    fn ask(live: &mut LiveConversation) {
        let request = Request::Permission(Permission::default());
        live.ask("a".into(), request, async |_| Ok(Fate::PassedOn));
    }

    fn end_turn(live: &mut LiveConversation) {
        live.end_turn(Some("Done".into()), async |_| Ok(()));
    }

    #[tokio::test(start_paused = true)]
    async fn a_turn_that_ends_during_an_outage_can_be_woken_afterwards() {
        let requests = requests_after(end_turn).await;
        assert_eq!(requests, ["turns", "turns/listen", "turns/woken"]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_prompt_that_opens_during_an_outage_can_be_answered_afterwards() {
        let requests = requests_after(ask).await;
        assert_eq!(requests, ["prompts", "prompts/q/wait", "prompts/q/fate"]);
    }

    #[tokio::test(start_paused = true)]
    async fn what_the_terminal_settles_during_an_outage_is_not_sent_afterwards() {
        let requests = requests_after(|live| {
            ask(live);
            live.end_prompt("a");
            end_turn(live);
            live.start_turn();
        });
        assert_eq!(requests.await, [""; 0]);
    }
}
