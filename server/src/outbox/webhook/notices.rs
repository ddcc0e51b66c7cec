//! Sends agents' notices to a receiver that people read: ntfy or Slack.
//!
//! A JSON receiver is a program that expects only events about questions, so it gets none.

use ask_user_shared::Route;
use async_trait::async_trait;
use tokio_stream::StreamExt;

use super::WebhookChannel;
use crate::core::Core;
use crate::core::records::Kind;
use crate::markdown;
use crate::outbox::retry::SendError;
use crate::outbox::worker::Worker;
use crate::outbox::{Channel, Job, NOTICE_JOBS, Order, Queue};
use crate::store::{EventBody, Hint, Hints};

struct NoticeChannel(WebhookChannel);

pub(super) fn start(core: &Core, webhook: WebhookChannel) {
    let (queue, new_keys) = Queue::new();
    Worker::spawn(core, NoticeChannel(webhook), new_keys);
    let watch = watch_notices(core.clone(), queue, core.hub.subscribe());
    core.tasks.spawn("notices", watch);
}

async fn watch_notices(core: Core, queue: Queue<NoticeChannel>, mut hints: Hints) {
    while let Some(hint) = hints.next().await {
        if let Hint::Changed(change) = hint
            && change.is_notice
        {
            let job = Job {
                session_id: change.session_id,
                payload: change.seq,
            };
            if let Err(error) = queue.add(&core, change.seq.to_string(), job).await {
                tracing::warn!("a notice is shown only in the pane: {error}");
            }
        }
    }
}

#[async_trait]
impl Channel for NoticeChannel {
    /// The number of the notice's event.
    type Payload = u64;

    const JOBS: Kind<Job<u64>> = NOTICE_JOBS;
    const ORDER: Order = Order::Independent { max_concurrent: 8 };
    const ACTION: &'static str = "send a notice to the webhook";

    fn receiver(&self) -> String {
        self.0.url.to_string()
    }

    async fn send(&self, core: &Core, jobs: Vec<Job<u64>>) -> Result<(), SendError> {
        for Job {
            session_id,
            payload: seq,
        } in jobs
        {
            let Some(session) = core.store.session(&session_id).await? else {
                continue;
            };
            let event = core.events(&session, seq.saturating_sub(1)).first().await?;
            let Some(EventBody::Notice(notice)) = event.map(|event| event.body) else {
                continue;
            };
            // Everybody's notices go to one receiver. So of one that has an owner, only the name is given.
            let (caption, text) = match session.party.owner {
                Some(owner) => ("Agent".into(), format!("A notice for {owner}")),
                None => (notice.asker.caption(), markdown::excerpt(&notice.text)),
            };
            self.0
                .send_notice(&caption, &text, &Route::Session(session_id))
                .await?;
        }
        Ok(())
    }
}
