//! Keyed records.

use super::Store;
use super::races::race;

pub async fn records_are_kept_by_kind_and_key(store: Store) {
    assert_eq!(store.record("kind", "a").await.unwrap(), None);
    assert_eq!(store.record_keys("kind").await.unwrap(), [""; 0]);

    let (long_key, large): (String, Vec<u8>) =
        ("z".repeat(128), (0..=255).cycle().take(10 << 20).collect());
    store.put_record("kind", "a", b"old".into()).await.unwrap();
    store.put_record("kind", "a", Vec::new()).await.unwrap();
    store
        .put_record("kind", &long_key, large.clone())
        .await
        .unwrap();
    store
        .put_record("kind-2", "a", b"other".into())
        .await
        .unwrap();
    assert_eq!(store.record("kind", "a").await.unwrap(), Some(Vec::new()));
    assert!(
        store.record("kind", &long_key).await.unwrap() == Some(large),
        "a 10 MB record changed"
    );

    let mut keys = store.record_keys("kind").await.unwrap();
    keys.sort();
    assert_eq!(keys, ["a", &long_key]);

    assert!(store.remove_record("kind", "a").await.unwrap());
    assert_eq!(store.record("kind", "a").await.unwrap(), None);
    assert_eq!(
        store.record("kind-2", "a").await.unwrap(),
        Some(b"other".into())
    );
}

pub async fn one_claim_and_one_removal_win(store: Store) {
    let claims = race(&store, |store, number| async move {
        store
            .insert_record("claim", "a", vec![number as u8])
            .await
            .unwrap()
            .then_some(number as u8)
    });
    let winners: Vec<u8> = claims.await.into_iter().flatten().collect();
    assert_eq!(winners.len(), 1);
    assert_eq!(store.record("claim", "a").await.unwrap(), Some(winners));

    let removals = race(&store, |store, _| async move {
        store.remove_record("claim", "a").await.unwrap()
    })
    .await;
    assert_eq!(removals.into_iter().filter(|removed| *removed).count(), 1);
}
