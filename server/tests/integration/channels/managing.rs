//! Adding, pairing, changing and removing connections, and who may.

use ask_user::AskUser;
use ask_user::channels::ChannelError;
use reqwest::Method;
use serde_json::json;

use super::fake::{Fake, Fault};
use super::{add, ask_approval, call, catch_up, host_with, is_pending, pair, path_of};
use crate::support::api::each;

#[tokio::test]
async fn a_pairing_link_works_once() {
    let fake = Fake::bot();
    let host = host_with(&fake).await;
    let added = add(&host, json!({})).await.ok();
    assert_eq!(added["connection"]["state"], "pairing");
    fake.open_link("first", &added["pairingLink"]).await;
    fake.open_link("second", &added["pairingLink"]).await;
    let connection = host.get(&path_of(&added)).await.ok();
    assert_eq!(connection["state"], "active");
    assert_eq!(connection["label"], "Fake with @first");
}

#[tokio::test]
async fn adding_again_voids_the_earlier_pairing_link() {
    let fake = Fake::bot();
    let host = host_with(&fake).await;
    let earlier = add(&host, json!({})).await.ok();
    add(&host, json!({})).await.ok();
    fake.open_link("me", &earlier["pairingLink"]).await;
    let list = host.get("channels").await.ok();
    assert_eq!(
        each(list["connections"].as_array().unwrap(), "state"),
        ["pairing"]
    );
}

#[tokio::test]
async fn a_pairing_link_expires() {
    let fake = Fake::bot();
    let host = host_with(&fake).await;
    let added = add(&host, json!({})).await.ok();
    let folder = host
        .folder
        .path()
        .join(".boring/ask-user/records/channel-connection");
    let file = folder.read_dir().unwrap().next().unwrap().unwrap().path();
    let mut stored: serde_json::Value =
        serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    // Somebody else keeps the bot's receiver running.
    pair(&host.with_person("bob", &[]).await, &fake, "bob").await;
    stored["createdAt"] = "2020-01-01T00:00:00.000Z".into();
    std::fs::write(file, stored.to_string()).unwrap();

    fake.open_link("me", &added["pairingLink"]).await;
    assert_eq!(host.get(&path_of(&added)).await.ok()["state"], "expired");
}

#[tokio::test]
async fn one_account_cannot_be_two_people() {
    let fake = Fake::bot();
    let host = host_with(&fake).await;
    pair(&host.with_person("ada", &[]).await, &fake, "same").await;
    let bob = host.with_person("bob", &[]).await;
    let connection = bob.get(&pair(&bob, &fake, "same").await).await.ok();
    assert_eq!(connection["state"], "pairing");
    assert!(
        connection["lastError"]
            .as_str()
            .unwrap()
            .contains("another person")
    );
}

#[tokio::test]
async fn a_topic_belongs_to_one_person() {
    let host = host_with(&Fake::topics()).await;
    let ada = host.with_person("ada", &[]).await;
    let bob = host.with_person("bob", &[]).await;
    let (first, second) = tokio::join!(add(&ada, json!({})), add(&bob, json!({})));
    let mut statuses = [first.status, second.status];
    statuses.sort();
    assert_eq!(statuses, [200, 409]);
}

#[tokio::test]
async fn a_named_person_may_use_only_a_server_that_the_operator_chose() {
    let host = host_with(&Fake::topics()).await;
    let ada = host.with_person("ada", &[]).await;
    let on = |server: &str, source: &str| json!({"server": server, "source": source});
    add(&ada, on("ours", "a"))
        .await
        .refused(403, "ASK_USER_UNAUTHORIZED");
    add(&host, on("ours", "o")).await.ok();
    add(&ada, on("ours", "a")).await.ok();
    add(&ada, on("other", "b"))
        .await
        .refused(403, "ASK_USER_UNAUTHORIZED");
}

#[tokio::test]
async fn a_person_cannot_see_or_touch_anothers_connection() {
    let host = host_with(&Fake::topics()).await;
    let path = path_of(
        &add(&host.with_person("ada", &[]).await, json!({}))
            .await
            .ok(),
    );
    let bob = host.with_person("bob", &[]).await;
    assert_eq!(bob.get("channels").await.ok()["connections"], json!([]));
    for method in [Method::GET, Method::PATCH, Method::DELETE] {
        call(&bob, method, &path, json!({}))
            .await
            .refused(404, "not_found");
    }
    let test = call(&bob, Method::POST, &format!("{path}/test"), json!({})).await;
    test.refused(404, "not_found");
}

#[tokio::test]
async fn the_operator_can_see_and_remove_but_not_change_anothers_connection() {
    let host = host_with(&Fake::topics()).await;
    let ada = host.with_person("ada", &[]).await;
    let path = path_of(&add(&ada, json!({})).await.ok());
    assert_eq!(
        host.get("channels").await.ok()["connections"][0]["person"],
        "ada"
    );
    let change = call(&host, Method::PATCH, &path, json!({"titlesOnly": false})).await;
    change.refused(403, "ASK_USER_UNAUTHORIZED");
    call(&host, Method::DELETE, &path, json!({})).await.ok();
    assert_eq!(ada.get("channels").await.ok()["connections"], json!([]));
}

#[tokio::test]
async fn settings_are_in_no_reply_and_no_export() {
    let host = host_with(&Fake::topics()).await;
    let added = add(&host, json!({"source": "hunter2"})).await.ok();
    assert!(!added.to_string().contains("hunter2"));
    assert!(
        !host
            .get("channels")
            .await
            .ok()
            .to_string()
            .contains("hunter2")
    );
    assert!(
        !host
            .get("export")
            .await
            .ok()
            .to_string()
            .contains("channel-")
    );
}

#[tokio::test]
async fn bad_input_is_refused_and_stores_nothing() {
    let host = host_with(&Fake::topics()).await;
    for new in [
        json!({"channel": "other", "settings": {}}),
        json!({"channel": "fake", "settings": 5}),
        json!({"channel": "fake", "settings": {}, "delaySeconds": 86_401}),
        json!({"channel": "fake", "settings": {}, "titleOnly": true}),
    ] {
        call(&host, Method::POST, "channels", new)
            .await
            .refused(400, "validation_error");
    }
    assert_eq!(host.get("channels").await.ok()["connections"], json!([]));
}

#[tokio::test]
async fn a_test_message_reports_the_services_error_until_it_works() {
    let fake = Fake::topics();
    let host = host_with(&fake).await;
    let path = path_of(&add(&host, json!({"source": "topic"})).await.ok());
    let fault = Fault::Fail(ChannelError::permanent("Blocked."));
    fake.state().faults.insert("topic".into(), vec![fault]);
    let test = async || call(&host, Method::POST, &format!("{path}/test"), json!({})).await;
    assert_eq!(
        test().await.refused(400, "validation_error")["message"],
        "Blocked."
    );
    assert_eq!(host.get(&path).await.ok()["lastError"], "Blocked.");
    test().await.ok();
    assert_eq!(fake.sent_to("topic").len(), 1);
    assert_eq!(host.get(&path).await.ok().get("lastError"), None);
}

#[tokio::test]
async fn a_removed_connection_is_not_heard() {
    let fake = Fake::bot();
    let host = host_with(&fake).await;
    let path = pair(&host, &fake, "me").await;
    pair(&host.with_person("bob", &[]).await, &fake, "bob").await;
    let question = ask_approval(&host, "Deploy?").await;
    let message = fake.message("me", "Deploy?").await;
    call(&host, Method::DELETE, &path, json!({})).await.ok();
    fake.until_handled(fake.push_tap("me", message.data("Approve")))
        .await;
    assert!(is_pending(&host, &question).await);
}

#[tokio::test]
async fn a_revoked_person_is_neither_told_nor_heard() {
    let fake = Fake::bot();
    let host = host_with(&fake).await;
    pair(&host, &fake, "me").await;
    let path = pair(&host.with_person("ada", &[]).await, &fake, "ada").await;
    let question = ask_approval(&host, "Deploy?").await;
    let message = fake.message("ada", "Deploy?").await;
    call(&host, Method::DELETE, "tokens/ada", json!({}))
        .await
        .ok();

    fake.until_handled(fake.push_tap("ada", message.data("Approve")))
        .await;
    assert!(is_pending(&host, &question).await);
    catch_up(&host, &fake, "me").await;
    assert_eq!(fake.sent_to("ada").len(), 1);
    assert_eq!(host.get(&path).await.ok()["state"], "suspended");
}

#[tokio::test]
async fn a_new_token_for_a_revoked_name_does_not_bring_its_phone_back() {
    let host = host_with(&Fake::topics()).await;
    add(&host.with_person("ada", &[]).await, json!({}))
        .await
        .ok();
    call(&host, Method::DELETE, "tokens/ada", json!({}))
        .await
        .ok();
    host.with_person("ada", &[]).await;
    assert_eq!(host.get("channels").await.ok()["connections"], json!([]));
}

#[tokio::test]
async fn two_channels_cannot_have_one_name() {
    let builder = AskUser::builder()
        .channel(Fake::bot())
        .channel(Fake::topics());
    let error = builder.build().await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "The channel name \"fake\" is already in use."
    );
}
