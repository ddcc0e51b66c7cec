//! What is stored when a review is asked for: its texts, and a link to the round before.

use ask_user_shared::{Asked, Review};

use super::parts::{self, Part, REVIEW_PART};
use crate::core::Caller;
use crate::core::records::cleanup::CleanupNote;
use crate::core::records::{self, Kind, Lifetime, Owner};
use crate::store::{QuestionId, StoreError, StoreResult};

/// The last review of a path that got a verdict.
pub(super) const LAST_REVIEW: Kind<QuestionId> = Kind::new(
    "review-last",
    Lifetime::WithOwner(|id| Owner::question(id, |_| true)),
);

pub(crate) struct NewReview {
    pub review: Review,
    pub parts: Vec<(Part<'static>, String)>,
}

pub(super) fn last_review_key(asked: &Asked, review: &Review) -> String {
    let path = serde_json::json!([asked.party(), asked.asker.workspace, review.file_path]);
    records::key(&path.to_string())
}

/// The review as the log stores it, naming the last review of the same file if there was one.
pub(crate) async fn link_to_previous(
    caller: &Caller,
    new: &NewReview,
    asked: &Asked,
) -> StoreResult<Review> {
    let mut review = new.review.clone();
    let key = last_review_key(asked, &review);
    if let Some(id) = caller.records().get(&LAST_REVIEW, &key).await?
        && let Some(previous) = caller.find_question(&id).await?
        && previous.reply().is_some()
    {
        review.previous = Some(id);
    }
    Ok(review)
}

/// Stores a review's texts, and then runs `append`, which stores its question. In that order,
/// nobody sees a review without its texts. If the question is not stored, the texts are removed.
pub(crate) async fn store_texts_before(
    caller: &Caller,
    id: &QuestionId,
    new: &NewReview,
    append: impl Future<Output = StoreResult<()>>,
) -> StoreResult<()> {
    let records = caller.records();
    let note = CleanupNote::new(Vec::new(), vec![id.clone()]);
    note.store(records).await?;
    let result = async {
        for (part, text) in &new.parts {
            let key = parts::key(id, *part);
            records.put(&REVIEW_PART, &key, text.clone()).await?;
        }
        append.await
    };
    let result = result.await;
    let is_clean = match &result {
        Ok(()) => true,
        // A database may still commit a write whose connection it lost. The sweep will look later.
        Err(StoreError::Unavailable(_)) if caller.is_store_shared() => false,
        Err(_) => remove_texts(caller, id, new).await.is_ok(),
    };
    if is_clean {
        // If this fails, the sweep removes the note.
        let _ = note.remove(records).await;
    }
    result
}

async fn remove_texts(caller: &Caller, id: &QuestionId, new: &NewReview) -> StoreResult<()> {
    // An append that reported a failure may have been made all the same.
    if caller.find_question(id).await?.is_some() {
        return Ok(());
    }
    for (part, _) in &new.parts {
        let key = parts::key(id, *part);
        caller.records().remove(&REVIEW_PART, &key).await?;
    }
    Ok(())
}
