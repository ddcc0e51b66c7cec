//! Reviews of a git working tree: the snapshot, its views, the verdict, and what changes meanwhile.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::api::{each, id, issue_paths, prepared_changes};
use crate::support::binary::Machine;
use crate::support::host::Host;
use crate::support::until;

const TOOL: &str = "review_changes?session=s&wait=0";

pub fn numbered_lines(count: usize) -> String {
    (1..=count)
        .map(|number| format!("line {number}\n"))
        .collect()
}

impl Host {
    /// A host whose workspace is a repository with one commit of these files.
    pub async fn with_repository(files: &[(&str, &str)]) -> Self {
        let host = Self::start().await;
        host.git(&["init", "--initial-branch=main"]);
        host.write(".gitignore", "state\n.boring\n");
        for (path, text) in files {
            host.write(path, text);
        }
        host.commit();
        host
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let output = Command::new("git")
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(args)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .current_dir(self.folder.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message=Work"]);
    }

    pub async fn review_changes(&self) -> Value {
        self.reread(&self.tool(TOOL, json!({})).await.ok()).await
    }

    pub async fn reject_with(&self, question: &Value, comments: Value) -> Value {
        let params = json!({"values": {"verdict": "reject"}, "lineComments": comments});
        self.command("submit", question, params).await.ok();
        self.result(question).await
    }

    pub async fn html(&self, question: &Value, query: &str) -> String {
        self.view(question, query).await["html"]
            .as_str()
            .unwrap()
            .into()
    }
}

#[tokio::test]
async fn a_verdict_lists_the_files_quotes_either_side_and_changes_nothing() {
    let moved = numbered_lines(20);
    let host =
        Host::with_repository(&[("a.txt", "one\n"), ("gone.txt", "x\n"), ("old.txt", &moved)])
            .await;
    host.write("a.txt", "two\n");
    host.write("new.txt", "new\n");
    fs::remove_file(host.path("gone.txt")).unwrap();
    fs::rename(host.path("old.txt"), host.path("renamed.txt")).unwrap();
    let before = host.git(&["status", "--porcelain"]);

    let question = host.review_changes().await;
    assert_eq!(question["title"], "Review 4 changed files");
    let comments = json!([
        {"path": "a.txt", "from": 1, "to": 1, "text": "Why two?"},
        {"path": "a.txt", "side": "old", "from": 1, "to": 1, "text": "Keep this"},
        {"path": "renamed.txt", "from": 0, "to": 0, "text": "A vague name"},
    ]);
    let result = host.reject_with(&question, comments).await;

    assert_eq!(result["status"], "rejected");
    let files = json!([
        {"path": "a.txt", "status": "modified"},
        {"path": "gone.txt", "status": "deleted"},
        {"path": "new.txt", "status": "added"},
        {"path": "renamed.txt", "status": "renamed", "oldPath": "old.txt"},
    ]);
    assert_eq!(result["files"], files);
    let comments = result["lineComments"].as_array().unwrap();
    assert_eq!(each(comments, "quote"), ["two", "one", ""]);
    assert_eq!(result["stale"], json!([]));
    let text = result["text"].as_str().unwrap();
    assert!(
        text.contains(r#"Old line 1 of "a.txt", "one": "Keep this""#),
        "{text}"
    );
    assert_eq!(host.git(&["status", "--porcelain"]), before);
    assert!(host.reread(&question).await["deliveredAt"].is_string());
}

#[tokio::test]
async fn files_that_change_after_the_snapshot_are_stale_for_both_sides() {
    let host = Host::with_repository(&[("a.txt", "1\n"), ("b.txt", "1\n"), ("c.txt", "1\n")]).await;
    for path in ["a.txt", "b.txt", "c.txt"] {
        host.write(path, "2\n");
    }
    let question = host.review_changes().await;
    host.write("a.txt", "changed again\n");
    host.write("b.txt", "1\n");
    host.write("later.txt", "never shown\n");
    let stale = json!(["a.txt", "b.txt", "later.txt"]);
    until("the person is warned", async || {
        (host.reread(&question).await["stale"] == stale).then_some(())
    })
    .await;

    host.decide(&question, "accept").await;
    let result = host.result(&question).await;
    assert_eq!(result["stale"], stale);
    assert!(
        result["text"]
            .as_str()
            .unwrap()
            .contains("does not cover them")
    );
}

#[tokio::test]
async fn a_caller_in_another_workspace_is_never_told_that_nothing_is_stale() {
    let host = Host::with_repository(&[("a.txt", "1\n")]).await;
    host.write("a.txt", "2\n");
    let question = host.review_changes().await;
    host.decide(&question, "accept").await;
    let input = json!({"questionId": id(&question)});
    let result = host
        .tool("wait_for_answer?workspace=/elsewhere", input)
        .await
        .ok();
    assert_eq!(result["status"], "accepted");
    assert_eq!(result.get("stale"), None);
}

#[tokio::test]
async fn an_undelivered_acceptance_is_not_replayed_for_other_changes() {
    let host = Host::with_repository(&[("a.txt", "1\n")]).await;
    host.write("a.txt", "2\n");
    let first = host.review_changes().await;
    assert_eq!(id(&host.review_changes().await), id(&first));
    host.decide(&first, "accept").await;
    host.write("a.txt", "3\n");
    let second = host.review_changes().await;
    assert_ne!(id(&second), id(&first));
    assert_eq!(second["status"], "ready");
}

#[tokio::test]
async fn a_comment_on_lines_that_were_not_shown_and_an_edit_are_refused() {
    let host = Host::with_repository(&[("a.txt", "1\n")]).await;
    host.write("new.txt", "1\n2\n");
    let question = host.review_changes().await;
    let comments = json!([
        {"path": "new.txt", "from": 1, "to": 2, "text": "Fine"},
        {"path": "new.txt", "from": 2, "to": 3, "text": "Past the end"},
        {"path": "new.txt", "side": "old", "from": 1, "to": 1, "text": "It has no old side"},
        {"path": "a.txt", "from": 0, "to": 0, "text": "It has not changed"},
    ]);
    let params = json!({"values": {"verdict": "accept"}, "lineComments": comments});
    let error = host.command("submit", &question, params).await.body;
    assert_eq!(
        issue_paths(&error),
        ["lineComments[1]", "lineComments[2]", "lineComments[3]"]
    );
    let params = json!({"values": {"verdict": "accept"}, "content": "mine"});
    let error = host.command("submit", &question, params).await.body;
    assert_eq!(issue_paths(&error), ["content"]);
    assert_eq!(host.reread(&question).await["status"], "ready");
}

#[tokio::test]
async fn a_stray_byte_cannot_hide_a_scripts_changes_unnoticed() {
    let host = Host::with_repository(&[("latin.sh", "echo\n"), ("nul.sh", "echo\n")]).await;
    host.write("latin.sh", b"rm -r data # \xe9\n");
    host.write("nul.sh", b"rm -r data # \0\xe9\n");
    host.write("new.sh", "rm -r logs # \0\n");
    let question = host.review_changes().await;
    assert_eq!(question["review"]["changes"]["leftOut"], 2);
    assert!(
        host.html(&question, "tab=diff&page=1")
            .await
            .contains("rm -r logs")
    );
}

#[tokio::test]
async fn past_the_limit_on_lines_the_longest_file_is_left_out_and_both_sides_are_told() {
    let host = Host::with_repository(&[("a.txt", "1\n")]).await;
    host.write("a.txt", "2\n");
    host.write("generated.txt", numbered_lines(50_000));
    let pending = host.tool(TOOL, json!({})).await.ok();
    assert!(
        pending["warnings"][0]
            .as_str()
            .unwrap()
            .contains("generated.txt")
    );
    let question = host.reread(&pending).await;
    assert_eq!(question["review"]["changes"]["leftOut"], 1);
    let diffs = host.html(&question, "tab=diff&page=1").await;
    assert!(
        diffs.contains("Not shown, because") && diffs.len() < 2_000,
        "{diffs:.2000}"
    );

    host.decide(&question, "accept").await;
    let result = host.result(&question).await;
    assert!(result["files"][1]["leftOut"].is_string());
    assert!(
        result["text"]
            .as_str()
            .unwrap()
            .contains(r#"does not cover them: "generated.txt""#)
    );
}

#[tokio::test]
async fn a_files_name_stays_text_in_the_view() {
    let host = Host::with_repository(&[("a.txt", "1\n")]).await;
    host.write("\"><img src=x>\u{202e}.txt", "x\n");
    let outline = host.html(&host.review_changes().await, "tab=diff").await;
    assert!(
        !outline.contains("<img") && outline.contains("U+202E"),
        "{outline}"
    );
}

#[tokio::test]
async fn the_download_is_a_patch_that_git_applies() {
    let moved = numbered_lines(20);
    let host = Host::with_repository(&[
        ("a b.txt", "1\r\n2"),
        ("gone.txt", "x\n"),
        ("old.txt", &moved),
    ])
    .await;
    host.write("a b.txt", "1\r\n3");
    host.write("odd\"\nname.txt", "new\n");
    host.write("empty.txt", "");
    host.write("data.bin", [0, 1]);
    fs::remove_file(host.path("gone.txt")).unwrap();
    fs::remove_file(host.path("old.txt")).unwrap();
    host.write("renamed.txt", moved + "more\n");
    let question = host.review_changes().await;
    let patch = host
        .get(&format!("reviews/{}/content", id(&question)))
        .await
        .ok();

    host.write(".boring/changes.patch", patch.as_str().unwrap());
    host.git(&["apply", "--reverse", ".boring/changes.patch"]);
    assert_eq!(host.git(&["status", "--porcelain"]), "?? data.bin\n");
}

#[tokio::test]
async fn a_snapshot_from_elsewhere_must_be_within_the_limits() {
    let host = Host::start().await;
    let mut twice = prepared_changes("a.txt", "x");
    let file = twice["snapshot"]["files"][0].clone();
    twice["snapshot"]["files"] = json!([file, file]);
    for changes in [twice, prepared_changes("a.txt", &"x".repeat(3 << 20))] {
        let error = host.as_agent("reviews/changes?wait=0", &changes).await.body;
        assert_eq!(issue_paths(&error), ["snapshot"]);
    }
}

#[tokio::test]
async fn the_command_succeeds_only_if_the_acceptance_covers_every_file_as_it_is() {
    let mut machine = Machine::new();
    machine.env.push(("PATH", std::env::var("PATH").unwrap()));
    machine.git(&["init"]);
    machine
        .run(&["review", "--changes"])
        .await
        .failed(2, "no commits");
    machine.commit();
    machine
        .run(&["review", "--changes"])
        .await
        .failed(2, "no changes");
    let file = machine.workspace.join("a.txt");
    let cases: [(&str, &[u8], &[u8], i32); 4] = [
        ("reject", b"a", b"a", 1),
        ("accept", b"a", b"changed meanwhile", 3),
        ("accept", b"not shown \xe9", b"not shown \xe9", 3),
        ("accept", b"a", b"a", 0),
    ];
    for (verdict, asked, meanwhile, code) in cases {
        fs::write(&file, asked).unwrap();
        let review = machine.spawn(&["review", "--changes"]);
        let (api, questions) = machine.questions(1).await;
        fs::write(&file, meanwhile).unwrap();
        let params = json!({"values": {"verdict": verdict}});
        api.command("submit", &questions[0], params).await.ok();
        let finished = review.finish().await;
        assert_eq!(finished.code, code, "{}", finished.stderr);
        assert_eq!(finished.json()["files"][0]["path"], "a.txt");
    }
}
