//! Checks of keyed records.

use ask_user_shared::MAX_FILE_BYTES;

use super::support::{Handles, RACERS, Store};

async fn get(store: &Store, kind: &str, key: &str) -> Option<Vec<u8>> {
    store.record(kind, key).await.unwrap()
}

async fn put(store: &Store, kind: &str, key: &str, value: &[u8]) {
    store.put_record(kind, key, value.into()).await.unwrap();
}

async fn insert(store: &Store, kind: &str, key: &str, value: &[u8]) -> bool {
    store.insert_record(kind, key, value.into()).await.unwrap()
}

async fn remove(store: &Store, kind: &str, key: &str) -> bool {
    store.remove_record(kind, key).await.unwrap()
}

pub async fn records_are_kept_by_kind_and_key(handles: Handles) {
    let store = handles.first;
    assert_eq!(get(&store, "kind", "a").await, None);
    assert_eq!(store.record_keys("kind").await.unwrap(), [""; 0]);

    let long_key = "z".repeat(128);
    let large: Vec<u8> = (0..=255).cycle().take(MAX_FILE_BYTES).collect();
    put(&store, "kind", "a", b"old").await;
    put(&store, "kind", "a", b"").await;
    put(&store, "kind", &long_key, &large).await;
    put(&store, "kind-2", "a", b"other").await;
    assert_eq!(get(&store, "kind", "a").await, Some(Vec::new()));
    let stored = get(&store, "kind", &long_key).await;
    assert!(stored == Some(large), "a 10 MiB record changed");

    let mut keys = store.record_keys("kind").await.unwrap();
    keys.sort();
    assert_eq!(keys, ["a", &long_key]);

    assert!(remove(&store, "kind", "a").await);
    assert_eq!(get(&store, "kind", "a").await, None);
    assert_eq!(get(&store, "kind-2", "a").await, Some(b"other".into()));
}

pub async fn one_insert_and_one_removal_win(handles: Handles) {
    let inserts = handles.race(|store, number| async move {
        let value = number as u8;
        insert(&store, "claim", "a", &[value])
            .await
            .then_some(value)
    });
    let winners: Vec<u8> = inserts.await.into_iter().flatten().collect();
    assert_eq!(winners.len(), 1);
    assert_eq!(get(&handles.first, "claim", "a").await, Some(winners));

    let removals = handles.race(|store, _| async move { remove(&store, "claim", "a").await });
    let winners = removals.await.into_iter().filter(|removed| *removed);
    assert_eq!(winners.count(), 1);
}

/// Each racer puts a value of one repeated byte, and reads while the others write.
pub async fn a_put_is_atomic(handles: Handles) {
    const VALUE_BYTES: usize = 256 * 1024;
    put(&handles.first, "kind", "a", &vec![0; VALUE_BYTES]).await;
    let racing = handles.race(|store, number| async move {
        for _ in 0..2 {
            let Some(value) = get(&store, "kind", "a").await else {
                panic!("the record was missing while it was being replaced");
            };
            let is_whole = value.len() == VALUE_BYTES && value == vec![value[0]; VALUE_BYTES];
            assert!(is_whole, "a read showed part of a put");
            put(&store, "kind", "a", &vec![number as u8; VALUE_BYTES]).await;
        }
    });
    racing.await;
}

/// Whichever comes first, the value that was put is the one that stays.
pub async fn an_insert_never_replaces_a_racing_put(handles: Handles) {
    let Handles { first, second } = handles;
    for round in 0..4 * RACERS {
        let key = round.to_string();
        tokio::join!(
            insert(&first, "kind", &key, b"inserted"),
            put(&second, "kind", &key, b"put"),
        );
        assert_eq!(get(&first, "kind", &key).await, Some(b"put".into()));
    }
}
