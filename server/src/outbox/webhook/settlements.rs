//! Tells a JSON receiver that a question has ended, so that a program can resume without polling.

use async_trait::async_trait;

use super::WebhookChannel;
use crate::core::Core;
use crate::core::records::Kind;
use crate::outbox::question_jobs::{self, Selection, is_sent, mark_sent};
use crate::outbox::retry::SendError;
use crate::outbox::{Channel, Job, Order, SETTLED_JOBS, SETTLED_SENT, has_ended_recently};
use crate::store::{QuestionId, QuestionQuery, Status};

struct SettlementChannel {
    webhook: WebhookChannel,
    secret: String,
}

pub(super) fn start(core: &Core, webhook: WebhookChannel, secret: String) {
    let selection = Selection {
        is_wanted_change: |change| change.status != Some(Status::Ready) && !change.delivered,
        query: QuestionQuery {
            undelivered: true,
            ..QuestionQuery::default()
        },
        is_wanted: has_ended_recently,
        sent: SETTLED_SENT,
    };
    question_jobs::start(core, SettlementChannel { webhook, secret }, selection);
}

#[async_trait]
impl Channel for SettlementChannel {
    type Payload = QuestionId;

    const JOBS: Kind<Job<QuestionId>> = SETTLED_JOBS;
    const ORDER: Order = Order::Independent { max_concurrent: 32 };
    const ACTION: &'static str = "report a question's end to the webhook";

    fn receiver(&self) -> String {
        self.webhook.url.to_string()
    }

    async fn send(&self, core: &Core, jobs: Vec<Job<QuestionId>>) -> Result<(), SendError> {
        for Job { payload: id, .. } in jobs {
            let Some(question) = core.store.question(&id).await? else {
                continue;
            };
            if !has_ended_recently(&question) || is_sent(core, &SETTLED_SENT, &id).await? {
                continue;
            }
            let secret = &self.secret;
            self.webhook.send_settlement(&question, secret).await?;
            mark_sent(core, &SETTLED_SENT, id).await;
        }
        Ok(())
    }
}
