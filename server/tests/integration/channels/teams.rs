//! Several people on one bot: audiences, votes, edits and handovers.

use reqwest::Method;
use serde_json::{Value, json};

use super::fake::Fake;
use super::{ask, call, catch_up, host_with, is_pending, pair};
use crate::support::api::{Api, id};
use crate::support::host::Host;

struct Team {
    host: Host,
    fake: Fake,
    ada: Api,
    bob: Api,
}

/// Ada is in the group `ops`, and Bob is not. Each has paired an account with their own name.
async fn team() -> Team {
    let fake = Fake::bot();
    let host = host_with(&fake).await;
    let ada = host.with_person("ada", &["ops"]).await;
    let bob = host.with_person("bob", &[]).await;
    pair(&ada, &fake, "ada").await;
    pair(&bob, &fake, "bob").await;
    Team {
        host,
        fake,
        ada,
        bob,
    }
}

async fn ask_for_two(host: &Api) -> Value {
    let input = json!({
        "title": "Scale?", "arguments": {"nodes": 2}, "editable": true, "approvals": 2,
    });
    ask(host, "request_approval", input).await
}

#[tokio::test]
async fn the_floor_decides_who_is_told() {
    let Team { host, fake, .. } = team().await;
    let token = json!({"role": "agent", "name": "ci", "approvers": "ops"});
    let added = call(&host, Method::POST, "tokens", token).await.ok();
    let mut agent = Api::clone(&host);
    agent.agent = added["token"].as_str().unwrap().into();
    ask(&agent, "request_approval", json!({"title": "Deploy?"})).await;
    fake.message("ada", "From the token ci").await;
    catch_up(&host, &fake, "bob").await;
    assert_eq!(fake.sent_to("bob").len(), 1);
}

#[tokio::test]
async fn the_notice_of_an_owned_agent_goes_only_to_its_owner() {
    let Team { host, fake, .. } = team().await;
    let eve = host.as_team("eve").await;
    pair(&eve, &fake, "eve").await;
    eve.tool("notify_user?session=s", json!({"text": "Mine"}))
        .await
        .ok();
    fake.message("eve", "Mine").await;
    catch_up(&host, &fake, "bob").await;
    assert_eq!(fake.sent_to("bob").len(), 1);
}

#[tokio::test]
async fn a_colleagues_button_is_of_no_use() {
    let Team {
        host, fake, ada, ..
    } = team().await;
    let input = json!({"title": "Deploy?", "to": ["ada"]});
    let question = ask(&host, "request_approval", input).await;
    let data = fake.message("ada", "Deploy?").await.data("Approve");
    assert!(fake.tap_data("bob", data).await.is_some());
    assert!(is_pending(&ada, &question).await);
}

#[tokio::test]
async fn two_approvals_need_two_phones() {
    let Team { host, fake, .. } = team().await;
    let question = ask_for_two(&host).await;
    let adas = fake.message("ada", "0 of 2 approvals").await;
    assert_eq!(fake.tap(&adas, "Approve").await, None);
    assert!(fake.tap(&adas, "Approve").await.is_some());
    fake.reply(&adas, "approve").await;
    assert!(is_pending(&host, &question).await);
    assert_eq!(
        fake.message("ada", "Waiting for others").await.labels(),
        ["Deny"]
    );

    fake.tap(
        &fake.message("bob", "1 of 2 approvals: ada.").await,
        "Approve",
    )
    .await;
    assert_eq!(
        host.result(&question).await["approvedBy"],
        json!(["ada", "bob"])
    );
    fake.message("ada", "Approved by ada, bob.").await;
    assert_eq!(fake.state().most_receiving, 1);
}

#[tokio::test]
async fn the_operator_gets_no_approve_button_where_only_names_count() {
    let Team { host, fake, .. } = team().await;
    pair(&host, &fake, "me").await;
    ask_for_two(&host).await;
    assert_eq!(fake.message("me", "Scale?").await.labels(), ["Deny"]);
}

#[tokio::test]
async fn an_edit_voids_the_old_message_and_sends_a_new_one() {
    let Team {
        host, fake, bob, ..
    } = team().await;
    let question = bob.reread(&ask_for_two(&host).await).await;
    let old = fake.message("ada", "\"nodes\": 2").await;
    let edit = json!({"values": {"verdict": "approve"}, "arguments": {"nodes": 50}});
    bob.command("submit", &question, edit).await.ok();
    let new = fake
        .message(
            "ada",
            "bob has edited what follows.\nArguments:\n│ {\n│   \"nodes\": 50",
        )
        .await;

    assert!(
        fake.tap(&old, "Approve")
            .await
            .unwrap()
            .contains("was edited")
    );
    fake.reply(&old, "approve").await;
    assert!(is_pending(&host, &question).await);
    fake.tap(&new, "Approve").await;
    assert_eq!(
        host.result(&question).await["approvedBy"],
        json!(["bob", "ada"])
    );
}

#[tokio::test]
async fn a_handover_moves_the_question_to_the_colleagues_phone() {
    let Team {
        host,
        fake,
        ada,
        bob,
    } = team().await;
    let input = json!({"title": "Deploy?", "to": ["ada"]});
    let question = ask(&host, "request_approval", input).await;
    let adas = fake.message("ada", "Deploy?").await;
    let path = format!("questions/{}/hand-over", id(&question));
    call(
        &ada,
        Method::POST,
        &path,
        json!({"to": "bob", "note": "Yours"}),
    )
    .await
    .ok();

    fake.message("bob", "ada handed this to bob.\n│ Yours")
        .await;
    assert!(fake.message("ada", "Handed over").await.labels().is_empty());
    assert!(fake.tap(&adas, "Approve").await.is_some());
    assert!(is_pending(&bob, &question).await);
}

#[tokio::test]
async fn somebody_who_has_approved_can_still_deny_by_button_or_in_words() {
    let Team { host, fake, .. } = team().await;
    let question = ask_for_two(&host).await;
    let adas = fake.message("ada", "0 of 2 approvals").await;
    fake.tap(&adas, "Approve").await;
    assert_eq!(fake.tap(&adas, "Deny").await, None);
    assert_eq!(host.result(&question).await["deniedBy"], "ada");

    let input = json!({"title": "Second?", "approvals": 2});
    let question = ask(&host, "request_approval", input).await;
    let bobs = fake.message("bob", "Second?").await;
    fake.reply(&bobs, "approve").await;
    fake.reply(&bobs, "deny").await;
    assert_eq!(host.result(&question).await["deniedBy"], "bob");
}

#[tokio::test]
async fn a_denial_on_a_message_from_before_an_edit_counts() {
    let Team {
        host, fake, bob, ..
    } = team().await;
    let question = bob.reread(&ask_for_two(&host).await).await;
    let old = fake.message("ada", "Scale?").await;
    let edit = json!({"values": {"verdict": "approve"}, "arguments": {"nodes": 50}});
    bob.command("submit", &question, edit).await.ok();
    assert_eq!(fake.tap(&old, "Deny").await, None);
    assert_eq!(host.result(&question).await["deniedBy"], "ada");
}
