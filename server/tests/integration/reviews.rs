//! File reviews over HTTP: verdicts, edits, conflicts, refused paths and diffs.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use futures_util::future::join_all;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::api::issue_paths;
use crate::support::host::Host;

pub const TOOL: &str = "feedback_getFileFeedback?wait=0";

impl Host {
    pub fn path(&self, below: impl AsRef<str>) -> PathBuf {
        self.folder.path().join(below.as_ref())
    }

    pub fn read(&self, below: &Value) -> String {
        fs::read_to_string(self.path(below.as_str().unwrap())).unwrap()
    }

    pub async fn propose(&self, path: &str, content: &str) -> Value {
        self.reread(
            &self
                .tool(TOOL, json!({"filePath": path, "content": content}))
                .await
                .ok(),
        )
        .await
    }

    pub async fn decide(&self, question: &Value, verdict: &str) {
        self.command("submit", question, json!({"values": {"verdict": verdict}}))
            .await
            .ok();
    }

    pub async fn view(&self, question: &Value, query: &str) -> Value {
        self.get(&format!(
            "reviews/{}/view?{query}",
            question["questionId"].as_str().unwrap()
        ))
        .await
        .ok()
    }
}

fn mode(path: PathBuf) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[tokio::test]
async fn an_edit_is_written_once_and_keeps_line_endings_byte_order_mark_and_permissions() {
    let host = Host::start().await;
    fs::write(host.path("run.sh"), "old").unwrap();
    fs::set_permissions(host.path("run.sh"), fs::Permissions::from_mode(0o750)).unwrap();
    let question = host
        .propose("./bin/../run.sh", "\u{feff}one\r\ntwo\r\nthree")
        .await;
    let comments = json!([{"from": 2, "to": 3, "text": "Why?"}]);
    for _ in 0..2 {
        let params = json!({
            "values": {"verdict": "accept", "comment": "Fine"},
            "lineComments": comments,
            "content": "one\n2\nthree",
        });
        host.command("submit", &question, params).await.ok();
    }
    assert_eq!(host.read(&json!("run.sh")), "old");
    let result = host.result(&question).await;
    assert_eq!(
        (host.read(&result["filePath"]), mode(host.path("run.sh"))),
        ("\u{feff}one\r\n2\r\nthree".into(), 0o750)
    );
    assert_eq!(
        json!([
            result["status"],
            result["written"],
            result["edited"],
            result["comment"]
        ]),
        json!(["accepted", true, true, "Fine"])
    );
    assert_eq!(
        result["lineComments"],
        json!([{"from": 2, "to": 3, "text": "Why?", "quote": "two\nthree"}])
    );
    assert!(
        result["diff"].as_str().unwrap().contains("-two\r\n+2\r\n")
            && result["text"].as_str().unwrap().contains("Lines 2 to 3")
    );

    fs::write(host.path("run.sh"), "later work").unwrap();
    assert_eq!(
        (host.result(&question).await, host.read(&json!("run.sh"))),
        (result, "later work".into())
    );
}

#[tokio::test]
async fn each_rejection_saves_one_copy_and_a_cancel_saves_none() {
    let host = Host::start().await;
    let questions =
        join_all(["a", "b", "b"].map(|content| host.propose("new/.env", content))).await;
    join_all(
        questions
            .iter()
            .map(|question| host.decide(question, "reject")),
    )
    .await;
    let results = join_all(
        questions
            .iter()
            .cycle()
            .take(12)
            .map(|question| host.result(question)),
    )
    .await;
    for (result, content) in results.iter().zip(["a", "b", "b"].iter().cycle()) {
        assert!(
            result["status"] == "rejected"
                && result.get("filePath").is_none()
                && host.read(&result["rejectedFilePath"]) == *content,
            "{result}"
        );
    }
    let cancelled = host.propose("new/.env", "c").await;
    host.command("cancel", &cancelled, json!({})).await.ok();
    assert_eq!(host.result(&cancelled).await["status"], "cancelled");
    assert_eq!(
        (
            fs::read_dir(host.path("new")).unwrap().count(),
            host.path("new/.env").exists()
        ),
        (3, false)
    );
    assert!(
        questions
            .iter()
            .any(|earlier| earlier["questionId"] == cancelled["review"]["previous"])
    );
}

#[tokio::test]
async fn a_file_that_changed_during_review_is_a_conflict_unless_it_has_the_accepted_content() {
    let host = Host::start().await;
    for (path, meanwhile, status) in [
        ("a.txt", "theirs", "conflict"),
        ("b.txt", "ours", "accepted"),
    ] {
        let question = host.propose(path, "ours").await;
        fs::write(host.path(path), meanwhile).unwrap();
        host.decide(&question, "accept").await;
        let result = host.result(&question).await;
        assert_eq!(
            (&result["status"], host.read(&json!(path))),
            (&json!(status), meanwhile.into())
        );
        assert_eq!(
            host.read(result.get("savedAs").unwrap_or(&result["filePath"])),
            "ours"
        );
    }
}

#[tokio::test]
async fn a_forbidden_path_or_oversized_content_is_refused_before_anyone_is_asked() {
    let host = Host::start().await;
    let outside = TempDir::new().unwrap();
    fs::create_dir(host.path(".git")).unwrap();
    fs::write(host.path("file"), "").unwrap();
    for (link, target) in [
        ("out", outside.path().into()),
        ("hooks", host.path(".git")),
        ("dangling", outside.path().join("none")),
    ] {
        symlink::<PathBuf, _>(target, host.path(link)).unwrap();
    }
    let paths = [
        "",
        "../a",
        "a/../../a",
        "out/a",
        "out/../a",
        "dangling",
        ".git/config",
        "sub/.GIT/config",
        "GIT~1/config",
        "hooks/a",
        "a/../.boring/ask-user/journal.jsonl",
        ".boring/ask-user.json",
        ".",
        "a/",
        "file/a",
        "a\nb",
        ".boring/attachments/id/a",
        ".boring/copies/a",
        "~/notes/plan.md",
        "~root/plan.md",
        "./~/plan.md",
        "\"~/plan.md\"",
        " ~/plan.md",
        "$(pwd)/plan.md",
        "$env:HOME/plan.md",
        "file:plan.md",
        "$HOME/plan.md",
        "${home}/plan.md",
        "%USERPROFILE%/plan.md",
        "file:///tmp/plan.md",
        "C:\\notes\\plan.md",
        "C:/notes/plan.md",
        "docs\\plan.md",
        &format!("new/{}", "n".repeat(256)),
        outside.path().to_str().unwrap(),
    ];
    for path in paths {
        let error = host
            .tool(TOOL, json!({"filePath": path, "content": "x"}))
            .await
            .refused(400, "ASK_USER_SCHEMA_INVALID");
        assert_eq!(issue_paths(&error), ["filePath"], "{path}");
    }
    let too_large = json!({"filePath": "a", "content": "x".repeat(2 * 1024 * 1024 + 1)});
    assert!(
        host.tool(TOOL, too_large)
            .await
            .refused(413, "ASK_USER_TOO_LARGE")["message"]
            .as_str()
            .unwrap()
            .contains("2 MB")
    );
    assert_eq!(host.pending().await.len(), 0);
}

#[tokio::test]
async fn an_absolute_or_unusual_path_inside_the_workspace_is_accepted() {
    let host = Host::start().await;
    assert_eq!(
        host.propose(host.path("in/a").to_str().unwrap(), "").await["review"]["filePath"],
        "in/a"
    );
    for unusual in ["$id.tsx", "$slug/index.tsx", "~draft.md", "notes/~old/a:b"] {
        assert_eq!(
            host.propose(unusual, "").await["review"]["filePath"],
            unusual
        );
    }
}

#[tokio::test]
async fn a_failed_write_is_reported_and_can_be_retried() {
    let host = Host::start().await;
    let outside = TempDir::new().unwrap();
    let question = host.propose("docs/a.md", "kept").await;
    symlink(&outside, host.path("docs")).unwrap();
    host.decide(&question, "accept").await;
    let result = host.result(&question).await;
    assert_eq!(
        (
            &result["status"],
            &result["written"],
            fs::read_dir(&outside).unwrap().count()
        ),
        (&json!("failed"), &json!(false), 0)
    );
    assert_eq!(
        host.get(
            result["contentUrl"]
                .as_str()
                .unwrap()
                .split_once("/api/v1/")
                .unwrap()
                .1
        )
        .await
        .ok(),
        "kept"
    );
    fs::remove_file(host.path("docs")).unwrap();
    assert_eq!(host.read(&host.result(&question).await["filePath"]), "kept");
    fs::write(host.path("usual"), "").unwrap();
    assert_eq!(mode(host.path("docs/a.md")), mode(host.path("usual")));
}

#[tokio::test]
async fn a_missing_verdict_or_a_comment_outside_the_content_is_refused() {
    let host = Host::start().await;
    let question = host.propose("a", "one\ntwo\n").await;
    for (from, to) in [(0, 1), (2, 1), (2, 3)] {
        let params = json!({
            "values": {"verdict": "accept"},
            "lineComments": [{"from": from, "to": to, "text": "x"}],
        });
        assert_eq!(
            issue_paths(
                &host
                    .command("submit", &question, params)
                    .await
                    .refused(400, "ASK_USER_ANSWER_INVALID")
            ),
            ["lineComments[0]"]
        );
    }
    host.command("submit", &question, json!({"values": {}}))
        .await
        .refused(400, "ASK_USER_ANSWER_INVALID");
}

#[tokio::test]
async fn an_answer_to_a_form_cannot_have_review_content() {
    let host = Host::start().await;
    let plain = host.ask("one", "Where?").await;
    host.command(
        "submit",
        &plain,
        json!({"values": {"env": "a"}, "content": "x"}),
    )
    .await
    .refused(400, "ASK_USER_ANSWER_INVALID");
}

#[tokio::test]
async fn two_unrelated_versions_at_the_limit_are_compared_and_paged() {
    let host = Host::start().await;
    let version = |step: usize| {
        (0..500_000)
            .map(|line| format!("{:03}\n", line * step % 997))
            .collect::<String>()
    };
    fs::write(host.path("a.ts"), version(7)).unwrap();
    let page = host
        .view(&host.propose("a.ts", &version(11)).await, "tab=diff")
        .await;
    assert!(page["pages"].as_u64() >= Some(50) && page["html"].as_str().unwrap().contains("<del>"));
}

#[tokio::test]
async fn a_change_of_line_endings_alone_is_visible_in_the_diff() {
    let host = Host::start().await;
    let cases = [
        ("a\r\n", "a\n", "<mark>U+000D</mark></span></del>"),
        (
            "<b>\n",
            "<b>",
            "<ins>&lt;b><mark>no line break</mark></ins>",
        ),
    ];
    for (index, (file, content, shown)) in cases.into_iter().enumerate() {
        let name = format!("file-{index}");
        fs::write(host.path(&name), file).unwrap();
        let html = host
            .view(&host.propose(&name, content).await, "tab=diff")
            .await["html"]
            .to_string();
        assert!(html.contains(shown), "{html}");
    }
}
