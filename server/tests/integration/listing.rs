//! Listing questions, and following them on the event stream.

use serde_json::json;

use crate::support::api::{each, issue_paths};
use crate::support::host::Host;
use crate::support::until;

async fn titles(host: &Host, query: &str) -> Vec<String> {
    let mut titles = Vec::new();
    let mut after = String::new();
    loop {
        let page = host
            .get(&format!("questions?limit=2&{query}{after}"))
            .await
            .ok();
        titles.extend(
            page["questions"]
                .as_array()
                .unwrap()
                .iter()
                .map(|q| q["title"].as_str().unwrap().into()),
        );
        let Some(next) = page["next"].as_str() else {
            return titles;
        };
        after = format!("&after={next}");
    }
}

#[tokio::test]
async fn questions_are_filtered_and_paged() {
    let host = Host::start().await;
    host.answer(&host.ask("one", "a").await, "staging")
        .await
        .ok();
    for (session, title) in [("two", "b"), ("one", "c"), ("three", "d"), ("four", "e")] {
        host.ask(session, title).await;
    }
    assert_eq!(titles(&host, "").await, ["a", "b", "c", "d", "e"]);
    assert_eq!(
        titles(&host, "status=ready&order=newest&view=summary").await,
        ["e", "d", "c", "b"]
    );
    assert_eq!(titles(&host, "session=one").await, ["a", "c"]);
    assert_eq!(titles(&host, "session=one&status=answered").await, ["a"]);
}

#[tokio::test]
async fn a_bad_list_query_is_refused() {
    let host = Host::start().await;
    for (query, path) in [("limit=0", "limit"), ("after=x", "after")] {
        assert_eq!(
            issue_paths(
                &host
                    .get(&format!("questions?{query}"))
                    .await
                    .refused(400, "validation_error")
            ),
            [path]
        );
    }
    host.get("questions?status=open")
        .await
        .refused(400, "validation_error");
}

#[tokio::test]
async fn the_stream_opens_with_a_snapshot_and_then_names_each_change() {
    let host = Host::start().await;
    let earlier = host.ask("one", "Earlier").await;
    let mut events = host.events().await;
    let (name, snapshot) = events.next().await.unwrap();
    assert_eq!((&*name, &snapshot["pending"]), ("snapshot", &json!(1)));
    assert_eq!(snapshot["questions"][0]["title"], "Earlier");
    assert!(
        !snapshot
            .to_string()
            .contains(earlier["answerToken"].as_str().unwrap())
    );

    let question = host.ask("two", "Later").await;
    host.answer(&question, "staging").await.ok();
    host.result(&question).await;
    for (seq, status, delivered) in [
        (1, "ready", false),
        (2, "answered", false),
        (3, "answered", true),
    ] {
        let id = &question["questionId"];
        let change = json!({
            "questionId": id,
            "sessionId": "two",
            "seq": seq,
            "status": status,
            "delivered": delivered,
        });
        // A change can come after a snapshot that already has it.
        let next = until("its change comes", async || {
            events
                .next()
                .await
                .filter(|(_, data)| data["sessionId"] != "one")
        });
        assert_eq!(next.await, ("change".into(), change));
    }
}

#[tokio::test]
async fn a_search_finds_a_verdict_by_the_word_that_the_pane_shows() {
    let host = Host::start().await;
    for verdict in ["accept", "reject"] {
        let review = host.ask_for_review(verdict, "text").await;
        let params = json!({"values": {"verdict": verdict}});
        host.command("submit", &review, params).await.ok();
    }
    for (search, session) in [("Accepted", "accept"), ("Rejected", "reject")] {
        let found = host.get(&format!("questions?search={search}")).await.ok();
        let found = found["questions"].as_array().unwrap();
        assert_eq!(each(found, "sessionId"), [session]);
    }
}

#[tokio::test]
async fn a_search_finds_a_renamed_file_by_either_name() {
    let host = Host::with_repository(&[("before.txt", "text\n")]).await;
    host.git(&["mv", "before.txt", "after.txt"]);
    host.review_changes().await;
    for search in ["search=before.txt", "search=after.txt"] {
        assert_eq!(titles(&host, search).await.len(), 1, "{search}");
    }
}

#[tokio::test]
async fn a_search_finds_a_large_change_set_by_its_first_paths() {
    let host = Host::with_repository(&[]).await;
    for number in 0..100 {
        host.write(&format!("{number:0>46}.txt"), "text");
    }
    let question = host.review_changes().await;
    let paths = question["review"]["changes"]["paths"].as_array().unwrap();
    assert_eq!(paths.len(), 80);
    assert_eq!(
        titles(&host, "search=079.txt").await,
        ["Review 100 changed files"]
    );
}

#[tokio::test]
async fn a_search_finds_paths_phrases_and_messages() {
    let host = Host::start().await;
    host.ask("one", "Roll back the migration?").await;
    host.ask("two", "Roll the migration back?").await;
    let action = json!({"title": "Clean?", "arguments": {"paths": ["build/cache/a.bin"]}});
    host.tool("request_approval?wait=0", action).await.ok();
    host.say("three", "Keep the blue\nbutton").await.ok();
    for (search, title) in [
        ("%22roll back%22", "Roll back the migration?"),
        ("cache/a.bin", "Clean?"),
    ] {
        let found = host.get(&format!("questions?search={search}")).await.ok();
        assert_eq!(
            each(found["questions"].as_array().unwrap(), "title"),
            [title]
        );
    }
    let found = host.get("messages?search=%22blue button%22").await.ok();
    assert_eq!(
        each(found["messages"].as_array().unwrap(), "sessionId"),
        ["three"]
    );
}
