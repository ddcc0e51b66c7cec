//! Checks of the hints that subscribers get.

use std::time::Duration;

use tokio::time::timeout;
use tokio_stream::StreamExt;

use super::support::{
    Handles, RACERS, answer, append, ask, deliver, feedback, session, session_id, try_append,
};
use crate::store::{Change, Hint, Hints, Session};

/// Only a store that is stuck takes this long.
const HINT_TIMEOUT: Duration = Duration::from_secs(60);

async fn next_hint(hints: &mut Hints) -> Hint {
    match timeout(HINT_TIMEOUT, hints.next()).await {
        Ok(Some(hint)) => hint,
        Ok(None) => panic!("the stream of hints ended"),
        Err(_) => panic!("a hint never came"),
    }
}

async fn next_change(hints: &mut Hints) -> Change {
    loop {
        if let Hint::Changed(change) = next_hint(hints).await {
            return change;
        }
    }
}

/// Whoever hears of an event can read it at once, and nobody hears of one that was refused.
pub async fn a_hinted_event_is_readable(handles: Handles) {
    let first_hints = handles.first.subscribe();
    let second_hints = handles.second.subscribe();
    let refused = [ask("r", 1), deliver("r", 2)];
    let result = try_append(&handles.first, "refused", &refused).await;
    assert!(result.is_err());

    let writers = handles.race(|store, number| async move {
        let name = number.to_string();
        append(&store, &name, &[ask(&name, 1)]).await;
        append(&store, &name, &[answer(&name, 2)]).await;
    });
    tokio::join!(
        writers,
        read_each_change(&handles, first_hints, 2 * RACERS),
        read_each_change(&handles, second_hints, 2 * RACERS),
    );
}

async fn read_each_change(handles: &Handles, mut hints: Hints, count: usize) {
    let mut heard = Vec::new();
    while heard.len() < count {
        let change = next_change(&mut hints).await;
        for store in handles.both() {
            let read = store.events(&change.session_id, change.seq - 1, 1).await;
            let events = read.unwrap();
            assert_eq!(events.len(), 1, "{change:?} came before its commit");
            assert_eq!(events[0].body.question_id(), change.question_id.as_ref());
        }
        assert!(!heard.contains(&change), "{change:?} came twice");
        heard.push(change);
    }
}

pub async fn every_subscriber_gets_each_change_in_order(handles: Handles) {
    let Handles { first, second } = handles;
    let subscribers = [first.subscribe(), first.subscribe(), second.subscribe()];
    let events = [ask("q", 1), answer("q", 2), deliver("q", 3), ask("r", 4)];
    append(&first, "a", &events[..1]).await;
    append(&second, "a", &events[1..3]).await;
    append(&first, "a", &events[3..]).await;

    let admitted = Session::new(session_id("a")).admit(events.into(), |_| None);
    let changes = admitted.unwrap().changes;
    for mut hints in subscribers {
        for expected in &changes {
            assert_eq!(next_change(&mut hints).await, *expected);
        }
    }
}

pub async fn a_slow_subscriber_gets_every_hint_or_resync(handles: Handles) {
    // More than a `HintSender` holds.
    const EVENT_COUNT: usize = 1_100;
    let mut hints = handles.second.subscribe();
    let events = vec![feedback("again", 1); EVENT_COUNT];
    let appended = timeout(HINT_TIMEOUT, append(&handles.first, "a", &events)).await;
    assert!(appended.is_ok(), "an append waited for a subscriber");

    for seq in 1..=EVENT_COUNT as u64 {
        match next_hint(&mut hints).await {
            Hint::Changed(change) => assert_eq!(change.seq, seq, "hints were lost silently"),
            Hint::Resync => return,
        }
    }
}

pub async fn deletion_sends_resync(handles: Handles) {
    let store = &handles.first;
    let mut subscribers = handles.both().map(|store| store.subscribe());
    append(store, "a", &[feedback("one", 1)]).await;
    for hints in &mut subscribers {
        next_change(hints).await;
    }
    let seen = session(store, "a").await.unwrap();
    assert_eq!(store.delete_sessions(vec![seen]).await.unwrap(), 1);
    for hints in &mut subscribers {
        assert_eq!(next_hint(hints).await, Hint::Resync);
    }
    assert_eq!(session(&handles.second, "a").await, None);
}
