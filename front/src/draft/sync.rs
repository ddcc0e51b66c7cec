//! Keeps the browser's drafts and the server's in step.
//!
//! The browser also remembers each draft as the server last had it. What differs from that was typed here and is sent;
//! the rest is taken from the server. So two devices, or one that was offline, overwrite only what they touched.

use std::time::Duration;

use ask_user_shared::QuestionId;
use leptos::prelude::*;

use super::{Draft, Edits};
use crate::browser::api::{Api, Failure};
use crate::browser::{dom, storage};
use crate::load::Load;

/// Gathers a burst of typing into one request.
const PAUSE: Duration = Duration::from_millis(400);

struct Job {
    id: QuestionId,
    untouched: Draft,
    /// Gets what other devices changed. Without it the job only sends.
    show: Option<Box<dyn Fn(Edits) + Send + Sync>>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct DraftSync {
    jobs: StoredValue<Vec<Job>>,
    load: Load,
}

impl DraftSync {
    pub fn push(self, api: Api, id: QuestionId, untouched: Draft) {
        self.queue(api, Job { id, untouched, show: None });
    }

    pub fn pull(
        self,
        api: Api,
        id: QuestionId,
        untouched: Draft,
        show: impl Fn(Edits) + Send + Sync + 'static,
    ) {
        self.queue(api, Job { id, untouched, show: Some(Box::new(show)) });
    }

    fn queue(self, api: Api, job: Job) {
        self.jobs.update_value(|jobs| {
            if job.show.is_some() || jobs.iter().all(|queued| queued.id != job.id) {
                jobs.push(job);
            }
        });
        self.resume(api);
    }

    /// Also for when the server is back.
    pub fn resume(self, api: Api) {
        self.load.run(async move || {
            // A tab that is being left may have no time for a pause.
            if self.jobs.with_value(|jobs| jobs.iter().all(|job| job.show.is_none())) && !document().hidden()
            {
                dom::sleep(PAUSE).await;
            }
            for job in self.jobs.try_update_value(std::mem::take).unwrap_or_default() {
                if let Err(Failure::Unreachable | Failure::SignedOut(_)) = job.run(&api).await {
                    self.jobs.update_value(|jobs| {
                        jobs.retain(|queued| queued.id != job.id || queued.show.is_some());
                        jobs.push(job);
                    });
                }
            }
        });
    }
}

impl Job {
    async fn run(&self, api: &Api) -> Result<(), Failure> {
        let or_untouched = |draft: Option<Draft>| draft.unwrap_or_else(|| self.untouched.clone());
        let Some(sent) = storage::draft(&self.id).or(self.show.as_ref().map(|_| self.untouched.clone()))
        else {
            return Ok(());
        };
        let edits = or_untouched(storage::synced_draft(&self.id)).edits_to(&sent);
        if edits.is_empty() && self.show.is_none() {
            return Ok(());
        }
        let on_server = self.untouched.clone().with_edits(&api.trade_draft(&self.id, edits).await?);
        let Some(show) = &self.show else {
            storage::keep_synced_draft(&self.id, &sent);
            return Ok(());
        };
        let typed = or_untouched(storage::draft(&self.id));
        storage::keep_synced_draft(&self.id, &on_server);
        let news = typed.edits_to(&on_server.with_edits(&sent.edits_to(&typed)));
        if !news.is_empty() {
            storage::edit_draft(&self.id, &self.untouched, |draft| draft.with_edits(&news));
            show(news);
        }
        Ok(())
    }
}
