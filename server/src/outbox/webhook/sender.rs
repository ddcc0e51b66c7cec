//! Sends each question's webhook from one node, off the path of any request.

use std::time::Duration;

use ask_user_shared::{Asker, Question, QuestionSummary, Route};
use futures_util::{StreamExt, stream};
use reqwest::{StatusCode, redirect};
use url::Url;

use super::{Format, Webhook, format};
use crate::service::Service;
use crate::store::kinds::WEBHOOK_CLAIM;
use crate::store::{Change, Hint, Hints, QuestionId, QuestionQuery, Status, StoreResult};
use crate::util::clock;

const REPLY_WITHIN: Duration = Duration::from_secs(10);
/// The pause before each further attempt.
const RETRY_AFTER: [Duration; 4] = [
    Duration::from_secs(1),
    Duration::from_secs(5),
    Duration::from_secs(25),
    Duration::from_secs(125),
];
const AT_ONCE: usize = 32;
/// A question that has ended is announced only while it is this new.
const NEWS_FOR: Duration = Duration::from_secs(1);

pub(crate) struct Sender {
    http: reqwest::Client,
    url: Url,
    format: Format,
}

impl Sender {
    /// The error says which setting is wrong, and quotes neither.
    pub fn new(Webhook { url, format }: Webhook) -> Result<Self, String> {
        let url = Url::parse(&url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("webhook: Must look like https://ntfy.sh/topic.")?;
        if let Format::Signed { secret } = &format
            && (secret.len() < 22 || standardwebhooks::Webhook::new(secret).is_err())
        {
            return Err(
                "webhook_secret: Must be whsec_ and then at least 16 characters of base64.".into(),
            );
        }
        let http = reqwest::Client::builder()
            .timeout(REPLY_WITHIN)
            .redirect(redirect::Policy::none());
        let http = http
            .tls_built_in_root_certs(url.scheme() == "https")
            .build()
            .map_err(|error| format!("webhook: {error}."))?;
        Ok(Self { http, url, format })
    }

    /// `root` is what the pane's addresses start with.
    pub async fn keep_sending(self, service: Service, hints: Hints, root: String) {
        // What was asked just before a crash, or while hints were lost, is found by looking.
        let arrivals = stream::iter([Hint::Resync])
            .chain(hints)
            .then(|hint| arrivals(&service, hint))
            .flat_map(stream::iter);
        let announce = |id: QuestionId| {
            let (sender, service, root) = (&self, &service, &root);
            async move {
                if let Err(error) = sender.announce(service, &id, root).await {
                    tracing::warn!("cannot send the webhook for question {id}: {error}");
                }
            }
        };
        arrivals.for_each_concurrent(AT_ONCE, announce).await;
    }

    async fn announce(&self, service: &Service, id: &QuestionId, root: &str) -> StoreResult<()> {
        if !service.claim(WEBHOOK_CLAIM, id).await? {
            return Ok(());
        }
        let link = Route::Question(id.clone()).href(root);
        let mut pauses = RETRY_AFTER.into_iter();
        while let Some(question) = service.store.question(id).await? {
            if question.settlement.is_some() && clock::now().since(question.created_at) > NEWS_FOR {
                break;
            }
            let Ok(request) = format::write(
                &self.format,
                self.http.post(self.url.clone()),
                &summary(&question),
                &link,
            ) else {
                break;
            };
            let (failure, may_pass) = match request.send().await.map(|response| response.status()) {
                Ok(status) if status.is_success() => break,
                Ok(status) => (
                    format!("the receiver replied {status}"),
                    status.is_server_error()
                        || [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS]
                            .contains(&status),
                ),
                Err(error) => (error.without_url().to_string(), true),
            };
            let Some(pause) = pauses.next().filter(|_| may_pass) else {
                tracing::warn!("giving up on the webhook for question {id}: {failure}");
                break;
            };
            tokio::time::sleep(pause).await;
        }
        Ok(())
    }
}

/// All questions are announced in one place, so of one that is somebody's alone it is only said whose.
fn summary(question: &Question) -> QuestionSummary {
    let mut summary = QuestionSummary::from(question);
    if let Some(owner) = question.asked.party().owner {
        (summary.title, summary.asker) = (format!("A question for {owner}"), Asker::default());
    }
    summary
}

async fn arrivals(service: &Service, hint: Hint) -> Vec<QuestionId> {
    match hint {
        Hint::Changed(Change {
            status: Some(Status::Ready),
            question_id,
            ..
        }) => Vec::from_iter(question_id),
        Hint::Changed(_) => Vec::new(),
        Hint::Resync => service
            .each(QuestionQuery::pending(), |question| {
                Some(question.id().clone())
            })
            .await
            .unwrap_or_else(|error| {
                tracing::warn!("cannot look for questions that no webhook has announced: {error}");
                Vec::new()
            }),
    }
}
