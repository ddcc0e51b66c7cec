//! Tells the person of reviewed files that change on disk while they read.
//!
//! The server cannot see the files. It gives the agent's side what to compare them with, and keeps
//! the latest report.

use serde::{Deserialize, Serialize};

use super::changes::ChangeSet;
use super::changes::snapshot::{Fingerprints, MAX_FINGERPRINTS};
use super::claims::CallerWorkspace;
use super::parts;
use crate::core::records::{self, ForQuestion, Kind, Lifetime, Owner, Transfer};
use crate::core::{ApiResult, Caller};
use crate::store::{Question, QuestionId, StoreResult};
use crate::util::secret;

/// The longest path in a report.
const MAX_PATH_BYTES: usize = 1_024;

pub(super) const STALE_FILES: Kind<ForQuestion<Vec<String>>> = Kind::new(
    "review-stale",
    Lifetime::WithOwner(|ForQuestion(id, _)| Owner::pending_question(id)),
)
.with_transfer(Transfer::Never);

/// What was on disk when a review was asked for.
#[derive(Clone, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Baseline {
    /// The question is not about the caller's files.
    None,
    #[serde(rename_all = "camelCase")]
    File {
        path: String,
        /// The SHA-256 of the file, if there was one.
        hash: Option<String>,
        /// That of the agent's version. A file that already holds it is in no conflict.
        proposed_hash: String,
    },
    #[serde(rename_all = "camelCase")]
    Changes {
        base_commit: String,
        is_staged: bool,
        #[schema(value_type = BTreeMap<String, String>)]
        fingerprints: Fingerprints,
    },
}

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub(crate) struct StaleReport {
    /// Every path that differs from the baseline now.
    pub paths: Vec<String>,
}

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StaleReceipt {
    /// Whether further reports are of any use.
    pub is_pending: bool,
}

pub(crate) async fn baseline(
    caller: &Caller,
    id: &QuestionId,
    workspace: CallerWorkspace<'_>,
) -> ApiResult<Baseline> {
    let question = caller.question(id).await?;
    let Some(review) = &question.asked.review else {
        return Ok(Baseline::None);
    };
    if question.asked.prompt.is_some() || !workspace.owns(&question) {
        return Ok(Baseline::None);
    }
    if review.changes.is_none() {
        return Ok(Baseline::File {
            path: review.file_path.clone(),
            hash: review.base_hash.clone(),
            proposed_hash: secret::hash(parts::proposed_content(caller, &question).await?),
        });
    }
    let changes = ChangeSet::read(caller, &question).await?;
    Ok(Baseline::Changes {
        base_commit: changes.base_commit,
        is_staged: changes.is_staged,
        fingerprints: changes.fingerprints,
    })
}

pub(crate) async fn report(
    caller: &Caller,
    id: &QuestionId,
    mut report: StaleReport,
    workspace: CallerWorkspace<'_>,
) -> ApiResult<StaleReceipt> {
    let question = caller.question(id).await?;
    let is_pending = is_open_review(&question) && workspace.owns(&question);
    report.paths.truncate(MAX_FINGERPRINTS);
    for path in &mut report.paths {
        path.truncate(path.floor_char_boundary(MAX_PATH_BYTES));
    }
    if is_pending && report.paths != read(caller, &question).await? {
        let value = ForQuestion(id.clone(), report.paths);
        caller
            .records()
            .put(&STALE_FILES, &records::key(id.as_str()), value)
            .await?;
        // Panes reread a question when its agent's presence changes. This fails if none listens.
        let _ = caller
            .agents()
            .changes
            .send(question.conversation_id().clone());
    }
    Ok(StaleReceipt { is_pending })
}

/// The paths in the latest report.
pub(crate) async fn read(caller: &Caller, question: &Question) -> StoreResult<Vec<String>> {
    if !is_open_review(question) {
        return Ok(Vec::new());
    }
    let key = records::key(question.id().as_str());
    let stored = caller.records().get(&STALE_FILES, &key).await?;
    Ok(stored
        .map(|ForQuestion(_, paths)| paths)
        .unwrap_or_default())
}

fn is_open_review(question: &Question) -> bool {
    question.asked.review.is_some() && question.settlement.is_none()
}
