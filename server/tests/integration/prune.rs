//! What a prune deletes, and what it keeps.

use std::fs;
use std::path::Path;

use reqwest::Method;
use serde_json::json;

use crate::support::api::{id, send};
use crate::support::binary::Machine;
use crate::support::hooks::{Desk, decision};
use crate::support::postgres::Postgres;
use crate::transfer::add_sample_sessions;

fn files_below(folder: &Path) -> Vec<Vec<u8>> {
    let read = |path: &Path| {
        if path.is_dir() {
            files_below(path)
        } else {
            vec![fs::read(path).unwrap()]
        }
    };
    fs::read_dir(folder)
        .unwrap()
        .flat_map(|entry| read(&entry.unwrap().path()))
        .collect()
}

#[tokio::test]
async fn pruning_and_deleting_remove_all_data_but_keep_pending_and_undelivered_sessions() {
    let postgres = Postgres::new().await;
    for store in [None, Some(postgres.database())] {
        let mut machine = Machine::new();
        machine.env.extend(store.map(|url| ("ASK_USER_STORE", url)));
        let (_server, api) = machine.serve(&[]).await;
        add_sample_sessions(&api).await;
        let pending = api.ask("pending", "Open").await;
        let unheard = api.ask("unheard", "Answered").await;
        api.answer(&unheard, "yes").await.ok();
        api.say("unread", "Hello").await.ok();
        let unwritten = api.ask_for_review("unwritten", "text").await;
        api.command(
            "submit",
            &unwritten,
            json!({"values": {"verdict": "accept"}}),
        )
        .await
        .ok();
        api.tool("wait_for_answer?session=unwritten&remote=true", json!({}))
            .await
            .ok();
        let delete = async |session: &str| {
            send(
                api.request(Method::DELETE, &format!("/api/v1/sessions/{session}"))
                    .bearer_auth(&api.person),
            )
            .await
        };
        delete("pending")
            .await
            .refused(409, "ASK_USER_PENDING_EXISTS");
        delete("doomed-review").await.ok();

        let prune = async |options: &[&str]| {
            machine
                .run(&[&["prune", "--json", "--older-than"], options].concat())
                .await
        };
        prune(&["3m"])
            .await
            .failed(2, "write min for minutes, or months");
        assert_eq!(prune(&["90d"]).await.json()["deleted"], 0);
        assert_eq!(
            prune(&["0s"]).await.json(),
            json!({"deleted": 2, "keptPending": 1, "keptUndelivered": 3})
        );
        assert_eq!(prune(&["0s", "--undelivered"]).await.json()["deleted"], 3);

        let left = machine.run(&["export"]).await.stdout;
        assert_eq!(
            (left.lines().count(), left.contains(id(&pending))),
            (3, true),
            "{left}"
        );
        assert!(
            files_below(&machine.data())
                .iter()
                .all(|bytes| !String::from_utf8_lossy(bytes).contains("doomed"))
        );
        api.answer(&pending, "still works").await.ok();
    }
}

#[tokio::test]
async fn a_prune_deletes_the_old_prompts_of_a_conversation_that_goes_on() {
    let desk = Desk::new().await;
    let hook = desk.claude("PermissionRequest-Bash");
    let old = desk.prompt().await;
    desk.submit(&old, json!({"verdict": "approve"})).await;
    decision(hook).await;
    let hook = desk.claude("PermissionRequest-Edit");
    let current = desk.prompt().await;

    let prune = ["prune", "--older-than", "0s", "--json"];
    assert_eq!(desk.machine.succeed(&prune).await.json()["deleted"], 1);
    let entries = desk.timeline("one").await["entries"].take();
    assert_eq!(entries.as_array().unwrap().len(), 1);
    assert_eq!(entries[0]["question"]["questionId"], id(&current));
    desk.submit(&current, json!({"verdict": "approve"})).await;
    assert_eq!(decision(hook).await, json!({"behavior": "allow"}));
}
