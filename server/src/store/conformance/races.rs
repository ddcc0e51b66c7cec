//! Checks of tasks that write at the same time, half of them through each handle.

use ask_user_shared::{CancelReason, Outcome};

use super::support::{
    Handles, RACERS, answer, append, ask, cancel, deliver, feedback, id, log, question, session,
    session_id, snapshot, try_append,
};
use crate::store::{NewEvent, QuestionQuery, Refusal};

/// Races one append for each number. Checks that exactly one succeeds, and returns its number.
///
/// `attempt` gives a racer's session and event. `refusal` gives what the losers must be told, from
/// the winner's number.
async fn only_winner(
    handles: &Handles,
    attempt: impl Fn(usize) -> (String, NewEvent),
    refusal: impl Fn(usize) -> Refusal,
) -> usize {
    let racing = handles.race(|store, number| {
        let (name, event) = attempt(number);
        async move { try_append(&store, &name, &[event]).await }
    });
    let results = racing.await;
    let winner = results.iter().position(Result::is_ok).unwrap();
    let mut expected = vec![Err(refusal(winner)); RACERS];
    expected[winner] = Ok(());
    assert_eq!(results, expected);
    winner
}

pub async fn one_ask_wins(handles: Handles) {
    let attempt = |number| ("a".into(), ask(&format!("q{number}"), 1));
    let refusal = |winner| Refusal::PendingExists(id(&format!("q{winner}")));
    only_winner(&handles, attempt, refusal).await;
    let all = QuestionQuery::default();
    assert_eq!(handles.first.count_questions(&all).await.unwrap(), 1);
}

pub async fn one_settlement_and_one_delivery_win(handles: Handles) {
    let store = &handles.first;
    append(store, "a", &[ask("q", 1)]).await;
    let settle = |number: usize| ("a".into(), cancel("q", 2, &number.to_string()));
    let winner = only_winner(&handles, settle, |_| Refusal::AlreadySettled).await;
    let expected = Outcome::cancelled(CancelReason::UserCancelled, Some(winner.to_string()));
    let stored = question(store, "q").await.unwrap();
    assert_eq!(stored.outcome(), Some(&expected));

    let mark_delivered = |_| ("a".into(), deliver("q", 3));
    only_winner(&handles, mark_delivered, |_| Refusal::AlreadyDelivered).await;
    assert_eq!(log(store, "a").await.len(), 3);
}

pub async fn one_session_gets_a_contested_question_id(handles: Handles) {
    let attempt = |number: usize| (number.to_string(), ask("q", 1));
    let winner = only_winner(&handles, attempt, |_| Refusal::DuplicateQuestion).await;
    let stored = question(&handles.first, "q").await.unwrap();
    assert_eq!(stored.session_id, session_id(&winner.to_string()));
}

/// Each racer appends a pair of equal events to one session, and reads while the others write.
pub async fn racing_appends_are_all_kept_whole(handles: Handles) {
    let racing = handles.race(|store, number| async move {
        let event = feedback(&number.to_string(), 1);
        append(&store, "a", &[event.clone(), event]).await;
        assert_eq!(log(&store, "a").await.len() % 2, 0, "half an append shows");
    });
    racing.await;

    let events = log(&handles.first, "a").await;
    let numbers: Vec<u64> = events.iter().map(|event| event.seq).collect();
    assert_eq!(numbers, Vec::from_iter(1..=2 * RACERS as u64));
    for pair in events.chunks(2) {
        assert_eq!(pair[0].body, pair[1].body, "two appends were interleaved");
    }
}

/// Each read also comes before the write, so that a cache has something stale to return.
pub async fn a_write_is_readable_at_once_through_every_handle(handles: Handles) {
    let Handles { first, second } = handles;
    for event in [ask("q", 1), answer("q", 2), deliver("q", 3)] {
        let before = question(&second, "q").await;
        append(&first, "a", &[event]).await;
        assert_ne!(question(&second, "q").await, before);
        assert_eq!(session(&second, "a").await, session(&first, "a").await);
        assert_eq!(snapshot(&second).await, snapshot(&first).await);
    }

    assert_eq!(second.record("kind", "a").await.unwrap(), None);
    assert_eq!(second.record_keys("kind").await.unwrap(), [""; 0]);
    for value in [1, 2] {
        first.put_record("kind", "a", vec![value]).await.unwrap();
        assert_eq!(second.record("kind", "a").await.unwrap(), Some(vec![value]));
        assert_eq!(second.record_keys("kind").await.unwrap(), ["a"]);
    }
    assert!(first.remove_record("kind", "a").await.unwrap());
    assert_eq!(second.record("kind", "a").await.unwrap(), None);
}
