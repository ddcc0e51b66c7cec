//! When messages are sent, and what happens when the service fails.

use ask_user::channels::ChannelError;
use reqwest::Method;
use serde_json::json;
use tokio::time::{Duration, Instant};

use super::fake::{Fake, Fault};
use super::{
    add, ask, ask_approval, call, catch_up, host_with, last_error, pair, paired_host, path_of,
};
use crate::support::api::id;
use crate::support::host::Host;
use crate::support::until;

#[tokio::test]
async fn only_a_question_that_outlasts_the_delay_is_sent() {
    let fake = Fake::bot();
    let host = host_with(&fake).await;
    let path = pair(&host, &fake, "me").await;
    call(&host, Method::PATCH, &path, json!({"delaySeconds": 3_600}))
        .await
        .ok();
    let quick = host.ask("quick", "Answered in the pane").await;
    host.answer(&quick, "here").await.ok();
    let asked_at = Instant::now();
    host.ask("slow", "Still open").await;
    call(&host, Method::PATCH, &path, json!({"delaySeconds": 2}))
        .await
        .ok();

    let message = fake.message("me", "Still open").await;
    assert!(message.at >= asked_at + Duration::from_millis(1_990));
    assert_eq!(fake.sent_to("me").len(), 1);
}

#[tokio::test]
async fn a_question_from_before_the_connection_is_sent() {
    let fake = Fake::bot();
    let host = host_with(&fake).await;
    ask_approval(&host, "Earlier").await;
    pair(&host, &fake, "me").await;
    fake.message("me", "Earlier").await;
}

#[tokio::test]
async fn a_person_who_is_active_in_the_pane_is_not_told() {
    let fake = Fake::bot();
    let host = host_with(&fake).await;
    pair(&host, &fake, "me").await;
    let ada = host.with_person("ada", &[]).await;
    pair(&ada, &fake, "ada").await;
    call(&ada, Method::POST, "activity", json!({})).await.ok();
    catch_up(&host, &fake, "me").await;
    // A response is sent even to an active person, and comes after the question's turn.
    fake.write("ada", "Hello", None).await;
    fake.message("ada", "Your reply").await;
    assert_eq!(fake.sent_to("ada").len(), 1);
}

#[tokio::test]
async fn a_reminder_comes_before_the_deadline_and_decides_nothing() {
    let (host, fake) = paired_host().await;
    let input = json!({"title": "Deploy?", "timeoutMs": 9_000});
    let question = ask(&host, "request_approval", input).await;
    let reminder = fake.message("me", "Reminder: approval needed").await;
    assert_eq!(reminder.labels(), ["Approve", "Deny"]);

    let titles = || Vec::from_iter(fake.sent_to("me").into_iter().map(|one| one.message.title));
    let both_ended = async || (titles() == ["Timed out", "Timed out"]).then_some(());
    until("both messages say so", both_ended).await;
    assert_eq!(host.reread(&question).await["status"], "cancelled");
}

#[tokio::test]
async fn a_message_links_to_the_pane_at_its_public_address() {
    let fake = Fake::bot();
    let url = "https://ask.example.test";
    let host = Host::with(|builder| builder.channel(fake.clone()).public_url(url)).await;
    pair(&host, &fake, "me").await;
    let review = host.ask_for_review("s", "text").await;
    let message = fake.message("me", "Review needed").await.message;
    assert_eq!(
        message.link,
        Some(format!("{url}/questions/{}", id(&review)))
    );
    assert!(message.buttons.is_empty());
}

#[tokio::test]
async fn a_loopback_address_gives_no_link() {
    let fake = Fake::bot();
    let url = "http://localhost";
    let host = Host::with(|builder| builder.channel(fake.clone()).public_url(url)).await;
    pair(&host, &fake, "me").await;
    host.ask_for_review("s", "text").await;
    assert_eq!(
        fake.message("me", "on your computer").await.message.link,
        None
    );
}

#[tokio::test]
async fn a_failed_message_is_sent_again_after_the_pause_that_was_asked_for() {
    let fake = Fake::topics();
    let host = host_with(&fake).await;
    let busy = ChannelError::temporary("Busy.").with_retry_after(Duration::from_secs(2));
    fake.state()
        .faults
        .insert("topic".into(), vec![Fault::Fail(busy)]);
    add(&host, json!({"source": "topic"})).await.ok();
    ask_approval(&host, "First").await;
    ask_approval(&host, "Second").await;
    fake.message("topic", "First").await;
    fake.message("topic", "Second").await;

    let attempts = fake.state().attempts.clone();
    assert_eq!(attempts.len(), 3);
    assert!(attempts[1].1 >= attempts[0].1 + Duration::from_secs(2));
}

#[tokio::test]
async fn a_message_that_is_refused_for_good_is_not_sent_again() {
    let fake = Fake::topics();
    let host = host_with(&fake).await;
    let refusal = Fault::Fail(ChannelError::permanent("No such topic."));
    fake.state().faults.insert("topic".into(), vec![refusal]);
    let path = path_of(&add(&host, json!({"source": "topic"})).await.ok());
    ask_approval(&host, "Refused").await;
    assert_eq!(last_error(&host, &path).await, "No such topic.");
    catch_up(&host, &fake, "topic").await;
    assert_eq!(fake.state().attempts.len(), 2);
}

#[tokio::test]
async fn a_connection_that_hangs_delays_nobody_else_on_the_same_bot() {
    let (host, fake) = paired_host().await;
    pair(&host.with_person("ada", &[]).await, &fake, "ada").await;
    fake.state().faults.insert("ada".into(), vec![Fault::Hang]);
    ask_approval(&host, "Deploy?").await;
    let is_hanging = async || fake.state().faults["ada"].is_empty().then_some(());
    until("the send hangs", is_hanging).await;

    fake.write("ada", "Hello", None).await;
    fake.tap(&fake.message("me", "Deploy?").await, "Approve")
        .await;
    fake.message("me", "Approved").await;
    assert!(fake.sent_to("ada").is_empty());
}

#[tokio::test]
async fn a_notice_that_was_seen_in_the_pane_is_not_sent() {
    let fake = Fake::bot();
    let host = host_with(&fake).await;
    let path = pair(&host, &fake, "me").await;
    call(&host, Method::PATCH, &path, json!({"delaySeconds": 3_600}))
        .await
        .ok();
    host.tool("notify_user?session=a", json!({"text": "Seen"}))
        .await
        .ok();
    host.tool("notify_user?session=b", json!({"text": "Unseen"}))
        .await
        .ok();
    call(&host, Method::POST, "sessions/a/seen", json!({"upTo": 2}))
        .await
        .ok();
    call(&host, Method::PATCH, &path, json!({"delaySeconds": 0}))
        .await
        .ok();
    fake.message("me", "Unseen").await;
    catch_up(&host, &fake, "me").await;
    assert_eq!(fake.sent_to("me").len(), 2);
}

#[tokio::test]
async fn a_flood_of_notices_is_cut_off_and_questions_still_arrive() {
    let (host, fake) = paired_host().await;
    for session in 0..15 {
        let tool = format!("notify_user?session={session}");
        host.tool(&tool, json!({"text": "Progress"})).await.ok();
    }
    catch_up(&host, &fake, "me").await;
    assert_eq!(fake.sent_to("me").len(), 12 + 1);
}
