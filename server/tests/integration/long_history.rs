//! Searching and pruning a history that is too long to read in one request.

use std::fmt::Write;
use std::fs;

use serde_json::json;

use crate::support::api::{Api, each};
use crate::support::binary::{Machine, Process};

/// Starts a server whose journal has `count` sessions, each with one answered question and one
/// message. The oldest of each is about Zanzibar.
async fn serve_history(machine: &Machine, count: usize) -> (Process, Api) {
    let mut journal = String::from("{\"format\":\"ask-user-journal\",\"version\":1}\n");
    for number in 0..count {
        let place = if number == 0 { "Zanzibar" } else { "Paris" };
        let at = "2020-01-01T00:00:00Z";
        let about = format!(r#""at":"{at}","questionId":"q{number:06}""#);
        let field = r#"{"type":"text","name":"a","label":"A"}"#;
        let events = [
            format!(
                r#"{{"seq":1,{about},"type":"question/asked","title":"To {place}?","schema":{{"wireVersion":1,"fields":[{field}]}},"ownerPrincipalId":"anonymous","fingerprint":"f","workspace":"/work/{place}"}}"#
            ),
            format!(
                r#"{{"seq":2,{about},"type":"question/settled","outcome":{{"status":"answered","values":{{"a":"Été {number}"}}}}}}"#
            ),
            format!(r#"{{"seq":3,{about},"type":"question/delivered"}}"#),
            format!(r#"{{"seq":4,"at":"{at}","type":"message/user","text":"Greet {place}"}}"#),
            format!(r#"{{"seq":5,"at":"{at}","type":"message/read","seqs":[4]}}"#),
        ];
        let covered = format!(
            r#""sessionId":"s{number:06}","events":[{}]}}"#,
            events.join(",")
        );
        let crc = crc32fast::hash(covered.as_bytes());
        writeln!(journal, r#"{{"crc":"{crc:08x}",{covered}"#).unwrap();
    }
    let data = machine.workspace.join(".boring/ask-user");
    fs::create_dir_all(&data).unwrap();
    fs::write(data.join("journal.jsonl"), journal).unwrap();
    machine.serve(&[]).await
}

#[tokio::test]
async fn one_request_finds_the_oldest_of_more_questions_than_it_may_read() {
    let machine = Machine::new();
    let (_server, api) = serve_history(&machine, 20_500).await;
    for filter in [
        "search=ZANZI ÉTÉ",
        "project=Zanzibar",
        "conversation=s000000",
    ] {
        let page = api
            .get(&format!("questions?order=newest&{filter}"))
            .await
            .ok();
        let titles = each(page["questions"].as_array().unwrap(), "title");
        assert_eq!(titles, ["To Zanzibar?"], "{filter}");
        assert!(page["next"].is_null(), "{filter}");
    }
}

#[tokio::test]
async fn one_request_finds_a_message_in_the_oldest_of_more_sessions_than_it_may_read() {
    let machine = Machine::new();
    let (_server, api) = serve_history(&machine, 600).await;
    let page = api.get("messages?search=zanzibar").await.ok();
    let sessions = each(page["messages"].as_array().unwrap(), "sessionId");
    assert_eq!(sessions, ["s000000"]);
}

#[tokio::test]
async fn a_prune_of_several_pages_leaves_their_text_in_no_file() {
    let machine = Machine::new();
    let (_server, api) = serve_history(&machine, 4_100).await;
    api.ask("new", "Stays").await;
    let pruned = machine
        .succeed(&["prune", "--older-than", "1d", "--json"])
        .await;
    assert_eq!(
        pruned.json(),
        json!({"deleted": 4_100, "keptPending": 0, "keptUndelivered": 0})
    );
    assert_eq!(api.pending().await.len(), 1);
    for entry in fs::read_dir(machine.workspace.join(".boring/ask-user")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).to_lowercase();
            assert!(!text.contains("paris"), "{path:?}");
        }
    }
}
