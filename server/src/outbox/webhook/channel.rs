//! Adds a job for each new question, and sends each job as one request.

use std::time::Duration;

use ask_user_shared::{Asker, Issue, Question, QuestionSummary, Route};
use reqwest::{Response, StatusCode, redirect};
use tokio_stream::StreamExt;
use url::Url;

use super::{Format, Webhook, format};
use crate::core::Core;
use crate::core::records::{self, ForQuestion, Kind};
use crate::outbox::retry::{self, SendError};
use crate::outbox::worker::Worker;
use crate::outbox::{Channel, Job, Order, Queue, WEBHOOK_JOBS, WEBHOOK_SENT};
use crate::store::{
    Hint, Hints, QuestionId, QuestionQuery, SessionId, Status, StoreResult, async_trait,
};
use crate::util::clock;
use crate::util::retry_after::retry_after;

const REPLY_TIMEOUT: Duration = Duration::from_secs(10);

/// A question that has already ended is announced only if it was asked this recently.
const MAX_AGE_WHEN_ENDED: Duration = Duration::from_secs(1);

/// `whsec_` and 16 characters.
const MIN_SECRET_LENGTH: usize = 22;

pub(crate) struct WebhookChannel {
    http: reqwest::Client,
    url: Url,
    format: Format,
    /// What the links to questions start with.
    site_root: String,
}

impl WebhookChannel {
    /// The error says which setting is wrong. It quotes neither, because both can be secret.
    pub fn new(Webhook { url, format }: Webhook, site_root: String) -> Result<Self, Issue> {
        let url = match Url::parse(&url) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            _ => {
                return Err(Issue::new(
                    "webhook",
                    "Must look like https://ntfy.sh/topic.",
                ));
            }
        };
        if let Format::Signed { secret } = &format
            && (secret.len() < MIN_SECRET_LENGTH || standardwebhooks::Webhook::new(secret).is_err())
        {
            let fault = "Must be whsec_ and then at least 16 characters of base64.";
            return Err(Issue::new("webhook_secret", fault));
        }
        let http = reqwest::Client::builder()
            .timeout(REPLY_TIMEOUT)
            .redirect(redirect::Policy::none())
            .tls_built_in_root_certs(url.scheme() == "https")
            .build()
            .map_err(|error| Issue::new("webhook", format!("{error}.")))?;
        Ok(Self {
            http,
            url,
            format,
            site_root,
        })
    }

    pub fn start(self, core: &Core) {
        let (queue, new_keys) = Queue::new();
        Worker::spawn(core, self, new_keys);
        let watch = watch_questions(core.clone(), queue, core.hub.subscribe());
        core.tasks.spawn("webhook jobs", watch);
    }

    /// Makes one attempt. `Ok` means that no further one is needed.
    async fn announce(&self, question: &Question) -> Result<(), SendError> {
        let id = question.id();
        let link = Route::Question(id.clone()).href(&self.site_root);
        let request = self.http.post(self.url.clone());
        let request = format::fill(&self.format, request, &summary(question), &link);
        let response = request?.send().await.map_err(|error| SendError {
            reason: format!("question {id}: {}", error.without_url()),
            retry_after: None,
        })?;
        check_response(&response, id)
    }
}

#[async_trait]
impl Channel for WebhookChannel {
    type Payload = QuestionId;

    const JOBS: Kind<Job<QuestionId>> = WEBHOOK_JOBS;
    const ORDER: Order = Order::Independent { max_concurrent: 32 };
    const ACTION: &'static str = "send a webhook";

    async fn send(&self, core: &Core, jobs: Vec<Job<QuestionId>>) -> Result<(), SendError> {
        for Job { payload: id, .. } in jobs {
            let Some(question) = core.store.question(&id).await? else {
                continue;
            };
            let age = clock::now().since(question.created_at);
            let is_stale = question.settlement.is_some() && age > MAX_AGE_WHEN_ENDED;
            if is_stale || is_sent(core, &id).await? {
                continue;
            }
            self.announce(&question).await?;
            let key = records::key(id.as_str());
            let mark = ForQuestion(id, ());
            core.records.put(&WEBHOOK_SENT, &key, mark).await?;
        }
        Ok(())
    }
}

async fn is_sent(core: &Core, id: &QuestionId) -> StoreResult<bool> {
    let key = records::key(id.as_str());
    Ok(core.records.get(&WEBHOOK_SENT, &key).await?.is_some())
}

fn check_response(response: &Response, id: &QuestionId) -> Result<(), SendError> {
    let status = response.status();
    let is_temporary = status.is_server_error()
        || status == StatusCode::REQUEST_TIMEOUT
        || status == StatusCode::TOO_MANY_REQUESTS;
    if is_temporary {
        return Err(SendError {
            reason: format!("question {id}: the receiver replied {status}"),
            retry_after: retry_after(response.headers()),
        });
    }
    if !status.is_success() {
        tracing::warn!("giving up on the webhook for question {id}: the receiver replied {status}");
    }
    Ok(())
}

/// Everybody's questions go to one receiver. So for a question that has an owner, only the owner's
/// name is given.
fn summary(question: &Question) -> QuestionSummary {
    let mut summary = QuestionSummary::from(question);
    if let Some(owner) = question.asked.party().owner {
        summary.title = format!("A question for {owner}");
        summary.asker = Asker::default();
    }
    summary
}

/// Adds a job for each question that is asked, on any node.
async fn watch_questions(core: Core, queue: Queue<WebhookChannel>, mut hints: Hints) {
    // The first scan finds a question that was stored just before a crash.
    let mut hint = Hint::Resync;
    loop {
        let mut failures = 0;
        while let Err(error) = add_jobs(&core, &queue, &hint).await {
            tracing::warn!("cannot queue a webhook, trying again: {error}");
            failures += 1;
            tokio::time::sleep(retry::delay_after(failures)).await;
        }
        match hints.next().await {
            Some(next) => hint = next,
            None => return,
        }
    }
}

async fn add_jobs(core: &Core, queue: &Queue<WebhookChannel>, hint: &Hint) -> StoreResult<()> {
    for (session_id, id) in new_questions(core, hint).await? {
        if is_sent(core, &id).await? {
            continue;
        }
        let key = records::key(id.as_str());
        let job = Job {
            session_id,
            payload: id,
        };
        queue.add(core, key, job).await?;
    }
    Ok(())
}

/// The question that a hint announces. If hints were lost, every pending question.
async fn new_questions(core: &Core, hint: &Hint) -> StoreResult<Vec<(SessionId, QuestionId)>> {
    let Hint::Changed(change) = hint else {
        let ids = |question: &Question| Some((question.session_id.clone(), question.id().clone()));
        return core.scan_questions(QuestionQuery::pending(), ids).await;
    };
    match (&change.question_id, change.status) {
        (Some(id), Some(Status::Ready)) => Ok(vec![(change.session_id.clone(), id.clone())]),
        _ => Ok(Vec::new()),
    }
}
