//! In the review of one file: comments on passages and on removed lines, and what the person is shown
//! while they read.

use serde_json::json;

use crate::support::api::{each, id, issue_paths};
use crate::support::host::Host;
use crate::support::until;

const PLAN: &str = "# Plan\n\nFirst we stop the worker.\nThen we **drop** the\nold table.\n";

#[tokio::test]
async fn a_comment_on_a_passage_arrives_with_the_passages_own_lines() {
    let host = Host::start().await;
    let question = host.propose("plan.md", PLAN).await;
    let passage = "drop the old table";
    let comments = json!([{"from": 3, "to": 5, "passage": passage, "text": "Back it up"}]);
    let result = host.reject_with(&question, comments).await;
    let expected = json!([{
        "from": 4,
        "to": 5,
        "passage": passage,
        "quote": "Then we **drop** the\nold table.",
        "text": "Back it up",
    }]);
    assert_eq!(result["lineComments"], expected);
}

#[tokio::test]
async fn a_removed_line_takes_a_comment_and_is_quoted_from_the_old_file() {
    let host = Host::start().await;
    host.write("a.txt", "one\ntwo\nthree\n");
    let question = host.propose("a.txt", "one\n").await;
    let comment = |line: u64| json!([{"side": "old", "from": line, "to": line, "text": "Why?"}]);
    let params = json!({"values": {"verdict": "reject"}, "lineComments": comment(4)});
    let error = host.command("submit", &question, params).await.body;
    assert_eq!(issue_paths(&error), ["lineComments[0]"]);
    let result = host.reject_with(&question, comment(3)).await;
    assert_eq!(result["lineComments"][0]["quote"], "three");
    assert_eq!(result["lineComments"][0]["side"], "old");
}

#[tokio::test]
async fn in_the_next_round_a_passage_is_followed_or_outdated() {
    let host = Host::start().await;
    let comments = json!([
        {"from": 3, "to": 5, "passage": "stop the worker", "text": "Drain it"},
        {"from": 3, "to": 5, "passage": "drop the old table", "text": "Back it up"},
    ]);
    host.reject_with(&host.propose("plan.md", PLAN).await, comments)
        .await;
    let revised = "# Plan\n\nA new start.\n\nAt noon we stop the worker. We keep the table.\n";
    let second = host.propose("plan.md", revised).await;
    let earlier = host
        .get(&format!("reviews/{}/earlier", id(&second)))
        .await
        .ok();
    let comments = earlier["lineComments"].as_array().unwrap();
    assert_eq!(each(comments, "isOutdated"), [false, true]);
    assert_eq!(comments[0]["comment"]["from"], 5);
}

#[tokio::test]
async fn the_warning_of_a_change_on_disk_goes_once_there_is_no_conflict() {
    let host = Host::start().await;
    host.write("a.txt", "base\n");
    let question = host.propose("a.txt", "proposed\n").await;
    for (on_disk, stale) in [("theirs\n", json!(["a.txt"])), ("proposed\n", json!(null))] {
        host.write("a.txt", on_disk);
        let is_shown = async || (host.reread(&question).await["stale"] == stale).then_some(());
        until("the warning follows the disk", is_shown).await;
    }
}

#[tokio::test]
async fn unfolding_gives_only_the_wanted_lines_and_never_reads_past_the_end() {
    let host = Host::start().await;
    let lines: String = (1..=100).map(|number| format!("line {number}\n")).collect();
    host.write("a.txt", &lines);
    let question = host.propose("a.txt", &(lines + "added\n")).await;
    let page = host.view(&question, "tab=diff&unfold=0,0,97,10,2").await;
    let html = page["html"].as_str().unwrap();
    assert_eq!(html.matches("code__row").count(), 2);
    for part in [
        "data-fold=\"0,0,10\"",
        "line 11<",
        "line 12<",
        "data-fold=\"12,12,85\"",
    ] {
        assert!(html.contains(part), "{part}: {html}");
    }
    let page = host
        .view(&question, "tab=diff&unfold=99,99,4000000000,0,4000000000")
        .await;
    assert_eq!(
        page["html"].as_str().unwrap().matches("code__row").count(),
        1
    );
}
