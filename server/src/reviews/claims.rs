//! Lets exactly one process write a reviewed file, and records how the write went.

use std::time::Duration;

use ask_user_shared::{Reply, Written};
use serde::{Deserialize, Serialize};

use super::parts::{self, Part, REVIEW_PART};
use super::path::check_resolved;
use crate::core::hub::{Topic, Waiter};
use crate::core::records::{self, Kind, Lifetime};
use crate::core::{ApiResult, Caller, QuestionKind, errors};
use crate::store::{EventBody, Question, QuestionId, StoreResult, Timestamp};
use crate::util::clock;

/// A process that claimed a write this long ago, and has not reported, is taken to have died.
const CLAIM_TIMEOUT: Duration = Duration::from_secs(30);

/// How long a second process waits for the report of the one that has the claim.
const REPORT_TIMEOUT: Duration = Duration::from_secs(5);

/// The longest path or error in a report.
const MAX_REPORT_BYTES: usize = 4_096;

/// When a claim was made. A review's claims are numbered from 0, and only one caller can insert
/// the next. They are stored among the review's texts.
const CLAIM: Kind<Timestamp> = Kind::new(REVIEW_PART.name, Lifetime::WithOwnerInKey);

fn claim_key(id: &QuestionId, number: u32) -> String {
    format!("{}-turn-{number}", records::key(id.as_str()))
}

/// Permission to write a reviewed file, with its path, base hash and content.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Grant {
    pub file_path: String,
    pub base_hash: Option<String>,
    /// Whether the person was told that the file is too large to compare, or is not text.
    #[serde(default)]
    pub is_base_hidden: bool,
    pub is_accepted: bool,
    pub decided_at: Timestamp,
    pub content: String,
}

/// The workspace that a caller says it is in. This only selects among the questions that the caller
/// may see anyway, and grants nothing.
#[derive(Clone, Copy)]
pub(crate) struct CallerWorkspace<'a> {
    pub path: Option<&'a str>,
    /// Stays the same when the folder is renamed.
    pub id: Option<&'a str>,
}

impl CallerWorkspace<'_> {
    /// Whether the question was asked in this workspace.
    pub fn owns(self, question: &Question) -> bool {
        let review = QuestionKind::of(question).review();
        let stored_id = review.and_then(|review| review.workspace_id.as_deref());
        let has_same_id = self.id.is_some() && self.id == stored_id;
        has_same_id || question.asked.asker.workspace.as_deref() == self.path
    }
}

/// A write that failed is still to be made.
fn is_unwritten(question: &Question) -> bool {
    matches!(question.written(), None | Some(Written::Failed { .. }))
}

/// Lets one process in the review's workspace write. `None` if this one has nothing to do.
pub(crate) async fn claim_write(
    caller: &Caller,
    id: &QuestionId,
    workspace: CallerWorkspace<'_>,
) -> ApiResult<Option<Grant>> {
    let waiter = caller.waiter(Topic::Question(id.clone()));
    let question = caller.question(id).await?;
    let QuestionKind::Review(review) = QuestionKind::of(&question) else {
        return Ok(None);
    };
    let Some(answer) = question.answer() else {
        return Ok(None);
    };
    if !question.asked.writes_a_file() || !is_unwritten(&question) || !workspace.owns(&question) {
        return Ok(None);
    }
    let content = parts::final_content(caller, &question).await?;
    let is_base_hidden =
        review.base_hash.is_some() && parts::read(caller, &question, Part::Base).await?.is_none();
    if !try_claim(caller, id).await? {
        // Without a report in time, the result says that nothing is written yet.
        let report = wait_for_report(caller, &question, waiter);
        let _ = tokio::time::timeout(REPORT_TIMEOUT, report).await;
        return Ok(None);
    }
    Ok(Some(Grant {
        file_path: review.file_path.clone(),
        base_hash: review.base_hash.clone(),
        is_base_hidden,
        is_accepted: answer.reply.accepts(),
        decided_at: answer.submitted_at,
        content,
    }))
}

async fn wait_for_report(caller: &Caller, before: &Question, mut waiter: Waiter<'_>) {
    while let Ok(now) = caller.question(before.id()).await
        && now.written() == before.written()
    {
        waiter.woken().await;
    }
}

struct Claim {
    number: u32,
    made_at: Timestamp,
}

/// Returns false if another process has a claim that has not timed out.
async fn try_claim(caller: &Caller, id: &QuestionId) -> StoreResult<bool> {
    let number = match last_claim(caller, id).await? {
        Some(last) if clock::now().since(last.made_at) < CLAIM_TIMEOUT => return Ok(false),
        Some(last) => last.number + 1,
        None => 0,
    };
    let key = claim_key(id, number);
    caller.records().insert(&CLAIM, &key, clock::now()).await
}

async fn last_claim(caller: &Caller, id: &QuestionId) -> StoreResult<Option<Claim>> {
    let mut last = None;
    let mut number = 0;
    while let Some(made_at) = caller.records().get(&CLAIM, &claim_key(id, number)).await? {
        last = Some(Claim { number, made_at });
        number += 1;
    }
    Ok(last)
}

/// Stores how a claimed write went.
pub(crate) async fn report_write(
    caller: &Caller,
    id: &QuestionId,
    written: Written,
    workspace: CallerWorkspace<'_>,
) -> ApiResult<()> {
    let question = caller.question(id).await?;
    let Some(claim) = last_claim(caller, id).await? else {
        return Err(errors::write_not_claimed());
    };
    if !is_unwritten(&question) {
        return Ok(());
    }
    let written = check_report(&question, written)?;
    let has_failed = matches!(written, Written::Failed { .. });
    let asked_in = question.asked.asker.workspace.as_deref();
    let renamed_to = workspace.path.filter(|path| Some(*path) != asked_in);
    let event = EventBody::written_in(id.clone(), written, renamed_to.map(String::from));
    caller.append(&question.session_id, event).await?;
    if has_failed {
        // This makes the claim look timed out, so that the next process may try again at once.
        let key = claim_key(id, claim.number);
        caller.records().put(&CLAIM, &key, Timestamp::EPOCH).await?;
    }
    Ok(())
}

/// The person reads this report, so it must fit the review and stay short.
fn check_report(question: &Question, mut written: Written) -> ApiResult<Written> {
    let review = QuestionKind::of(question).review();
    let reviewed_path = review.map(|review| &review.file_path);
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
    if !fits {
        return Err(errors::wrong_written_path());
    }
    Ok(written)
}
