//! Checks of deleting sessions.

use super::support::{
    Handles, RACERS, Store, answer, append, ask, deliver, feedback, log, question, session,
    snapshot,
};
use crate::store::{Session, SessionQuery};

async fn delete(store: &Store, seen: &Session) -> u64 {
    store.delete_sessions(vec![seen.clone()]).await.unwrap()
}

pub async fn deletion_keeps_changed_and_waiting_sessions(handles: Handles) {
    let store = handles.first;
    append(&store, "done", &[ask("p", 1), answer("p", 2)]).await;
    append(&store, "waiting", &[ask("q", 3)]).await;
    append(&store, "changed", &[ask("r", 4), answer("r", 5)]).await;
    let seen = store.sessions(&SessionQuery::default()).await.unwrap();
    append(&store, "changed", &[deliver("r", 6)]).await;

    assert_eq!(store.delete_sessions(seen).await.unwrap(), 1);
    let left = snapshot(&store).await;
    let ids: Vec<_> = left.questions.iter().map(|q| q.id().as_str()).collect();
    assert_eq!(ids, ["q", "r"]);
    let lengths: Vec<_> = left.logs.iter().map(|(_, events)| events.len()).collect();
    assert_eq!(lengths, [3, 1]);
    assert_eq!(question(&store, "p").await, None);
    assert_eq!(log(&store, "done").await, []);
    append(&store, "done", &[ask("p", 7)]).await;
    append(&store, "waiting", &[answer("q", 8)]).await;
}

pub async fn deletion_compares_the_last_number_and_time(handles: Handles) {
    let store = handles.first;
    append(&store, "a", &[feedback("one", 1)]).await;
    let original = session(&store, "a").await.unwrap();
    append(&store, "a", &[feedback("in the same millisecond", 1)]).await;
    assert_eq!(delete(&store, &original).await, 0, "its number changed");

    // A session that was stored before a field existed differs from what is passed in this way.
    let mut current = session(&store, "a").await.unwrap();
    current.last_feedback = None;
    assert_eq!(delete(&store, &current).await, 1, "no event was added");

    append(
        &store,
        "a",
        &[feedback("a new session with the same id", 2)],
    )
    .await;
    assert_eq!(session(&store, "a").await.unwrap().last_seq, 1);
    assert_eq!(delete(&store, &original).await, 0, "its time changed");
}

pub async fn a_deleted_session_is_counted_once(handles: Handles) {
    let store = &handles.first;
    assert_eq!(store.delete_sessions(Vec::new()).await.unwrap(), 0);
    append(store, "a", &[feedback("one", 1)]).await;
    let seen = session(store, "a").await.unwrap();
    let counts = handles.race(|store, _| {
        let twice = vec![seen.clone(), seen.clone()];
        async move { store.delete_sessions(twice).await.unwrap() }
    });
    assert_eq!(counts.await.iter().sum::<u64>(), 1);
}

/// If the deletion comes first, the append starts a new log. Otherwise nothing is deleted.
pub async fn deletion_never_loses_a_racing_append(handles: Handles) {
    let Handles { first, second } = handles;
    for round in 0..RACERS {
        let name = round.to_string();
        append(&first, &name, &[feedback("old", 1)]).await;
        let seen = session(&first, &name).await.unwrap();
        let new = [feedback("new", 1)];
        let deleting = delete(&first, &seen);
        let appending = append(&second, &name, &new);
        let deleted = if round % 2 == 0 {
            tokio::join!(deleting, appending).0
        } else {
            tokio::join!(appending, deleting).1
        };

        let events = log(&first, &name).await;
        assert_eq!(events.len() as u64, 2 - deleted, "{deleted} deleted");
        assert_eq!(events.last().unwrap().body, new[0].body);
        let after = session(&first, &name).await.unwrap();
        assert_eq!(after.last_seq, 2 - deleted);
    }
}
