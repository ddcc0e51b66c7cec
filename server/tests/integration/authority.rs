//! A caller's credential decides what it may read or write. The server checks what it sends.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::api::{Api, id, issue_paths, prepared_review, send};
use crate::support::form;
use crate::support::host::Host;

fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

fn own_workspace(host: &Host) -> String {
    format!(
        "workspace={}",
        dunce::canonicalize(host.folder.path()).unwrap().display()
    )
}

async fn delete(api: &Api, session: &str) {
    let request = api.request(
        reqwest::Method::DELETE,
        &format!("/api/v1/sessions/{session}"),
    );
    send(request.bearer_auth(&api.person)).await.ok();
}

async fn accept(api: &Api, pending: &Value) -> Value {
    let question = api.reread(pending).await;
    api.command(
        "submit",
        &question,
        json!({"values": {"verdict": "accept"}}),
    )
    .await
    .ok();
    question
}

#[tokio::test]
async fn a_named_agent_cannot_read_or_write_the_servers_files() {
    let host = Host::start().await;
    let env_file = host.folder.path().join(".env");
    fs::write(&env_file, "secret").unwrap();
    let ada = host.as_team("ada").await;
    for query in [String::new(), own_workspace(&host)] {
        let input = json!({"filePath": ".env", "content": "replaced"});
        ada.tool(&format!("feedback_getFileFeedback?wait=0&{query}"), input)
            .await
            .refused(400, "validation_error");

        let mut review = prepared_review(".env", "replaced");
        review["base"] = "secret".into();
        review["baseHash"] = sha256("secret").into();
        let question = accept(
            &ada,
            &ada.as_agent(&format!("reviews?wait=0&{query}"), &review)
                .await
                .ok(),
        )
        .await;
        let result = ada
            .tool(
                &format!("wait_for_answer?{query}"),
                json!({"questionId": id(&question)}),
            )
            .await
            .ok();
        assert_eq!(result["written"], false);
    }
    assert_eq!(fs::read_to_string(env_file).unwrap(), "secret");

    let (question, file) = ada.ask_for_file("files", "hers").await;
    ada.command("submit", &question, json!({"values": {"log": [file]}}))
        .await
        .ok();
    assert_eq!(ada.result(&question).await["files"][0]["path"], Value::Null);
    assert!(!host.folder.path().join(".boring/attachments").exists());
}

#[tokio::test]
async fn a_prepared_review_that_breaks_a_limit_or_contradicts_itself_is_refused() {
    let host = Host::start().await;
    let bundle = json!({"script": "", "style": ""});
    let cases = [
        (
            json!({"base": "made up", "baseHash": sha256("real")}),
            "baseHash",
        ),
        (json!({"base": "made up"}), "baseHash"),
        (json!({"baseHash": "a".repeat(5_000)}), "baseHash"),
        (json!({"timeoutMs": 0}), "timeoutMs"),
        (json!({"filePath": "a".repeat(1_025)}), "filePath"),
        (json!({"filePath": "docs/../.env"}), "filePath"),
        (json!({"filePath": "/etc/hosts"}), "filePath"),
        (json!({"contentType": "a".repeat(201)}), "contentType"),
        (json!({"bundle": bundle}), "bundle"),
        (json!({"kind": "component"}), "bundle"),
        (
            json!({"kind": "component", "bundle": {"script": "a".repeat(9 << 20), "style": ""}}),
            "bundle",
        ),
    ];
    for (change, path) in cases {
        let mut review = prepared_review("a.txt", "new");
        review
            .as_object_mut()
            .unwrap()
            .extend(change.as_object().unwrap().clone());
        let refusal = host
            .as_agent("reviews?wait=0", &review)
            .await
            .refused(400, "ASK_USER_SCHEMA_INVALID");
        assert_eq!(issue_paths(&refusal), [path]);
    }
    assert_eq!(host.pending().await.len(), 0);
}

#[tokio::test]
async fn a_file_that_was_kept_out_of_the_diff_is_not_replaced() {
    let host = Host::start().await;
    let script = host.folder.path().join("deploy.sh");
    fs::write(&script, "the real script").unwrap();
    let mut review = prepared_review("deploy.sh", "another script");
    review["baseHash"] = sha256("the real script").into();
    let pending = host
        .as_agent(&format!("reviews?wait=0&{}", own_workspace(&host)), &review)
        .await
        .ok();
    assert_eq!(
        host.result(&accept(&host, &pending).await).await["status"],
        "conflict"
    );
    assert_eq!(fs::read_to_string(script).unwrap(), "the real script");
}

#[tokio::test]
async fn the_report_of_a_write_must_name_the_reviewed_file() {
    let host = Host::start().await;
    let question = accept(&host, &host.ask_for_review("plan", "new").await).await;
    let route = |step| format!("reviews/{}/{step}", id(&question));
    assert!(host.as_agent(&route("claim"), &json!({})).await.ok()["grant"].is_object());
    let report = |path| json!({"state": "saved", "path": path});
    host.as_agent(&route("written"), &report("other.txt"))
        .await
        .refused(400, "validation_error");
    host.as_agent(&route("written"), &report("plan.txt"))
        .await
        .ok();
}

#[tokio::test]
async fn a_message_to_a_deleted_session_reaches_its_own_agent_and_nobody_else() {
    let host = Host::start().await;
    let ada = host.as_team("ada").await;
    let bob = host.as_team("bob").await;
    ada.answer(&ada.ask("hers", "Where?").await, "staging")
        .await
        .ok();
    delete(&ada, "hers").await;

    for other in [&bob, &*host] {
        other
            .tool("read_messages?session=hers", json!({}))
            .await
            .refused(403, "ASK_USER_UNAUTHORIZED");
        other
            .tool("ask_user?session=hers&wait=0", form("Mine?"))
            .await
            .refused(403, "ASK_USER_UNAUTHORIZED");
    }
    bob.say("hers", "Mine now")
        .await
        .refused(403, "ASK_USER_UNAUTHORIZED");
    ada.say("hers", "One more thing").await.ok();
    for other in [&bob, &*host] {
        other
            .get("sessions/hers/events")
            .await
            .refused(403, "ASK_USER_UNAUTHORIZED");
        other
            .tool("read_messages?session=hers", json!({}))
            .await
            .refused(403, "ASK_USER_UNAUTHORIZED");
    }
    let read = ada.tool("read_messages?session=hers", json!({})).await.ok();
    assert_eq!(read["messages"][0]["text"], "One more thing");
}

#[tokio::test]
async fn a_session_that_a_named_person_starts_is_hidden_from_teammates() {
    let host = Host::start().await;
    let ada = host.as_team("ada").await;
    let bob = host.as_team("bob").await;
    ada.say("new", "/feedback Slow").await.ok();
    assert_eq!(
        ada.get("feedback").await.ok()["feedback"][0]["text"],
        "Slow"
    );
    assert_eq!(bob.get("feedback").await.ok()["feedback"], json!([]));

    host.ask("new", "Where?").await;
    assert_eq!(ada.pending().await.len(), 1);
    assert_eq!(bob.pending().await.len(), 0);
}

#[tokio::test]
async fn a_message_and_feedback_record_who_wrote_them() {
    let host = Host::start().await;
    let ada = host.as_team("ada").await;
    host.say("shared", "First").await.ok();
    ada.say("shared", "Second").await.ok();
    ada.say("shared", "/feedback Third").await.ok();
    let entries = host.get("sessions/shared").await.ok()["entries"].clone();
    assert_eq!(
        json!([entries[0]["by"], entries[1]["by"], entries[2]["by"]]),
        json!(["operator", "ada", "ada"])
    );
}

#[tokio::test]
async fn a_token_name_that_differs_from_another_only_in_case_is_refused() {
    let host = Host::start().await;
    host.as_team("ada").await;
    for name in ["Operator", "ANONYMOUS", "Ada"] {
        let token = json!({"role": "person", "name": name});
        host.try_add_token(&token)
            .await
            .refused(400, "validation_error");
    }
}
