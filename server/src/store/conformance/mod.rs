//! The tests that every store must pass. See the [`store`](super) module for an example.
#![allow(
    clippy::unwrap_used,
    reason = "these are tests, and a panic is how they fail"
)]

mod events;
mod logs;
mod queries;
mod races;
mod records;

use std::sync::Arc;

use super::AskUserStore;

type Store = Arc<dyn AskUserStore>;

/// Runs the whole suite, and panics at the first failure. Use a multi-threaded runtime, so that races are real.
///
/// `fresh` makes a new, empty place for data, such as a folder or a database, and returns a function that opens
/// a store there. The suite drops one store before it opens the next in the same place.
pub async fn run<Store, Open>(fresh: impl AsyncFn() -> Open)
where
    Store: AskUserStore,
    Open: AsyncFn() -> Store,
{
    macro_rules! each_on_a_fresh_store {
        ($($check:path),* $(,)?) => {$({
            let open = fresh().await;
            $check(Arc::new(open().await)).await;
        })*};
    }
    each_on_a_fresh_store![
        logs::a_question_is_the_sum_of_its_events,
        logs::refusals_write_nothing,
        logs::events_are_numbered_and_paged,
        logs::a_conversation_is_kept_with_its_state,
        logs::deletion_spares_live_sessions,
        queries::questions_are_filtered_ordered_and_paged,
        queries::sessions_are_ordered_and_paged,
        queries::a_viewer_gets_only_their_own,
        races::one_ask_wins,
        races::one_settlement_and_one_delivery_win,
        races::one_session_gets_a_contested_id,
        races::hints_follow_commits,
        records::records_are_kept_by_kind_and_key,
        records::one_claim_and_one_removal_win,
    ];

    let open = fresh().await;
    let before = logs::fill(Arc::new(open().await)).await;
    logs::is_whole_after_reopening(Arc::new(open().await), before).await;
}
