//! Tests of what happens during a deletion. The fake disk stops it before each of its operations.

use std::path::Path;
use std::pin::Pin;
use std::sync::mpsc;

use futures_util::{FutureExt, StreamExt};

use super::fake_disk::{FakeDisk, Flushed, Stop};
use super::fault_tests::{append_message, open, state_of};
use super::{FileAskUserStore, checkpoint};
use crate::store::{AskUserStore, EventBody, Hint, NewEvent, SessionQuery, StoreResult, Timestamp};

type Deleting<'a> = Pin<Box<dyn Future<Output = StoreResult<u64>> + Send + 'a>>;

/// The sessions `kept`, `old` and `other` have one event each, and are in all three files.
async fn filled_store(disk: &FakeDisk) -> FileAskUserStore {
    let store = open(disk).unwrap();
    for session in ["kept", "old", "other"] {
        append_message(&store, session).await.unwrap();
    }
    let long = NewEvent::new(Timestamp::EPOCH, EventBody::message("x".repeat(17_000)));
    let session = "long".parse().unwrap();
    store.append(&session, vec![long]).await.unwrap();
    drop(store.shared.journal.lock());
    checkpoint::save(&store.folder, &store.shared.snapshot()).unwrap();
    assert!(store.folder.disk.open(&store.folder.search_file()).is_ok());
    store
}

/// The deletion is queued when this returns.
async fn begin_deleting<'a>(store: &'a FileAskUserStore, names: &[&str]) -> Deleting<'a> {
    let mut sessions = Vec::new();
    for name in names {
        let id = name.parse().unwrap();
        sessions.extend(store.session(&id).await.unwrap());
    }
    let mut deleting = store.delete_sessions(sessions);
    match (&mut deleting).now_or_never() {
        Some(result) => Box::pin(std::future::ready(result)),
        None => deleting,
    }
}

/// The next stop at which a write can run. `None` once the deletion has reached the swap.
fn next_unlocked(store: &FileAskUserStore, stops: &mpsc::Receiver<Stop>) -> Option<Stop> {
    let stop = stops.recv().unwrap();
    (!store.shared.journal.is_locked()).then_some(stop)
}

/// Appends, and waits until the writer has let go of the journal.
async fn append_and_settle(store: &FileAskUserStore, session: &str) {
    append_message(store, session).await.unwrap();
    drop(store.shared.journal.lock());
}

async fn sessions_with(store: &FileAskUserStore, term: &str) -> Vec<String> {
    let query = SessionQuery {
        message_terms: vec![term.into()],
        ..SessionQuery::default()
    };
    let sessions = store.sessions(&query).await.unwrap();
    let ids = sessions
        .iter()
        .map(|session| session.session_id.to_string());
    ids.collect()
}

#[tokio::test]
async fn an_append_at_each_step_of_a_deletion_survives_a_power_cut_at_each_later_step() {
    let disk = FakeDisk::default();
    let store = filled_store(&disk).await;
    let stops = disk.stop_background_thread();
    let mut deleting = begin_deleting(&store, &["old"]).await;
    let mut acknowledged = 1;
    let mut removals = 0;
    // The checkpoint is removed first, and the two staged files' names last.
    while removals < 3 {
        let stop = stops.recv().unwrap();
        removals += usize::from(stop.operation == "remove");
        if !store.shared.journal.is_locked() {
            append_and_settle(&store, "kept").await;
            acknowledged += 1;
        }
        assert_eq!(state_of(&store, "kept").await, acknowledged);
        for flushed in Flushed::ALL {
            let restarted = open(&disk.after_power_cut(flushed)).unwrap();
            assert_eq!(state_of(&restarted, "kept").await, acknowledged);
            assert_eq!(sessions_with(&restarted, "of kept").await, ["kept"]);
        }
    }
    assert!(acknowledged > 8, "{acknowledged}");
    assert_eq!(deleting.as_mut().await.unwrap(), 1);
    for flushed in Flushed::ALL {
        let after_cut = disk.after_power_cut(flushed);
        assert!(!after_cut.holds("old"), "{flushed:?}");
        let restarted = open(&after_cut).unwrap();
        assert_eq!(state_of(&restarted, "kept").await, acknowledged);
    }
}

#[tokio::test]
async fn a_session_that_is_appended_to_at_any_step_of_its_deletion_is_kept_whole() {
    for step in 0.. {
        let disk = FakeDisk::default();
        let store = filled_store(&disk).await;
        let stops = disk.stop_background_thread();
        let deleting = begin_deleting(&store, &["old", "other"]).await;
        let mut unlocked = std::iter::from_fn(|| next_unlocked(&store, &stops));
        let stop = unlocked.nth(step);
        let is_in_time = stop.is_some();
        if is_in_time {
            append_message(&store, "old").await.unwrap();
        }
        drop((stop, stops));
        let deleted = deleting.await.unwrap();
        if !is_in_time {
            assert!(step > 5, "{step}");
            return;
        }
        assert_eq!(deleted, 1, "step {step}");
        assert!(!disk.holds("other"), "step {step}");
        let restarted = open(&disk.after_power_cut(Flushed::Nothing)).unwrap();
        for store in [&store, &restarted] {
            assert_eq!(state_of(store, "old").await, 2, "step {step}");
            assert_eq!(sessions_with(store, "of old").await, ["old"]);
        }
    }
}

#[tokio::test]
async fn a_disk_fault_at_each_step_of_a_deletion_loses_no_append_and_revives_no_session() {
    let faults = (0..30).flat_map(|step| [1, 1_000].map(|count| (step, count)));
    let mut outcomes = Vec::new();
    for (step, count) in faults {
        let disk = FakeDisk::default();
        let store = filled_store(&disk).await;
        let stops = disk.stop_background_thread();
        let deleting = begin_deleting(&store, &["old"]).await;
        // This append comes after the deletion's snapshot, so it must be added to the copy.
        let first = stops.recv().unwrap();
        append_and_settle(&store, "kept").await;
        let failing = disk.state().operations.len() + step;
        disk.state().failing_operations = failing..failing + count;
        drop((first, stops));
        let is_deleted = deleting.await.is_ok();
        let is_appended = append_message(&store, "other").await.is_ok();
        outcomes.push(is_deleted);

        for flushed in Flushed::ALL {
            let case = format!("{count} from step {step}, {flushed:?}");
            let after_cut = disk.after_power_cut(flushed);
            assert!(!is_deleted || !after_cut.holds("old"), "{case}");
            let restarted = open(&after_cut).expect(&case);
            assert_eq!(state_of(&restarted, "kept").await, 2, "{case}");
            assert!(
                !is_appended || state_of(&restarted, "other").await == 2,
                "{case}"
            );
            let is_stored = state_of(&restarted, "old").await == 1;
            assert_eq!(after_cut.holds("old"), is_stored, "{case}");
        }
    }
    assert_eq!(
        (outcomes.first(), outcomes.last()),
        (Some(&false), Some(&true))
    );
}

#[tokio::test]
async fn deletions_that_wait_together_share_a_rewrite_and_count_each_session_once() {
    let disk = FakeDisk::default();
    let store = filled_store(&disk).await;
    disk.state().operations.clear();
    let stops = disk.stop_background_thread();
    let first = begin_deleting(&store, &["old"]).await;
    let stop = stops.recv().unwrap();
    let second = begin_deleting(&store, &["old", "other"]).await;
    let third = begin_deleting(&store, &["other", "long"]).await;
    drop((stop, stops));
    for deleting in [first, second, third] {
        assert_eq!(deleting.await.unwrap(), 1);
    }
    assert_eq!(sessions_with(&store, "").await, ["kept"]);
    let operations = disk.state().operations.clone();
    let renames = operations.iter().filter(|kind| **kind == "rename");
    // A rewrite renames two files.
    assert_eq!(renames.count(), 4);
}

#[tokio::test]
async fn a_read_that_began_before_the_swap_ends_on_the_old_journal() {
    let disk = FakeDisk::default();
    let store = filled_store(&disk).await;
    let mut hints = store.subscribe();
    let id = "other".parse().unwrap();
    let (spans, reader) = store.find(|index| index.spans(&id, 0, 1));
    let mut deleting = begin_deleting(&store, &["old"]).await;
    while hints.next().await != Some(Hint::Resync) {}

    let events = reader.events(spans).unwrap();
    assert_eq!(events, store.events(&id, 0, 1).await.unwrap());
    assert!((&mut deleting).now_or_never().is_none());
    drop(reader);
    assert_eq!(deleting.await.unwrap(), 1);
}

#[tokio::test]
async fn a_deletion_without_room_for_its_copy_changes_nothing_and_can_be_repeated() {
    let disk = FakeDisk::default();
    let store = filled_store(&disk).await;
    disk.state().room = Some(1_000);
    begin_deleting(&store, &["old"]).await.await.unwrap_err();
    let staged = store.folder.disk.list(Path::new("/journal.staging"));
    assert_eq!(staged.unwrap(), [""; 0]);
    assert_eq!(state_of(&store, "old").await, 1);

    disk.state().room = None;
    append_message(&store, "kept").await.unwrap();
    assert_eq!(begin_deleting(&store, &["old"]).await.await.unwrap(), 1);
}

#[tokio::test]
async fn writes_go_on_after_the_system_refuses_to_replace_the_journal() {
    let disk = FakeDisk::default();
    let store = filled_store(&disk).await;
    disk.state().in_use_elsewhere = Some(store.folder.journal());
    begin_deleting(&store, &["old"]).await.await.unwrap_err();
    append_message(&store, "kept").await.unwrap();
    let restarted = open(&disk.after_power_cut(Flushed::Everything)).unwrap();
    assert_eq!(state_of(&restarted, "kept").await, 2);
    assert_eq!(sessions_with(&restarted, "of old").await, ["old"]);
}

#[tokio::test]
async fn closing_the_store_finishes_a_deletion_whose_caller_has_gone() {
    let disk = FakeDisk::default();
    let store = filled_store(&disk).await;
    drop(begin_deleting(&store, &["old"]).await);
    drop(store);
    assert!(!disk.after_power_cut(Flushed::Nothing).holds("old"));
}

#[tokio::test]
async fn a_deletion_copies_no_damaged_journal() {
    let disk = FakeDisk::default();
    let store = filled_store(&disk).await;
    let journal = store.folder.disk.open(&store.folder.journal()).unwrap();
    journal.write_at(100, b"#").unwrap();
    let error = begin_deleting(&store, &["old"]).await.await.unwrap_err();
    assert!(error.to_string().contains("damaged"), "{error}");
}

#[tokio::test]
async fn a_deletion_also_erases_the_lines_that_a_crash_or_a_salvage_left() {
    let disk = FakeDisk::default();
    let store = filled_store(&disk).await;
    let torn = r#"{"crc":"00000000","sessionId":"old","events":[{"text":"sec"#;
    let damaged = format!("{torn}\n{}\n", r#"{"sessionId":"kept","text":"stays"}"#);
    for (path, text) in [("/journal.torn-1", torn), ("/journal.damaged-2", &damaged)] {
        store
            .folder
            .write(Path::new(path), text.as_bytes())
            .unwrap();
    }
    begin_deleting(&store, &["old"]).await.await.unwrap();
    assert!(!disk.holds("old"));
    assert!(disk.holds("\n{\"sessionId\":\"kept\",\"text\":\"stays\"}"));
}

#[tokio::test]
async fn a_deletion_that_fails_keeps_the_lines_that_a_salvage_left() {
    let disk = FakeDisk::default();
    let store = filled_store(&disk).await;
    let lost = r#"{"sessionId":"old","text":"only here"}"#;
    let path = Path::new("/journal.damaged-1");
    store.folder.write(path, lost.as_bytes()).unwrap();
    let journal = store.folder.disk.open(&store.folder.journal()).unwrap();
    journal.write_at(100, b"#").unwrap();
    begin_deleting(&store, &["old"]).await.await.unwrap_err();
    assert!(disk.holds("only here"));
}

#[tokio::test]
async fn a_deletion_copies_no_damaged_search_file() {
    let disk = FakeDisk::default();
    let store = filled_store(&disk).await;
    let file = store.folder.disk.open(&store.folder.search_file()).unwrap();
    file.write_at(12, b"#").unwrap();
    let error = begin_deleting(&store, &["old"]).await.await.unwrap_err();
    assert!(error.to_string().contains("search is damaged"), "{error}");
}

#[tokio::test]
async fn a_search_file_that_differs_from_its_checkpoint_is_rebuilt() {
    let disk = FakeDisk::default();
    let store = filled_store(&disk).await;
    let file = store.folder.disk.open(&store.folder.search_file()).unwrap();
    file.write_at(12, b"#").unwrap();
    drop(store);
    let restarted = open(&disk).unwrap();
    assert_eq!(sessions_with(&restarted, "words of kept").await, ["kept"]);
}
