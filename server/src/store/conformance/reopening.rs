//! The two halves of the check that a store keeps everything when it is closed and opened again.

use super::support::{
    AWKWARD, Snapshot, Store, answer, append, ask, cancel, deliver, id, snapshot, try_append,
};
use crate::store::{Refusal, SessionQuery};

pub async fn fill(store: Store) -> Snapshot {
    append(&store, "deleted", &[ask("gone", 0), answer("gone", 0)]).await;
    let to_delete = store.sessions(&SessionQuery::default()).await.unwrap();
    let delivered = [ask("p", 1), answer("p", 2), deliver("p", 3)];
    append(&store, AWKWARD, &delivered).await;
    assert_eq!(store.delete_sessions(to_delete).await.unwrap(), 1);
    append(&store, "a", &[ask("q", 4), cancel("q", 5, AWKWARD)]).await;
    append(&store, "a", &[ask("r", 6)]).await;
    let value = AWKWARD.into();
    store.put_record("kind", "key", value).await.unwrap();
    snapshot(&store).await
}

pub async fn verify(store: Store, before: Snapshot) {
    assert_eq!(before.questions.len(), 3);
    assert_eq!(before.logs.len(), 2);
    assert_eq!(snapshot(&store).await, before);
    let record = store.record("kind", "key").await.unwrap();
    assert_eq!(record, Some(AWKWARD.into()));
    let second_ask = try_append(&store, "a", &[ask("s", 7)]).await;
    assert_eq!(second_ask, Err(Refusal::PendingExists(id("r"))));
    append(&store, "a", &[answer("r", 7)]).await;
}
