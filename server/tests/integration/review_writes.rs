//! What a verdict puts on disk, and where.

use std::fs;
use std::process::Command;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::reviews::TOOL;
use crate::support::api::each;
use crate::support::host::Host;

fn git(host: &Host, args: &[&str]) -> String {
    let mut command = Command::new("git");
    command
        .args(args)
        .current_dir(&host.folder)
        .env_clear()
        .env("HOME", host.folder.path());
    let output = command
        .env("PATH", std::env::var_os("PATH").unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

async fn review(host: &Host, path: &str, content: &str, verdict: &str) -> Value {
    let question = host.propose(path, content).await;
    host.decide(&question, verdict).await;
    host.result(&question).await
}

#[tokio::test]
async fn the_result_names_the_full_path() {
    let host = Host::start().await;
    let result = review(&host, "docs/plan.md", "new", "accept").await;
    let full_path = json!(dunce::canonicalize(host.path("docs/plan.md")).unwrap());
    assert_eq!(result["fullPath"], full_path);
    assert!(
        result["text"]
            .as_str()
            .unwrap()
            .contains(&format!("is written at {full_path}")),
        "{result}"
    );
}

#[tokio::test]
async fn a_rejected_copy_has_its_suffix_after_the_extension() {
    let host = Host::start().await;
    git(&host, &["init"]);
    let result = review(&host, "migrations/002.sql", "drop", "reject").await;
    let time = result["rejectedFilePath"]
        .as_str()
        .unwrap()
        .strip_prefix("migrations/002.sql.rejected")
        .unwrap();
    assert_eq!(time.replace(char::is_numeric, "0"), "00000000-000000");
}

#[tokio::test]
async fn the_copy_of_an_ignored_file_is_ignored() {
    let host = Host::start().await;
    git(&host, &["init"]);
    fs::write(host.path(".gitignore"), ".env\n*.pem\n").unwrap();
    let rejected = review(&host, ".env", "secret", "reject").await;
    let conflicting = host.propose("new/key.pem", "secret").await;
    fs::create_dir(host.path("new")).unwrap();
    fs::write(host.path("new/key.pem"), "meanwhile").unwrap();
    host.decide(&conflicting, "accept").await;

    assert_eq!(host.read(&rejected["rejectedFilePath"]), "secret");
    assert_eq!(
        host.read(&host.result(&conflicting).await["savedAs"]),
        "secret"
    );
    assert_eq!(
        git(&host, &["status", "--porcelain", "-uall"]),
        "?? .gitignore\n"
    );
}

#[tokio::test]
async fn a_file_with_a_long_name_can_be_rejected() {
    let host = Host::start().await;
    let result = review(&host, &format!("{}.txt", "é".repeat(125)), "kept", "reject").await;
    assert_eq!(host.read(&result["rejectedFilePath"]), "kept");
}

#[tokio::test(flavor = "multi_thread")]
async fn when_several_reviews_of_one_file_are_accepted_only_one_is_written() {
    let host = Host::start().await;
    for round in 0..10 {
        let path = format!("{round}.txt");
        fs::write(host.path(&path), "base").unwrap();
        let questions = join_all(["a", "b", "c"].map(|content| host.propose(&path, content))).await;
        join_all(
            questions
                .iter()
                .map(|question| host.decide(question, "accept")),
        )
        .await;
        let results = join_all(questions.iter().map(|question| host.result(question))).await;
        let mut statuses = each(&results, "status");
        statuses.sort_by_key(|status| status.to_string());
        assert_eq!(statuses, ["accepted", "conflict", "conflict"]);
    }
}

#[tokio::test]
async fn content_is_converted_to_the_files_line_endings_and_byte_order_mark() {
    let host = Host::start().await;
    fs::write(host.path("a.txt"), "\u{feff}one\r\ntwo\r\n").unwrap();
    let pending = host
        .tool(TOOL, json!({"filePath": "a.txt", "content": "one\n2\n"}))
        .await
        .ok();
    assert!(
        pending["repairs"][0]
            .as_str()
            .unwrap()
            .contains("line endings"),
        "{pending}"
    );
    let question = host.reread(&pending).await;
    let diff = host.view(&question, "tab=diff").await["html"].to_string();
    assert_eq!(diff.matches("<ins>").count(), 1, "{diff}");
    host.decide(&question, "accept").await;
    assert_eq!(
        host.read(&host.result(&question).await["filePath"]),
        "\u{feff}one\r\n2\r\n"
    );
}

#[tokio::test]
async fn the_agent_and_the_person_are_told_that_a_file_is_not_utf8() {
    let host = Host::start().await;
    fs::write(host.path("latin.txt"), b"caf\xe9\r\n").unwrap();
    let pending = host
        .tool(TOOL, json!({"filePath": "latin.txt", "content": "café\n"}))
        .await
        .ok();
    assert!(
        pending["text"]
            .as_str()
            .unwrap()
            .contains("rewritten as UTF-8"),
        "{pending}"
    );
    let question = host.reread(&pending).await;
    assert_eq!(question["review"]["baseIsNotUtf8"], true);
    host.decide(&question, "accept").await;
    assert!(
        host.result(&question).await["text"]
            .as_str()
            .unwrap()
            .contains("It was not UTF-8 before")
    );
    assert_eq!(
        fs::read_to_string(host.path("latin.txt")).unwrap(),
        "café\r\n"
    );
}

#[tokio::test]
async fn a_comment_on_many_lines_quotes_only_their_start() {
    let host = Host::start().await;
    let question = host.propose("a.txt", &"x\n".repeat(100_000)).await;
    let comments = json!([{"from": 1, "to": 100_000, "text": "All of it"}]);
    host.command(
        "submit",
        &question,
        json!({"values": {"verdict": "accept"}, "lineComments": comments}),
    )
    .await
    .ok();
    assert_eq!(
        host.result(&question).await["lineComments"][0]["quote"],
        "x\n".repeat(2_000) + "…"
    );
}
