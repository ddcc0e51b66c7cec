//! What a review keeps beside its question: the texts, the link to the round before, and the claim to write.

use std::collections::HashSet;
use std::time::Duration;

use ask_user_shared::{Asker, Issue, LineComment, MAX_REVIEW_BYTES, Reply, Review, Written};
use serde::{Deserialize, Serialize};

use super::hub::Topic;
use super::scratch::{key, read_id, read_time};
use super::{Service, ServiceResult, errors};
use crate::agent::workspace::{Grant, check_resolved};
use crate::reviews::diff;
use crate::store::kinds::{REVIEW, REVIEW_LAST};
use crate::store::{EventBody, Party, Question, QuestionId, StoreError, StoreResult, Timestamp};
use crate::util::{blocking, clock, secret};

/// A process that claimed a write and has not reported by now is taken to have died.
const CLAIM_LASTS: Duration = Duration::from_secs(30);
/// How long a second collector waits to hear how the first one fared.
const REPORT_WITHIN: Duration = Duration::from_secs(5);

/// A model needs to recognise the lines, not to get a whole file back for each comment.
const LONGEST_QUOTE_BYTES: usize = 4_000;

/// The longest path or error in the report of a write.
const MAX_REPORT_BYTES: usize = 4_096;

/// One of a review's texts.
#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    /// The agent's version.
    Content,
    /// The file as it was.
    Base,
    Bundle,
    /// The person's version, by its hash.
    Edit(&'a str),
}

/// Where a caller says that it works. This only picks among its own credential's questions, and grants nothing.
#[derive(Clone, Copy)]
pub(crate) struct CallerWorkspace<'a> {
    pub path: Option<&'a str>,
    /// Stays the same when the folder is renamed.
    pub id: Option<&'a str>,
}

impl CallerWorkspace<'_> {
    pub(super) fn is_that_of(self, question: &Question) -> bool {
        let recorded_id = question
            .asked
            .review
            .as_ref()
            .and_then(|review| review.workspace_id.as_deref());
        question.asked.asker.workspace.as_deref() == self.path
            || (self.id.is_some() && self.id == recorded_id)
    }
}

/// A line comment, with the lines that it is about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[non_exhaustive]
pub struct QuotedComment {
    /// The comment.
    #[serde(flatten)]
    pub comment: LineComment,
    /// Those lines of the agent's version, cut short if they are many.
    pub quote: String,
}

fn part_key(id: &QuestionId, part: Part) -> String {
    let name = match part {
        Part::Content => "content",
        Part::Base => "base",
        Part::Bundle => "bundle",
        Part::Edit(hash) => hash.get(..32).unwrap_or(hash),
    };
    format!("{}-{name}", key(id.as_str()))
}

fn path_key(party: &Party, asker: &Asker, review: &Review) -> String {
    key(&serde_json::json!([party, asker.workspace, review.file_path]).to_string())
}

/// A write that failed is still to be made.
pub(super) fn is_unwritten(question: &Question) -> bool {
    matches!(question.written(), None | Some(Written::Failed { .. }))
}

/// Copies no more of the lines than it returns.
fn quote(lines: &[&str], comment: &LineComment) -> String {
    let lines = lines
        .get((comment.from as usize).saturating_sub(1)..comment.to as usize)
        .unwrap_or_default();
    let mut quote = String::new();
    for (index, line) in lines.iter().enumerate() {
        if index > 0 {
            quote.push('\n');
        }
        let room = LONGEST_QUOTE_BYTES.saturating_sub(quote.len());
        quote.push_str(&line[..line.floor_char_boundary(room)]);
        if line.len() > room || quote.len() > LONGEST_QUOTE_BYTES {
            return quote + "…";
        }
    }
    quote
}

pub(crate) fn check_review_size(content: &str) -> ServiceResult<()> {
    if content.len() > MAX_REVIEW_BYTES {
        Err(errors::review_too_large(content.len()))
    } else {
        Ok(())
    }
}

impl Service {
    pub(super) async fn put_part(
        &self,
        id: &QuestionId,
        part: Part<'_>,
        text: &str,
    ) -> StoreResult<()> {
        self.store
            .put_record(REVIEW, &part_key(id, part), text.into())
            .await
    }

    pub(super) async fn remove_part(&self, id: &QuestionId, part: Part<'_>) -> StoreResult<bool> {
        self.store.remove_record(REVIEW, &part_key(id, part)).await
    }

    pub async fn part(&self, id: &QuestionId, part: Part<'_>) -> StoreResult<Option<String>> {
        let bytes = self.store.record(REVIEW, &part_key(id, part)).await?;
        bytes
            .map(String::from_utf8)
            .transpose()
            .map_err(StoreError::unavailable)
    }

    pub async fn proposed_content(&self, id: &QuestionId) -> ServiceResult<String> {
        self.part(id, Part::Content)
            .await?
            .ok_or_else(errors::not_a_review)
    }

    /// What the verdict is about: the person's version if there is one, else the agent's.
    pub async fn final_content(&self, question: &Question) -> ServiceResult<String> {
        let part = question
            .reply()
            .and_then(|reply| reply.edited_hash.as_deref())
            .map_or(Part::Content, Part::Edit);
        self.part(question.id(), part)
            .await?
            .ok_or_else(errors::not_a_review)
    }

    pub async fn quoted_comments(&self, question: &Question) -> ServiceResult<Vec<QuotedComment>> {
        let Some(reply) = question
            .reply()
            .filter(|reply| !reply.line_comments.is_empty())
        else {
            return Ok(Vec::new());
        };
        let content = self.proposed_content(question.id()).await?;
        let comments = reply.line_comments.clone();
        let quote_all = move || {
            let lines: Vec<&str> = content.lines().collect();
            let with_quote = |comment| QuotedComment {
                quote: quote(&lines, &comment),
                comment,
            };
            comments.into_iter().map(with_quote).collect()
        };
        Ok(blocking::render(quote_all).await?)
    }

    pub(super) async fn previous_review(
        &self,
        party: &Party,
        asker: &Asker,
        review: &Review,
    ) -> StoreResult<Option<QuestionId>> {
        let id = self
            .store
            .record(REVIEW_LAST, &path_key(party, asker, review))
            .await?;
        let Some(id) = read_id(id) else {
            return Ok(None);
        };
        Ok(self
            .store
            .question(&id)
            .await?
            .is_some_and(|question| question.reply().is_some())
            .then_some(id))
    }

    /// Removes what these reviews kept. They have been deleted.
    pub(super) async fn remove_reviews(&self, ids: &[QuestionId]) -> StoreResult<()> {
        let starts: HashSet<String> = ids.iter().map(|id| key(id.as_str())).collect();
        for key in self.store.record_keys(REVIEW).await? {
            if key
                .split_once('-')
                .is_some_and(|(start, _)| starts.contains(start))
            {
                self.store.remove_record(REVIEW, &key).await?;
            }
        }
        for key in self.store.record_keys(REVIEW_LAST).await? {
            if read_id(self.store.record(REVIEW_LAST, &key).await?)
                .is_some_and(|id| ids.contains(&id))
            {
                self.store.remove_record(REVIEW_LAST, &key).await?;
            }
        }
        Ok(())
    }

    /// Checks and stores what a submit holds for a review. The inner error is for the person to mend.
    pub(super) async fn take_verdict(
        &self,
        question: &Question,
        mut reply: Reply,
        edited: Option<String>,
    ) -> ServiceResult<Result<Reply, Vec<Issue>>> {
        let Some(review) = &question.asked.review else {
            let is_plain = edited.is_none()
                && reply.line_comments.is_empty()
                && reply.runtime_errors.is_empty();
            let stray = Issue::new(
                "",
                "Only a review takes lineComments, runtimeErrors or content.",
            );
            return Ok(if is_plain {
                Ok(reply)
            } else {
                Err(vec![stray])
            });
        };
        if let Err(issues) = review.check(&mut reply) {
            return Ok(Err(issues));
        }
        let is_pending = question.settlement.is_none();
        if let Some(edited) = edited {
            check_review_size(&edited)?;
            let original = self.proposed_content(question.id()).await?;
            let fit = move || {
                Some(diff::fit_edit(&original, &edited))
                    .filter(|fitted| *fitted != original && edited != original)
            };
            if let Some(fitted) = blocking::render(fit).await? {
                let hash = reply.edited_hash.insert(secret::hash(&fitted));
                if is_pending {
                    self.put_part(question.id(), Part::Edit(hash), &fitted)
                        .await?;
                }
            }
        }
        if is_pending {
            let of_path = path_key(&question.asked.party(), &question.asked.asker, review);
            self.store
                .put_record(REVIEW_LAST, &of_path, question.id().as_str().into())
                .await?;
        }
        Ok(Ok(reply))
    }

    /// Lets one process in the review's workspace write. `None` if there is nothing for this one to do.
    pub async fn claim_write(
        &self,
        id: &QuestionId,
        workspace: CallerWorkspace<'_>,
    ) -> ServiceResult<Option<Grant>> {
        let mut waiter = self.hub.waiter(Topic::Question(id.clone()));
        let question = self.question(id).await?;
        let (Some(review), Some(answer)) = (&question.asked.review, question.answer()) else {
            return Ok(None);
        };
        if !is_unwritten(&question) || !workspace.is_that_of(&question) {
            return Ok(None);
        }
        let content = self.final_content(&question).await?;
        let is_base_hidden =
            review.base_hash.is_some() && self.part(id, Part::Base).await?.is_none();
        if !self.take_turn(id).await? {
            let reported = async {
                while self
                    .question(id)
                    .await
                    .is_ok_and(|now| now.written() == question.written())
                {
                    waiter.woken().await;
                }
            };
            // Without a report, the result says that nothing is written yet.
            let _ = tokio::time::timeout(REPORT_WITHIN, reported).await;
            return Ok(None);
        }
        let (file_path, base_hash) = (review.file_path.clone(), review.base_hash.clone());
        Ok(Some(Grant {
            file_path,
            base_hash,
            is_base_hidden,
            is_accepted: answer.reply.accepts(),
            decided_at: answer.submitted_at,
            content,
        }))
    }

    /// Turns are numbered records, each holding when it began. Only one caller can insert the next.
    async fn take_turn(&self, id: &QuestionId) -> StoreResult<bool> {
        let (free, began_at) = self.turns(id).await?;
        if clock::now().since(began_at) < CLAIM_LASTS {
            return Ok(false);
        }
        self.store
            .insert_record(
                REVIEW,
                &turn_key(id, free),
                clock::now().millis().to_string().into(),
            )
            .await
    }

    /// How many turns there have been, and when the last began.
    async fn turns(&self, id: &QuestionId) -> StoreResult<(u32, Timestamp)> {
        let (mut count, mut began_at) = (0, Timestamp::EPOCH);
        while let Some(turn) = self.store.record(REVIEW, &turn_key(id, count)).await? {
            began_at = read_time(&turn);
            count += 1;
        }
        Ok((count, began_at))
    }

    pub async fn report_write(
        &self,
        id: &QuestionId,
        written: Written,
        workspace: CallerWorkspace<'_>,
    ) -> ServiceResult<()> {
        let (question, (turns, _)) = (self.question(id).await?, self.turns(id).await?);
        let Some(turn) = turns.checked_sub(1) else {
            return Err(errors::unclaimed());
        };
        if !is_unwritten(&question) {
            return Ok(());
        }
        let has_failed = matches!(written, Written::Failed { .. });
        let new_path = workspace
            .path
            .filter(|path| Some(*path) != question.asked.asker.workspace.as_deref());
        let event = EventBody::written_in(
            id.clone(),
            checked_report(&question, written)?,
            new_path.map(String::from),
        );
        self.append(&question.session_id, event).await?;
        if has_failed {
            // The next collector may try again at once.
            self.store
                .put_record(REVIEW, &turn_key(id, turn), "0".into())
                .await?;
        }
        Ok(())
    }
}

/// The person reads this report, so it must fit the review and stay short.
fn checked_report(question: &Question, mut written: Written) -> ServiceResult<Written> {
    let reviewed_path = question
        .asked
        .review
        .as_ref()
        .map(|review| &review.file_path);
    let is_accepted = question.reply().is_some_and(Reply::accepts);
    let fits = match &mut written {
        Written::Saved { path } if is_accepted => reviewed_path == Some(path),
        Written::Saved { path } | Written::Conflict { path } => {
            path.len() <= MAX_REPORT_BYTES && check_resolved(path).is_ok()
        }
        Written::Failed { error } => {
            error.truncate(error.floor_char_boundary(MAX_REPORT_BYTES));
            true
        }
        _ => false,
    };
    if fits {
        Ok(written)
    } else {
        Err(errors::wrong_written_path())
    }
}

fn turn_key(id: &QuestionId, turn: u32) -> String {
    format!("{}-turn-{turn}", key(id.as_str()))
}
