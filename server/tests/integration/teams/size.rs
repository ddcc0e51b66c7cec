//! The list of people is cached. A large team costs no more reads, and no change is missed.

use reqwest::Method;
use serde_json::json;

use super::Team;
use crate::support::api::{Api, send};
use crate::support::form;
use crate::support::host::Host;

const EXTRA_PEOPLE: usize = 100;

/// How often `request` reads the store of a large team, once it has run before.
async fn reads_in_large_team(request: impl AsyncFn(&Api)) -> usize {
    let host = Host::start().await;
    let team = Team::on(&host).await;
    for number in 0..EXTRA_PEOPLE {
        host.with_person(&format!("person{number}"), &[]).await;
    }
    let mut fewest = usize::MAX;
    // One of these fills the cache, and it may also end by age before one.
    for _ in 0..3 {
        let before = host.metric("store_read_seconds_count").await;
        request(&team.ada).await;
        let after = host.metric("store_read_seconds_count").await;
        fewest = fewest.min((after - before) as usize);
    }
    fewest
}

#[tokio::test]
async fn a_page_does_not_read_every_token() {
    let load = async |person: &Api| {
        let cookie = person.cookie().await;
        let page = send(person.request(Method::GET, "/").header("cookie", cookie)).await;
        assert_eq!(page.status, 200);
    };
    assert!(reads_in_large_team(load).await < EXTRA_PEOPLE / 2);
}

#[tokio::test]
async fn a_question_that_names_people_does_not_read_every_token() {
    let ask = async |agent: &Api| {
        let mut input = form("Where?");
        input["to"] = json!(["ops"]);
        agent.tool("ask_user?wait=0", input).await.ok();
    };
    assert!(reads_in_large_team(ask).await < EXTRA_PEOPLE / 2);
}
