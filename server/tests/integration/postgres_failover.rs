//! Failover to another PostgreSQL server, with a real streaming standby.

use futures_util::future::join_all;
use tokio::time::timeout;

use crate::support::api::{Api, id};
use crate::support::binary::{Machine, Process};
use crate::support::postgres::{PASSWORD, Postgres, sql};
use crate::support::switch::Switch;
use crate::support::{PATIENCE, form};

/// More asks than the pool has connections, so that every connection is used.
const ASKS: usize = 12;

fn url_at(hosts: &str) -> String {
    format!("postgres://ask:{PASSWORD}@{hosts}/postgres")
}

fn host_list(first: &Postgres, second: &Postgres) -> String {
    format!("{},{}", first.address(), second.address())
}

/// Checks that every pooled connection can write, and that the node receives notifications again.
async fn assert_recovers(server: &Process, api: &Api) {
    server.stderr.until_has("PostgreSQL is back").await;
    let mut stream = api.events().await;
    for number in 0..ASKS {
        api.ask(&format!("after-{number}"), "Where?").await;
    }
    let question = api.ask("last", "Where?").await;
    let change = async { while stream.next().await.unwrap().1["questionId"] != id(&question) {} };
    timeout(PATIENCE, change).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn asks_succeed_as_soon_as_the_address_points_back_at_the_primary() {
    let primary = Postgres::new().await;
    let standby = primary.standby().await;
    let switch = Switch::start(primary.port).await;
    let machine = Machine::new();
    let (server, api) = machine.serve(&["--store", &url_at(&switch.address)]).await;
    standby.catch_up_with(&primary).await;

    switch.point_at(standby.port);
    switch.cut();
    let asks = (0..ASKS).map(async |number| {
        api.tool(&format!("ask_user?session={number}&wait=0"), form("Now?"))
            .await
    });
    for reply in join_all(asks).await {
        reply.refused(503, "ASK_USER_RUNTIME_UNAVAILABLE");
    }

    switch.point_at(primary.port);
    for number in 0..ASKS {
        api.ask(&format!("at-once-{number}"), "Where?").await;
    }
    assert_recovers(&server, &api).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_waiting_agent_gets_its_answer_after_the_standby_is_promoted() {
    let mut primary = Postgres::new().await;
    let standby = primary.standby().await;
    let switch = Switch::start(primary.port).await;
    let machine = Machine::new();
    let (server, api) = machine.serve(&["--store", &url_at(&switch.address)]).await;
    let question = api.ask("before", "Where?").await;
    let waiter = api.waiter(&question).await;
    standby.catch_up_with(&primary).await;

    primary.crash();
    switch.point_at(standby.port);
    server.stderr.until_has("it is read-only").await;
    standby.promote();

    assert_recovers(&server, &api).await;
    api.answer(&question, "staging").await.ok();
    assert_eq!(waiter.await.unwrap()["answer"]["values"]["env"], "staging");
}

#[tokio::test(flavor = "multi_thread")]
async fn connections_that_stop_responding_are_all_replaced() {
    let primary = Postgres::new().await;
    let switch = Switch::start(primary.port).await;
    let machine = Machine::new();
    let (server, api) = machine.serve(&["--store", &url_at(&switch.address)]).await;
    join_all((0..ASKS).map(async |number| api.ask(&number.to_string(), "Where?").await)).await;

    switch.freeze();
    assert_recovers(&server, &api).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn with_several_hosts_the_primary_is_used_before_and_after_a_failover() {
    let mut primary = Postgres::new().await;
    let standby = primary.standby().await;
    let hosts = host_list(&standby, &primary);
    let machine = Machine::new();
    let (server, api) = machine.serve(&["--store", &url_at(&hosts)]).await;
    let question = api.ask("before", "Where?").await;
    standby.catch_up_with(&primary).await;

    primary.crash();
    standby.promote();

    assert_recovers(&server, &api).await;
    api.answer(&question, "staging").await.ok();
    let status = machine.run(&["status"]).await.stdout;
    assert!(
        status.contains(&format!("postgres://{hosts}/postgres")),
        "{status}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_next_host_is_used_when_the_primary_turns_read_only() {
    let primary = Postgres::new().await;
    let standby = primary.standby().await;
    let machine = Machine::new();
    let (server, api) = machine
        .serve(&["--store", &url_at(&host_list(&primary, &standby))])
        .await;
    standby.catch_up_with(&primary).await;

    sql(
        &primary.url("postgres"),
        "ALTER SYSTEM SET default_transaction_read_only = on",
    );
    sql(&primary.url("postgres"), "SELECT pg_reload_conf()");
    standby.promote();

    assert_recovers(&server, &api).await;
}

#[tokio::test]
async fn a_start_without_a_primary_says_what_is_wrong_with_each_host() {
    let mut primary = Postgres::new().await;
    let standby = primary.standby().await;
    primary.crash();

    let url = url_at(&host_list(&primary, &standby));
    let run = Machine::new().run(&["serve", "--store", &url]).await;
    run.failed(3, &format!("at {}, Connection refused", primary.address()));
    run.failed(3, &format!("at {}, it is read-only", standby.address()));
    assert!(!run.stderr.contains(PASSWORD), "{run:?}");
}
