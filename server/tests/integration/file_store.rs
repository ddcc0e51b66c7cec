//! The file store: conformance, recovery from a damaged journal, and its folder.

use std::fs;
use std::path::{Path, PathBuf};

use ask_user::store::{
    AskUserStore, EventBody, FileAskUserStore, NewEvent, OpenError, QuestionQuery, RecordStore,
    SessionQuery, Status, Timestamp, conformance,
};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{answer_event, ask_event, asked};

const AT: Timestamp = Timestamp::EPOCH;

/// A closed store whose journal has a header, an ask and its answer.
async fn small_journal() -> (TempDir, PathBuf, String) {
    let folder = TempDir::new().unwrap();
    let store = FileAskUserStore::open(folder.path()).unwrap();
    for events in [ask_event(asked("q"), AT), answer_event("q", AT)] {
        store.append(&"s".parse().unwrap(), events).await.unwrap();
    }
    let path = folder.path().join("journal.jsonl");
    let text = fs::read_to_string(&path).unwrap();
    (folder, path, text)
}

async fn status(store: &FileAskUserStore) -> Status {
    store
        .question(&"q".parse().unwrap())
        .await
        .unwrap()
        .unwrap()
        .status()
}

/// Removes the `journal.torn-*` files, where the store saves a cut-off record, and returns their
/// contents.
fn take_copies(folder: &Path) -> Vec<Vec<u8>> {
    let mut copies = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.to_str().unwrap().contains("journal.torn-") {
            copies.push(fs::read(&path).unwrap());
            fs::remove_file(&path).unwrap();
        }
    }
    copies
}

#[tokio::test(flavor = "multi_thread")]
async fn passes_the_conformance_suite() {
    conformance::run(async || {
        let folder = TempDir::new().unwrap();
        async move || FileAskUserStore::open(folder.path()).unwrap()
    })
    .await;
}

#[tokio::test]
async fn a_journal_cut_at_any_byte_of_its_last_record_reopens() {
    let (folder, path, text) = small_journal().await;
    let whole = text.as_bytes();
    let last_starts = text.trim_end().rfind('\n').unwrap() + 1;
    for cut in last_starts..=whole.len() {
        fs::write(&path, &whole[..cut]).unwrap();
        let store = FileAskUserStore::open(folder.path()).unwrap();
        // A record that lacks only its line break is whole.
        if cut + 1 < whole.len() {
            assert_eq!(status(&store).await, Status::Ready, "cut at {cut}");
            assert_eq!(
                take_copies(folder.path()).concat(),
                whole[last_starts..cut],
                "cut at {cut}"
            );
            store
                .append(&"s".parse().unwrap(), answer_event("q", AT))
                .await
                .unwrap();
        }
        assert_eq!(status(&store).await, Status::Answered, "cut at {cut}");
        assert_eq!(fs::read(&path).unwrap(), whole, "cut at {cut}");
    }
}

#[tokio::test]
async fn trailing_zeros_are_saved_to_a_copy_and_removed_from_the_journal() {
    let (folder, path, text) = small_journal().await;
    fs::write(&path, format!("{text}\0\0\0\n\0")).unwrap();
    assert_eq!(
        status(&FileAskUserStore::open(folder.path()).unwrap()).await,
        Status::Answered
    );
    assert_eq!(take_copies(folder.path()), [b"\0\0\0\n\0"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
}

#[tokio::test]
async fn a_journal_with_crlf_line_endings_loses_nothing() {
    let (folder, path, text) = small_journal().await;
    fs::write(&path, text.replace('\n', "\r\n")).unwrap();
    assert_eq!(
        status(&FileAskUserStore::open(folder.path()).unwrap()).await,
        Status::Answered
    );
}

#[tokio::test]
async fn damage_and_newer_data_are_refused_and_left_untouched() {
    let (folder, path, text) = small_journal().await;
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let future =
        r#""sessionId":"s","events":[{"seq":3,"at":"2030-01-01T00:00:00Z","type":"not/yet"}]}"#;
    let cases = [
        (
            text.replacen("Café", "Cafe", 1),
            "line 2 of",
            "its checksum is wrong, and good records follow it",
        ),
        (
            text.replace("\"seq\":", "\"seq\": "),
            "line 2 of",
            "its checksum is wrong, and so are later ones",
        ),
        (
            [lines[0], lines[2]].concat(),
            "line 2 of",
            "event 1 of its session should come next",
        ),
        (
            [&text, lines[2]].concat(),
            "line 4 of",
            "event 3 of its session should come next",
        ),
        (
            format!(
                "{text}{{\"crc\":\"{:08x}\",{future}\n",
                crc32fast::hash(future.as_bytes())
            ),
            "line 4 of",
            "newer",
        ),
        (lines[1..].concat(), "line 1 of", "not the header"),
        (
            text.replacen("\"version\":1", "\"version\":2", 1),
            "format version 2",
            "Upgrade ask-user",
        ),
    ];
    for (journal, place, cause) in cases {
        fs::write(&path, &journal).unwrap();
        let message = FileAskUserStore::open(folder.path())
            .unwrap_err()
            .to_string();
        assert!(
            message.contains(place) && message.contains(cause),
            "{message}"
        );
        assert_eq!(fs::read_to_string(&path).unwrap(), journal);
    }
}

/// The fixture was written by the first release. It must never change.
#[tokio::test]
async fn a_version_1_journal_loses_nothing() {
    let folder = TempDir::new().unwrap();
    fs::write(
        folder.path().join("journal.jsonl"),
        include_str!("fixtures/journal-v1.jsonl"),
    )
    .unwrap();
    let questions = FileAskUserStore::open(folder.path())
        .unwrap()
        .questions(&QuestionQuery::default())
        .await
        .unwrap();
    let expected: Value =
        serde_json::from_str(include_str!("fixtures/journal-v1-questions.json")).unwrap();
    assert_eq!(json!(questions), expected);
}

#[cfg(unix)]
#[tokio::test]
async fn an_append_to_a_deleted_journal_fails() {
    let (folder, path, _) = small_journal().await;
    let store = FileAskUserStore::open(folder.path()).unwrap();
    fs::remove_file(path).unwrap();
    let refusal = store
        .append(&"s".parse().unwrap(), ask_event(asked("r"), AT))
        .await
        .unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "cannot write the journal: the journal was deleted or replaced while in use"
    );
}

#[tokio::test]
async fn only_one_store_at_a_time_can_open_a_folder() {
    let folder = TempDir::new().unwrap();
    let first = FileAskUserStore::open(folder.path()).unwrap();
    assert!(matches!(
        FileAskUserStore::open(folder.path()),
        Err(OpenError::InUse { .. })
    ));
    drop(first);
    FileAskUserStore::open(folder.path()).unwrap();
}

#[tokio::test]
async fn deleting_a_session_frees_its_space() {
    let (folder, path, text) = small_journal().await;
    let store = FileAskUserStore::open(folder.path()).unwrap();
    store
        .delete_sessions(store.sessions(&SessionQuery::default()).await.unwrap())
        .await
        .unwrap();
    assert_eq!(
        fs::read_to_string(path).unwrap().trim_end(),
        text.lines().next().unwrap()
    );
}

#[tokio::test]
async fn a_record_key_cannot_name_a_path() {
    let (folder, path, text) = small_journal().await;
    let store = FileAskUserStore::open(folder.path()).unwrap();
    store
        .put_record("..", "journal.jsonl", Vec::new())
        .await
        .unwrap_err();
    assert_eq!(fs::read_to_string(path).unwrap(), text);
}

#[cfg(unix)]
#[test]
fn a_new_folder_is_private_and_ignored_by_git() {
    use std::os::unix::fs::PermissionsExt;
    let outer = TempDir::new().unwrap();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let new = outer.path().join("a/b");
    FileAskUserStore::open(&new).unwrap();
    assert_eq!(
        (mode(&new), mode(&new.join("journal.jsonl"))),
        (0o700, 0o600)
    );
    assert_eq!(fs::read_to_string(new.join(".gitignore")).unwrap(), "*\n");
}

#[cfg(unix)]
#[test]
fn a_folder_that_holds_other_things_gets_no_gitignore() {
    let outer = TempDir::new().unwrap();
    fs::create_dir(outer.path().join("a")).unwrap();
    FileAskUserStore::open(outer.path()).unwrap();
    assert!(!outer.path().join(".gitignore").exists());
}

#[tokio::test]
async fn a_checkpoint_changes_no_result_and_hides_no_damage() {
    let folder = TempDir::new().unwrap();
    let journal = folder.path().join("journal.jsonl");
    let checkpoint = folder.path().join("journal.index");
    fs::write(&journal, include_str!("fixtures/journal-v1.jsonl")).unwrap();
    let store = FileAskUserStore::open(folder.path()).unwrap();
    let mut owned = asked("q");
    owned.agent_principal_id = Some("bot".into());
    owned.expires_at = Some(Timestamp::from_millis(9));
    store
        .append(&"s".parse().unwrap(), ask_event(owned, AT))
        .await
        .unwrap();
    let long = NewEvent::new(AT, EventBody::message("m".repeat(9 << 20)));
    store
        .append(&"long".parse().unwrap(), vec![long])
        .await
        .unwrap();
    store
        .append(&"s".parse().unwrap(), answer_event("q", AT))
        .await
        .unwrap();
    let everything = async |store: FileAskUserStore| {
        (
            store.questions(&QuestionQuery::default()).await.unwrap(),
            store.sessions(&SessionQuery::default()).await.unwrap(),
        )
    };
    let before = everything(store).await;
    let saved_at = || fs::metadata(&checkpoint).unwrap().modified().unwrap();
    let first_saved_at = saved_at();

    assert_eq!(
        everything(FileAskUserStore::open(folder.path()).unwrap()).await,
        before
    );
    assert_eq!(saved_at(), first_saved_at, "it was not used");
    fs::write(
        &journal,
        fs::read_to_string(&journal)
            .unwrap()
            .replacen("bot", "bat", 1),
    )
    .unwrap();
    assert!(matches!(
        FileAskUserStore::open(folder.path()),
        Err(OpenError::Damaged { .. })
    ));
}
