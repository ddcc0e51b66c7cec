//! Several nodes on one PostgreSQL database.

use ask_user::PostgresAskUserStore;
use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;

use super::fake::{Fake, Fault};
use super::{ask_approval, call, catch_up, pair};
use crate::support::host::Host;
use crate::support::postgres::{Postgres, sql};
use crate::support::until;

async fn node(url: &str, fake: &Fake) -> Host {
    let store = PostgresAskUserStore::connect(url).await.unwrap();
    Host::with(|builder| builder.store(store).channel(fake.clone())).await
}

#[tokio::test(flavor = "multi_thread")]
async fn each_message_is_sent_once_and_one_node_receives() {
    let postgres = Postgres::new().await;
    let url = postgres.database();
    let fake = Fake::bot();
    let nodes = [node(&url, &fake).await, node(&url, &fake).await];
    pair(&nodes[0], &fake, "me").await;
    pair(&nodes[1].with_person("ada", &[]).await, &fake, "ada").await;

    let titles: Vec<String> = (0..20).map(|number| format!("Number {number}.")).collect();
    let mut questions = Vec::new();
    for batch in titles.chunks(nodes.len()) {
        let asks = batch.iter().zip(&nodes);
        questions.extend(join_all(asks.map(|(title, node)| ask_approval(node, title))).await);
    }
    for address in ["me", "ada"] {
        for title in &titles {
            fake.message(address, title).await;
        }
        catch_up(&nodes[0], &fake, address).await;
        let mut sent = fake.sent_to(address);
        sent.retain(|shown| shown.message.text.contains("Number"));
        assert_eq!(sent.len(), titles.len());
    }
    fake.tap(&fake.message("ada", "Number 0.").await, "Approve")
        .await;
    assert_eq!(
        nodes[1].result(&questions[0]).await["approvedBy"],
        json!(["ada"])
    );
    assert_eq!(fake.state().most_receiving, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn another_node_takes_over_the_messages_of_one_that_stops() {
    let postgres = Postgres::new().await;
    let url = postgres.database();
    let fake = Fake::bot();
    let first = node(&url, &fake).await;
    pair(&first, &fake, "me").await;
    ask_approval(&first, "Deploy?").await;
    let message = fake.message("me", "Deploy?").await;
    let second = node(&url, &fake).await;
    first.stop();

    catch_up(&second, &fake, "me").await;
    fake.tap(&message, "Approve").await;
    assert_eq!(fake.message("me", "Approved").await.id, message.id);
    assert_eq!(fake.sent_to("me").len(), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn of_nodes_that_find_an_expired_lease_at_once_only_one_takes_it() {
    let postgres = Postgres::new().await;
    let url = postgres.database();
    let fake = Fake::bot();
    let first = node(&url, &fake).await;
    pair(&first, &fake, "me").await;
    first.stop();
    let expired = r#"{"expiresAt":"2020-01-01T00:00:00.000Z"}"#;
    let insert = format!(
        "INSERT INTO ask_user_records (kind, key, value) \
         VALUES ('outbox-lease', 'channel-fake--dead', '{expired}')"
    );
    sql(&url, &insert);

    let nodes = join_all([(); 4].map(|()| node(&url, &fake))).await;
    for node in &nodes {
        catch_up(node, &fake, "me").await;
    }
    assert_eq!(fake.sent_to("me").len(), nodes.len());
    assert_eq!(fake.state().most_receiving, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn activity_on_one_node_holds_a_message_back_on_another_until_it_ends() {
    let postgres = Postgres::new().await;
    let url = postgres.database();
    let fake = Fake::bot();
    let sending = node(&url, &fake).await;
    pair(&sending, &fake, "me").await;
    let other = node(&url, &fake).await;
    call(&other, Method::POST, "activity", json!({})).await.ok();
    // The report would hold for 40 seconds. This makes it end in five.
    let end = "((extract(epoch FROM now()) * 1000)::bigint + 5000)::text::bytea";
    let shorten =
        format!("UPDATE ask_user_records SET value = {end} WHERE kind = 'channel-activity'");
    let shortened_at = tokio::time::Instant::now();
    sql(&url, &shorten);

    ask_approval(&other, "Deploy?").await;
    let waited = fake.message("me", "Deploy?").await.at - shortened_at;
    assert!(waited.as_millis() >= 4_990, "{waited:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_tap_during_a_database_outage_counts_afterwards() {
    let mut postgres = Postgres::new().await;
    let fake = Fake::bot();
    let host = node(&postgres.database(), &fake).await;
    pair(&host, &fake, "me").await;
    ask_approval(&host, "Deploy?").await;
    let message = fake.message("me", "Deploy?").await;
    catch_up(&host, &fake, "me").await;
    postgres.crash();
    let tap = fake.push_tap("me", message.data("Approve"));
    let answer = host.get("questions").await;
    answer.refused(503, "ASK_USER_RUNTIME_UNAVAILABLE");
    assert_eq!(fake.acknowledgement(tap), None);

    postgres.start().await;
    fake.message("me", "Approved by operator.").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_message_that_a_lost_node_was_sending_is_sent_again_only_once_its_claim_ends() {
    let postgres = Postgres::new().await;
    let url = postgres.database();
    let fake = Fake::bot();
    let first = node(&url, &fake).await;
    pair(&first, &fake, "me").await;
    let second = node(&url, &fake).await;
    fake.state().faults.insert("me".into(), vec![Fault::Hang]);
    ask_approval(&first, "Deploy?").await;
    until("the send hangs", async || fake.state().attempts.pop()).await;
    first.stop();
    catch_up(&second, &fake, "me").await;
    assert_eq!(fake.sent_to("me").len(), 1);

    let end_claims = r#"UPDATE ask_user_records SET value = convert_to(
        regexp_replace(convert_from(value, 'UTF8'), '"claimed":"\d+', '"claimed":"2000'), 'UTF8')
        WHERE kind = 'channel-message'"#;
    sql(&url, end_claims);
    fake.message("me", "Deploy?").await;
}
