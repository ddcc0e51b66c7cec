//! The PostgreSQL store behind a real PgBouncer.

use tokio::time::timeout;

use crate::support::PATIENCE;
use crate::support::binary::Machine;
use crate::support::pgbouncer::PgBouncer;
use crate::support::postgres::{Postgres, sql};

#[tokio::test]
async fn session_mode_carries_questions_and_their_notifications() {
    let postgres = Postgres::new().await;
    let pooler = PgBouncer::start(&postgres, "session").await;
    let machine = Machine::new();
    let (_server, api) = machine.serve(&["--store", &pooler.url]).await;
    let mut stream = api.events().await;

    let question = api.ask("pooled", "Where?").await;
    let change = async { while stream.next().await.unwrap().0 != "change" {} };
    timeout(PATIENCE, change).await.unwrap();
    api.answer(&question, "staging").await.ok();
    assert_eq!(
        api.result(&question).await["answer"]["values"]["env"],
        "staging"
    );
}

#[tokio::test]
async fn transaction_mode_is_refused_before_any_table_is_made() {
    let postgres = Postgres::new().await;
    let pooler = PgBouncer::start(&postgres, "transaction").await;
    let machine = Machine::new();

    machine
        .run(&["serve", "--store", &pooler.url])
        .await
        .failed(3, "Use the pooler's session mode");
    assert_eq!(
        sql(
            &postgres.url("postgres"),
            "SELECT to_regclass('ask_user_versions')"
        ),
        ""
    );
}
