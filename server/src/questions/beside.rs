//! Stores what is too large for a new question's event: a review's texts, and the agent's files.

use super::agent_files;
use super::ask::NewQuestion;
use crate::core::records::cleanup::CleanupNote;
use crate::core::{Caller, QuestionKind};
use crate::store::{QuestionId, StoreError, StoreResult};

/// Stores the records, and then runs `append`, which stores the question. In that order, nobody
/// sees a question without them. If the question is not stored, they are removed.
pub(super) async fn store_beside(
    caller: &Caller,
    id: &QuestionId,
    new: &NewQuestion,
    append: impl Future<Output = StoreResult<()>>,
) -> StoreResult<()> {
    if new.files.is_empty() && !matches!(new.kind, QuestionKind::Review(_)) {
        return append.await;
    }
    let note = CleanupNote::new(Vec::new(), vec![id.clone()]);
    note.store(caller.records()).await?;
    let result = match store(caller, id, new).await {
        Ok(()) => append.await,
        Err(error) => Err(error),
    };
    let is_clean = match &result {
        Ok(()) => true,
        // A database may still commit a write whose connection it lost. The sweep will look later.
        Err(StoreError::Unavailable(_)) if caller.is_store_shared() => false,
        Err(_) => remove(caller, id, new).await.is_ok(),
    };
    if is_clean {
        // If this fails, the sweep removes the note.
        let _ = note.remove(caller.records()).await;
    }
    result
}

async fn store(caller: &Caller, id: &QuestionId, new: &NewQuestion) -> StoreResult<()> {
    if let QuestionKind::Review(review) = &new.kind {
        review.store_texts(caller, id).await?;
    }
    agent_files::store(caller, id, &new.files).await
}

async fn remove(caller: &Caller, id: &QuestionId, new: &NewQuestion) -> StoreResult<()> {
    // An append that reported a failure may have been made all the same.
    if caller.find_question(id).await?.is_some() {
        return Ok(());
    }
    if let QuestionKind::Review(review) = &new.kind {
        review.remove_texts(caller, id).await?;
    }
    agent_files::remove(caller, id, new.files.len()).await
}
