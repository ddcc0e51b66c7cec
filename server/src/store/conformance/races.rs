//! Writers that meet, and readers that are told.

use std::time::Duration;

use ask_user_shared::Outcome;
use futures_util::future::join_all;
use tokio_stream::StreamExt;

use super::Store;
use super::events::{answer, append, ask, cancel, deliver, id, question, session};
use crate::store::{Hint, NewEvent, QuestionQuery, Refusal};

const RACERS: usize = 16;

/// Only a store that is stuck takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// Runs each racer on a task of its own, and returns their results in order.
pub async fn race<T, F>(store: &Store, racer: impl Fn(Store, usize) -> F) -> Vec<T>
where
    T: Send + 'static,
    F: Future<Output = T> + Send + 'static,
{
    let tasks: Vec<_> = (0..RACERS)
        .map(|number| tokio::spawn(racer(store.clone(), number)))
        .collect();
    join_all(tasks)
        .await
        .into_iter()
        .map(Result::unwrap)
        .collect()
}

/// Returns the number of the one append that succeeds, having checked that all others get `refusal`.
async fn winner(
    store: &Store,
    entry: impl Fn(usize) -> (String, NewEvent),
    refusal: impl Fn(usize) -> Refusal,
) -> usize {
    let results = race(store, |store, number| {
        let (name, event) = entry(number);
        async move { append(&store, &name, vec![event]).await }
    })
    .await;
    let winner = results.iter().position(Result::is_ok).unwrap();
    let expected: Vec<_> = (0..RACERS)
        .map(|n| {
            if n == winner {
                Ok(())
            } else {
                Err(refusal(winner))
            }
        })
        .collect();
    assert_eq!(results, expected);
    winner
}

pub async fn one_ask_wins(store: Store) {
    let entry = |number| ("a".into(), ask(&format!("q{number}"), 1));
    winner(&store, entry, |winner| {
        Refusal::PendingExists(id(&format!("q{winner}")))
    })
    .await;
    assert_eq!(
        store
            .count_questions(&QuestionQuery::default())
            .await
            .unwrap(),
        1
    );
}

pub async fn one_settlement_and_one_delivery_win(store: Store) {
    append(&store, "a", vec![ask("q", 1)]).await.unwrap();
    let entry = |number: usize| ("a".into(), cancel("q", 2, &number.to_string()));
    let first = winner(&store, entry, |_| Refusal::AlreadySettled)
        .await
        .to_string();
    let stored = question(&store, "q").await.unwrap();
    assert!(
        matches!(stored.outcome(), Some(Outcome::Cancelled { comment: Some(comment), .. }) if *comment == first)
    );

    winner(
        &store,
        |_| ("a".into(), deliver("q", 3)),
        |_| Refusal::AlreadyDelivered,
    )
    .await;
    assert_eq!(store.events(&session("a"), 0, 100).await.unwrap().len(), 3);
}

pub async fn one_session_gets_a_contested_id(store: Store) {
    let first = winner(
        &store,
        |number| (number.to_string(), ask("q", 1)),
        |_| Refusal::DuplicateQuestion,
    )
    .await;
    assert_eq!(
        question(&store, "q").await.unwrap().session_id,
        session(&first.to_string())
    );
}

/// Whoever hears of an event can read it at once, and nobody hears of one that was refused.
pub async fn hints_follow_commits(store: Store) {
    let mut hints = store.subscribe();
    append(&store, "refused", vec![ask("r", 1), deliver("r", 2)])
        .await
        .unwrap_err();
    let writers = race(&store, |store, number| async move {
        let name = number.to_string();
        append(&store, &name, vec![ask(&name, 1)]).await.unwrap();
        append(&store, &name, vec![answer(&name, 2)]).await.unwrap();
    });
    let listener = async {
        let mut heard = Vec::new();
        while heard.len() < 2 * RACERS {
            let Hint::Changed(change) = hints.next().await.unwrap() else {
                continue;
            };
            let events = store
                .events(&change.session_id, change.seq - 1, 1)
                .await
                .unwrap();
            assert_eq!(events.len(), 1, "{change:?} came before its commit");
            assert_eq!(events[0].body.question_id(), change.question_id.as_ref());
            assert!(!heard.contains(&change), "{change:?} came twice");
            heard.push(change);
        }
    };
    let (_, listened) = tokio::join!(writers, tokio::time::timeout(PATIENCE, listener));
    assert!(listened.is_ok(), "some appends sent no hint");
}
