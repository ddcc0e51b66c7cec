//! The pictures and attachments that an agent shows with a question.

use std::fs;
use std::os::unix::fs::symlink;

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::api::{each, id, issue_paths, send};
use crate::support::binary::Machine;
use crate::support::form;
use crate::support::host::Host;

const ASK: &str = "ask_user?session=s&wait=0";

fn svg(label: &str) -> String {
    format!("<svg xmlns=\"http://www.w3.org/2000/svg\"><text>{label}</text></svg>")
}

fn form_with(key: &str, value: Value) -> Value {
    let mut input = form("Which?");
    input[key] = value;
    input
}

fn paths(question: &Value) -> Vec<&Value> {
    each(question["attachments"].as_array().unwrap(), "path")
}

#[tokio::test]
async fn files_are_copied_when_asked_and_served_so_that_nothing_in_them_runs() {
    let host = Host::start().await;
    host.write("mock/a b.svg", svg("first"));
    host.write("page.html", "<script>run()</script>");
    let mut input = form_with("context", "![Mock-up](./mock/a%20b.svg)".into());
    input["attachments"] = json!(["page.html"]);
    let question = host.reread(&host.tool(ASK, input).await.ok()).await;
    host.write("mock/a b.svg", svg("changed"));

    assert_eq!(paths(&question), ["page.html", "mock/a b.svg"]);
    let url = format!("questions/{}/attachments", id(&question));
    assert!(
        question["contextHtml"]
            .as_str()
            .unwrap()
            .contains(&format!("src=\"/api/v1/{url}/1\""))
    );
    let page = host.get(&format!("{url}/0")).await;
    assert_eq!(page.headers["content-type"], "application/octet-stream");
    let picture = host.get(&format!("{url}/1")).await;
    assert_eq!(picture.headers["content-type"], "image/svg+xml");
    let policy = picture.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("sandbox; default-src 'none';"));
    assert_eq!(picture.body, svg("first"));
    assert_eq!(host.get(&format!("{url}/2")).await.status, 404);
}

#[tokio::test]
async fn an_attachment_that_cannot_be_shown_is_refused_before_anybody_is_asked() {
    let host = Host::start().await;
    let outside = TempDir::new().unwrap();
    fs::write(outside.path().join("secret"), "secret").unwrap();
    symlink(outside.path(), host.path("link")).unwrap();
    host.write(".git/config", "secret");
    host.write("large.bin", vec![0; 11 << 20]);
    host.write("fine.txt", "fine");
    let refused = [
        "missing.png",
        "../secret",
        "link/secret",
        ".git/config",
        "~/a",
        "large.bin",
        ".",
    ];
    for path in refused {
        let input = form_with("attachments", json!(["fine.txt", path]));
        let error = host.tool(ASK, input).await.body;
        assert_eq!(issue_paths(&error), ["attachments[1]"], "{path}");
    }
    assert_eq!(host.pending().await.len(), 0);
}

#[tokio::test]
async fn markdown_copies_only_pictures_and_the_agent_is_told_of_the_rest() {
    let host = Host::start().await;
    host.write(".env", "KEY=secret");
    let context = "![a](.env) ![b](missing.png) ![c](https://example.com/c.png)";
    let result = host
        .tool(ASK, form_with("context", context.into()))
        .await
        .ok();
    let warnings = result["warnings"].as_array().unwrap();
    assert_eq!(warnings.len(), 2);
    assert!(warnings[0].as_str().unwrap().contains("Is not a PNG"));
    assert!(
        warnings[1]
            .as_str()
            .unwrap()
            .contains("There is no file at")
    );
    let question = host.reread(&result).await;
    assert_eq!(question.get("attachments"), None);
    assert!(!question["contextHtml"].as_str().unwrap().contains("<img"));
}

#[tokio::test]
async fn an_attachment_that_markdown_cannot_show_as_a_picture_is_reported() {
    let host = Host::start().await;
    host.write("fake.png", "only text");
    let mut input = form_with("context", "![](fake.png)".into());
    input["attachments"] = json!(["fake.png"]);
    let result = host.tool(ASK, input).await.ok();
    assert!(
        result["warnings"][0]
            .as_str()
            .unwrap()
            .contains("Is not a PNG")
    );
}

#[tokio::test]
async fn pictures_past_the_limit_on_their_number_are_reported() {
    let host = Host::start().await;
    let mut context = String::new();
    for number in 0..31 {
        host.write(&format!("{number}.svg"), svg("a"));
        context += &format!("![]({number}.svg) ");
    }
    let result = host
        .tool(ASK, form_with("context", context.into()))
        .await
        .ok();
    assert!(
        result["warnings"][0]
            .as_str()
            .unwrap()
            .contains("\"30.svg\". A question can show 30")
    );
    assert_eq!(paths(&host.reread(&result).await).len(), 30);
}

#[tokio::test]
async fn a_picture_in_a_reviewed_file_is_found_from_that_files_folder() {
    let host = Host::start().await;
    for path in ["docs/img/a.svg", "b.svg", "c.svg"] {
        host.write(path, svg(path));
    }
    let plan = "![a](img/a.svg) ![b](../b.svg) ![c](/c.svg)\n";
    let question = host.propose("docs/plan.md", plan).await;
    let page = host.view(&question, "tab=rendered").await;
    assert_eq!(page["html"].as_str().unwrap().matches("<img ").count(), 3);
}

#[tokio::test]
async fn a_named_agent_cannot_read_the_servers_files() {
    let host = Host::start().await;
    host.write("a.svg", svg("secret"));
    let alice = host.as_team("alice").await;
    let error = alice
        .tool(ASK, form_with("attachments", json!(["a.svg"])))
        .await
        .body;
    assert!(
        error["issues"][0]["message"]
            .as_str()
            .unwrap()
            .contains("does not run beside its files")
    );
    let result = alice
        .tool(ASK, form_with("context", "![](a.svg)".into()))
        .await
        .ok();
    assert_eq!(alice.reread(&result).await.get("attachments"), None);
}

#[tokio::test]
async fn an_answer_about_one_picture_is_not_replayed_for_another_at_its_path() {
    let host = Host::start().await;
    let input = form_with("context", "![](a.svg)".into());
    host.write("a.svg", svg("first"));
    let first = host.reread(&host.tool(ASK, input.clone()).await.ok()).await;
    host.answer(&first, "Looks right").await.ok();
    host.write("a.svg", svg("second"));
    assert_eq!(host.tool(ASK, input).await.ok()["status"], "pending");
}

#[tokio::test]
async fn deleting_the_session_erases_its_files() {
    let host = Host::start().await;
    host.write("log.txt", "A line of the log");
    let asked = host
        .tool(ASK, form_with("attachments", "log.txt".into()))
        .await
        .ok();
    host.answer(&host.reread(&asked).await, "x").await.ok();
    let stored = || {
        fs::read_dir(host.path(".boring/ask-user/records/agent-file"))
            .unwrap()
            .count()
    };
    assert_eq!(stored(), 1);
    send(
        host.request(Method::DELETE, "/api/v1/sessions/s")
            .bearer_auth(&host.person),
    )
    .await
    .ok();
    assert_eq!(stored(), 0);
}

#[tokio::test]
async fn a_command_sends_its_own_workspaces_files_to_the_server() {
    let machine = Machine::new();
    fs::write(machine.workspace.join("a.svg"), svg("mine")).unwrap();
    let input = json!({"title": "Ship it?", "attachments": ["a.svg"]});
    fs::write(machine.workspace.join("in.json"), input.to_string()).unwrap();
    let _call = machine.spawn(&["call", "request_approval", "in.json"]);
    let (api, questions) = machine.questions(1).await;
    let picture = api
        .get(&format!("questions/{}/attachments/0", id(&questions[0])))
        .await;
    assert_eq!(picture.ok(), svg("mine"));
}
