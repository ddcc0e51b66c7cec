//! Tests of the whole store on a disk that fails, and that loses unsynced data in a power cut.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::fake_disk::{FakeDisk, Flushed};
use super::folder::Folder;
use super::{FileAskUserStore, checkpoint, recovery};
use crate::store::{AskUserStore, EventBody, NewEvent, RecordStore, StoreResult, Timestamp};

pub(super) fn open(disk: &FakeDisk) -> Option<FileAskUserStore> {
    let folder = Folder::open(Arc::new(disk.clone()), Path::new("/")).ok()?;
    FileAskUserStore::start(folder, None).ok()
}

pub(super) async fn append_message(store: &FileAskUserStore, session: &str) -> StoreResult<()> {
    let event = NewEvent::new(
        Timestamp::EPOCH,
        EventBody::message(format!("words of {session}")),
    );
    store.append(&session.parse().unwrap(), vec![event]).await
}

/// What the script does to the store. Each action is several operations on the disk.
#[derive(Clone, Copy)]
enum Action {
    Append,
    Delete,
    Put,
    Insert,
    Remove,
    Checkpoint,
    Restart,
}

/// Each action, with the name of the session or record that it is about.
const SCRIPT: [(Action, &str); 15] = [
    (Action::Append, "kept"),
    (Action::Append, "old"),
    (Action::Put, "file"),
    (Action::Checkpoint, ""),
    (Action::Append, "kept"),
    (Action::Insert, "claim"),
    (Action::Delete, "old"),
    (Action::Append, "kept"),
    (Action::Put, "file"),
    (Action::Checkpoint, ""),
    (Action::Restart, ""),
    (Action::Append, "new"),
    (Action::Remove, "claim"),
    (Action::Delete, "new"),
    (Action::Append, "kept"),
];

/// Sums up what is stored under `name` as one number. The script gives each record one byte, and
/// that is its state. A session's state is its number of events. Something missing has state 0.
pub(super) async fn state_of(store: &FileAskUserStore, name: &str) -> u8 {
    if let Some(record) = store.record("kind", name).await.unwrap() {
        return record[0];
    }
    let events = store.events(&name.parse().unwrap(), 0, 100).await.unwrap();
    events.len() as u8
}

/// Runs `SCRIPT`, and returns the states that each name may be in afterwards: the last one that was
/// acknowledged, and any later one whose write returned an error.
async fn run_script(disk: &FakeDisk) -> BTreeMap<&'static str, BTreeSet<u8>> {
    let mut possible = BTreeMap::new();
    let mut store = open(disk);
    for (number, (action, name)) in (1..).zip(SCRIPT) {
        let Some(open_store) = &store else { break };
        let (result, wanted) = match action {
            Action::Append => {
                let before = state_of(open_store, name).await;
                (append_message(open_store, name).await, before + 1)
            }
            Action::Put => {
                let result = open_store.put_record("kind", name, vec![number]).await;
                (result, number)
            }
            Action::Insert => {
                let result = open_store.insert_record("kind", name, vec![number]).await;
                (result.map(drop), number)
            }
            Action::Remove if state_of(open_store, name).await == 0 => continue,
            Action::Remove => (open_store.remove_record("kind", name).await.map(drop), 0),
            Action::Delete => {
                let Some(session) = open_store.session(&name.parse().unwrap()).await.unwrap()
                else {
                    continue;
                };
                (open_store.delete_sessions(vec![session]).await.map(drop), 0)
            }
            Action::Checkpoint => {
                let _ = checkpoint::save(&open_store.folder, &open_store.shared.snapshot());
                continue;
            }
            Action::Restart => {
                drop(store);
                store = open(disk);
                continue;
            }
        };
        let states = possible.entry(name).or_insert(BTreeSet::from([0]));
        if result.is_ok() {
            states.clear();
        }
        states.insert(wanted);
    }
    possible
}

#[tokio::test]
async fn what_was_acknowledged_survives_a_failure_of_each_operation_and_then_a_power_cut() {
    let healthy = FakeDisk::default();
    assert_eq!(run_script(&healthy).await["kept"], [4].into());
    assert!(healthy.holds("words of kept") && !healthy.holds("old"));
    let operations = healthy.state().operations.clone();
    assert_eq!(
        BTreeSet::from_iter(operations.clone()),
        ["create", "remove", "rename", "sync", "sync folder", "write"].into()
    );

    // One operation fails, or two in a row, or the disk is dead from there on.
    let failures =
        (0..=operations.len()).flat_map(|first| [1, 2, 1_000].map(|count| (first, count)));
    for (first, count) in failures {
        let disk = FakeDisk::default();
        disk.state().failing_operations = first..first + count;
        let possible = run_script(&disk).await;
        for flushed in Flushed::ALL {
            let case = format!(
                "{count} from operation {first} ({:?}), {flushed:?}",
                operations.get(first)
            );
            let store = open(&disk.after_power_cut(flushed)).expect(&case);
            for (name, states) in &possible {
                let found = state_of(&store, name).await;
                assert!(
                    states.contains(&found),
                    "{case}: {name} is {found}, not one of {states:?}"
                );
            }
            append_message(&store, "later").await.expect(&case);
        }
    }
}

#[tokio::test]
async fn a_full_disk_leaves_no_half_line_and_recovers() {
    let disk = FakeDisk::default();
    let store = open(&disk).unwrap();
    append_message(&store, "s").await.unwrap();
    disk.state().room = Some(10);
    append_message(&store, "s").await.unwrap_err();
    store.check().await.unwrap_err();
    assert_eq!(state_of(&store, "s").await, 1);

    disk.state().room = None;
    store.check().await.unwrap();
    append_message(&store, "s").await.unwrap();
    assert_eq!(
        state_of(&open(&disk.after_power_cut(Flushed::Nothing)).unwrap(), "s").await,
        2
    );
}

#[tokio::test]
async fn a_failed_sync_ends_all_writing() {
    let disk = FakeDisk::default();
    let store = open(&disk).unwrap();
    // An append is a write and then a sync.
    let next_sync = disk.state().operations.len() + 1;
    disk.state().failing_operations = next_sync..next_sync + 1;
    append_message(&store, "s").await.unwrap_err();
    let refusal = append_message(&store, "s").await.unwrap_err().to_string();
    assert!(
        refusal.ends_with("writes stay off until a restart, because of: bad sector"),
        "{refusal}"
    );
    assert!(!disk.holds("words of s"));
}

#[tokio::test]
async fn no_question_is_reported_missing_after_a_failed_sync() {
    let disk = FakeDisk::default();
    let store = open(&disk).unwrap();
    let id = "q".parse().unwrap();
    disk.state().room = Some(0);
    append_message(&store, "s").await.unwrap_err();
    assert_eq!(store.question(&id).await.unwrap(), None);

    disk.state().room = None;
    let next_sync = disk.state().operations.len() + 1;
    disk.state().failing_operations = next_sync..next_sync + 1;
    append_message(&store, "s").await.unwrap_err();
    store.question(&id).await.unwrap_err();
}

#[tokio::test]
async fn a_checkpoint_is_used_only_while_it_fits_its_journal() {
    let disk = FakeDisk::default();
    let store = open(&disk).unwrap();
    let header_length = store.shared.snapshot().index.length();
    append_message(&store, "s").await.unwrap();
    checkpoint::save(&store.folder, &store.shared.snapshot()).unwrap();
    let folder = store.folder.clone();
    let length = store.shared.snapshot().index.length();
    drop(store);
    assert_eq!(recovery::open(&folder).unwrap().checkpointed, length);

    let saved = folder.disk.open(&checkpoint::path(&folder)).unwrap();
    let mut bytes = vec![0; saved.length().unwrap() as usize];
    saved.read_at(0, &mut bytes).unwrap();
    for offset in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[offset] ^= 1;
        for altered in [&flipped[..], &bytes[..offset]] {
            folder.write(&checkpoint::path(&folder), altered).unwrap();
            assert_eq!(
                recovery::open(&folder).unwrap().checkpointed,
                0,
                "byte {offset}"
            );
        }
    }
    folder.write(&checkpoint::path(&folder), &bytes).unwrap();
    folder
        .disk
        .open(&folder.journal())
        .unwrap()
        .truncate(header_length)
        .unwrap();
    assert_eq!(state_of(&open(&disk).unwrap(), "s").await, 0);
}
