//! A change set's second round: what it shows, and what becomes of the earlier comments.

use std::fs;

use serde_json::json;

use crate::changes::numbered_lines;
use crate::support::api::{each, id};
use crate::support::host::Host;

#[tokio::test]
async fn a_second_round_shows_what_differs_from_the_first_and_moves_its_comments() {
    let host =
        Host::with_repository(&[("a.txt", "a\n"), ("same.txt", "1\n"), ("undone.txt", "1\n")])
            .await;
    host.write("a.txt", "a\nstays\ngoes\n");
    host.write("same.txt", "2\n");
    host.write("undone.txt", "2\n");
    let comments = json!([
        {"path": "a.txt", "from": 2, "to": 2, "text": "Follows"},
        {"path": "a.txt", "from": 3, "to": 3, "text": "Outdated"},
    ]);
    host.reject_with(&host.review_changes().await, comments)
        .await;
    host.write("a.txt", "top\na\nstays\n");
    host.write("undone.txt", "1\n");

    let second = host.review_changes().await;
    let outline = host.html(&second, "tab=since").await;
    assert!(outline.contains("a.txt") && outline.contains("No longer part of the changes"));
    assert!(!outline.contains("same.txt"), "{outline}");
    let diffs = host.html(&second, "tab=since&page=1").await;
    assert!(
        diffs.contains("<del>goes</del>") && diffs.contains("<code>stays</code>"),
        "{diffs}"
    );
    let earlier = host
        .get(&format!("reviews/{}/earlier", id(&second)))
        .await
        .ok();
    let comments = earlier["lineComments"].as_array().unwrap();
    assert_eq!(each(comments, "isOutdated"), [false, true]);
    assert_eq!(comments[0]["comment"]["from"], 3);
}

#[tokio::test]
async fn a_second_round_shows_a_file_with_the_same_content_if_its_change_is_another() {
    let text = numbered_lines(20);
    let host = Host::with_repository(&[("a.txt", &text)]).await;
    host.write("b.txt", &text);
    host.reject_with(&host.review_changes().await, json!([]))
        .await;
    fs::remove_file(host.path("a.txt")).unwrap();
    let second = host.review_changes().await;
    assert!(
        host.html(&second, "tab=since&page=1")
            .await
            .contains("Renamed from a.txt")
    );
}

#[tokio::test]
async fn a_file_that_is_renamed_between_rounds_keeps_its_comments_and_its_diff() {
    let text = numbered_lines(20);
    let host = Host::with_repository(&[("a.txt", &text)]).await;
    host.write("a.txt", format!("first\n{text}"));
    let comments = json!([{"path": "a.txt", "from": 1, "to": 1, "text": "Why?"}]);
    host.reject_with(&host.review_changes().await, comments)
        .await;
    fs::remove_file(host.path("a.txt")).unwrap();
    host.write("b.txt", format!("top\nfirst\n{text}"));

    let second = host.review_changes().await;
    let diffs = host.html(&second, "tab=since&page=1").await;
    assert_eq!(diffs.matches("<ins>").count(), 1, "{diffs}");
    let earlier = host
        .get(&format!("reviews/{}/earlier", id(&second)))
        .await
        .ok();
    let followed = json!({"path": "b.txt", "from": 2, "to": 2, "text": "Why?"});
    assert_eq!(earlier["lineComments"][0]["comment"], followed);
}

#[tokio::test]
async fn work_on_top_of_accepted_and_committed_changes_is_a_first_round() {
    let host = Host::with_repository(&[("a.txt", "1\n")]).await;
    host.write("a.txt", "2\n");
    let first = host.review_changes().await;
    host.decide(&first, "accept").await;
    host.commit();
    assert_eq!(host.result(&first).await["stale"], json!([]));
    host.write("a.txt", "3\n");
    assert_eq!(host.review_changes().await["review"].get("previous"), None);
}
