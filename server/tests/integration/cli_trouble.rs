//! What the commands say and do when something is wrong.

use std::fs;

use serde_json::{Value, json};

use crate::support::api::each;
use crate::support::binary::Machine;

#[tokio::test]
async fn a_damaged_journal_is_reported_and_salvage_keeps_its_intact_records() {
    let machine = Machine::new();
    let (server, api) = machine.serve(&[]).await;
    let lost = api.ask("s", "First?").await;
    let whole = api.ask("other", "Whole?").await;
    api.answer(&lost, "damaged").await.ok();
    api.say("s", "Read me").await.ok();
    api.tool("read_messages?session=s", json!({})).await.ok();
    api.answer(&api.ask("s", "Second?").await, "kept")
        .await
        .ok();
    let owned = api.as_team("ada").await;
    owned
        .answer(&owned.ask("private", "Is damaged?").await, "secret")
        .await
        .ok();
    owned.say("private", "secret").await.ok();
    machine.run(&["salvage"]).await.failed(3, "already using");
    drop(server);
    assert_eq!(
        machine.run(&["salvage"]).await.stdout,
        "The journal is not damaged.\n"
    );

    let path = machine.data().join("journal.jsonl");
    let damaged = fs::read_to_string(&path)
        .unwrap()
        .replace("damaged", "DAMAGED");
    fs::write(&path, &damaged).unwrap();
    machine.run(&["serve"]).await.failed(3, "line 4 of");
    let status = machine.run(&["status"]).await.stdout;
    assert!(
        status.contains("did not stop cleanly") && status.contains("`ask-user salvage`"),
        "{status}"
    );
    assert_eq!(fs::read_to_string(&path).unwrap(), damaged);

    let report = machine.run(&["salvage"]).await.stdout;
    let original = report
        .strip_prefix("Records kept: 6\nLines left out: 4, 9, 10, 11\nThe journal as it was: ")
        .expect(&report);
    assert_eq!(fs::read_to_string(original.trim()).unwrap(), damaged);
    let (_server, api) = machine.serve(&[]).await;
    assert_eq!(api.result(&lost).await["status"], "cancelled");
    assert_eq!(api.pending().await, [whole]);
    assert_eq!(api.log("s").await[5]["outcome"]["values"]["env"], "kept");
    assert_eq!(
        api.tool("read_messages?session=s", json!({})).await.ok()["messages"],
        json!([])
    );
    assert_eq!(each(&api.log("private").await, "type"), [""; 0]);
}

#[tokio::test]
async fn a_newer_journal_is_not_salvaged() {
    let machine = Machine::new();
    let future =
        r#""sessionId":"s","events":[{"seq":1,"at":"2030-01-01T00:00:00Z","type":"not/yet"}]}"#;
    let record = format!(
        "{{\"crc\":\"{:08x}\",{future}\n",
        crc32fast::hash(future.as_bytes())
    );
    fs::create_dir_all(machine.data()).unwrap();
    for version in [1, 2] {
        let journal = format!(
            "{}\n{record}",
            json!({"format": "ask-user-journal", "version": version})
        );
        fs::write(machine.data().join("journal.jsonl"), &journal).unwrap();
        machine
            .run(&["salvage"])
            .await
            .failed(3, "Upgrade ask-user");
        assert_eq!(
            fs::read_to_string(machine.data().join("journal.jsonl")).unwrap(),
            journal
        );
    }
}

#[tokio::test]
async fn status_without_a_server_creates_nothing_and_reports_an_unusable_data_folder() {
    let machine = Machine::new();
    assert_eq!(
        machine.run(&["status", "--json"]).await.json(),
        json!({"running": false})
    );
    assert!(!machine.workspace.join(".boring").exists());
    machine
        .run(&["status", "--data", "q.json/data"])
        .await
        .failed(3, "choose another with --data");
}

#[tokio::test]
async fn status_reports_a_wrong_token() {
    let mut machine = Machine::new();
    let (_server, _) = machine.serve(&[]).await;
    for (variable, problem) in [
        ("ASK_USER_AGENT_TOKEN", "An agent here"),
        ("ASK_USER_PERSON_TOKEN", "A person here"),
    ] {
        machine
            .env
            .push((variable, "some-other-token-altogether".into()));
        let status = machine.run(&["status"]).await;
        assert!(
            status.code == 3 && status.stdout.contains(problem) && status.stdout.contains(variable),
            "{status:?}"
        );
        machine.env.pop();
    }
}

#[tokio::test]
async fn a_server_of_another_version_is_used_and_mentioned_once() {
    let machine = Machine::new();
    let (_server, _) = machine.serve(&[]).await;
    assert_eq!(machine.run(&["status"]).await.stderr, "");

    // A second data folder that announces the same server, and shares its lock.
    let own = machine.data().join("local-server");
    let other = machine.workspace.join("other/local-server");
    let mut announcement: Value =
        serde_json::from_slice(&fs::read(own.join("server.json")).unwrap()).unwrap();
    announcement["version"] = "0.0.1".into();
    fs::create_dir_all(&other).unwrap();
    fs::write(other.join("server.json"), announcement.to_string()).unwrap();
    fs::hard_link(own.join("server.lock"), other.join("server.lock")).unwrap();
    let run = machine
        .run(&[
            "ask",
            "--confirm",
            "Go?",
            "--timeout",
            "1",
            "--data",
            "other",
        ])
        .await;
    assert_eq!(run.json()["reason"], "timeout");
    assert_eq!(
        run.stderr
            .matches("The running server is version 0.0.1")
            .count(),
        1,
        "{run:?}"
    );
}

#[tokio::test]
async fn the_version_flag_prints_the_version() {
    let machine = Machine::new();
    assert_eq!(
        machine.run(&["--version"]).await.stdout,
        format!("ask-user {}\n", env!("CARGO_PKG_VERSION"))
    );
}

#[tokio::test]
async fn bash_completes_a_command_name() {
    let machine = Machine::new();
    let complete = r#"
        source <("$0" completions bash)
        COMP_WORDS=(ask-user sal)
        COMP_CWORD=1
        _ask-user ask-user sal ask-user 2>/dev/null || _ask__user ask-user sal ask-user
        echo "$COMPREPLY"
    "#;
    let output = machine
        .program(
            "/bin/bash",
            &["-c", complete, crate::support::binary::BINARY],
        )
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "salvage\n");
}

#[tokio::test]
async fn a_usage_error_has_colour_unless_no_color_is_set() {
    let mut machine = Machine::new();
    assert!(
        machine
            .spawn_on_terminal(&["nonsense"])
            .finish()
            .await
            .stderr
            .contains('\u{1b}')
    );
    machine.env.push(("NO_COLOR", "1".into()));
    assert!(
        !machine
            .spawn_on_terminal(&["nonsense"])
            .finish()
            .await
            .stderr
            .contains('\u{1b}')
    );
}

#[tokio::test]
async fn salvage_neither_delivers_an_approval_twice_nor_loses_one() {
    let machine = Machine::new();
    let (server, api) = machine.serve(&[]).await;
    let early = api.ask("whole", "Early?").await;
    api.answer(&early, "early").await.ok();
    let late = api.ask("whole", "Late?").await;
    api.result(&early).await;
    let used = api.ask("s", "Deploy?").await;
    api.answer(&used, "production").await.ok();
    api.result(&used).await;
    api.answer(&late, "late").await.ok();
    drop(server);
    let path = machine.data().join("journal.jsonl");
    let journal = fs::read_to_string(&path).unwrap();
    fs::write(
        &path,
        journal.replace(journal.lines().nth(7).unwrap(), "\0"),
    )
    .unwrap();

    assert!(
        machine
            .run(&["salvage"])
            .await
            .stdout
            .contains("left out: 8\n")
    );
    let (_server, api) = machine.serve(&[]).await;
    assert_ne!(
        api.ask("s", "Deploy?").await["questionId"],
        used["questionId"]
    );
    assert_eq!(api.result(&used).await["status"], "answered");
    assert_eq!(
        api.tool("wait_for_answer?session=whole", json!({}))
            .await
            .ok()["answer"]["values"]["env"],
        "late"
    );
}
