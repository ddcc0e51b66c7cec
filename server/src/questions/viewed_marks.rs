//! Carries the marks for a change set's viewed files into its next round.
//!
//! The marks are controls in the draft. Each is named after its file's contents, so a mark applies
//! again only where the change is the very same.

use std::collections::HashSet;

use ask_user_shared::Asked;
use ask_user_shared::wire::Controls;

use super::drafts;
use crate::core::records::{self, ForQuestion, Kind, Lifetime};
use crate::core::{ApiResult, Caller};
use crate::reviews::changes::{ChangeSet, FileChange};
use crate::store::{Question, StoreResult};

pub(super) const VIEWED_MARKS: Kind<ForQuestion<Controls>> =
    Kind::new("review-viewed", Lifetime::WithOwnerInKey);

/// Call this before a change set gets its verdict, which ends its draft.
pub(super) async fn keep(caller: &Caller, question: &Question) -> ApiResult<()> {
    let changes = ChangeSet::read(caller, question).await?;
    let names: HashSet<String> = changes
        .files
        .iter()
        .map(FileChange::viewed_control)
        .collect();
    let mut marks = drafts::stored_controls(caller, question.id()).await?;
    marks.retain(|name, values| names.contains(name) && !values.is_empty());
    if marks.is_empty() {
        return Ok(());
    }
    let key = records::key(question.id().as_str());
    let marks = ForQuestion(question.id().clone(), marks);
    Ok(caller.records().put(&VIEWED_MARKS, &key, marks).await?)
}

/// Adds the marks of the round before to a new question's draft.
pub(super) async fn carry_over(caller: &Caller, asked: &Asked) -> StoreResult<()> {
    let Some(previous) = asked
        .review
        .as_ref()
        .and_then(|review| review.previous.as_ref())
    else {
        return Ok(());
    };
    let key = records::key(previous.as_str());
    let Some(ForQuestion(_, marks)) = caller.records().get(&VIEWED_MARKS, &key).await? else {
        return Ok(());
    };
    let mut draft = drafts::stored_controls(caller, &asked.question_id).await?;
    draft.extend(marks);
    drafts::store(caller, &asked.question_id, draft).await
}
