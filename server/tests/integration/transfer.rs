//! Exporting and importing.

use std::fs;

use serde_json::{Value, json};

use crate::support::api::{Api, each, id, send};
use crate::support::binary::Machine;
use crate::support::postgres::Postgres;

const ARCHIVE: &str = include_str!("fixtures/export-v1.jsonl");
const PLUGIN_FILES: [&str; 2] = [
    include_str!("fixtures/plugin-store-2026-06.json"),
    include_str!("fixtures/plugin-store-2026-08.json"),
];

fn with_plugin_file(text: &str) -> Machine {
    let machine = Machine::new();
    fs::create_dir(machine.workspace.join(".boring")).unwrap();
    fs::write(machine.data().with_extension("json"), text).unwrap();
    machine
}

/// Stores every kind of event, and the records that go with them. All of it contains the word
/// "doomed", so that a test can check that it was deleted.
pub async fn add_sample_sessions(api: &Api) {
    let (question, file) = api.ask_for_file("doomed-file", "doomed\0").await;
    api.command(
        "submit",
        &question,
        json!({"values": {"log": [file]}, "comment": "nul\0 🦊"}),
    )
    .await
    .ok();
    api.result(&question).await;
    let review = api.ask_for_review("doomed-review", "doomed\r\n").await;
    api.command(
        "submit",
        &review,
        json!({"values": {"verdict": "accept"}, "content": "doomed, edited\n"}),
    )
    .await
    .ok();
    api.result(&review).await;
    api.tool("read_messages?session=doomed-talk", json!({}))
        .await
        .ok();
    for text in ["doomed", "/feedback doomed"] {
        api.say("doomed-talk", text).await.ok();
    }
    api.tool("read_messages?session=doomed-talk", json!({}))
        .await
        .ok();
}

/// Imports `archive`, and returns what is then exported.
async fn pass_through(archive: &str, store: &[&str]) -> String {
    let machine = Machine::new();
    fs::write(machine.workspace.join("in"), archive).unwrap();
    for outcome in ["Imported.", "already has all of it"] {
        let run = machine.run(&[&["import", "in"], store].concat()).await;
        assert!(run.stdout.contains(outcome), "{run:?}");
    }
    assert_eq!(
        machine
            .run(&[&["export", "out"], store].concat())
            .await
            .code,
        0
    );
    fs::read_to_string(machine.workspace.join("out")).unwrap()
}

#[tokio::test]
async fn file_to_postgres_to_file_gives_an_identical_export() {
    let machine = with_plugin_file(PLUGIN_FILES[1]);
    let postgres = Postgres::new().await;
    let (_server, api) = machine.serve(&["--max-asks-per-minute", "0"]).await;
    let alice = api.as_team("alice").await;
    add_sample_sessions(&alice).await;
    alice.cookie().await;
    let (open, _) = api.ask_for_file("open", "unsent").await;
    send(
        api.post(&format!("questions/{}/draft", id(&open)))
            .bearer_auth(&api.person)
            .body(r#"{"controls":{"a":["b"]}}"#),
    )
    .await
    .ok();
    // More events than fit on one line of an export.
    for _ in 0..110 {
        api.answer(&api.ask("long", "Again?").await, "yes")
            .await
            .ok();
        api.tool("wait_for_answer?session=long", json!({}))
            .await
            .ok();
    }

    let first = machine.run(&["export"]).await.stdout;
    for kind in [
        "draft",
        "file",
        "file-info",
        "file-unswept",
        "plugin-import",
        "review",
        "review-last",
        "sign-in",
        "token",
    ] {
        assert!(
            first.contains(&format!(r#"{{"record":{{"kind":"{kind}","#)),
            "{kind}"
        );
    }
    let second = pass_through(&first, &["--store", &postgres.database()]).await;
    assert!(second == first && pass_through(&second, &[]).await == first);
}

#[tokio::test]
async fn a_version_1_export_is_imported_unchanged() {
    assert_eq!(
        pass_through(&format!("\u{feff}{}", ARCHIVE.replace('\n', "\r\n")), &[]).await,
        ARCHIVE
    );
}

#[tokio::test]
async fn importing_a_bad_file_changes_nothing() {
    let machine = Machine::new();
    let (_server, api) = machine.serve(&[]).await;
    api.ask("quay", "Mine").await;
    let before = machine.run(&["export"]).await.stdout;
    let unclashing = ARCHIVE.replace("\"quay\"", "\"other\"");
    let cases = [
        (ARCHIVE.into(), "a different session named \"quay\""),
        (PLUGIN_FILES[0].into(), "has a pending question"),
        (
            ARCHIVE.replacen("\"version\":1", "\"version\":2", 1),
            "format version 2",
        ),
        (unclashing.clone(), "checksum is wrong"),
        (
            unclashing.trim_end().rsplit_once('\n').unwrap().0.into(),
            "cut short",
        ),
        (
            unclashing.replacen("question/delivered", "question/new", 1),
            "newer ask-user",
        ),
        (
            unclashing.replacen("\"seq\":2,", "\"seq\":9,", 1),
            "out of order",
        ),
        (
            unclashing.replacen("\"key\":\"", "\"key\":\"../", 1),
            "not a valid record",
        ),
        (String::new(), "Nothing was imported"),
        (
            format!("{}{}", "[".repeat(70), "]".repeat(70)),
            "levels deep",
        ),
        ("[]".into(), "not in the TypeScript plugin's layout"),
    ];
    for (text, cause) in cases {
        fs::write(machine.workspace.join("in"), text).unwrap();
        machine.run(&["import", "in"]).await.failed(2, cause);
    }
    assert_eq!(machine.run(&["export"]).await.stdout, before);
    machine
        .run(&["export", ".boring/ask-user/journal.jsonl"])
        .await
        .failed(2, "outside the data folder");
}

#[tokio::test]
async fn the_typescript_plugins_file_is_imported_completely_and_only_once() {
    for text in PLUGIN_FILES {
        let machine = with_plugin_file(text);
        let original = serde_json::from_str::<Value>(text).unwrap();
        let (server, api) = machine.serve(&[]).await;
        let exported = machine.run(&["export", "--format", "plugin"]).await.json();
        assert_eq!(
            (&exported["questions"], &exported["answers"]),
            (&original["questions"], &original["answers"])
        );
        assert_eq!(
            exported["pendingBySession"]["quay"],
            original["pendingBySession"]["quay"]
        );
        for (session, transcript) in original["transcriptsBySession"].as_object().unwrap() {
            for key in ["type", "reason", "questionId", "answer"] {
                assert_eq!(
                    each(
                        exported["transcriptsBySession"][session]
                            .as_array()
                            .unwrap(),
                        key
                    ),
                    each(transcript.as_array().unwrap(), key)
                );
            }
        }
        assert_eq!(
            api.tool("wait_for_answer?session=jetty&wait=0", json!({}))
                .await
                .ok()["status"],
            "none"
        );
        let abandoned = api.get("questions?status=abandoned").await.ok()["questions"][0].clone();
        assert_eq!(api.result(&abandoned).await["status"], "cancelled");

        let pending = api.get("questions?session=slipway").await.ok()["questions"][0].clone();
        api.command(
            "submit",
            &pending,
            json!({"values": {"tea": "sencha", "vessel": "Tern"}}),
        )
        .await
        .ok();
        assert_eq!(
            api.tool("wait_for_answer?session=slipway", json!({}))
                .await
                .ok()["status"],
            "answered"
        );
        assert_eq!(
            machine
                .run(&["prune", "--older-than", "0s", "--json"])
                .await
                .json()["deleted"],
            3
        );
        drop(server);
        let (_server, api) = machine.serve(&[]).await;
        assert_eq!(
            each(
                api.get("sessions").await.ok()["sessions"]
                    .as_array()
                    .unwrap(),
                "sessionId"
            ),
            ["quay"]
        );
        assert_eq!(
            fs::read_to_string(machine.data().with_extension("json")).unwrap(),
            text
        );
    }
}

#[tokio::test]
async fn an_unreadable_plugin_file_stops_the_server_from_starting() {
    with_plugin_file("{\"questions\": ")
        .run(&["serve"])
        .await
        .failed(3, "Mend the file or move it away");
}

#[tokio::test]
async fn an_imported_question_is_hidden_from_people_who_do_not_own_it() {
    let mut file: Value = serde_json::from_str(PLUGIN_FILES[0]).unwrap();
    let model = file["questions"]
        .as_object()
        .unwrap()
        .values()
        .next()
        .unwrap()
        .clone();
    file = json!({"questions": {}});
    for owner in ["ada", "bob"] {
        let question = &mut file["questions"][owner];
        *question = model.clone();
        question["questionId"] = owner.into();
        question["ownerPrincipalId"] = owner.into();
        question["sessionId"] = "both".into();
    }
    let machine = with_plugin_file(&file.to_string());
    let (_server, api) = machine.serve(&[]).await;
    let ada = api.as_team("ada").await;
    ada.get("questions/ada").await.ok();
    for path in ["questions/bob", "sessions/both", "sessions/both/events"] {
        ada.get(path).await.refused(403, "ASK_USER_UNAUTHORIZED");
    }
    let prying = json!({"filePath": ".boring/attachments/id/pay.txt", "content": ""});
    ada.tool("feedback_getFileFeedback?wait=0", prying)
        .await
        .refused(400, "validation_error");
}

#[tokio::test]
async fn an_import_does_not_restore_a_revoked_token() {
    let machine = Machine::new();
    let (_server, api) = machine.serve(&[]).await;
    let ada = api.as_team("ada").await;
    for command in [
        &["export", "backup"][..],
        &["token", "revoke", "ada"],
        &["import", "backup"],
    ] {
        assert_eq!(machine.run(command).await.code, 0);
    }
    ada.get("questions")
        .await
        .refused(401, "ASK_USER_UNAUTHORIZED");
}
